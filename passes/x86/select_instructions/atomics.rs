//! Selects instructions for atomic operations.
//!
//!     old = call @fetch-add.i32(p, 1)     =>     mov old, 1
//!                                                lock xadd [p], old
//!
//! x86 keeps loads and stores in order, except that a load may pass an earlier store. So a plain
//! `mov` has acquire or release order already, and the locked instructions are full fences.

use super::Selector;
use super::patterns::{low_bytes, plain};
use crate::lang::tac::{self, AtomicOp, MemoryType};
use crate::lang::x86::{InstKind, LockedOp, Operand, Reg, Size};

impl Selector<'_> {
    pub fn atomic(
        &mut self,
        op: AtomicOp,
        cell: MemoryType,
        result: Option<tac::Param>,
        args: &[tac::Arg],
    ) {
        let old = result.map_or_else(|| self.vars.temporary(), |result| result.var);
        let (pointer, value) = (args[0].value, args[args.len() - 1].value);
        let op = match op {
            AtomicOp::Load => return self.load(old, cell, pointer),
            AtomicOp::Store => return self.store(cell, pointer, value),
            AtomicOp::Exchange => LockedOp::Exchange,
            AtomicOp::FetchAdd => LockedOp::ExchangeAdd,
            AtomicOp::CompareExchange => LockedOp::CompareExchange,
        };
        let (size, whole) = (Size::from(cell), Size::from(cell.ty()));
        let dest = self.address(pointer).into();
        let src = Operand::from(self.temporary(size, low_bytes(plain(value), size)));
        let mut found = src.clone();
        if op == LockedOp::CompareExchange {
            found = Reg::Rax.into();
            self.mov(size, Reg::Rax, low_bytes(plain(args[1].value), size));
        }
        self.emit(InstKind::Locked { op, size, dest, src });
        self.emit(match size == whole {
            true => InstKind::mov(size, old, found),
            false => InstKind::Extend {
                signed: false,
                from: size,
                size: whole,
                dest: old.into(),
                src: found,
            },
        });
    }
}
