//! `math.h`, by way of the host's own functions, and the numbers of `stdlib.h`.

use super::characters::is_space;
use super::process::errno;
use super::{Bits, Caller, Function, INT, Outcome, VOID, WORD};
use crate::Ty;
use sic_core::framework::Violation;

const EDOM: u64 = 33;
const ERANGE: u64 = 34;

/// Defines `call`, for each function of `double`s and for its twin of `float`s.
macro_rules! float_functions {
    ($($name:literal => |$($arg:ident),+| $body:expr,)+) => {
        /// Whether [`call`] knows `symbol`.
        pub(super) fn has(symbol: &str) -> bool {
            matches!(symbol, $($name | concat!($name, "f"))|+)
        }

        /// Runs `symbol`, if it takes and gives only floats.
        pub(super) fn call(symbol: &str, caller: &mut dyn Caller) -> Option<Outcome<(Ty, i64)>> {
            let run: fn(&mut dyn Caller) -> Outcome<(Ty, i64)> = match symbol {
                $($name => |caller| {
                    $(let $arg = Ty::F64.float(caller.argument(Ty::F64)?);)+
                    give(caller, Ty::F64, &[$($arg),+], $body)
                },
                concat!($name, "f") => |caller| {
                    $(let $arg = Ty::F32.float(caller.argument(Ty::F32)?) as f32;)+
                    give(caller, Ty::F32, &[$($arg.into()),+], $body.into())
                },)+
                _ => return None,
            };
            Some(run(caller))
        }
    };
}

float_functions! {
    "sqrt" => |x| x.sqrt(),
    "floor" => |x| x.floor(),
    "ceil" => |x| x.ceil(),
    "trunc" => |x| x.trunc(),
    "round" => |x| x.round(),
    "exp" => |x| x.exp(),
    "exp2" => |x| x.exp2(),
    "log2" => |x| x.log2(),
    "log10" => |x| x.log10(),
    "sin" => |x| x.sin(),
    "cos" => |x| x.cos(),
    "tan" => |x| x.tan(),
    "asin" => |x| x.asin(),
    "acos" => |x| x.acos(),
    "atan" => |x| x.atan(),
    "sinh" => |x| x.sinh(),
    "cosh" => |x| x.cosh(),
    "tanh" => |x| x.tanh(),
    "log" => |x| x.ln(),
    "fabs" => |x| x.abs(),
    "pow" => |x, y| x.powf(y),
    "atan2" => |y, x| y.atan2(x),
    "hypot" => |x, y| x.hypot(y),
    "fmod" => |x, y| x % y,
    "fmin" => |x, y| if x < y || y.is_nan() { x } else { y },
    "fmax" => |x, y| if x > y || y.is_nan() { x } else { y },
    "copysign" => |x, y| x.copysign(y),
    "fma" => |x, y, z| x.mul_add(y, z),
}

/// Returns `result`, and sets `errno` if it shows an error of domain, a pole or an overflow.
fn give(caller: &mut dyn Caller, ty: Ty, args: &[f64], result: f64) -> Outcome<(Ty, i64)> {
    if result.is_nan() && !args.iter().any(|arg| arg.is_nan()) {
        set_errno(caller, EDOM)?;
    } else if result.is_infinite() && args.iter().all(|arg| arg.is_finite()) {
        set_errno(caller, ERANGE)?;
    }
    Ok((ty, ty.float_bits(result)))
}

fn set_errno(caller: &mut dyn Caller, code: u64) -> Outcome<()> {
    let errno = errno(caller)?;
    caller.store(errno, 4, Bits::known(code))?;
    Ok(())
}

/// gcc makes one call of this for a sine and a cosine of the same angle.
fn sine_and_cosine(caller: &mut dyn Caller, ty: Ty, bytes: usize) -> Outcome {
    let (angle, places) = (ty.float(caller.argument(ty)?), caller.words::<2>()?);
    for (place, value) in places.into_iter().zip([angle.sin(), angle.cos()]) {
        caller.store(place, bytes, Bits::known(ty.float_bits(value) as u64))?;
    }
    Ok(0)
}

pub(super) const FUNCTIONS: &[Function] = &[
    ("sincos", VOID, |caller| sine_and_cosine(caller, Ty::F64, 8)),
    ("sincosf", VOID, |caller| sine_and_cosine(caller, Ty::F32, 4)),
    ("abs", INT, |caller| absolute(caller, Ty::I32)),
    ("labs", WORD, |caller| absolute(caller, Ty::I64)),
    ("llabs", WORD, |caller| absolute(caller, Ty::I64)),
    ("atoi", INT, decimal),
    ("atol", WORD, decimal),
    ("atoll", WORD, decimal),
    ("strtol", WORD, |caller| convert(caller, true, 64)),
    ("strtoll", WORD, |caller| convert(caller, true, 64)),
    ("strtoul", WORD, |caller| convert(caller, false, 64)),
    ("strtoull", WORD, |caller| convert(caller, false, 64)),
];

pub(super) fn absolute(caller: &mut dyn Caller, ty: Ty) -> Outcome {
    match caller.argument(ty)? {
        least if least == ty.min() => {
            Err(Violation::new(format!("the absolute value of {least} does not fit")).into())
        }
        value => Ok(value.abs()),
    }
}

pub(super) fn decimal(caller: &mut dyn Caller) -> Outcome {
    let [text] = caller.words()?;
    Ok(parse(caller, text, 10)?.0.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}

pub(super) fn convert(caller: &mut dyn Caller, is_signed: bool, bits: u32) -> Outcome {
    let ([text, end], base) = (caller.words()?, caller.int()?);
    let (exact, length) = parse(caller, text, base)?;
    if end != 0 {
        caller.store(end, 8, Bits::known(text + length))?;
    }
    let most: i128 = (1 << (bits - u32::from(is_signed))) - 1;
    let nearest = match is_signed {
        true => exact.clamp(-most - 1, most),
        false if exact.abs() > most => most,
        false => exact,
    };
    if nearest != exact {
        set_errno(caller, ERANGE)?;
    }
    Ok(nearest as i64)
}

/// The number that starts `text`, and how many bytes it takes. With no digits, both are 0.
fn parse(caller: &mut dyn Caller, text: u64, base: i64) -> Outcome<(i128, u64)> {
    let mut at = 0;
    while is_space(caller.byte(text, at)?) {
        at += 1;
    }
    let sign = caller.byte(text, at)?;
    at += u64::from(matches!(sign, b'+' | b'-'));
    let has_zero = caller.byte(text, at)? == b'0';
    let has_prefix = has_zero
        && caller.byte(text, at + 1)?.eq_ignore_ascii_case(&b'x')
        && caller.byte(text, at + 2)?.is_ascii_hexdigit();
    let base = match base {
        0 | 16 if has_prefix => {
            at += 2;
            16
        }
        0 if has_zero => 8,
        0 => 10,
        2..=36 => base as u32,
        _ => return Ok((0, 0)),
    };
    let (mut value, mut length) = (0i128, 0);
    while let Some(digit) = char::from(caller.byte(text, at)?).to_digit(base) {
        value = value.saturating_mul(base.into()).saturating_add(digit.into());
        at += 1;
        length = at;
    }
    Ok((if sign == b'-' { -value } else { value }, length))
}
