//! Lets a variadic function walk through its arguments, where each has a home on the stack.
//!
//! The shadow space lies just below the arguments on the stack, and has a word for each register.
//! Once the function has stored the registers there, all its arguments form one array of words,
//! and a `va_list` is a pointer into that. The function cannot tell which hold floats, so its
//! caller passes each float in the integer register of its position too.

use super::Lowering;
use crate::lang::x86::Operand::Imm;
use crate::lang::x86::Size::Qword;
use crate::lang::x86::*;

impl Lowering {
    pub(super) fn send_registers_home(&mut self) {
        let offsets = (self.incoming.next_home()..).step_by(8);
        for (&reg, offset) in self.incoming.free(Class::General).iter().zip(offsets) {
            self.mov(Qword, Address::in_frame(Area::Incoming, offset), reg);
        }
    }

    pub(super) fn point_at_homes(&mut self, list: Operand) {
        let list = self.pointed_at(list);
        let first = self.lea(Address::in_frame(Area::Incoming, self.incoming.next_home()));
        self.mov(Qword, list, first);
    }

    pub(super) fn next_home(&mut self, list: Operand, Arg { size, value, shape }: Arg) {
        let list = self.pointed_at(list);
        let mut source = Address::at(self.temporary(Qword, list), 0);
        self.emit(InstKind::binary(BinaryOp::Add, Qword, list, Imm(8)));
        let Some(shape) = shape else { return self.mov(size, value, source) };
        if self.convention.passes_copy(&shape) {
            source = Address::at(self.temporary(Qword, source), 0);
        }
        let dest = self.pointed_at(value);
        self.copy(dest, source, shape.bytes);
    }
}
