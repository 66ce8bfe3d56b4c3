//! The rules for operators on one value, and for the extensions that narrow integers need.

use super::{Simplifier, copy};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::UnaryOp::{
    Bitcast, F32ToInt, F64ToInt, FNeg, FloatToFloat, Neg, Not, SignExtend, SignExtend8,
    SignExtend16, Truncate, ZeroExtend,
};
use crate::lang::tac::{BinaryOp, Expr, MemoryType, Operand, Range, Ty, UnaryOp};

impl Simplifier<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Option<Expr> {
        // Outside the extension, the constant can become part of an address.
        if let (
            SignExtend,
            Some(Expr::Binary { op: BinaryOp::AddNoWrap, left, right: right @ Const(_) }),
        ) = (op, self.definition(operand))
        {
            return Some(Expr::Binary {
                op: BinaryOp::Add,
                left: self.out.unary(op, ty, left),
                right,
            });
        }
        match (op, self.cell(operand)) {
            (SignExtend8, Some(MemoryType::I8))
            | (SignExtend16, Some(MemoryType::I8 | MemoryType::U8 | MemoryType::I16)) => {
                return Some(copy(operand));
            }
            _ => {}
        }
        let Expr::Unary { op: inner, operand: original } = self.definition(operand)? else {
            return None;
        };
        match (op, inner) {
            // A front end hides the origin of an address so.
            (Bitcast, Bitcast) if ty == Ty::I64 && self.may_be_address(original) => None,
            (Neg, Neg) | (Not, Not) | (FNeg, FNeg) | (Bitcast, Bitcast) => Some(copy(original)),
            (Truncate, SignExtend | ZeroExtend) => Some(copy(original)),
            (FloatToFloat, FloatToFloat) if ty == Ty::F32 => Some(copy(original)),
            (SignExtend8 | SignExtend16, SignExtend8) | (SignExtend16, SignExtend16) => {
                Some(copy(operand))
            }
            _ => None,
        }
    }

    /// Whether `value` could have a root in [`PointsTo`], now or after other passes.
    fn may_be_address(&self, value: Operand) -> bool {
        !matches!(
            self.definition(value),
            Some(
                Expr::Unary { op: SignExtend | ZeroExtend | F32ToInt | F64ToInt, .. }
                    | Expr::Binary { op: BinaryOp::And | BinaryOp::Or, right: Const(_), .. }
            )
        )
    }

    /// A count for shifting a `ty` that needs no mask, since a shift takes it modulo the width.
    pub(super) fn unmasked(&mut self, count: Operand, ty: Ty) -> Option<Operand> {
        let wide = match self.definition(count)? {
            Expr::Unary { op: Truncate, operand } => Some(operand),
            _ => None,
        };
        match self.made_by(BinaryOp::And, wide.unwrap_or(count))? {
            (_, mask) if mask != Const((ty.bits() - 1).into()) => None,
            (value, _) if wide.is_some() => Some(self.out.unary(Truncate, Ty::I32, value)),
            (value, _) => Some(value),
        }
    }

    fn cell(&self, operand: Operand) -> Option<MemoryType> {
        *self.loaded_types.get(operand.var()?)?
    }

    /// The mask of the bits that an unsigned load gave `operand`.
    pub(super) fn loaded_bits(&self, operand: Operand) -> Option<i64> {
        let cell =
            self.cell(operand).filter(|cell| matches!(cell, MemoryType::U8 | MemoryType::U16));
        cell.map(|cell| Range::of_memory_type(cell).max)
    }

    /// A value that is the same as `value` in the bits that a store of `cell` keeps.
    pub(super) fn unextended(&self, value: Operand, cell: MemoryType) -> Operand {
        match (self.definition(value), cell.bytes()) {
            (Some(Expr::Unary { op: SignExtend8, operand }), 1)
            | (Some(Expr::Unary { op: SignExtend16, operand }), 1 | 2)
            | (Some(Expr::Binary { op: BinaryOp::And, left: operand, right: Const(0xFF) }), 1)
            | (
                Some(Expr::Binary { op: BinaryOp::And, left: operand, right: Const(0xFFFF) }),
                1 | 2,
            ) => operand,
            _ => value,
        }
    }
}
