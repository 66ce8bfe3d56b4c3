//! Floating-point arithmetic, down to which NaN comes out.
//!
//! The rules are those of the Intel Software Developer's Manual, volume 1, section 4.8.3. A single
//! is worked out as a double: for these operations, rounding twice gives the same as rounding once.

use std::cmp::Ordering;

use super::Flags;
use super::value::mask;
use crate::{FloatOp, Size};

#[inline(always)]
fn number(bits: u64, size: Size) -> f64 {
    if size == Size::Single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The result of an operation on `operands`. If one of those is a NaN, it is the first such.
#[inline(always)]
fn result(value: f64, operands: &[u64], size: Size) -> u64 {
    match size {
        _ if value.is_nan() => not_a_number(operands, size),
        Size::Single => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

#[cold]
fn not_a_number(operands: &[u64], size: Size) -> u64 {
    let fraction_bits = if size == Size::Single { 23 } else { 52 };
    let quiet = 1 << (fraction_bits - 1);
    match operands.iter().find(|&&bits| number(bits, size).is_nan()) {
        Some(nan) => nan | quiet,
        None => mask(size) & !(quiet - 1),
    }
}

#[inline(always)]
pub(super) fn binary(op: FloatOp, size: Size, left: u64, right: u64) -> u64 {
    let (first, second) = (number(left, size), number(right, size));
    let value = match op {
        FloatOp::Add => first + second,
        FloatOp::Sub => first - second,
        FloatOp::Mul => first * second,
        FloatOp::Div => first / second,
        FloatOp::Min => return if first < second { left } else { right },
        FloatOp::Max => return if first > second { left } else { right },
        FloatOp::And => return left & right,
        FloatOp::Xor => return left ^ right,
    };
    result(value, &[left, right], size)
}

#[inline(always)]
pub(super) fn square_root(size: Size, bits: u64) -> u64 {
    result(number(bits, size).sqrt(), &[bits], size)
}

#[inline(always)]
pub(super) fn convert(from: Size, size: Size, bits: u64) -> u64 {
    if !from.is_float() {
        let integer = from.wrap(bits as i64);
        return match size {
            Size::Single => (integer as f32).to_bits().into(),
            _ => (integer as f64).to_bits(),
        };
    }
    let value = number(bits, from);
    match size {
        // A NaN keeps its sign, and the top of its fraction.
        Size::Single if value.is_nan() => {
            (bits >> 32 & 1 << 31) | 0x7fc0_0000 | (bits >> 29 & 0x7f_ffff)
        }
        Size::Double if value.is_nan() => {
            (bits >> 31 << 63) | 0x7ff8 << 48 | (bits & 0x7f_ffff) << 29
        }
        Size::Single | Size::Double => result(value, &[], size),
        // What does not fit becomes the least integer.
        _ => {
            let least = -1_i64 << (size.bits() - 1);
            let fits = (least as f64..-(least as f64)).contains(&value.trunc());
            (if fits { value as i64 } else { least }) as u64 & mask(size)
        }
    }
}

/// How two floats compare, unless one is a NaN.
#[inline(always)]
pub(super) fn order(size: Size, left: u64, right: u64) -> Option<Ordering> {
    number(left, size).partial_cmp(&number(right, size))
}

#[inline(always)]
pub(super) fn compare(size: Size, left: u64, right: u64) -> Flags {
    flags_of(order(size, left, right))
}

/// The flags after a comparison of floats.
#[inline(always)]
pub(super) fn flags_of(order: Option<Ordering>) -> Flags {
    let set = match order {
        Some(Ordering::Less) => Flags::CARRY,
        Some(Ordering::Equal) => Flags::ZERO,
        Some(Ordering::Greater) => 0,
        None => Flags::CARRY | Flags::ZERO | Flags::PARITY,
    };
    Flags { set, undefined: 0 }
}
