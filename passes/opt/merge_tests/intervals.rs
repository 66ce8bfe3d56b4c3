//! A comparison of a value with a constant, seen as the set of values for which it holds.
//!
//! Think of the integers of a type as lying on a circle, on which the greatest is followed by the
//! least. Every such comparison, signed or unsigned, then holds on one arc of the circle. One
//! subtraction and one unsigned comparison can test for any arc. So two comparisons become one
//! whenever their arcs touch.

use crate::lang::tac::Operand::Const;
use crate::lang::tac::{BinaryOp, Builder, Cond, Definitions, Expr, Operand, Test, Ty};

/// The test whether `value` is one of `first`, `first + 1`, ..., `first + span`, with wrapping.
#[derive(Clone, Copy)]
pub struct Interval {
    pub value: Operand,
    pub ty: Ty,
    pub first: i64,
    pub span: u64,
}

impl Interval {
    /// The values for which `test` holds, unless that is all or none of them.
    pub fn of(test: Test, definitions: &Definitions) -> Option<Interval> {
        let (ty, bound) = (test.ty, test.right.constant()?);
        let (first, last) = match test.cond {
            Cond::Eq => (bound, bound),
            Cond::Le => (ty.min(), bound),
            Cond::Ge => (bound, !ty.min()),
            Cond::BelowEq => (0, bound),
            Cond::AboveEq => (bound, -1),
            cond if cond.is_float() => return None,
            _ => return Interval::of(test.negated(), definitions).map(Interval::complement),
        };
        let (value, offset) = match definitions.of(test.left) {
            Some(Expr::Binary { op: BinaryOp::Sub, left, right: Const(subtracted) }) => {
                (left, subtracted.wrapping_neg())
            }
            _ => definitions.base_and_offset(test.left),
        };
        let span = ty.unsigned(last.wrapping_sub(first));
        let first = ty.wrap(first.wrapping_sub(offset));
        (span != ty.unsigned(-1)).then_some(Interval { value, ty, first, span })
    }

    /// All the other values.
    pub fn complement(self) -> Interval {
        let first = self.ty.wrap(self.last().wrapping_add(1));
        Interval { first, span: self.ty.unsigned(-1) - self.span - 1, ..self }
    }

    pub fn last(self) -> i64 {
        self.ty.wrap(self.first.wrapping_add_unsigned(self.span))
    }

    /// The values in either, if those are an interval and leave some value out.
    pub fn union(self, other: Interval) -> Option<Interval> {
        let extended = |low: Interval, high: Interval| {
            let distance = low.ty.unsigned(high.first.wrapping_sub(low.first));
            let span = low.span.max(distance.checked_add(high.span)?);
            (distance <= low.span + 1 && span < low.ty.unsigned(-1))
                .then_some(Interval { span, ..low })
        };
        extended(self, other).or(extended(other, self)).filter(|_| self.value == other.value)
    }

    /// The cheapest test for it.
    pub fn test(self, out: &mut Builder) -> Test {
        // The shorter of the two arcs has the smaller constants.
        if self.complement().span < self.span {
            return self.complement().test(out).negated();
        }
        let Interval { value, ty, first, span } = self;
        match (first, self.last()) {
            _ if span == 0 => Test::new(Cond::Eq, ty, value, first),
            (0, last) => Test::new(Cond::BelowEq, ty, value, last),
            (_, -1) => Test::new(Cond::AboveEq, ty, value, first),
            (_, last) if first == ty.min() => Test::new(Cond::Le, ty, value, last),
            (_, last) if last == !ty.min() => Test::new(Cond::Ge, ty, value, first),
            _ => {
                let distance = out.binary(BinaryOp::Sub, ty, value, Const(first));
                Test::new(Cond::BelowEq, ty, distance, ty.wrap(span as i64))
            }
        }
    }
}
