//! Lowers `va_start` and `va_arg` for a convention with shadow space, as on Windows.
//!
//! The shadow space lies just below the arguments on the stack, and has a word for each argument
//! register. Once a variadic function has stored the registers there, all its arguments form one
//! array of words, and a `va_list` is a pointer into that array. The function cannot tell which
//! arguments are floats, so its caller also passes each float in the integer register of its
//! position.

use super::Lowering;
use crate::lang::x86::Operand::Imm;
use crate::lang::x86::Size::Qword;
use crate::lang::x86::{Address, Area, Arg, BinaryOp, Class, InstKind, Operand};

impl Lowering {
    pub(super) fn store_in_shadow_space(&mut self) {
        let offsets = (self.incoming.next_argument_offset()..).step_by(8);
        for (&reg, offset) in self.incoming.free(Class::General).iter().zip(offsets) {
            self.mov(Qword, Address::in_frame(Area::Incoming, offset), reg);
        }
    }

    pub(super) fn start_pointer_list(&mut self, list: Operand) {
        let list = self.pointed_at(list);
        let first =
            self.lea(Address::in_frame(Area::Incoming, self.incoming.next_argument_offset()));
        self.mov(Qword, list, first);
    }

    pub(super) fn next_from_pointer_list(
        &mut self,
        list: Operand,
        Arg { size, value, shape }: Arg,
    ) {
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
