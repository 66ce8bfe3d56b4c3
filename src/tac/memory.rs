//! Questions about loads, stores and the addresses that they use.

use super::*;
use crate::runtime;
use crate::runtime::allocates;
use sic_core::framework::{Symbol, Table};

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
    pub fn stretches(&self) -> impl Iterator<Item = (Operand, u32)> {
        let stretches = match self.kind {
            InstKind::CopyBytes { dest, src, bytes } => [Some((dest, bytes)), Some((src, bytes))],
            InstKind::ZeroBytes { dest, bytes } => [Some((dest, bytes)), None],
            _ => [self.access().map(|it| (it.address, it.cell.bytes() as u32)), None],
        };
        stretches.into_iter().flatten()
    }

    /// Whether it calls a function of the runtime.
    pub fn calls_runtime(&self) -> bool {
        self.callee().is_some_and(|symbol| runtime::service(symbol.as_str()).is_some())
    }

    /// The variable that gets a new, zeroed object from the runtime, and the object's size.
    pub fn allocation(&self) -> Option<(Var, Operand)> {
        let InstKind::Call {
            result: Some(result),
            callee: Callee::Direct { symbol },
            ref args,
            ..
        } = self.kind
        else {
            return None;
        };
        Some((result.var, args.first().filter(|_| allocates(symbol))?.value))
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

    /// What a load gives after `value` was stored as `stored`, a cell of the same size.
    pub fn kept_from(self, stored: MemoryType, value: Operand) -> Expr {
        if stored.ty() == self.ty() {
            self.kept(value)
        } else {
            Expr::Unary { op: UnaryOp::Bitcast, operand: value }
        }
    }
}

/// The computation behind each variable of a function in SSA form.
pub struct Definitions(Table<Var, Option<Expr>>);

impl Definitions {
    /// Gathers them.
    pub fn new(function: &Function) -> Definitions {
        let mut definitions = function.vars.table(None);
        for inst in function.insts() {
            if let InstKind::Assign { dest, value, .. } = inst.kind {
                definitions[dest] = Some(value);
            }
        }
        Definitions(definitions)
    }

    /// The computation that gives `operand` its value.
    pub fn of(&self, operand: Operand) -> Option<Expr> {
        *self.0.get(operand.var()?)?
    }

    /// A value as a base and a constant offset, which may be 0.
    pub fn base_and_offset(&self, address: Operand) -> (Operand, i64) {
        match self.of(address) {
            Some(Expr::Binary {
                op: BinaryOp::Add | BinaryOp::AddNoWrap,
                left,
                right: Operand::Const(offset),
            }) => (left, offset),
            _ => (address, 0),
        }
    }

    /// The symbol whose address `operand` is.
    pub fn symbol(&self, operand: Operand) -> Option<Symbol> {
        match self.of(operand)? {
            Expr::Address { symbol } => Some(symbol),
            _ => None,
        }
    }
}
