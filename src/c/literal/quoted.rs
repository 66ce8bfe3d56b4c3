//! Character constants and string literals.

use std::iter::Peekable;
use std::str::Chars;

use crate::source::raw_byte;
use crate::{Integer, Warning};
use sic_core::framework::{Os, Target};

/// What gcc warns of in a literal that it accepts.
pub type Remarks = Vec<(Warning, String)>;

/// What is irregular about a character constant or a string that is well formed.
pub fn remarks(text: &str, target: Target) -> Remarks {
    let (mut remarks, is_character) = (Vec::new(), text.ends_with('\''));
    if let Ok((prefix, body)) = unquote(text, if is_character { '\'' } else { '"' })
        && let Some(unit) = unit_type(prefix, target)
        && (is_character || body.contains('\\'))
        && let Ok(units) = units(body, unit, &mut remarks)
        && is_character
    {
        if units.len() > if prefix.is_empty() { 4 } else { 1 } {
            remarks
                .push((Warning::VIOLATION, format!("{text} is too long for a character constant")));
        } else if units.len() > 1 {
            let message =
                format!("{text} is more than one character; a string needs double quotes");
            remarks.push((Warning::MULTICHAR, message));
        }
    }
    remarks
}

/// The value and type of a character constant. Of too many characters, the last ones count.
pub fn character(
    text: &str,
    target: Target,
    plain_char: Integer,
) -> Result<(i64, Integer), String> {
    let (prefix, body) = unquote(text, '\'')?;
    let unit = if prefix == "u8" { Some(Integer::UChar) } else { unit_type(prefix, target) };
    let unit = unit.ok_or_else(|| format!("a character constant cannot start with `{prefix}`"))?;
    match (&units(body, unit, &mut Vec::new())?[..], unit) {
        ([], _) => Err("a character constant cannot be empty".to_owned()),
        (&[only], Integer::Char) => Ok((plain_char.wrap(only.into()), Integer::Int)),
        (bytes, Integer::Char) => {
            let value = bytes.iter().fold(0, |value, &byte| value << 8 | i64::from(byte));
            Ok((Integer::Int.wrap(value), Integer::Int))
        }
        (&[.., last], _) => Ok((unit.wrap(last.into()), unit)),
    }
}

/// The bytes of adjacent string literals, with a terminator, and the type of their elements.
pub fn string(pieces: &[&str], target: Target) -> Result<(Vec<u8>, Integer), String> {
    let pieces = pieces.iter().map(|piece| unquote(piece, '"')).collect::<Result<Vec<_>, _>>()?;
    let mut prefixes = pieces.iter().map(|piece| piece.0).filter(|prefix| !prefix.is_empty());
    let prefix = prefixes.next().unwrap_or_default();
    if let Some(other) = prefixes.find(|&other| other != prefix) {
        return Err(format!("strings that start with `{prefix}` and `{other}` cannot be joined"));
    }
    let unit = unit_type(prefix, target)
        .ok_or_else(|| format!("a string cannot start with `{prefix}`"))?;
    let size = unit.bytes() as usize;
    let mut bytes = Vec::new();
    for (_, body) in pieces {
        units(body, unit, &mut Vec::new())?
            .iter()
            .for_each(|unit| bytes.extend(&unit.to_le_bytes()[..size]));
    }
    bytes.resize(bytes.len() + size, 0);
    Ok((bytes, unit))
}

/// What is before the quotes, and what is between them.
fn unquote(text: &str, quote: char) -> Result<(&str, &str), String> {
    let parts = text.strip_suffix(quote).and_then(|open| open.split_once(quote));
    parts.ok_or_else(|| format!("this literal has no closing {quote}"))
}

fn unit_type(prefix: &str, target: Target) -> Option<Integer> {
    match prefix {
        "" | "u8" => Some(Integer::Char),
        "u" => Some(Integer::UShort),
        "U" => Some(Integer::UInt),
        "L" if target.os == Os::Windows => Some(Integer::UShort),
        "L" => Some(Integer::Int),
        _ => None,
    }
}

enum Element {
    /// One element of the string, whatever its encoding.
    Unit(u64),
    /// A character, which may take several.
    Character(char),
}

/// The text between quotes, in UTF-8, UTF-16 or UTF-32.
fn units(body: &str, ty: Integer, remarks: &mut Remarks) -> Result<Vec<u32>, String> {
    let mut units = Vec::with_capacity(body.len());
    let mut rest = body.chars().peekable();
    while let Some(next) = rest.next() {
        let element = match raw_byte(next) {
            Some(byte) => Element::Unit(byte.into()),
            None if next == '\\' => escape(&mut rest, remarks)?,
            None => Element::Character(next),
        };
        match (element, ty.bytes()) {
            (Element::Unit(unit), bytes) if unit >> (8 * bytes) != 0 => {
                let message = "an escape is too large for one character of this literal";
                remarks.push((Warning::VIOLATION, message.to_owned()));
                units.push((unit % (1 << (8 * bytes))) as u32);
            }
            (Element::Unit(unit), _) => units.push(unit as u32),
            (Element::Character(c), 1) => {
                units.extend(c.encode_utf8(&mut [0; 4]).bytes().map(u32::from));
            }
            (Element::Character(c), 2) => {
                units.extend(c.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit)));
            }
            (Element::Character(c), _) => units.push(c.into()),
        }
    }
    Ok(units)
}

/// Reads what follows a backslash.
fn escape(rest: &mut Peekable<Chars>, remarks: &mut Remarks) -> Result<Element, String> {
    if rest.peek().is_some_and(|c| c.is_digit(8)) {
        return Ok(Element::Unit(digits(rest, 8, 3).0));
    }
    let letter = rest.next().ok_or("this literal has no closing quote")?;
    Ok(Element::Character(match letter {
        '\\' | '\'' | '"' | '?' => letter,
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'x' => match digits(rest, 16, usize::MAX) {
            (_, 0) => return Err("`\\x` needs hexadecimal digits after it".to_owned()),
            (value, _) => return Ok(Element::Unit(value)),
        },
        'u' | 'U' => {
            let length = if letter == 'u' { 4 } else { 8 };
            let (value, count) = digits(rest, 16, length);
            let named = char::from_u32(value as u32).filter(|_| count == length);
            let named = named.filter(|&c| c >= '\u{a0}' || "$@`".contains(c));
            named.ok_or_else(|| {
                format!("`\\{letter}` needs {length} hexadecimal digits that name a character")
            })?
        }
        _ => {
            // Programs write these few to keep an editor or `printf` from seeing the character.
            let kind = if "([{%".contains(letter) { Warning::PEDANTIC } else { Warning::VIOLATION };
            remarks.push((kind, format!("`\\{letter}` is not an escape sequence")));
            letter
        }
    }))
}

/// The value of up to `most` digits, and how many there were.
fn digits(rest: &mut Peekable<Chars>, radix: u32, most: usize) -> (u64, usize) {
    let (mut value, mut count) = (0_u64, 0);
    while count < most
        && let Some(digit) = rest.peek().and_then(|c| c.to_digit(radix))
    {
        rest.next();
        value = value.wrapping_mul(radix.into()).wrapping_add(digit.into());
        count += 1;
    }
    (value, count)
}
