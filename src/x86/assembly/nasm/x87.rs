//! The instructions of the x87 that sic's back end writes, each just as it [spells](X87Op::spelling)
//! it.

use crate::Size::Dword;
use crate::X87Op;
use crate::assembly::Reading;
use crate::assembly::assembler::Assembler;
use crate::assembly::forms::limit;
use crate::assembly::length::length;
use crate::assembly::token::Cursor;
use crate::machine::{Action, Op};

/// The tokens that an instruction starts with.
fn words(op: X87Op) -> impl Iterator<Item = &'static str> {
    op.spelling()
        .split(' ')
        .flat_map(|word| match word.strip_suffix(',') {
            Some(word) => [Some(word), Some(",")],
            None => [Some(word), None],
        })
        .flatten()
}

/// Takes all of an instruction but its address, if one is next.
pub(super) fn eat_instruction(cursor: &mut Cursor) -> Option<X87Op> {
    if !cursor.rest().first()?.text.starts_with(['f', 'F']) {
        return None;
    }
    let is_next = |op: &X87Op| words(*op).zip(0..).all(|(word, n)| cursor.is_ahead(n, word));
    let op = X87Op::ALL.into_iter().find(is_next)?;
    words(op).all(|word| cursor.eat(word)).then_some(op)
}

impl<'a> Assembler<'a> {
    pub(super) fn x87_instruction(
        &mut self,
        x87: X87Op,
        cursor: &mut Cursor<'_, 'a>,
    ) -> Reading<Op> {
        // With this size, the instruction is not taken to need a prefix.
        let (mut op, mut arguments) =
            (Op { size: Dword, ..Op::bare(Action::X87(x87)) }, Vec::new());
        if x87.has_memory() {
            limit(cursor.at("["), "this needs an address in brackets")?;
            arguments.push(self.nasm_operand(cursor, false)?);
            op.first = self.location(&arguments[0], Dword)?;
        }
        if !cursor.at_end() {
            return Err(cursor.expected("the end of the line"));
        }
        self.lengths.add(length(&op, &arguments, None));
        Ok(op)
    }
}
