//! Computes the values of several iterations in one vector.
//!
//! An integer may be wider than its lane, which then holds its low bits. That is enough for a sum
//! that ends up in a byte, but not for a shift to the right, nor for a comparison of larger values.

use super::shape::Evolution;
use super::writer::{Carried, Next, Writer};
use crate::lang::tac::LaneOp::{
    Add, And, AndNot, Div, Lows, Mul, MulLow, Or, Sar, Shl, Shr, Sub, Xor,
};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{BinaryOp, Expr, LaneOp, MemoryType, Operand, Ty, UnaryOp};

impl Writer<'_> {
    pub fn is_exact(&self, ty: Ty) -> bool {
        ty.cell().bytes() == self.lane_bytes
    }

    /// The lane that holds a value of type `ty`.
    fn lane(&self, ty: Ty) -> Option<MemoryType> {
        match self.lane_bytes {
            _ if self.is_exact(ty) => Some(ty.cell()),
            _ if ty.is_float() => None,
            1 => Some(MemoryType::I8),
            2 => Some(MemoryType::I16),
            4 => Some(MemoryType::I32),
            _ => None,
        }
    }

    pub fn packed(&mut self, op: LaneOp, ty: Ty, left: Operand, right: Operand) -> Option<Operand> {
        let op = Some(op.on(self.lane(ty)?)).filter(|op| op.exists())?;
        Some(self.value(Ty::V128, Expr::Packed { op, left, right }))
    }

    /// An operator that takes no notice of lanes, or that works on whole halves.
    pub fn on_halves(&mut self, op: LaneOp, left: Operand, right: Operand) -> Operand {
        match (op, left, right) {
            (And, Const(0), _) | (AndNot, _, Const(0)) => Const(0),
            (Or, Const(0), other) | (Or, other, Const(0)) => other,
            _ => self.value(Ty::V128, Expr::Packed { op: op.on(MemoryType::I64), left, right }),
        }
    }

    fn lane_mask(&self) -> u64 {
        u64::MAX >> (64 - 8 * self.lane_bytes)
    }

    /// The vector with `value` in every lane.
    pub fn splat(&mut self, mut value: Operand, ty: Ty) -> Operand {
        let integer = if ty.bits() == 32 { Ty::I32 } else { Ty::I64 };
        if ty.is_float() {
            value = self.unary(UnaryOp::Bitcast, integer, value);
        }
        value = self.widened(value, integer);
        if !self.is_exact(ty) {
            value = self.binary(BinaryOp::And, Ty::I64, value, Const(self.lane_mask() as i64));
        }
        let ones = Const((u64::MAX / self.lane_mask()) as i64);
        let half = self.binary(BinaryOp::Mul, Ty::I64, value, ones);
        self.unary(UnaryOp::Splat, Ty::V128, half)
    }

    /// The values that `operand` has in the iterations that are under way.
    pub fn vector(&mut self, operand: Operand, ty: Ty) -> Option<Operand> {
        self.lane(ty)?;
        match (self.old.evolution(operand), self.old.own_definition(operand)) {
            (Evolution::Affine(0), _) => Some(self.before_loop(|this| {
                let start = this.start(operand);
                this.splat(start, ty)
            })),
            (Evolution::Affine(stride), _) => {
                self.before_loop(|this| this.vector_induction(operand, ty, stride))
            }
            (Evolution::Strided(0), _) => Some(self.splat(self.names[&(operand.var()?, 0)], ty)),
            (Evolution::Strided(_), _) => None,
            (Evolution::Varying, Some(Expr::Compare { .. })) => {
                self.truth(self.lane_test(operand)?)
            }
            (Evolution::Varying, _) => Some(self.names[&(operand.var()?, self.part)]),
        }
    }

    /// A counter that is used as data gets a vector induction variable, such as
    /// `[i, i + 1, i + 2, i + 3]`.
    fn vector_induction(&mut self, operand: Operand, ty: Ty, stride: i64) -> Option<Operand> {
        let (width, bits) = (self.old.width(), 8 * self.lane_bytes as i64);
        let offsets = self.elements().zip(0..).fold(0, |offsets, (element, lane)| {
            let iteration = if self.old.direction > 0 { element } else { width - 1 - element };
            let offset = stride.wrapping_mul(iteration) as u64 & self.lane_mask();
            offsets | u128::from(offset) << (lane * bits)
        });
        let offsets = self.on_halves(Lows, Const(offsets as i64), Const((offsets >> 64) as i64));
        let start = self.start(operand);
        let start = self.splat(start, ty);
        let first = self.packed(Add, ty, start, offsets)?;
        let step = self.splat(Const(ty.wrap(stride.wrapping_mul(width))), ty);
        let var = self.vars.fresh_like(operand.var()?);
        self.carried.push(Carried { var, first, next: Next::Step(step) });
        Some(var.into())
    }

    /// The vector of a varying computation, if there are instructions for it.
    pub fn compute(&mut self, value: Expr, ty: Ty) -> Option<Operand> {
        self.lane(ty)?;
        match value {
            Expr::Copy { operand } => self.vector(operand, ty),
            Expr::Unary { op, operand } => self.compute_unary(op, ty, operand),
            Expr::Binary { op, left, right } => self.compute_binary(op.wrapping(), ty, left, right),
            Expr::Select { condition, then, otherwise } => {
                self.select(ty, condition, [then, otherwise])
            }
            _ => None,
        }
    }

    fn compute_unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Option<Operand> {
        use UnaryOp::*;
        let vector = self.vector(operand, op.operand_ty(ty)?)?;
        let (op, bits) = match (op, self.lane_bytes) {
            (SignExtend | ZeroExtend | Truncate | Bitcast, _)
            | (SignExtend8, 1)
            | (SignExtend16, 1 | 2) => {
                return Some(vector);
            }
            (SignExtend8 | SignExtend16, 4) => {
                let high_bits = if op == SignExtend8 { 24 } else { 16 };
                let at_top = self.shifted(Shl, vector, high_bits);
                return Some(self.shifted(Sar, at_top, high_bits));
            }
            (Neg, _) => return self.packed(Sub, ty, Const(0), vector),
            (Not, _) => (Xor, -1),
            (FNeg, _) => (Xor, ty.min()),
            (FAbs, _) => (And, !ty.min()),
            _ => return None,
        };
        let bits = self.splat(Const(bits), ty);
        Some(self.on_halves(op, vector, bits))
    }

    fn compute_binary(
        &mut self,
        op: BinaryOp,
        ty: Ty,
        left: Operand,
        right: Operand,
    ) -> Option<Operand> {
        let left = self.vector(left, ty)?;
        let op = match (op, right) {
            (BinaryOp::Mul, Const(factor @ 1..)) if factor.count_ones() <= 2 => {
                let (high, low) = (factor.ilog2(), factor.trailing_zeros());
                let first = self.shift(Shl, ty, left, Const(high.into()))?;
                if high == low {
                    return Some(first);
                }
                let second = self.shift(Shl, ty, left, Const(low.into()))?;
                return self.packed(Add, ty, first, second);
            }
            (BinaryOp::Shl, _) => return self.shift(Shl, ty, left, right),
            (BinaryOp::Shr, _) if self.is_exact(ty) => return self.shift(Shr, ty, left, right),
            (BinaryOp::Sar, _) if self.is_exact(ty) => return self.shift(Sar, ty, left, right),
            (BinaryOp::RotateLeft, Const(count)) if self.is_exact(ty) => {
                let up = self.shift(Shl, ty, left, right)?;
                let down = self.shift(Shr, ty, left, Const(-count & i64::from(ty.bits() - 1)))?;
                return Some(self.on_halves(Or, up, down));
            }
            (BinaryOp::Add | BinaryOp::FAdd, _) => Add,
            (BinaryOp::Sub | BinaryOp::FSub, _) => Sub,
            (BinaryOp::Mul | BinaryOp::FMul, _) => Mul,
            (BinaryOp::FDiv, _) => Div,
            (BinaryOp::And, _) => And,
            (BinaryOp::Or, _) => Or,
            (BinaryOp::Xor, _) => Xor,
            _ => return None,
        };
        let right = self.vector(right, ty)?;
        match op {
            And | Or | Xor => Some(self.on_halves(op, left, right)),
            Mul if self.lane(ty)? == MemoryType::I32 => Some(self.multiply(left, right)),
            _ => self.packed(op, ty, left, right),
        }
    }

    fn shift(&mut self, op: LaneOp, ty: Ty, vector: Operand, count: Operand) -> Option<Operand> {
        if count == Const(0) {
            return Some(vector);
        } else if self.old.evolution(count) != Evolution::Affine(0) {
            return None;
        }
        let count = self.before_loop(|this| {
            let count = this.start(count);
            let count = this.binary(BinaryOp::And, Ty::I32, count, Const((ty.bits() - 1).into()));
            let count = this.widened(count, Ty::I32);
            this.unary(UnaryOp::Splat, Ty::V128, count)
        });
        self.packed(op, ty, vector, count)
    }

    /// Only every other lane of 32 bits can be multiplied, so the even and the odd take turns.
    fn multiply(&mut self, left: Operand, right: Operand) -> Operand {
        let even = self.on_halves(MulLow, left, right);
        let even = self.on_halves(And, even, Const(u32::MAX.into()));
        let [left, right] = [left, right].map(|it| self.on_halves(Shr, it, Const(32)));
        let odd = self.on_halves(MulLow, left, right);
        let odd = self.on_halves(Shl, odd, Const(32));
        self.on_halves(Or, even, odd)
    }
}
