//! Integer and floating constants.

use crate::{Floating, Integer, LongDouble};
use sic_core::framework::Target;

/// The value and type of a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(u64, Integer),
    /// A decimal constant with no `u` that only an unsigned type holds. gcc makes it an `__int128`.
    Oversized(u64),
    /// A `float` or a `double`.
    Floating(f64, Floating),
    LongDouble(LongDouble),
}

/// Reads a preprocessing number.
pub fn number(text: &str, target: Target) -> Result<Number, String> {
    if text.contains('\'') {
        return number(&without_separators(text)?, target);
    }
    let (radix, rest) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let (digits, suffix) = split_digits(rest, radix);
    let marks = if radix == 16 { ['.', 'p', 'P'] } else { ['.', 'e', 'E'] };
    let malformed = || format!("`{text}` is not a number");
    if radix != 2 && suffix.starts_with(marks) {
        return floating(rest, radix).ok_or_else(malformed);
    }
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    let candidates = candidates(suffix, radix, target).filter(|_| !digits.is_empty());
    let mut candidates = candidates.ok_or_else(malformed)?;
    if radix == 8 && digits.contains(['8', '9']) {
        return Err(format!("`{text}` starts with 0, so it is octal and cannot hold 8 or 9"));
    }
    let too_large = || format!("`{text}` is too large for any type that it may have");
    let value = u64::from_str_radix(digits, radix).map_err(|_| too_large())?;
    let ty = candidates.find(|ty| ty.holds(value.into()));
    Ok(ty.map_or(Number::Oversized(value), |ty| Number::Integer(value, ty)))
}

/// `1'000` is `1000`.
fn without_separators(text: &str) -> Result<String, String> {
    let radix = if text.starts_with("0x") || text.starts_with("0X") { 16 } else { 10 };
    let is_digit = |c: char| c.is_digit(radix);
    let mut separators = text.match_indices('\'');
    if separators
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
    {
        return Ok(text.replace('\'', ""));
    }
    Err(format!("in `{text}`, each `'` must stand between two digits"))
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()))
}

/// The types that an integer may have, in the order in which they are tried.
fn candidates(suffix: &str, radix: u32, target: Target) -> Option<impl Iterator<Item = Integer>> {
    use Integer::*;
    let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U']));
    let is_unsigned = length.is_some();
    let narrower = match length.unwrap_or(suffix) {
        "" => 0,
        "l" | "L" => 2,
        "ll" | "LL" => 4,
        _ => return None,
    };
    let fits = move |ty: &Integer| match ty.is_signed() {
        true => !is_unsigned,
        false => is_unsigned || radix != 10,
    };
    let long = Integer::long(target);
    Some(
        [Int, UInt, long, long.unsigned(), LongLong, ULongLong]
            .into_iter()
            .skip(narrower)
            .filter(fits),
    )
}

fn floating(text: &str, radix: u32) -> Option<Number> {
    // The longer suffixes are for `_Float32` and its kin, as in glibc's `M_PIf64`.
    let suffixes = [
        (&["f", "F", "f32"][..], Floating::Float),
        (&["f64", "f32x"], Floating::Double),
        (&["l", "L", "f64x"], Floating::LongDouble),
    ];
    let suffixed = suffixes.into_iter().find_map(|(endings, ty)| {
        endings.iter().find_map(|ending| text.strip_suffix(ending)).map(|body| (body, ty))
    });
    let (body, ty) = suffixed.unwrap_or((text, Floating::Double));
    let value = match (radix, ty) {
        (16, _) => hexadecimal(body, ty)?,
        (_, Floating::Float) => body.parse::<f32>().ok()?.into(),
        _ => body.parse().ok()?,
    };
    if ty == Floating::LongDouble {
        // The text is well formed, and is read again for its further digits.
        let prefix = if radix == 16 { "0x" } else { "" };
        return LongDouble::parse(&format!("{prefix}{body}")).map(Number::LongDouble);
    }
    Some(Number::Floating(value, ty))
}

/// The value of `1.8p3`, rounded once, to the nearest or else the even value of `ty`.
fn hexadecimal(text: &str, ty: Floating) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits this far down matter only in breaking a tie.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }

    let (precision, least_exponent) = if ty == Floating::Float { (24, -149) } else { (53, -1074) };
    let length = i64::from(128 - mantissa.leading_zeros());
    let dropped = (length - precision).max(least_exponent - exponent).max(0);
    if dropped > 0 {
        let shift = dropped.min(120);
        let is_odd = mantissa >> shift & 1;
        mantissa = (mantissa + (1 << (shift - 1)) - 1 + is_odd) >> shift;
    }
    // The power alone may be out of range where the product is not, so it is taken in halves.
    let exponent = (exponent + dropped).min(2000) as i32;
    let value = mantissa as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2);
    Some(ty.round(value))
}
