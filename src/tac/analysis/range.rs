//! Arithmetic on intervals of values.

use crate::{BinaryOp, Cond, MemoryType, Operand, Ty, UnaryOp};

/// What is known of a value: it lies from `min` to `max`, read as signed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: i64,
    pub max: i64,
    /// How many of its lowest bits are certainly zero.
    pub low_zeros: u32,
}

impl Range {
    /// The values from `min` to `max`.
    pub fn new(min: i64, max: i64) -> Range {
        Range { min, max, low_zeros: 0 }
    }

    /// Every value of a type.
    pub fn full(ty: Ty) -> Range {
        Range::new(ty.min(), !ty.min())
    }

    /// What an operand says of itself: all, if it is a constant, and otherwise nothing.
    pub fn of(ty: Ty, operand: Operand) -> Range {
        operand.constant().map_or(Range::full(ty), |value| Range::new(value, value))
    }

    /// The least range that holds both.
    pub fn union(self, other: Range) -> Range {
        Range {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            low_zeros: self.low_zeros.min(other.low_zeros),
        }
    }

    fn holds(self, value: i64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    /// The values that a load of `cell` can give.
    pub fn of_memory_type(cell: MemoryType) -> Range {
        match cell {
            MemoryType::I8 => Range::new(i8::MIN.into(), i8::MAX.into()),
            MemoryType::U8 => Range::new(0, u8::MAX.into()),
            MemoryType::I16 => Range::new(i16::MIN.into(), i16::MAX.into()),
            MemoryType::U16 => Range::new(0, u16::MAX.into()),
            _ => Range::full(cell.ty()),
        }
    }

    /// Whether all its values are in `other`.
    pub fn is_within(self, other: Range) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    /// The least range that holds some exact results, unless one of them wraps.
    fn spanning(ty: Ty, results: [i128; 4]) -> Range {
        let (min, max) = results
            .iter()
            .fold((i128::MAX, i128::MIN), |(min, max), &each| (min.min(each), max.max(each)));
        let fits = i128::from(ty.min()) <= min && max <= i128::from(!ty.min());
        if fits { Range::new(min as i64, max as i64) } else { Range::full(ty) }
    }

    /// The range of a unary operator's result, of type `ty`.
    pub fn unary(op: UnaryOp, ty: Ty, operand: Range) -> Range {
        match op {
            UnaryOp::Neg => Range::binary(BinaryOp::Sub, ty, Range::new(0, 0), operand),
            UnaryOp::Not => Range::new(!operand.max, !operand.min),
            UnaryOp::ZeroExtend if operand.min < 0 => Range::new(0, u32::MAX.into()),
            UnaryOp::ZeroExtend | UnaryOp::SignExtend | UnaryOp::Truncate => {
                Range::binary(BinaryOp::Add, ty, operand, Range::new(0, 0))
            }
            UnaryOp::TrailingZeros | UnaryOp::HighestBit => Range::new(0, (ty.bits() - 1).into()),
            UnaryOp::SignExtend8 => Range::of_memory_type(MemoryType::I8),
            UnaryOp::SignExtend16 => Range::of_memory_type(MemoryType::I16),
            _ => Range::full(ty),
        }
    }

    /// The range of a binary operator's result.
    pub fn binary(op: BinaryOp, ty: Ty, left: Range, right: Range) -> Range {
        // Most operators are at their least and greatest where their operands are.
        let at_corners = |apply: fn(i128, i128) -> i128| {
            let corners = [
                (left.min, right.min),
                (left.min, right.max),
                (left.max, right.min),
                (left.max, right.max),
            ];
            let mut results = corners.map(|(left, right)| apply(left.into(), right.into()));
            if op != op.wrapping() {
                results = results.map(|result| result.clamp(ty.min().into(), (!ty.min()).into()));
            }
            Range::spanning(ty, results)
        };
        let is_plain_count = right.min >= 0 && right.max < ty.bits().into();
        match op.wrapping() {
            BinaryOp::Add => at_corners(|left, right| left + right),
            BinaryOp::Sub => at_corners(|left, right| left - right),
            BinaryOp::Mul => at_corners(|left, right| left * right),
            BinaryOp::AddOverflows | BinaryOp::SubOverflows | BinaryOp::MulOverflows => {
                let tested = op.tested_for_overflow().expect("these test an operator");
                let may_overflow = Range::binary(tested, ty, left, right) == Range::full(ty);
                Range::new(0, may_overflow.into())
            }
            BinaryOp::Div if !right.holds(0) => at_corners(|left, right| left / right),
            BinaryOp::Div if right.min >= 0 => Range::new(left.min.min(0), left.max.max(0)),
            BinaryOp::Rem => {
                let divisor = right.min.unsigned_abs().max(right.max.unsigned_abs());
                let largest = divisor.saturating_sub(1) as i64;
                Range::new(left.min.clamp(-largest, 0), left.max.clamp(0, largest))
            }
            BinaryOp::UDiv if right.min > 0 && left.min >= 0 => {
                at_corners(|left, right| left / right)
            }
            BinaryOp::UDiv if right.min > 1 => {
                Range::new(0, (ty.unsigned(-1) / right.min as u64) as i64)
            }
            BinaryOp::URem if right.min >= 0 => Range::new(0, (right.max - 1).max(0)),
            BinaryOp::UDiv | BinaryOp::URem if left.min >= 0 => Range::new(0, left.max),
            BinaryOp::And if right.min >= 0 => Range::new(0, right.max),
            BinaryOp::And if left.min >= 0 => Range::new(0, left.max),
            BinaryOp::Or | BinaryOp::Xor if left.min >= 0 && right.min >= 0 => {
                Range::new(0, i64::MAX >> ((left.max | right.max).leading_zeros() - 1))
            }
            BinaryOp::Shl if is_plain_count => at_corners(|left, count| left << count),
            BinaryOp::Sar if is_plain_count => at_corners(|left, count| left >> count),
            BinaryOp::Shr if is_plain_count && left.min >= 0 => {
                at_corners(|left, count| left >> count)
            }
            BinaryOp::Shr if is_plain_count && right.min > 0 => {
                Range::new(0, (ty.unsigned(-1) >> right.min) as i64)
            }
            _ => Range::full(ty),
        }
    }

    /// The range of a value's product with itself, which is negative only if it wraps.
    pub fn squared(self, op: BinaryOp, ty: Ty) -> Range {
        let product = Range::binary(op, ty, self, self);
        let may_wrap = op == op.wrapping() && product == Range::full(ty);
        if may_wrap { product } else { Range { min: product.min.max(0), ..product } }
    }

    /// The part of it for which the comparison with some value of `other` can hold, if any.
    pub fn narrowed(self, cond: Cond, other: Range) -> Option<Range> {
        let is_single = other.min == other.max;
        let (min, max) = match cond {
            Cond::Eq => (other.min, other.max),
            Cond::Ne if is_single && other.min == self.min => (self.min.checked_add(1)?, self.max),
            Cond::Ne if is_single && other.max == self.max => (self.min, self.max.checked_sub(1)?),
            Cond::Lt => (self.min, other.max.checked_sub(1)?),
            Cond::Le => (self.min, other.max),
            Cond::Gt => (other.min.checked_add(1)?, self.max),
            Cond::Ge => (other.min, self.max),
            Cond::Below if other.min >= 0 => (0, other.max - 1),
            Cond::BelowEq if other.min >= 0 => (0, other.max),
            Cond::Above if self.min >= 0 && other.min >= 0 => {
                return self.narrowed(Cond::Gt, other);
            }
            Cond::AboveEq if self.min >= 0 && other.min >= 0 => (other.min, self.max),
            _ => (self.min, self.max),
        };
        let (min, max) = (min.max(self.min), max.min(self.max));
        (min <= max).then_some(Range { min, max, ..self })
    }

    /// Whether a comparison holds, if that is the same for all the values.
    pub fn outcome(cond: Cond, left: Range, right: Range) -> Option<bool> {
        match (left.narrowed(cond, right), left.narrowed(cond.negated(), right)) {
            (None, _) => Some(false),
            (_, None) => Some(true),
            _ => None,
        }
    }

    /// Whether no division of these values can fail.
    pub fn can_always_divide(ty: Ty, dividend: Range, divisor: Range) -> bool {
        !divisor.holds(0) && !Range::may_overflow(ty, dividend, divisor)
    }

    /// Whether a quotient of these values can be too large for its type.
    pub fn may_overflow(ty: Ty, dividend: Range, divisor: Range) -> bool {
        dividend.holds(ty.min()) && divisor.holds(-1)
    }
}
