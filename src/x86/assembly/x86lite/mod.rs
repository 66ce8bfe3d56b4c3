//! X86lite, the part of AT&T syntax that compiler courses use, and the rest of that syntax as far
//! as people, gcc and clang write it.

pub(super) mod compiled;
mod compiled_forms;
mod directives;
pub(super) mod links;

use self::directives::Holds;
use super::assembler::Assembler;
use super::expression::Sum;
use super::forms::{Address, Argument, Form};
use super::mnemonic::{self, Mnemonic};
use super::token::Cursor;
use super::{Problem, Reading, words};
use crate::machine::{Action, IntegerOp, Op};
use crate::{Reg, Size};

/// What earlier lines have settled.
#[derive(Default)]
pub(super) struct State {
    section: Holds,
    /// The sections that `.previous` and `.popsection` go back to.
    previous: Holds,
    pushed: Vec<Holds>,
    /// Whether a `rep` is waiting for its instruction. clang makes it a statement of its own.
    repeats: bool,
}

impl<'a> Assembler<'a> {
    pub(super) fn x86lite_statement(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        while cursor.is_ahead(1, ":") {
            let label = cursor.word("a label")?;
            match self.x86lite.section {
                // Nothing is there, but a `.set` among the tables may name it.
                Holds::Tables => self.define(label, Sum::of(0)).map(drop)?,
                Holds::Code | Holds::Data => self.label(label)?,
            }
            cursor.eat(":");
        }
        let start = cursor.start();
        self.x86lite.repeats |= cursor.eat("rep");
        // This one only excuses a jump from the check that `endbr64` stands at its target.
        cursor.eat("notrack");
        if cursor.at_end() {
            return Ok(());
        }
        let word = cursor.word("an instruction")?;
        if cursor.eat("=") {
            return self.assignment(word, cursor);
        }
        let has_vectors = cursor.rest().iter().any(|token| words::is_vector_register(token.text));
        let Some(mut mnemonic) = mnemonic::x86lite(word.text, has_vectors) else {
            return self.x86lite_directive(word, cursor);
        };
        if std::mem::take(&mut self.x86lite.repeats) {
            mnemonic.action = repeated(mnemonic.action)?;
        }
        if matches!(mnemonic.action, Action::Call(_)) {
            self.note_call(cursor);
        }
        if self.is_first_pass {
            self.note_names(cursor.rest())?;
            self.links.makes_system_calls |= mnemonic.action == Action::Syscall;
        }
        self.instruction(cursor, start, |this, cursor| this.x86lite_instruction(mnemonic, cursor))
    }

    fn x86lite_instruction(
        &mut self,
        mnemonic: Mnemonic,
        cursor: &mut Cursor<'_, 'a>,
    ) -> Reading<Op> {
        let Mnemonic { action, size, .. } = mnemonic;
        // The operands of these, if they are written, change nothing.
        if matches!(action, Action::Nop | Action::Elements { .. }) {
            cursor.skip_rest();
            return Ok(Op { size: size.unwrap_or(Size::Qword), ..Op::bare(action) });
        }
        let is_transfer = matches!(action, Action::Jump | Action::JumpIf(_) | Action::Call(_));
        let mut arguments = Vec::new();
        if !cursor.at_end() {
            cursor.list(|cursor| {
                self.x86lite_operand(cursor, is_transfer).map(|it| arguments.push(it))
            })?;
        }
        if !cursor.at_end() {
            return Err(cursor.expected("a comma or the end of the line"));
        }
        arguments.reverse();
        let shifts = matches!(action, Action::Shift(_) | Action::Integer(IntegerOp::RotateRight));
        if shifts && arguments.len() == 1 {
            arguments.push(constant(Sum::of(1)));
        }
        match action {
            _ if mnemonic.is_vector => self.sse_form(mnemonic, &mut arguments),
            Action::Integer(op) => self.integer_form(op, size, &arguments),
            _ => self.form(mnemonic, &arguments),
        }
    }

