//! Operators, and what each computes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ty;

/// An operator on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum UnaryOp {
    Neg,
    /// Flips every bit.
    Not,
    /// From an `I32` to an `I64`.
    SignExtend,
    /// From an `I32` to an `I64`.
    ZeroExtend,
    /// From an `I64` to an `I32`.
    Truncate,
    /// Reads the low 8 bits of an `I32` as signed.
    SignExtend8,
    /// Reads the low 16 bits of an `I32` as signed.
    SignExtend16,
    /// Flips a float's sign bit.
    FNeg,
    /// Clears a float's sign bit.
    FAbs,
    Sqrt,
    /// From a signed `I32` to the nearest float of either type.
    I32ToFloat,
    /// From a signed `I64` to the nearest float of either type.
    I64ToFloat,
    /// Rounds toward zero, to a signed integer of either type. It is undefined if that does not
    /// fit.
    F32ToInt,
    /// The same from an `F64`.
    F64ToInt,
    /// From a float to the nearest one of the other type.
    FloatToFloat,
    /// Reads a float's bits as the integer of its width, or the other way round.
    Bitcast,
    /// From an `I64` to the vector that has it in both halves.
    Splat,
    /// From a vector to an `I64`.
    LowHalf,
    /// Reverses the order of the bytes.
    SwapBytes,
    /// The position of the lowest bit that is set. It is undefined for 0.
    TrailingZeros,
    /// The position of the highest bit that is set. It is undefined for 0.
    HighestBit,
}

impl UnaryOp {
    /// The type of the operand that gives a result of type `result`, if any does.
    pub fn operand_ty(self, result: Ty) -> Option<Ty> {
        use Ty::*;
        use UnaryOp::*;
        Some(match (self, result) {
            (Neg | Not, I32 | I64) | (FNeg | FAbs | Sqrt, F32 | F64) => result,
            (SwapBytes | TrailingZeros | HighestBit, I32 | I64) => result,
            (SignExtend | ZeroExtend, I64) | (SignExtend8 | SignExtend16, I32) => I32,
            (I32ToFloat, F32 | F64) | (Bitcast, F32) => I32,
            (Truncate, I32) | (I64ToFloat, F32 | F64) | (Bitcast, F64) => I64,
            (F32ToInt, I32 | I64) | (FloatToFloat, F64) | (Bitcast, I32) => F32,
            (F64ToInt, I32 | I64) | (FloatToFloat, F32) | (Bitcast, I64) => F64,
            (Splat, V128) => I64,
            (LowHalf, I64) => V128,
            _ => return None,
        })
    }

    /// Whether it has no result for some operands, and so must not move above a branch.
    pub fn is_partial(self) -> bool {
        use UnaryOp::*;
        matches!(self, F32ToInt | F64ToInt | TrailingZeros | HighestBit)
    }

    /// Its result, of type `ty`, if it has one.
    pub fn apply(self, ty: Ty, value: i64) -> Option<i64> {
        use UnaryOp::*;
        Some(ty.wrap(match self {
            Neg => value.wrapping_neg(),
            Not => !value,
            SignExtend | Truncate | Bitcast | Splat | LowHalf => value,
            ZeroExtend => Ty::I32.unsigned(value) as i64,
            SignExtend8 => (value as i8).into(),
            SignExtend16 => (value as i16).into(),
            SwapBytes => value.swap_bytes() >> (64 - ty.bits()),
            TrailingZeros => (value != 0).then_some(value.trailing_zeros())?.into(),
            HighestBit => ty.unsigned(value).checked_ilog2()?.into(),
            FNeg => value ^ ty.min(),
            FAbs => value & !ty.min(),
            Sqrt => ty.float_bits(ty.float(value).sqrt()),
            // Going through an `f64` would round twice.
            I32ToFloat | I64ToFloat if ty == Ty::F32 => (value as f32).to_bits().into(),
            I32ToFloat | I64ToFloat => ty.float_bits(value as f64),
            F32ToInt | F64ToInt => {
                let (whole, least) = (self.operand_ty(ty)?.float(value).trunc(), ty.min() as f64);
                (least..-least).contains(&whole).then_some(whole as i64)?
            }
            FloatToFloat => ty.float_bits(self.operand_ty(ty)?.float(value)),
        }))
    }
}

