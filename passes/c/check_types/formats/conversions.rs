//! Reads a format, and finds the type of argument that each conversion needs.
//!
//! See the C17 standard, 7.21.6.1 and 7.21.6.2.

use std::fmt;

use crate::framework::Target;
use crate::lang::c::{Integer, Type};

/// A part of a format that takes an argument, such as `%5ld`, or `%*` for a width.
pub struct Conversion<'a> {
    pub text: &'a str,
    /// It is nothing if the conversion is malformed.
    pub wanted: Option<Wanted>,
}

#[derive(Clone, Copy)]
pub enum Wanted {
    Value(Type),
    AnyPointer,
}

impl Wanted {
    /// Integers of one size are passed alike, whatever their names and signs.
    pub fn accepts(self, given: Type) -> bool {
        let bytes = |ty: Type| ty.as_integer().map(Integer::bytes);
        let is_like = |a: Type, b: Type| {
            a.bare() == b.bare() || bytes(a).is_some_and(|it| bytes(b) == Some(it))
        };
        match self {
            Wanted::AnyPointer => given.is_pointer(),
            Wanted::Value(wanted) => match wanted.target().zip(given.target()) {
                Some((wanted, given)) => is_like(wanted, given),
                None => is_like(wanted, given),
            },
        }
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Wanted::Value(ty) => write!(f, "`{ty}`"),
            Wanted::AnyPointer => f.write_str("a pointer"),
        }
    }
}

/// The conversions of `format` in order, unless it uses an extension that is not known here.
pub fn conversions(format: &str, is_scanf: bool, target: Target) -> Option<Vec<Conversion<'_>>> {
    let (mut found, mut rest) = (Vec::new(), format);
    while let Some(start) = rest.find('%') {
        let whole = &rest[start..];
        let read_so_far = |rest: &str| &whole[..whole.len() - rest.len()];
        rest = whole[1..].trim_start_matches(|it| "-+ #'0123456789.*".contains(it));
        let stars = read_so_far(rest).match_indices('*').map(|(at, _)| &whole[..=at]);
        let is_skipped = is_scanf && stars.clone().next().is_some();
        let width = |text| Conversion { text, wanted: Some(Wanted::Value(Type::INT)) };
        found.extend(stars.filter(|_| !is_scanf).map(width));

        let (length, after) =
            rest.split_at(rest.find(|it| !"hlLqjzZt".contains(it)).unwrap_or(rest.len()));
        let mut letters = after.chars();
        let letter = letters.next().unwrap_or_default();
        rest = letters.as_str();
        let wanted = match letter {
            '%' => continue,
            'm' if !is_scanf => continue,
            '$' | 'm' | 'w' | 'C' | 'D' | 'H' | 'I' | 'S' => return None,
            // Before C99, gcc's `%as` asked `scanf` to allocate.
            'a' if is_scanf && rest.starts_with(['s', 'S', '[']) => return None,
            '[' if is_scanf => {
                // A `]` that comes first is one of the set.
                let set = rest.strip_prefix('^').unwrap_or(rest);
                rest = set.strip_prefix(']').unwrap_or(set).split_once(']')?.1;
                Some(argument('s', length, true, target)?)
            }
            _ if "diouxXbBfFeEgGaAcspn".contains(letter) => {
                Some(argument(letter, length, is_scanf, target)?)
            }
            _ => None,
        };
        if !is_skipped {
            found.push(Conversion { text: read_so_far(rest).trim_end(), wanted });
        }
    }
    Some(found)
}

fn argument(letter: char, length: &str, is_scanf: bool, target: Target) -> Option<Wanted> {
    let ty = match (letter, length) {
        ('p', _) | ('s', "l") => return Some(Wanted::AnyPointer),
        ('s', _) => return Some(Wanted::Value(Type::CHAR.pointer())),
        ('c', "") => Type::CHAR,
        ('c', _) => return None,
        _ if "fFeEgGaA".contains(letter) => match length {
            "" => Type::FLOAT,
            "l" => Type::DOUBLE,
            "L" => Type::LONG_DOUBLE,
            _ => return None,
        },
        _ => {
            let signed = match length {
                "hh" => Integer::SChar,
                "h" => Integer::Short,
                "" => Integer::Int,
                "l" => Integer::long(target),
                "ll" | "L" | "q" => Integer::LongLong,
                "j" | "z" | "Z" | "t" => Integer::distance(target),
                _ => return None,
            };
            Type::integer(if "din".contains(letter) { signed } else { signed.unsigned() })
        }
    };
    let is_stored = is_scanf || letter == 'n';
    Some(Wanted::Value(if is_stored { ty.pointer() } else { ty.promoted_argument() }))
}
