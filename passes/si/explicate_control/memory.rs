//! Loads, stores and the checks that guard them.
//!
//! An address is `base + (index << scale) + offset`, which instruction selection folds whole.

use super::Builder;
use super::expression::{Lowered, atom};
use super::symbols::global_symbol;
use crate::framework::{Pos, Symbol};
use crate::lang::si::Type;
use crate::lang::si::low::{Atom, Expr, ExprKind};
use crate::lang::tac::Operand::{self, Const};
use crate::lang::tac::{
    self, Alias, BinaryOp, Cond, Inst, InstKind, MemoryType, Test, Ty, UnaryOp,
};
use crate::symbol;

impl Builder<'_> {
    pub(super) fn load(&mut self, lvalue: &Expr) -> Lowered {
        let (address, alias) = self.lvalue(lvalue);
        Lowered::Load(memory_type(lvalue.ty), address, alias)
    }

    pub(super) fn store(&mut self, lvalue: &Expr, value: &Atom) {
        let (address, alias) = self.lvalue(lvalue);
        let kind =
            InstKind::Store { cell: memory_type(lvalue.ty), address, value: atom(value), alias };
        self.insts.push(Inst { kind, pos: lvalue.span.start });
    }

    pub(super) fn check_null(&mut self, reference: &Atom, pos: Pos) {
        let test = Test { cond: Cond::Ne, ty: Ty::I64, left: atom(reference), right: Const(0) };
        self.check(test, symbol!("null reference"), pos);
    }

    /// As an unsigned number, a negative index is above every length.
    pub(super) fn check_index(&mut self, index: &Atom, length: &Atom, pos: Pos) {
        let test = Test { cond: Cond::Below, ty: Ty::I32, left: atom(index), right: atom(length) };
        self.check(test, symbol!("index out of bounds"), pos);
    }

    pub(super) fn check_length(&mut self, length: &Atom, pos: Pos) {
        let test = Test { cond: Cond::Ge, ty: Ty::I32, left: atom(length), right: Const(0) };
        self.check(test, symbol!("negative array length"), pos);
    }

    fn check(&mut self, test: Test, error: Symbol, pos: Pos) {
        self.insts.push(Inst { kind: InstKind::Check { test, error }, pos });
    }

    fn lvalue(&mut self, lvalue: &Expr) -> (Operand, Alias) {
        let pos = lvalue.span.start;
        match &lvalue.kind {
            ExprKind::Global { name } => {
                let symbol = global_symbol(*name);
                (
                    self.compute(Ty::I64, tac::Expr::Address { symbol }, pos),
                    Alias::Class { name: symbol },
                )
            }
            ExprKind::Memory { base, offset, index, class } => {
                let (base, size) = (atom(base), lvalue.ty.bytes());
                let (base, skipped) = match index.as_deref().map(atom) {
                    None => (base, 0),
                    Some(Const(index)) => (base, index * i64::from(size)),
                    Some(operand) => {
                        let wide = tac::Expr::Unary { op: UnaryOp::ZeroExtend, operand };
                        let index = self.compute(Ty::I64, wide, pos);
                        let scaled =
                            self.combine(index, BinaryOp::Shl, Const(size.ilog2().into()), pos);
                        (self.combine(base, BinaryOp::Add, scaled, pos), 0)
                    }
                };
                let address =
                    self.combine(base, BinaryOp::Add, Const(skipped + i64::from(*offset)), pos);
                (address, class.map_or(Alias::Fixed {}, |name| Alias::Class { name }))
            }
            _ => unreachable!("nothing else is in memory"),
        }
    }

    /// A sum or a shift, unless it is by zero.
    fn combine(&mut self, left: Operand, op: BinaryOp, right: Operand, pos: Pos) -> Operand {
        if right == Const(0) {
            return left;
        }
        self.compute(Ty::I64, tac::Expr::Binary { op, left, right }, pos)
    }
}

fn memory_type(ty: Type) -> MemoryType {
    match ty.bytes() {
        1 => MemoryType::U8,
        4 => MemoryType::I32,
        _ => MemoryType::I64,
    }
}