/// An operator on two values of the result's type.
///
/// Integer operators wrap, unless their names say otherwise. A division truncates, and is undefined
/// where a `CheckDivision` would fail. A shift's count is an `I32`, taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// The upper half of the signed product.
    MulHigh,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// Shifts right, and keeps the sign.
    Sar,
    /// The upper half of the unsigned product.
    UMulHigh,
    UDiv,
    URem,
    /// `Add`, but undefined if the signed result does not fit.
    AddNoWrap,
    /// `Sub`, but undefined if the signed result does not fit.
    SubNoWrap,
    /// `Mul`, but undefined if the signed result does not fit.
    MulNoWrap,
    /// 1 if the signed result of `Add` does not fit, and otherwise 0.
    AddOverflows,
    /// The same for `Sub`.
    SubOverflows,
    /// The same for `Mul`.
    MulOverflows,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// Shifts left, and the bits that leave come back in on the right.
    RotateLeft,
}

impl BinaryOp {
    /// Whether it works on floats.
    pub fn is_float(self) -> bool {
        use BinaryOp::*;
        matches!(self, FAdd | FSub | FMul | FDiv)
    }

    /// Whether its operands may change places. Which NaN a float operator gives is left open.
    pub fn commutes(self) -> bool {
        use BinaryOp::*;
        matches!(self.wrapping(), Add | Mul | MulHigh | UMulHigh | And | Or | Xor | FAdd | FMul)
            || matches!(self, AddOverflows | MulOverflows)
    }

    /// The operator that tells whether this one overflows, if there is one.
    pub fn overflow_test(self) -> Option<BinaryOp> {
        match self {
            BinaryOp::Add => Some(BinaryOp::AddOverflows),
            BinaryOp::Sub => Some(BinaryOp::SubOverflows),
            BinaryOp::Mul => Some(BinaryOp::MulOverflows),
            _ => None,
        }
    }

    /// The operator whose [overflow test](BinaryOp::overflow_test) this is, if it is one.
    pub fn tested_for_overflow(self) -> Option<BinaryOp> {
        let tested = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul];
        tested.into_iter().find(|op| op.overflow_test() == Some(self))
    }

    /// Whether it gives a quotient or a remainder of integers.
    pub fn divides(self) -> bool {
        use BinaryOp::*;
        matches!(self, Div | Rem | UDiv | URem)
    }

    /// The same operator, without a promise not to wrap.
    pub fn wrapping(self) -> BinaryOp {
        match self {
            BinaryOp::AddNoWrap => BinaryOp::Add,
            BinaryOp::SubNoWrap => BinaryOp::Sub,
            BinaryOp::MulNoWrap => BinaryOp::Mul,
            _ => self,
        }
    }

    /// The type of its right operand, for a result of type `result`.
    pub fn right_ty(self, result: Ty) -> Ty {
        use BinaryOp::*;
        if matches!(self, Shl | Shr | Sar | RotateLeft) { Ty::I32 } else { result }
    }

    /// Its result, if it has one.
    #[inline]
    pub fn apply(self, ty: Ty, left: i64, right: i64) -> Option<i64> {
        use BinaryOp::*;
        let count = right as u32 & (ty.bits() - 1);
        let fitting = |exact: Option<i64>| exact.filter(|&exact| ty.wrap(exact) == exact);
        let unsigned = |value| u128::from(ty.unsigned(value));
        Some(ty.wrap(match self {
            Add => left.wrapping_add(right),
            Sub => left.wrapping_sub(right),
            Mul => left.wrapping_mul(right),
            MulHigh => ((i128::from(left) * i128::from(right)) >> ty.bits()) as i64,
            Div => fitting(left.checked_div(right))?,
            Rem => fitting(left.checked_div(right)).map(|quotient| left - quotient * right)?,
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
            Shl => left << count,
            Shr => (ty.unsigned(left) >> count) as i64,
            Sar => left >> count,
            RotateLeft => left << count | (unsigned(left) >> (ty.bits() - count)) as i64,
            UMulHigh => ((unsigned(left) * unsigned(right)) >> ty.bits()) as i64,
            UDiv => ty.unsigned(left).checked_div(ty.unsigned(right))? as i64,
            URem => ty.unsigned(left).checked_rem(ty.unsigned(right))? as i64,
            AddNoWrap => fitting(left.checked_add(right))?,
            SubNoWrap => fitting(left.checked_sub(right))?,
            MulNoWrap => fitting(left.checked_mul(right))?,
            AddOverflows => fitting(left.checked_add(right)).is_none().into(),
            SubOverflows => fitting(left.checked_sub(right)).is_none().into(),
            MulOverflows => fitting(left.checked_mul(right)).is_none().into(),
            // An `f64` has so many more digits than an `f32` that rounding twice does no harm.
            FAdd => ty.float_bits(ty.float(left) + ty.float(right)),
            FSub => ty.float_bits(ty.float(left) - ty.float(right)),
            FMul => ty.float_bits(ty.float(left) * ty.float(right)),
            FDiv => ty.float_bits(ty.float(left) / ty.float(right)),
        }))
    }
}