    fn x86lite_operand(
        &mut self,
        cursor: &mut Cursor<'_, 'a>,
        is_transfer: bool,
    ) -> Reading<Argument> {
        let is_direct = is_transfer && !cursor.eat("*");
        if cursor.is_ahead(1, "fs") && cursor.is_ahead(2, ":") && cursor.eat("%") {
            cursor.eat("fs");
            cursor.eat(":");
            if let Some(word) = thread_word(cursor) {
                return Ok(constant(Sum::of(word as i64)));
            }
        } else if cursor.at("%") {
            return register_operand(cursor);
        }
        let is_immediate = cursor.eat("$");
        let opens_registers =
            cursor.at("(") && (cursor.is_ahead(1, "%") || cursor.is_ahead(1, ","));
        let offset = if opens_registers { Sum::of(0) } else { self.constant(cursor)? };
        if is_immediate || (is_direct && !cursor.at("(")) {
            return Ok(constant(offset));
        }
        let mut address = Address { base: None, index: None, offset, is_relative: false };
        if cursor.eat("(") {
            self.registers(&mut address, cursor)?;
            cursor.expect(")")?;
        }
        Ok(Argument { form: Form::Memory(address), size: None })
    }

    /// `%rip`, or `%base, %index, scale` with any part left out.
    fn registers(&mut self, address: &mut Address, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let start = cursor.start();
        if cursor.is_ahead(1, "rip") && cursor.eat("%") && cursor.eat("rip") {
            return match address.offset.section {
                Some(_) => Ok(()),
                None => {
                    Err(Problem::wrong("only a label can be reached from rip")
                        .at(start..cursor.end()))
                }
            };
        }
        if !cursor.at(",") {
            address.base = Some(whole_register(cursor)?);
        }
        if cursor.eat(",") {
            let index = whole_register(cursor)?;
            let scale = if cursor.eat(",") { self.count(cursor)? } else { 1 };
            let wrong = || Problem::wrong("a scale is 1, 2, 4 or 8").at(start..cursor.end());
            address.index = Some((index, Size::new(scale as i64).ok_or_else(wrong)?));
        }
        Ok(())
    }
}

fn constant(value: Sum) -> Argument {
    Argument { form: Form::Constant(value), size: None }
}

/// What an instruction does after `rep`. Compilers also put that where it may be ignored.
fn repeated(action: Action) -> Reading<Action> {
    match action {
        Action::Elements { copies, .. } => Ok(Action::Elements { copies, repeats: true }),
        Action::Integer(IntegerOp::LowestBit) => Ok(Action::Integer(IntegerOp::TrailingZeros)),
        Action::Ret(_) | Action::Nop => Ok(action),
        _ => Err(Problem::wrong("this instruction cannot follow `rep`")),
    }
}

/// `%fs:` reaches the variables of a thread. The machine has one thread, whose variables count from
/// address 0. This reads the two words there that belong to the C library: that base, and the canary.
fn thread_word(cursor: &mut Cursor) -> Option<u64> {
    let is_whole = cursor.rest().len() == 1 || cursor.is_ahead(1, ",");
    let words = [("0", 0), ("40", links::CANARY), ("0x28", links::CANARY)];
    words.into_iter().find(|(offset, _)| is_whole && cursor.eat(offset)).map(|(_, word)| word)
}

fn register_operand(cursor: &mut Cursor) -> Reading<Argument> {
    for (name, reg) in [("ah", Reg::Rax), ("bh", Reg::Rbx), ("ch", Reg::Rcx), ("dh", Reg::Rdx)] {
        if cursor.is_ahead(1, name) && cursor.eat("%") && cursor.eat(name) {
            return Ok(Argument { form: Form::HighByte(reg), size: Some(Size::Byte) });
        }
    }
    register(cursor).map(|(reg, size)| Argument::register(reg, size))
}

fn register(cursor: &mut Cursor) -> Reading<(Reg, Size)> {
    let start = cursor.start();
    cursor.expect("%")?;
    let name = cursor.word("a register")?.text;
    // Course material calls them R08 and R09, to line up with the rest.
    words::register(name)
        .or_else(|| {
            words::register(&name.replacen("0", "", 1))
                .filter(|it| matches!(it.0, Reg::R8 | Reg::R9))
        })
        .ok_or_else(|| {
            let names = Reg::ALL.map(|reg| reg.name(Size::Qword));
            Problem::wrong(format!("the machine has no register `%{name}`"))
                .suggest(name, names)
                .at(start..cursor.end())
        })
}

fn whole_register(cursor: &mut Cursor) -> Reading<Reg> {
    let start = cursor.start();
    match register(cursor)? {
        (reg, Size::Qword) => Ok(reg),
        _ => Err(Problem::wrong("an address is made of 64-bit registers").at(start..cursor.end())),
    }
}
