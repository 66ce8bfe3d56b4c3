//! `ctype.h` in the "C" locale, as functions and as the tables that glibc's macros read.

use super::{Caller, Function, INT, Outcome, WORD};
use crate::runtime::Kind;
use sic_core::framework::{Symbol, Violation};

/// A table has an entry for each `char`, signed or not, and for `EOF`.
const CHARACTERS: std::ops::Range<i64> = -128..256;

// A class's bit is also what its function gives.
pub(super) const FUNCTIONS: &[Function] = &[
    ("isupper", INT, |caller| test(caller, 0x100)),
    ("islower", INT, |caller| test(caller, 0x200)),
    ("isalpha", INT, |caller| test(caller, 0x400)),
    ("isdigit", INT, |caller| test(caller, 0x800)),
    ("isxdigit", INT, |caller| test(caller, 0x1000)),
    ("isspace", INT, |caller| test(caller, 0x2000)),
    ("isprint", INT, |caller| test(caller, 0x4000)),
    ("isgraph", INT, |caller| test(caller, 0x8000)),
    ("isblank", INT, |caller| test(caller, 0x1)),
    ("iscntrl", INT, |caller| test(caller, 0x2)),
    ("ispunct", INT, |caller| test(caller, 0x4)),
    ("isalnum", INT, |caller| test(caller, 0x8)),
    ("tolower", INT, |caller| caller.int().map(lower)),
    ("toupper", INT, |caller| caller.int().map(upper)),
    ("__ctype_b_loc", WORD, |caller| table(caller, "classes", 2, classes)),
    ("__ctype_tolower_loc", WORD, |caller| table(caller, "lower case", 4, lower)),
    ("__ctype_toupper_loc", WORD, |caller| table(caller, "upper case", 4, upper)),
];

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn classes(character: i64) -> i64 {
    let Ok(byte) = u8::try_from(character) else { return 0 };
    let from_lowest_bit = [
        matches!(byte, b' ' | b'\t'),
        byte.is_ascii_control(),
        byte.is_ascii_punctuation(),
        byte.is_ascii_alphanumeric(),
    ];
    let from_bit_8 = [
        byte.is_ascii_uppercase(),
        byte.is_ascii_lowercase(),
        byte.is_ascii_alphabetic(),
        byte.is_ascii_digit(),
        byte.is_ascii_hexdigit(),
        is_space(byte),
        byte.is_ascii_graphic() || byte == b' ',
        byte.is_ascii_graphic(),
    ];
    let bits = (0..).zip(from_lowest_bit).chain((8..).zip(from_bit_8));
    bits.map(|(bit, holds)| i64::from(holds) << bit).sum()
}

fn test(caller: &mut dyn Caller, class: i64) -> Outcome {
    match caller.int()? {
        character if CHARACTERS.contains(&character) => Ok(classes(character) & class),
        other => {
            Err(Violation::new(format!("it classifies {other}, which is no character")).into())
        }
    }
}

fn lower(character: i64) -> i64 {
    converted(character, u8::to_ascii_lowercase)
}

fn upper(character: i64) -> i64 {
    converted(character, u8::to_ascii_uppercase)
}

fn converted(character: i64, convert: fn(&u8) -> u8) -> i64 {
    let is_byte = CHARACTERS.contains(&character) && character != -1;
    if is_byte { convert(&(character as u8)).into() } else { character }
}

/// The address of a pointer to a table's entry for character 0.
fn table(caller: &mut dyn Caller, name: &str, size: usize, entry: fn(i64) -> i64) -> Outcome {
    let mut object = |what: &str, bytes: &dyn Fn() -> Vec<u8>| {
        caller.memory().named_object(
            Symbol::new(&format!("{what} of {name}")),
            Kind::Constant,
            bytes,
        )
    };
    let bytes = |character| entry(character).to_le_bytes().into_iter().take(size);
    let start = object("table", &|| CHARACTERS.flat_map(bytes).collect())?;
    let middle = start + CHARACTERS.start.unsigned_abs() * size as u64;
    Ok(object("middle", &|| middle.to_le_bytes().into())? as i64)
}
