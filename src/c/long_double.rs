//! Constants of type `long double`, which has 64 bits of significand and 15 of exponent.
//!
//! Rust has no such type, so the crate `rustc_apfloat` does the arithmetic with integers.

use std::fmt::{self, Display, Formatter};

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use super::{BinaryOp, Floating, Integer};

/// A value of type `long double`.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct LongDouble(X87DoubleExtended);

impl LongDouble {
    /// The value with these bits. `top` has the sign, above the exponent.
    pub fn from_parts(significand: u64, top: u16) -> LongDouble {
        LongDouble(X87DoubleExtended::from_bits(u128::from(top) << 64 | u128::from(significand)))
    }

    /// Its significand, and its sign and exponent.
    pub fn parts(self) -> (u64, u16) {
        let bits = self.0.to_bits();
        (bits as u64, (bits >> 64) as u16)
    }

    /// The nearest value to a decimal or hexadecimal constant with no suffix.
    pub fn parse(text: &str) -> Option<LongDouble> {
        text.parse().ok().map(LongDouble)
    }

    /// The nearest value to an integer of type `ty`.
    pub fn from_integer(value: i128, ty: Integer) -> LongDouble {
        LongDouble(match ty.is_signed() {
            true => X87DoubleExtended::from_i128(value).value,
            false => X87DoubleExtended::from_u128(value as u128).value,
        })
    }

    /// Its whole part, or the nearest value of `ty` to that.
    pub fn to_integer(self, ty: Integer) -> i128 {
        let width = ty.width() as usize;
        if ty.is_signed() {
            self.0.to_i128(width).value
        } else {
            self.0.to_u128(width).value as i128
        }
    }

    /// The nearest `float`, or else the nearest `double`. Either way it is rounded only once.
    pub fn narrowed(self, ty: Floating) -> f64 {
        if ty == Floating::Float {
            let single: Single = self.0.convert(&mut false).value;
            return f32::from_bits(single.to_bits() as u32).into();
        }
        let double: Double = self.0.convert(&mut false).value;
        f64::from_bits(double.to_bits() as u64)
    }

    /// Whether it is 0 or -0.
    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    /// The same number with the other sign.
    pub fn negated(self) -> LongDouble {
        LongDouble(-self.0)
    }

    /// `self op other`, where `op` is one of the four operations of arithmetic.
    pub fn combined(self, op: BinaryOp, other: LongDouble) -> LongDouble {
        let result = match op {
            BinaryOp::Add => self.0 + other.0,
            BinaryOp::Sub => self.0 - other.0,
            BinaryOp::Mul => self.0 * other.0,
            _ => self.0 / other.0,
        };
        LongDouble(result.value)
    }
}

impl From<f64> for LongDouble {
    fn from(value: f64) -> LongDouble {
        LongDouble(Double::from_bits(value.to_bits().into()).convert(&mut false).value)
    }
}

impl Display for LongDouble {
    /// As a constant of C, with enough digits to tell it from any other.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let digits = self.0.to_string();
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        write!(f, "{digits}{}l", if is_whole { ".0" } else { "" })
    }
}
