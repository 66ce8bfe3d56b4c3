//! Questions about loads, stores and the addresses that they use.

use super::{Alias, BinaryOp, Expr, Inst, InstKind, MemoryType, Operand, UnaryOp};

/// What a load and a store have in common.
#[derive(Clone, Copy, PartialEq)]
pub struct Access {
    pub cell: MemoryType,
    pub address: Operand,
    pub alias: Alias,
}

impl Inst {
    /// The memory that it loads or stores.
    pub fn access(&self) -> Option<Access> {
        match self.kind {
            InstKind::Load { cell, address, alias, .. }
            | InstKind::Store { cell, address, alias, .. } => Some(Access { cell, address, alias }),
            _ => None,
        }
    }

    /// The addresses that it reads or writes at, and how many bytes at each, unless it is a call.
    pub fn byte_ranges(&self) -> impl Iterator<Item = (Operand, u32)> {
        let byte_ranges = match self.kind {
            InstKind::CopyBytes { dest, src, bytes } => [Some((dest, bytes)), Some((src, bytes))],
            InstKind::ZeroBytes { dest, bytes } => [Some((dest, bytes)), None],
            _ => [self.access().map(|it| (it.address, it.cell.bytes() as u32)), None],
        };
        byte_ranges.into_iter().flatten()
    }

    /// Whether all that it does is to read or write at addresses that `accept` accepts.
    /// A volatile access does more than that.
    pub fn only_accesses(&self, accept: impl Fn(Operand) -> bool) -> bool {
        self.byte_ranges().next().is_some()
            && self.access().is_none_or(|access| access.alias != Alias::Volatile {})
            && self.byte_ranges().all(|(address, _)| accept(address))
    }
}

impl MemoryType {
    /// What a load gives after `value` was stored.
    pub fn kept(self, value: Operand) -> Expr {
        let low_bits =
            |mask| Expr::Binary { op: BinaryOp::And, left: value, right: Operand::Const(mask) };
        match self {
            MemoryType::I32
            | MemoryType::I64
            | MemoryType::F32
            | MemoryType::F64
            | MemoryType::V128 => Expr::Copy { operand: value },
            MemoryType::U8 => low_bits(0xFF),
            MemoryType::U16 => low_bits(0xFFFF),
            MemoryType::I8 => Expr::Unary { op: UnaryOp::SignExtend8, operand: value },
            MemoryType::I16 => Expr::Unary { op: UnaryOp::SignExtend16, operand: value },
        }
    }

    /// What a load gives after `value` was stored as `stored`, a memory type of the same size.
    pub fn kept_from(self, stored: MemoryType, value: Operand) -> Expr {
        if stored.ty() == self.ty() {
            self.kept(value)
        } else {
            Expr::Unary { op: UnaryOp::Bitcast, operand: value }
        }
    }
}
