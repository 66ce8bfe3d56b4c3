//! The functions of libgcc that divide integers of 128 bits, and convert them to and from floats.
//!
//! Such an argument is two words, the lower first. In the names, `ti` is an integer of 128 bits,
//! `sf` a `float` and `df` a `double`.

use super::{Caller, Function, Outcome, VOID};
use crate::Ty::{self, F32, F64, I64};
use sic_core::framework::Violation;

pub(super) const FUNCTIONS: &[Function] = &[
    ("__divti3", VOID, |caller| divide(caller, i128::checked_div)),
    ("__modti3", VOID, |caller| divide(caller, i128::checked_rem)),
    ("__udivti3", VOID, |caller| {
        divide(caller, |a, b| Some((a as u128).checked_div(b as u128)? as i128))
    }),
    ("__umodti3", VOID, |caller| {
        divide(caller, |a, b| Some((a as u128).checked_rem(b as u128)? as i128))
    }),
    ("__floattisf", Some(F32), |caller| Ok((take(caller)? as f32).to_bits().into())),
    ("__floatuntisf", Some(F32), |caller| Ok((take(caller)? as u128 as f32).to_bits().into())),
    ("__floattidf", Some(F64), |caller| Ok(F64.float_bits(take(caller)? as f64))),
    ("__floatuntidf", Some(F64), |caller| Ok(F64.float_bits(take(caller)? as u128 as f64))),
    ("__fixsfti", VOID, |caller| truncate(caller, F32, true)),
    ("__fixunssfti", VOID, |caller| truncate(caller, F32, false)),
    ("__fixdfti", VOID, |caller| truncate(caller, F64, true)),
    ("__fixunsdfti", VOID, |caller| truncate(caller, F64, false)),
];

fn take(caller: &mut dyn Caller) -> Outcome<i128> {
    let (low, high) = (caller.argument(I64)? as u64, caller.argument(I64)?);
    Ok(i128::from(high) << 64 | i128::from(low))
}

fn give(caller: &mut dyn Caller, result: i128) -> Outcome {
    caller.give_words([result as u64, (result >> 64) as u64]).map(|()| 0)
}

fn divide(caller: &mut dyn Caller, operation: fn(i128, i128) -> Option<i128>) -> Outcome {
    let (dividend, divisor) = (take(caller)?, take(caller)?);
    let mistake = if divisor == 0 { "it divides by zero" } else { "a division overflows" };
    give(caller, operation(dividend, divisor).ok_or_else(|| Violation::new(mistake))?)
}

fn truncate(caller: &mut dyn Caller, from: Ty, is_signed: bool) -> Outcome {
    let (whole, half) = (from.float(caller.argument(from)?).trunc(), -(i128::MIN as f64));
    let range = if is_signed { -half..half } else { 0.0..2.0 * half };
    if !range.contains(&whole) {
        return Err(Violation::new("it converts a float to an integer that cannot hold it").into());
    }
    give(caller, if is_signed { whole as i128 } else { whole as u128 as i128 })
}
