//! Known bits: which bits of a value are the same whenever it is computed.
//!
//! Whatever `x` is, `(x & 0xf0) | 3` ends in `0011` and lies between 3 and 243. Masks say the first
//! and a range says the second. Each kind of fact sharpens the other: a small positive number has
//! zeros at the top, and a number with zeros at the top is small.

use crate::lang::tac::BinaryOp::{Add, And, Mul, Or, RotateLeft, Sar, Shl, Shr, Sub, Xor};
use crate::lang::tac::UnaryOp::{
    Not, SignExtend, SignExtend8, SignExtend16, SwapBytes, Truncate, ZeroExtend,
};
use crate::lang::tac::{BinaryOp, Range, Ty, UnaryOp};

/// What is known of an integer. The masks are sign-extended to 64 bits, as constants are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Known {
    pub min: i64,
    pub max: i64,
    /// The bits that may be 1.
    pub possible: i64,
    /// The bits that must be 1.
    pub certain: i64,
}

impl Known {
    pub fn nothing(ty: Ty) -> Known {
        Known { min: ty.min(), max: !ty.min(), possible: -1, certain: 0 }
    }

    pub fn exactly(value: i64) -> Known {
        Known { min: value, max: value, possible: value, certain: value }
    }

    pub fn within(range: Range) -> Known {
        Known::new(range, -1, 0)
    }

    fn new(Range { mut min, mut max, .. }: Range, mut possible: i64, mut certain: i64) -> Known {
        // Above the highest bit in which the bounds differ, all the values are alike.
        let varying = u64::MAX.unbounded_shr((min ^ max).leading_zeros()) as i64;
        possible &= max | varying;
        certain |= min & !varying;
        if possible >= 0 || certain < 0 {
            (min, max) = (min.max(certain), max.min(possible));
        }
        // The facts contradict each other only in code that never runs.
        Known { min, max: max.max(min), possible, certain }
    }

    fn range(self) -> Range {
        Range::new(self.min, self.max)
    }

    /// What holds of a value that is either this one or `other`.
    pub fn union(self, other: Known) -> Known {
        Known {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            possible: self.possible | other.possible,
            certain: self.certain & other.certain,
        }
    }

    /// What is known of a unary operator's result, of type `ty`.
    pub fn unary(op: UnaryOp, ty: Ty, operand: Known) -> Known {
        let masks = match op {
            Not => Some((!operand.certain, !operand.possible)),
            // These only move bits, so they do the same to the masks.
            SignExtend | ZeroExtend | Truncate | SignExtend8 | SignExtend16 | SwapBytes => {
                op.apply(ty, operand.possible).zip(op.apply(ty, operand.certain))
            }
            _ => None,
        };
        let (possible, certain) = masks.unwrap_or((-1, 0));
        Known::new(Range::unary(op, ty, operand.range()), possible, certain)
    }

    /// What is known of a binary operator's result.
    pub fn binary(op: BinaryOp, ty: Ty, left: Known, right: Known) -> Known {
        let low_zeros = [left, right].map(|it| it.possible.trailing_zeros());
        let with_low_zeros = |count| Some((ty.wrap((-1i64).unbounded_shl(count)), 0));
        let masks = match op.wrapping() {
            And => Some((left.possible & right.possible, left.certain & right.certain)),
            Or => Some((left.possible | right.possible, left.certain | right.certain)),
            Xor => Some((
                (left.possible | right.possible) & !(left.certain & right.certain),
                (left.certain & !right.possible) | (right.certain & !left.possible),
            )),
            Shl | Shr | Sar | RotateLeft if right.min == right.max => {
                op.apply(ty, left.possible, right.min).zip(op.apply(ty, left.certain, right.min))
            }
            Shl => with_low_zeros(low_zeros[0]),
            Add | Sub => with_low_zeros(low_zeros[0].min(low_zeros[1])),
            Mul => with_low_zeros(low_zeros[0] + low_zeros[1]),
            _ => None,
        };
        let (possible, certain) = masks.unwrap_or((-1, 0));
        Known::new(Range::binary(op, ty, left.range(), right.range()), possible, certain)
    }
}
