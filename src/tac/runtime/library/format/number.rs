//! How `printf` writes numbers.

use std::fmt::{Display, LowerExp};

use super::Field;
use super::decimal::Decimal;
use crate::runtime::Extended;

impl Field {
    fn sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        }
    }

    pub(super) fn integer(&self, letter: u8, value: i64) -> Vec<u8> {
        let unused = 64 - self.bits;
        let (signed, unsigned) = (value << unused >> unused, (value as u64) << unused >> unused);
        let is_marked = self.has(b'#') && unsigned != 0;
        let (prefix, digits) = match letter {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (if is_marked { "0x" } else { "" }, format!("{unsigned:x}")),
            b'X' => (if is_marked { "0X" } else { "" }, format!("{unsigned:X}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = digits.trim_start_matches('0');
        let mut least = self.precision.unwrap_or(1);
        if letter == b'o' && self.has(b'#') {
            least = least.max(digits.len() + 1);
        }
        self.pad(prefix, format!("{digits:0>least$}").as_bytes(), self.precision.is_none())
    }

    pub(super) fn float(&self, letter: u8, value: f64) -> Vec<u8> {
        self.real(letter, &value.abs(), value.is_sign_negative(), value.is_finite())
    }

    pub(super) fn extended(&self, letter: u8, value: Extended) -> Vec<u8> {
        let size = Decimal::new(value);
        self.real(letter, &size, value != value.abs(), matches!(size, Decimal::Finite { .. }))
    }

    fn real(
        &self,
        letter: u8,
        size: &(impl Display + LowerExp),
        is_negative: bool,
        is_finite: bool,
    ) -> Vec<u8> {
        let precision = self.precision.unwrap_or(6);
        let (mut digits, exponent) = match letter.to_ascii_lowercase() {
            _ if !is_finite => (size.to_string().to_lowercase(), None),
            b'f' => (format!("{size:.precision$}"), None),
            b'e' => scientific(size, precision),
            _ => self.shortest(size, precision.max(1)),
        };
        if self.has(b'#') && is_finite && !digits.contains('.') {
            digits.push('.');
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        if letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        self.pad(self.sign(is_negative), digits.as_bytes(), is_finite)
    }

    /// What `%g` chooses.
    fn shortest(
        &self,
        size: &(impl Display + LowerExp),
        significant: usize,
    ) -> (String, Option<i64>) {
        let (mut digits, exponent) = match scientific(size, significant - 1) {
            (_, Some(exponent)) if (-4..significant as i64).contains(&exponent) => {
                (format!("{size:.*}", (significant as i64 - 1 - exponent) as usize), None)
            }
            other => other,
        };
        if !self.has(b'#') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        (digits, exponent)
    }
}

/// The digits, with one before the point, and the exponent.
fn scientific(size: &(impl Display + LowerExp), precision: usize) -> (String, Option<i64>) {
    let text = format!("{size:.precision$e}");
    let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
    (digits.to_owned(), exponent.parse().ok())
}
