//! Where the tokens of one line start and end.

use std::ops::Range;

use crate::lang::c::tokens::Fixed;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Word,
    Number,
    Char,
    Str,
    /// An operator, punctuation, or any other character.
    Mark,
}

/// The tokens of a line, without its blanks and comments. They may be malformed.
pub fn scan(line: &str) -> impl Iterator<Item = (Class, Range<usize>)> {
    let mut rest = line;
    std::iter::from_fn(move || {
        rest = skip_blanks(rest);
        let (class, length) = first_token(rest)?;
        let start = line.len() - rest.len();
        rest = &rest[length..];
        Some((class, start..start + length))
    })
}

fn skip_blanks(text: &str) -> &str {
    let mut text = text.trim_ascii_start();
    while let Some(comment) = text.strip_prefix("/*") {
        text = comment.split_once("*/").map_or("", |(_, after)| after.trim_ascii_start());
    }
    if text.starts_with("//") { "" } else { text }
}

fn first_token(text: &str) -> Option<(Class, usize)> {
    let bytes = text.as_bytes();
    Some(match bytes {
        [] => return None,
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number(bytes)),
        [b'"' | b'\'', ..] => quoted(bytes, 0),
        [b'L' | b'u' | b'U', b'"' | b'\'', ..] => quoted(bytes, 1),
        [b'u', b'8', b'"' | b'\'', ..] => quoted(bytes, 2),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] | [b'\\', b'u' | b'U', ..] => {
            (Class::Word, word(text))
        }
        [0x80..=0xff, ..] if text.starts_with(is_letter) => (Class::Word, word(text)),
        [b'(' | b')' | b',' | b';', ..] => (Class::Mark, 1),
        [0..0x80, next, ..] if !next.is_ascii_punctuation() => (Class::Mark, 1),
        _ => {
            let is_mark = |&length: &usize| text.get(..length).and_then(Fixed::from_text).is_some();
            let length = [3, 2].into_iter().find(is_mark);
            (Class::Mark, length.unwrap_or(text.chars().next()?.len_utf8()))
        }
    })
}

/// Whether a character beyond ASCII may be part of a name. See the C17 standard, annex D.
pub fn is_letter(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(u32::from(character), 0xb7 | 0x100..0x2000 | 0x203f | 0x2040)
        || matches!(u32::from(character), 0x2070..0x2190 | 0x3031..0xd800 | 0x10000..0xefffe)
}

fn word(text: &str) -> usize {
    let bytes = text.as_bytes();
    let goes_on = |at: usize| match bytes[at] {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => true,
        b'\\' => matches!(bytes.get(at + 1), Some(b'u' | b'U')),
        0x80.. => text.get(at..).is_none_or(|rest| rest.starts_with(is_letter)),
        _ => false,
    };
    (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len())
}

fn number(bytes: &[u8]) -> usize {
    let goes_on = |at: usize| match bytes[at] {
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P'),
        b'\'' => bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
    };
    (1..bytes.len()).find(|&at| !goes_on(at)).unwrap_or(bytes.len())
}

/// A literal whose quote is at `open`. One that is not closed takes the rest of the line.
fn quoted(bytes: &[u8], open: usize) -> (Class, usize) {
    let quote = bytes[open];
    let mut at = open + 1;
    while at < bytes.len() && bytes[at] != quote {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (if quote == b'"' { Class::Str } else { Class::Char }, bytes.len().min(at + 1))
}
