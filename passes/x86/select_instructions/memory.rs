//! Selects instructions for loads, stores and copies.

use super::Selector;
use super::arithmetic::in_place;
use super::patterns::{low_bytes, plain};
use crate::lang::tac::{self, Expr, MemoryType};
use crate::lang::x86::{Address, InstKind, Size, Var, copy_bytes, zero_bytes};

impl Selector<'_> {
    pub fn address(&mut self, pointer: tac::Operand) -> Address {
        let address = self.history.address(pointer);
        address.unwrap_or_else(|| Address::at(self.temporary(Size::Qword, plain(pointer)), 0))
    }

    pub fn load(&mut self, dest: Var, cell: MemoryType, address: tac::Operand) {
        let (from, size) = (Size::from(cell), Size::from(cell.ty()));
        let (dest, src) = (dest.into(), self.address(address).into());
        let signed = matches!(cell, MemoryType::I8 | MemoryType::I16);
        self.emit(if from == size {
            InstKind::Mov { size, dest, src }
        } else {
            InstKind::Extend { signed, from, size, dest, src }
        });
    }

    pub fn store(&mut self, cell: MemoryType, address: tac::Operand, value: tac::Operand) {
        let (size, dest) = (Size::from(cell), self.address(address));
        let value = self.history.unextended(value, size);
        // `*p = *p + x` is one instruction.
        let is_old = |operand| match self.history.sole_load(operand) {
            Some((loaded, from)) => Size::from(loaded) == size && from == address,
            None => false,
        };
        if let Some(Expr::Binary { op, left, right }) = self.history.expr(value)
            && let Some(in_place) = in_place(op)
            && self.history.is_single_use(value)
            && (is_old(left) || (op.commutes() && is_old(right)))
        {
            let change = plain(if is_old(left) { right } else { left });
            return self.emit(InstKind::binary(in_place, size, dest, low_bytes(change, size)));
        }
        self.mov(size, dest, low_bytes(plain(value), size));
    }

    pub fn copy(&mut self, dest: tac::Operand, src: tac::Operand, bytes: u32) {
        let (dest, src) = (self.address(dest), self.address(src));
        for kind in copy_bytes(dest, src, bytes, &mut self.vars) {
            self.emit(kind);
        }
    }

    pub fn clear(&mut self, dest: tac::Operand, bytes: u32) {
        for kind in zero_bytes(self.address(dest), bytes, &mut self.vars) {
            self.emit(kind);
        }
    }
}
