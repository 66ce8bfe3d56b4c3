//! Makes an instruction from a mnemonic and its operands, if the processor has such a form.
//!
//! X86lite is more generous than the processor: any operand may be in memory, and a constant may
//! have 64 bits anywhere.

use super::assembler::{Assembler, Section};
use super::expression::Sum;
use super::mnemonic::Mnemonic;
use super::{Problem, Purpose, Reading, Syntax};
use crate::Size::{self, Byte, Dword, Oword, Qword, Word};
use crate::machine::{Action, IntegerOp, Location, Op, Pointer, Register};
use crate::{BinaryOp, Class, Reg, RegSet};
use sic_tac::runtime;

/// An operand as it is written.
#[derive(Clone)]
pub(super) struct Argument {
    pub form: Form,
    /// What a register's name or a keyword says.
    pub size: Option<Size>,
}

#[derive(Clone)]
pub(super) enum Form {
    Register(Reg),
    /// `ah`, `bh`, `ch` or `dh`.
    HighByte(Reg),
    Constant(Sum),
    Memory(Address),
}

#[derive(Clone)]
pub(super) struct Address {
    pub base: Option<Reg>,
    pub index: Option<(Reg, Size)>,
    pub offset: Sum,
    /// Whether it is reached from rip.
    pub is_relative: bool,
}

impl Argument {
    pub fn register(reg: Reg, size: Size) -> Argument {
        Argument { form: Form::Register(reg), size: Some(size) }
    }

    pub fn is_register(&self) -> bool {
        matches!(self.form, Form::Register(_) | Form::HighByte(_))
    }

    fn is_constant(&self) -> bool {
        matches!(self.form, Form::Constant(_))
    }

    pub fn is_memory(&self) -> bool {
        matches!(self.form, Form::Memory(_))
    }
}

pub(super) fn require(holds: bool, message: &str) -> Reading {
    if holds { Ok(()) } else { Err(Problem::wrong(message)) }
}

/// For a form that the processor may have, but the machine has not.
pub(super) fn limit(holds: bool, message: &str) -> Reading {
    if holds { Ok(()) } else { Err(Problem::doubtful(message)) }
}

