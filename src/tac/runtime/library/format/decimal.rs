//! The decimal digits of an 80-bit float, which Rust has no way to print.
//!
//! A finite float is a whole number times a power of 2, and `m / 2^k` is `m * 5^k / 10^k`. So all its
//! digits come from multiplying whole numbers, and rounding is then a matter of text.

use std::fmt::{Display, Formatter, LowerExp, Result};

use crate::runtime::Extended;

/// The exponent field of an infinity or a NaN.
const NOT_FINITE: u16 = 0x7fff;

/// The exponent field at which the significand counts as a whole number.
const WHOLE: i64 = 16383 + 63;

/// A long number is held in parts of nine digits.
const PART: u64 = 1_000_000_000;

/// The size of a float, which prints as an `f64` does when it is given a precision.
pub(super) enum Decimal {
    /// The number is `0.digits * 10^point`. Only 0 has a first digit of 0.
    Finite {
        digits: Vec<u8>,
        point: i64,
    },
    Named(&'static str),
}

impl Decimal {
    pub(super) fn new(number: Extended) -> Decimal {
        let Extended { significand, top } = number.abs();
        if top == NOT_FINITE {
            return Decimal::Named(if significand << 1 == 0 { "inf" } else { "nan" });
        } else if significand == 0 {
            return Decimal::Finite { digits: vec![b'0'], point: 1 };
        }
        let exponent = i64::from(top.max(1)) - WHOLE;
        let digits = product(significand, if exponent < 0 { 5 } else { 2 }, exponent.abs());
        Decimal::Finite { point: digits.len() as i64 + exponent.min(0), digits }
    }
}

/// The digits of `start * base^power`.
fn product(start: u64, base: u64, power: i64) -> Vec<u8> {
    let mut parts = vec![start % PART, start / PART % PART, start / PART / PART];
    for done in (0..power).step_by(12) {
        let (factor, mut carry) = (base.pow((power - done).min(12) as u32), 0);
        for part in &mut parts {
            let whole = *part * factor + carry;
            (*part, carry) = (whole % PART, whole / PART);
        }
        parts.extend((carry > 0).then_some(carry));
    }
    let digits = parts.iter().rev().flat_map(|part| format!("{part:09}").into_bytes());
    digits.skip_while(|&digit| digit == b'0').collect()
}

/// The first `count` digits, rounded to the nearest or else the even number. A carry may add one.
fn rounded(digits: &[u8], count: i64) -> String {
    let Ok(count) = usize::try_from(count) else { return String::new() };
    let (kept, dropped) = digits.split_at(count.min(digits.len()));
    let mut kept = kept.to_vec();
    kept.resize(count, b'0');
    let is_odd = kept.last().is_some_and(|digit| digit % 2 == 1);
    let goes_up = match dropped {
        [b'5', rest @ ..] => is_odd || rest.iter().any(|&digit| digit != b'0'),
        _ => dropped.first() > Some(&b'5'),
    };
    if goes_up {
        let last = kept.iter().rposition(|&digit| digit != b'9');
        kept[last.map_or(0, |last| last + 1)..].fill(b'0');
        match last {
            Some(last) => kept[last] += 1,
            None => kept.insert(0, b'1'),
        }
    }
    kept.into_iter().map(char::from).collect()
}

/// Writes `digits`, with a point before the last `places` of them.
fn write_point(f: &mut Formatter, digits: &str, places: usize) -> Result {
    let (whole, fraction) = digits.split_at(digits.len() - places);
    write!(f, "{whole}{}{fraction}", if places > 0 { "." } else { "" })
}

impl Display for Decimal {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let places = f.precision().unwrap_or(0);
        match self {
            Decimal::Named(name) => f.write_str(name),
            Decimal::Finite { digits, point } => {
                let digits = rounded(digits, point + places as i64);
                write_point(f, &format!("{digits:0>0$}", places + 1), places)
            }
        }
    }
}

impl LowerExp for Decimal {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Decimal::Finite { digits, point } = self else { return Display::fmt(self, f) };
        let places = f.precision().unwrap_or(0);
        let digits = rounded(digits, places as i64 + 1);
        write_point(f, &digits[..=places], places)?;
        write!(f, "e{}", point - 1 + i64::from(digits.len() > places + 1))
    }
}
