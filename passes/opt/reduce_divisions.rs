//! Strength reduction of divisions: replaces a division with a multiplication and shifts.
//!
//!     q = n /u 10          wide = zero-extend n
//!                    =>    product = wide * 3435973837
//!                          q = truncate (product >>> 35)
//!
//! `n / d` is `n * m >> p`, where the "magic number" `m` is `2^p / d` rounded up, and `p` is large
//! enough for the error never to show. A shift rounds down where division rounds toward zero, so a
//! dividend that may be negative needs a correction. A remainder is `n - n / d * d`. An unsigned
//! dividend with its top bit set may need a multiplier with one bit more than a register has.
//!
//! A divisor that is not constant has no magic number. But where the quotient is computed anyway, the
//! remainder still becomes `n - n / d * d`, and `number-values` then leaves one division.
//! `simplify-algebra` undoes that, so this pass runs once more after it.
//!
//! See Granlund and Montgomery, "Division by Invariant Integers using Multiplication", 1994.

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::analysis::{BlockId, Dominators};
use crate::framework::Context;
use crate::lang::tac::BinaryOp::{
    Add, And, Div, Mul, MulHigh, Rem, Sar, Shr, Sub, UDiv, UMulHigh, URem,
};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Builder, Cond, Expr, Function, Inst, InstKind, Operand, Range, Ranges, Ssa, Test, Ty,
    UnaryOp,
};

#[sic::pass(
    by_functions,
    known_as("division by constants", "magic-number division", "div-rem pairing")
)]
pub fn reduce_divisions(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    share_quotients(&mut function);
    let count = function.insts().filter_map(by_constant).count();
    if count == 0 {
        return Ssa(function);
    }
    let ranges = Ranges::new(&function);
    let mut out = Builder::new(&mut function.vars);
    for block in &mut function.blocks {
        for (mut inst, &[range, _]) in block.insts.drain(..).zip(ranges.in_block(block.label)) {
            if let Some((op, dividend, divisor)) = by_constant(&inst)
                && let InstKind::Assign { ty, value, .. } = &mut inst.kind
            {
                out.pos = inst.pos;
                let mut division = Division { out: &mut out, ty: *ty, dividend, range };
                *value = match op {
                    Div => division.quotient(divisor),
                    Rem => division.remainder(divisor),
                    _ => division.unsigned(op, divisor),
                };
            }
            out.insts.push(inst);
        }
        block.insts = take(&mut out.insts);
    }
    cx.count("divisions reduced", count);
    Ssa(function)
}