impl Assembler<'_> {
    /// `arguments` are in Intel's order.
    pub(super) fn form(&self, mnemonic: Mnemonic, arguments: &[Argument]) -> Reading<Op> {
        use Action::*;
        const IMUL: Action = Binary(BinaryOp::Imul);
        let Mnemonic { action, size, .. } = mnemonic;
        let convention = self.program.convention;
        let is_nasm = self.syntax == Syntax::Nasm;
        if mnemonic.is_vector {
            return self.vector_form(mnemonic, arguments);
        }
        limit(
            !arguments.iter().any(Argument::is_vector),
            "the machine has no such instruction on vector registers",
        )?;
        limit(arguments.iter().all(|it| it.size != Some(Oword)), "this cannot work on 16 bytes")?;
        match (action, arguments) {
            (Extend { .. }, []) if mnemonic.implies_rax => {
                let (from, size) = mnemonic.from.zip(mnemonic.size).expect("its name tells both");
                Ok(Op::new(Extend { signed: true, from }, size, Reg::Rax.into(), Reg::Rax.into()))
            }
            (Extend { signed, .. }, [dest, source]) if !mnemonic.implies_rax => {
                self.extension(signed, mnemonic, dest, source)
            }
            (Ret(_), []) if self.program.is_c => Ok(Op::bare(Ret(convention.result_registers()))),
            (Ret(_), []) => {
                Ok(Op::bare(Ret(RegSet::of(&Class::ALL.map(|class| convention.result(class))))))
            }
            (Syscall, []) if matches!(self.purpose, Purpose::Link) => {
                Err(Problem::doubtful("a system call goes past the runtime"))
            }
            (Leave | Nop | Trap | Syscall | SpreadSign | CopyBytes | FillBytes, []) => {
                Ok(Op { size: size.unwrap_or(Qword), ..Op::bare(action) })
            }
            (Ret(_) | Nop, [_]) => {
                Err(Problem::doubtful("the machine has this only with no operand"))
            }
            (Jump | JumpIf(_) | Call(_), [target]) => self.transfer(action, target),
            (Push | Pop, [operand]) => {
                limit(
                    !operand.is_constant() || operand.size.is_none_or(|it| it == Qword),
                    "write this constant with no size",
                )?;
                let size =
                    self.common_size(size.or(operand.is_constant().then_some(Qword)), &[operand])?;
                limit(size != Word, "the machine pushes and pops only 8 bytes")?;
                require(size == Qword, "a push or pop moves 8 bytes")?;
                let location = if action == Pop {
                    self.destination(operand)
                } else {
                    self.location(operand, size)
                };
                Ok(Op::on(action, size, location?))
            }
            (Set(_), [dest]) => {
                require(
                    !is_nasm || dest.size.is_none_or(|size| size == Byte),
                    "this sets one byte",
                )?;
                Ok(Op::on(action, Byte, self.destination(dest)?))
            }
            (Unary(_), [dest]) => {
                Ok(Op::on(action, self.common_size(size, &[dest])?, self.destination(dest)?))
            }
            (IMUL | MulWide { .. } | Divide { .. }, [source]) => {
                require(!source.is_constant(), "this takes a register or memory, not a constant")?;
                let size = self.common_size(size, &[source])?;
                limit(size >= Dword || !is_nasm, "the machine has this only for 4 or 8 bytes")?;
                let action = if action == IMUL { MulWide { signed: true } } else { action };
                Ok(Op::on(action, size, self.location(source, size)?))
            }
            (IMUL, [dest, source, factor]) => {
                limit(
                    factor.size.is_none() || !factor.is_constant(),
                    "write this constant with no size",
                )?;
                require(
                    factor.is_constant() && !source.is_constant(),
                    "only the last operand is a constant",
                )?;
                let op = self.pair(IMUL, size, dest, source)?;
                let Location::Constant(factor) = self.location(factor, op.size)? else {
                    unreachable!("it is a constant")
                };
                let factor = factor.try_into().map_err(|_| too_wide(factor))?;
                Ok(Op { action: MulImm(factor), ..op })
            }
            (Shift(_), [dest, count]) => {
                let count = match count.form {
                    Form::Register(Reg::Rcx) if !is_nasm || count.size == Some(Byte) => {
                        Reg::Rcx.into()
                    }
                    Form::Constant(Sum { number: number @ 0..=255, section: None, .. })
                        if count.size.is_none() =>
                    {
                        Location::Constant(number)
                    }
                    Form::Constant(_) => {
                        return Err(Problem::doubtful("a count is a plain number below 256"));
                    }
                    _ => return Err(Problem::wrong("a count is a constant, or is in cl")),
                };
                Ok(Op::new(
                    action,
                    self.common_size(size, &[dest])?,
                    self.destination(dest)?,
                    count,
                ))
            }
            (Lea, [dest, source]) => {
                limit(
                    source.is_memory() || !is_nasm || source.is_register(),
                    "`lea` needs an address in brackets",
                )?;
                require(source.is_memory(), "`lea` needs an address")?;
                limit(source.size.is_none(), "the address of `lea` has no size")?;
                self.pair(action, size, dest, source)
            }
            (Integer(IntegerOp::SwapBytes), [dest]) => {
                require(dest.is_register(), "this can only write to a register")?;
                let size = self.common_size(size, &[dest])?;
                require(size >= Dword, "this instruction works on 4 or 8 bytes")?;
                Ok(Op::on(action, size, self.destination(dest)?))
            }
            (Integer(IntegerOp::TestBit(_)), [bits, position]) => {
                let are_registers = bits.is_register() && position.is_register();
                limit(are_registers, "the machine has this only on two registers")?;
                limit(bits.size != Some(Byte), "this instruction does not work on bytes")?;
                self.pair(action, size, bits, position)
            }
            (Integer(IntegerOp::HighestBit | IntegerOp::TrailingZeros), [dest, source]) => {
                require(dest.is_register(), "this can only write to a register")?;
                require(dest.size != Some(Byte), "this instruction does not work on bytes")?;
                require(!source.is_constant(), "this takes no constant")?;
                self.pair(action, size, dest, source)
            }
            (Mov | Exchange | Binary(_) | Cmp | Test | Cmov(_), [dest, source])
            | (Integer(IntegerOp::WithCarry { .. }), [dest, source]) => {
                self.pair(action, size, dest, source)
            }
            _ => Err(Problem::wrong(match arguments.len() {
                1 => "this instruction cannot have one operand".to_owned(),
                count => format!("this instruction cannot have {count} operands"),
            })),
        }
    }

    /// An instruction with two operands of one size.
    fn pair(
        &self,
        action: Action,
        size: Option<Size>,
        first: &Argument,
        second: &Argument,
    ) -> Reading<Op> {
        use Action::*;
        let is_nasm = self.syntax == Syntax::Nasm;
        let needs_register = matches!(action, Lea | Cmov(_) | Binary(BinaryOp::Imul));
        if is_nasm {
            require(!(first.is_memory() && second.is_memory()), "two operands are in memory")?;
            require(!first.is_constant(), "the first operand cannot be a constant")?;
            require(!needs_register || first.is_register(), "this can only write to a register")?;
            require(!matches!(action, Cmov(_)) || !second.is_constant(), "this takes no constant")?;
            // Elsewhere the size of a constant chooses among encodings.
            let tells_size = action == Mov
                && match first.size {
                    None => second.size != Some(Qword),
                    stated => stated == second.size,
                };
            limit(
                !second.is_constant() || second.size.is_none() || tells_size,
                "write this constant with no size",
            )?;
        }
        let size = self.common_size(size, &[first, second])?;
        require(!needs_register || size > Byte, "this instruction does not work on bytes")?;
        let source = match &second.form {
            Form::Constant(sum) if action == Mov && first.is_register() => {
                Location::Constant(self.fitted(sum, size)?)
            }
            _ if action == Exchange => self.destination(second)?,
            _ => self.location(second, size)?,
        };
        let dest = if matches!(action, Cmp | Test) {
            self.location(first, size)
        } else {
            self.destination(first)
        };
        Ok(Op::new(action, size, dest?, source))
    }

    fn extension(
        &self,
        signed: bool,
        mnemonic: Mnemonic,
        dest: &Argument,
        source: &Argument,
    ) -> Reading<Op> {
        require(dest.is_register(), "this can only write to a register")?;
        require(!source.is_constant(), "this takes a register or memory, not a constant")?;
        let size = self.common_size(mnemonic.size, &[dest])?;
        // nasm takes the source of a 16-bit extension for a byte.
        let from = self.common_size(
            mnemonic.from.or(source.size.or((size == Word).then_some(Byte))),
            &[source],
        )?;
        require(from < size, "an extension must widen its operand")?;
        if from == Dword && !signed {
            return Err(Problem::wrong("no instruction extends 4 bytes with zeros")
                .help("a `mov` of 4 bytes does that"));
        }
        Ok(Op::new(
            Action::Extend { signed, from },
            size,
            self.destination(dest)?,
            self.location(source, from)?,
        ))
    }

    fn transfer(&self, action: Action, target: &Argument) -> Reading<Op> {
        let convention = self.program.convention;
        let action = match action {
            Action::Call(_) if self.imported(target).is_some_and(|name| self.is_probe(name)) => {
                Action::Probe
            }
            Action::Call(_) if self.program.is_c || self.is_library(target) => {
                Action::Call(convention.variadic_registers())
            }
            Action::Call(_) => Action::Call(convention.argument_registers()),
            _ => action,
        };
        if let Form::Constant(sum) = &target.form {
            let is_code = matches!(sum.section, Some(Section::Text | Section::Imports));
            limit(
                self.syntax == Syntax::X86lite || (is_code && target.size.is_none()),
                "this is not a label of code",
            )?;
        } else if self.syntax == Syntax::Nasm {
            require(!matches!(action, Action::JumpIf(_)), "a conditional jump takes only a label")?;
        }
        limit(
            !target.is_memory() || target.size.is_none_or(|size| size == Qword),
            "an address has 8 bytes",
        )?;
        require(target.size.is_none_or(|size| size == Qword), "an address has 8 bytes")?;
        Ok(Op::on(action, Qword, self.location(target, Qword)?))
    }

    /// Whether the target of a call lies outside the program, and is not of the runtime.
    fn is_library(&self, target: &Argument) -> bool {
        self.imported(target).is_some_and(|name| !runtime::defines(name))
    }

    /// The name of the target of a call, if it lies outside the program.
    fn imported(&self, target: &Argument) -> Option<&str> {
        let Form::Constant(Sum { section: Some(Section::Imports), number, .. }) = target.form
        else {
            return None;
        };
        Some(&self.symbols.entries[*self.imports.get(number as usize / 8)?].name)
    }

    /// The size that a mnemonic and its operands agree on.
    pub(super) fn common_size(
        &self,
        stated: Option<Size>,
        arguments: &[&Argument],
    ) -> Reading<Size> {
        let mut sizes =
            stated.into_iter().chain(arguments.iter().filter_map(|argument| argument.size));
        let Some(size) = sizes.next().or((self.syntax == Syntax::X86lite).then_some(Qword)) else {
            return Err(Problem::wrong("nothing tells the size of the operand in memory")
                .help("write `qword`, `dword`, `word` or `byte` before it"));
        };
        match sizes.find(|&other| other != size) {
            Some(other) => {
                Err(Problem::wrong(format!("the sizes do not match: a {size} and a {other}")))
            }
            None => Ok(size),
        }
    }

    pub(super) fn destination(&self, argument: &Argument) -> Reading<Location> {
        match (argument.is_constant(), self.syntax) {
            (false, _) => self.location(argument, Qword),
            (true, Syntax::Nasm) => Err(Problem::wrong("a constant cannot be written to")),
            (true, Syntax::X86lite) => Err(Problem::wrong("a constant cannot be written to")
                .help("the destination comes last")),
        }
    }

    pub(super) fn location(&self, argument: &Argument, size: Size) -> Reading<Location> {
        let encodable = |value: i64| match self.syntax {
            Syntax::Nasm if !Dword.holds(value) => Err(too_wide(value)),
            _ => Ok(value),
        };
        let register = |reg: Option<Reg>| reg.map_or(Register::ZERO, Register::from);
        Ok(match &argument.form {
            Form::Register(reg) => (*reg).into(),
            Form::HighByte(reg) => Location::HighByte((*reg).into()),
            Form::Constant(sum) => Location::Constant(encodable(self.fitted(sum, size)?)?),
            Form::Memory(Address { base, index, offset, .. }) => {
                let (index, scale) = index.unzip();
                require(index != Some(Reg::Rsp), "rsp cannot be an index")?;
                let (scale, offset) = (scale.map_or(1, u8::from), encodable(self.resolve(offset))?);
                Location::Memory(Pointer {
                    base: register(*base),
                    index: register(index),
                    scale,
                    is_slot: false,
                    offset,
                })
            }
        })
    }
}

fn too_wide(value: i64) -> Problem {
    Problem::wrong(format!(
        "{value} does not fit in the 32 signed bits that the instruction has for it"
    ))
    .help("only a move to a register takes 64 bits")
}
