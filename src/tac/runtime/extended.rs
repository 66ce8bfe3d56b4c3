//! Arithmetic on 80-bit floats, for the interpreters. The host may have no such type, so the crate
//! `rustc_apfloat` works it out with integers.
//!
//! Which NaN comes out follows the Intel Software Developer's Manual, volume 1, section 4.8.3.5.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};

use crate::{ExtendedOp, Ty};

/// The bits of an 80-bit float, in the order in which they lie in memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extended {
    /// Unlike that of a narrower float, it includes the bit before the binary point.
    pub significand: u64,
    /// The sign, above 15 bits of exponent.
    pub top: u16,
}

const SIGN: u16 = 1 << 15;

/// The bit that tells a quiet NaN from a signalling one.
const QUIET: u64 = 1 << 62;

/// What an invalid operation such as `0 / 0` gives.
const INDEFINITE: Extended = Extended { significand: 1 << 63 | QUIET, top: u16::MAX };

impl Extended {
    fn new(number: X87DoubleExtended) -> Extended {
        let bits = number.to_bits();
        Extended { significand: bits as u64, top: (bits >> 64) as u16 }
    }

    fn number(self) -> X87DoubleExtended {
        X87DoubleExtended::from_bits(u128::from(self.top) << 64 | u128::from(self.significand))
    }

    /// The value of a signed integer or a float of type `ty`, which is always exact.
    pub fn from_scalar(ty: Ty, value: i64) -> Extended {
        let bits = ty.unsigned(value).into();
        Extended::new(match ty {
            Ty::F32 => Single::from_bits(bits).convert(&mut false).value,
            Ty::F64 => Double::from_bits(bits).convert(&mut false).value,
            _ => X87DoubleExtended::from_i128(ty.wrap(value).into()).value,
        })
    }

    /// The nearest float of type `ty`, or the whole part as a signed integer if that fits.
    pub fn to_scalar(self, ty: Ty) -> Option<i64> {
        let number = self.number();
        match ty {
            Ty::F32 => Some(ty.wrap(narrowed::<Single>(number))),
            Ty::F64 => Some(narrowed::<Double>(number)),
            _ => {
                let whole = number.to_i128(ty.bits() as usize);
                (!whole.status.contains(Status::INVALID_OP)).then_some(whole.value as i64)
            }
        }
    }

    /// The same number with the other sign.
    pub fn negated(self) -> Extended {
        Extended { top: self.top ^ SIGN, ..self }
    }

    /// The same number with no sign.
    pub fn abs(self) -> Extended {
        Extended { top: self.top & !SIGN, ..self }
    }

    /// How it compares with `other`, unless one is a NaN.
    pub fn order(self, other: Extended) -> Option<Ordering> {
        self.number().partial_cmp(&other.number())
    }

    /// `self op other`, where `op` is one of the four operations of arithmetic.
    pub fn combined(self, op: ExtendedOp, other: Extended) -> Extended {
        let (left, right) = (self.number(), other.number());
        let result = match op {
            ExtendedOp::Add => left + right,
            ExtendedOp::Sub => left - right,
            ExtendedOp::Mul => left * right,
            _ => left / right,
        };
        if !result.value.is_nan() {
            return Extended::new(result.value);
        }
        let given = [self, other].into_iter().filter(|operand| operand.number().is_nan());
        let nan = given.max_by_key(|nan| (nan.significand, nan.top & SIGN == 0));
        nan.map_or(INDEFINITE, |nan| Extended { significand: nan.significand | QUIET, ..nan })
    }
}

/// The bits of the nearest float of a narrower type.
fn narrowed<T: Float>(number: X87DoubleExtended) -> i64
where
    X87DoubleExtended: FloatConvert<T>,
{
    number.convert(&mut false).value.to_bits() as i64
}