/// Computes each remainder by a variable from its quotient, if that is in the same block or in
/// a dominator.
fn share_quotients(function: &mut Function) {
    let by_variable = |inst: &Inst| match inst.kind {
        InstKind::Assign {
            value: Expr::Binary { op: op @ (Div | UDiv), left, right: right @ Operand::Var(_) },
            ..
        } => Some((op, left, right)),
        _ => None,
    };
    let mut quotients: FxHashMap<_, Vec<BlockId>> = FxHashMap::default();
    for (id, block) in (0..).map(BlockId).zip(&function.blocks) {
        for quotient in block.insts.iter().filter_map(by_variable) {
            quotients.entry(quotient).or_default().push(id);
        }
    }
    if quotients.is_empty() {
        return;
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let mut out = Builder::new(&mut function.vars);
    for (id, block) in cfg.blocks().zip(&mut function.blocks) {
        for mut inst in take(&mut block.insts) {
            if let InstKind::Assign { ty, value, .. } = &mut inst.kind
                && let Expr::Binary { op: op @ (Rem | URem), left, right } = *value
                && let division = if op == Rem { Div } else { UDiv }
                && let Some(blocks) = quotients.get(&(division, left, right))
                && blocks.iter().any(|&it| dominators.dominates(it, id))
            {
                out.pos = inst.pos;
                let quotient = out.binary(division, *ty, left, right);
                let multiple = out.binary(Mul, *ty, quotient, right);
                *value = Expr::Binary { op: Sub, left, right: multiple };
            }
            out.insts.push(inst);
        }
        block.insts = take(&mut out.insts);
    }
}

/// The operator and operands, if this is a division or remainder by a constant other than zero.
fn by_constant(inst: &Inst) -> Option<(BinaryOp, Operand, i64)> {
    let InstKind::Assign { value, .. } = inst.kind else { return None };
    let Expr::Binary { op, left, right: Const(divisor) } = value else { return None };
    (op.divides() && divisor != 0).then_some((op, left, divisor))
}

struct Division<'a, 'b> {
    out: &'a mut Builder<'b>,
    ty: Ty,
    dividend: Operand,
    range: Range,
}

impl Division<'_, '_> {
    fn quotient(&mut self, divisor: i64) -> Expr {
        let operand = self.divide(divisor.unsigned_abs());
        if divisor < 0 { Expr::Unary { op: UnaryOp::Neg, operand } } else { Expr::Copy { operand } }
    }

    /// The divisor's sign makes no difference to a remainder.
    fn remainder(&mut self, divisor: i64) -> Expr {
        let (left, divisor) = (self.dividend, divisor.unsigned_abs());
        if divisor.is_power_of_two() && self.range.min >= 0 {
            return Expr::Binary { op: And, left, right: Const((divisor - 1) as i64) };
        }
        let quotient = self.divide(divisor);
        let multiple = self.with(Mul, quotient, self.ty.wrap(divisor as i64));
        Expr::Binary { op: Sub, left, right: multiple }
    }

    fn unsigned(&mut self, op: BinaryOp, divisor: i64) -> Expr {
        let (ty, left) = (self.ty, self.dividend);
        let operand = if divisor < 0 {
            // So large a divisor goes in once at most.
            let test = Test { cond: Cond::AboveEq, ty, left, right: Const(divisor) };
            let condition = self.out.value(Ty::I32, Expr::Compare { test });
            self.out.value(ty, Expr::Select { condition, then: Const(1), otherwise: Const(0) })
        } else if divisor.count_ones() == 1 && op == URem {
            return Expr::Binary { op: And, left, right: Const(divisor - 1) };
        } else if divisor.count_ones() == 1 {
            self.with(Shr, left, divisor.ilog2())
        } else if self.range.min >= 0 {
            self.multiply(divisor as u64)
        } else {
            self.multiply_unsigned(divisor as u64)
        };
        match op {
            UDiv => Expr::Copy { operand },
            _ => Expr::Binary { op: Sub, left, right: self.with(Mul, operand, divisor) },
        }
    }

    fn multiply_unsigned(&mut self, divisor: u64) -> Operand {
        if self.ty == Ty::I32 {
            let (multiplier, shift) = reciprocal(divisor, u32::MAX.into(), 0);
            let wide = self.out.unary(UnaryOp::ZeroExtend, Ty::I64, self.dividend);
            let quotient = if multiplier <= u32::MAX.into() {
                let product = self.out.binary(Mul, Ty::I64, wide, Const(multiplier as i64));
                self.out.binary(Shr, Ty::I64, product, Const(shift.into()))
            } else {
                self.out.binary(UMulHigh, Ty::I64, wide, Const((multiplier << (64 - shift)) as i64))
            };
            return self.out.unary(UnaryOp::Truncate, Ty::I32, quotient);
        }
        let (multiplier, shift) = reciprocal(divisor, u64::MAX, 64);
        let high = self.with(UMulHigh, self.dividend, multiplier as i64);
        if multiplier <= u64::MAX.into() {
            return self.with(Shr, high, shift - 64);
        }
        // The 65th bit adds the dividend to `high`. Halving the sum first keeps it from
        // overflowing.
        let excess = self.out.binary(Sub, Ty::I64, self.dividend, high);
        let half = self.with(Shr, excess, 1);
        let mean = self.out.binary(Add, Ty::I64, half, high);
        self.with(Shr, mean, shift - 65)
    }

    fn divide(&mut self, divisor: u64) -> Operand {
        match divisor {
            1 => self.dividend,
            _ if divisor.is_power_of_two() => self.shift(divisor.ilog2()),
            _ => self.multiply(divisor),
        }
    }

    /// A negative dividend gets `2^power - 1` added first, which makes the shift round up.
    fn shift(&mut self, power: u32) -> Operand {
        let (ty, dividend) = (self.ty, self.dividend);
        let biased = if self.range.min >= 0 || self.range.low_zeros >= power {
            dividend
        } else if power == 1 {
            let sign = self.with(Shr, dividend, ty.bits() - 1);
            self.out.binary(Add, ty, dividend, sign)
        } else {
            let then = self.with(Add, dividend, ((1u64 << power) - 1) as i64);
            let test = Test { cond: Cond::Lt, ty, left: dividend, right: Const(0) };
            let condition = self.out.value(Ty::I32, Expr::Compare { test });
            self.out.value(ty, Expr::Select { condition, then, otherwise: dividend })
        };
        self.with(Sar, biased, power)
    }

    fn multiply(&mut self, divisor: u64) -> Operand {
        let largest = self.range.min.unsigned_abs().max(self.range.max.unsigned_abs());
        let rounded_down = match self.ty {
            Ty::I32 => self.multiply_widened(reciprocal(divisor, largest, 0)),
            _ => self.multiply_high(reciprocal(divisor, largest, 64)),
        };
        if self.range.min >= 0 {
            return rounded_down;
        }
        let minus_one_if_negative = self.with(Sar, self.dividend, self.ty.bits() - 1);
        self.out.binary(Sub, self.ty, rounded_down, minus_one_if_negative)
    }

    /// The multiplier has at most 32 bits, so the whole product fits in an `I64`.
    fn multiply_widened(&mut self, (multiplier, shift): (u128, u32)) -> Operand {
        let op = if self.range.min >= 0 { UnaryOp::ZeroExtend } else { UnaryOp::SignExtend };
        let wide = self.out.value(Ty::I64, Expr::Unary { op, operand: self.dividend });
        let product = self.out.binary(Mul, Ty::I64, wide, Const(multiplier as i64));
        let operand = self.out.binary(Sar, Ty::I64, product, Const(shift.into()));
        self.out.value(Ty::I32, Expr::Unary { op: UnaryOp::Truncate, operand })
    }

    fn multiply_high(&mut self, (multiplier, shift): (u128, u32)) -> Operand {
        let mut high = self.with(MulHigh, self.dividend, multiplier as i64);
        // Read as signed, such a multiplier is 2^64 too small, and the upper half one dividend.
        if (multiplier as i64) < 0 {
            high = self.out.binary(Add, Ty::I64, high, self.dividend);
        }
        self.with(Sar, high, shift - 64)
    }

    fn with(&mut self, op: BinaryOp, left: Operand, constant: impl Into<i64>) -> Operand {
        self.out.binary(op, self.ty, left, Const(constant.into()))
    }
}

/// The multiplier and the smallest shift from `least_shift` up that divide all up to `largest`.
fn reciprocal(divisor: u64, largest: u64, least_shift: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let mut shift = least_shift;
    loop {
        let multiplier = (1u128 << shift).div_ceil(divisor);
        let error = multiplier * divisor - (1 << shift);
        if error * u128::from(largest) < 1 << shift {
            return (multiplier, shift);
        }
        shift += 1;
    }
}
