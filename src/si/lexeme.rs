//! How tokens, comments and white space are spelt.

use std::ops::Range;

use super::tokens::{Fixed, TokenKind, integer_value};
use super::{Bytes, MAX_NAME_LENGTH};
use sic_core::framework::ESCAPES;
use sic_core::framework::{Diagnostic, SourceText, Span, Symbol};

/// A stretch of text that belongs together.
pub enum Lexeme {
    Token(TokenKind),
    /// White space or a comment.
    Blank {
        ends_line: bool,
    },
    /// Text that is no token. The message has no span yet.
    Mistake(Box<Diagnostic>),
}

impl From<Diagnostic> for Lexeme {
    fn from(mistake: Diagnostic) -> Lexeme {
        Lexeme::Mistake(Box::new(mistake))
    }
}

/// Cuts a stretch of a file into lexemes, each the longest that fits.
pub fn lexemes(source: &SourceText, bytes: Range<usize>) -> impl Iterator<Item = (Lexeme, Span)> {
    let mut offset = bytes.start;
    std::iter::from_fn(move || {
        let start = offset;
        let (length, lexeme) =
            next_lexeme(source.text.get(start..bytes.end).filter(|rest| !rest.is_empty())?);
        offset += length;
        Some((lexeme, source.span(start..offset)))
    })
}

/// What `text` starts with, and its length in bytes. The text must not be empty.
#[inline(always)]
pub fn next_lexeme(text: &str) -> (usize, Lexeme) {
    match text.as_bytes() {
        [first, ..] if first.is_ascii_whitespace() => {
            let length = length_while(text, u8::is_ascii_whitespace);
            (length, Lexeme::Blank { ends_line: text.bytes().take(length).any(|b| b == b'\n') })
        }
        [b'/', b'/', ..] => {
            (length_while(text, |&b| b != b'\n'), Lexeme::Blank { ends_line: false })
        }
        [b'/', b'*', ..] => match text[2..].find("*/") {
            Some(end) => (end + 4, Lexeme::Blank { ends_line: text[..end + 2].contains('\n') }),
            None => (text.len(), Lexeme::from(Diagnostic::error("this comment has no `*/`"))),
        },
        [quote @ (b'"' | b'\''), ..] => quoted(text.as_bytes(), *quote),
        [first, ..] if is_in_word(first) => {
            let length = length_while(text, is_in_word);
            (length, word(&text[..length]))
        }
        // People bring these from other languages. Neither can start a valid stretch of Si.
        [b'-', b'>', ..] => {
            foreign("->", "a function's result follows `:`, and a field follows `.`")
        }
        [b'+', b'+', ..] => foreign("++", "write `x += 1`"),
        _ => punctuation(text).unwrap_or_else(|| stray(text)),
    }
}

fn length_while(text: &str, test: impl Fn(&u8) -> bool) -> usize {
    text.bytes().position(|byte| !test(&byte)).unwrap_or(text.len())
}

#[inline]
fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

#[inline(always)]
fn word(text: &str) -> Lexeme {
    let is_number = text.as_bytes()[0].is_ascii_digit();
    if is_number && integer_value(text).is_some() {
        Lexeme::Token(TokenKind::Integer { digits: Symbol::new(text) })
    } else if is_number {
        let mistake = Diagnostic::error("this is neither an integer nor a name");
        Lexeme::from(mistake.note("integers are written `255`, `0xFF` or `1_000`"))
    } else if text.len() > MAX_NAME_LENGTH {
        let message = format!("this name is longer than the limit of {MAX_NAME_LENGTH} characters");
        Lexeme::from(Diagnostic::error(message))
    } else if let Some(which) = Fixed::from_text(text) {
        Lexeme::Token(TokenKind::Fixed { which })
    } else {
        Lexeme::Token(TokenKind::Name { text: Symbol::new(text) })
    }
}

#[inline(always)]
fn punctuation(text: &str) -> Option<(usize, Lexeme)> {
    // No operator has any other character after its first.
    let goes_on = |byte: &u8| matches!(byte, b'=' | b'<' | b'>' | b'&' | b'|' | b'.');
    let longest = 1 + text.bytes().skip(1).take(2).take_while(goes_on).count();
    (1..=longest).rev().find_map(|length| {
        let which = Fixed::from_text(text.get(..length)?)?;
        Some((length, Lexeme::Token(TokenKind::Fixed { which })))
    })
}

fn foreign(operator: &str, help: &str) -> (usize, Lexeme) {
    let mistake = Diagnostic::error(format!("Si has no `{operator}` operator"));
    (operator.len(), Lexeme::from(mistake.help(help)))
}

/// A string or a character, up to its closing quote or else to the end of its line.
fn quoted(text: &[u8], quote: u8) -> (usize, Lexeme) {
    let mut length = 1;
    loop {
        match text[length..] {
            [] | [b'\n', ..] => {
                let mistake = Diagnostic::error("this quote is not closed on its line");
                return (length, Lexeme::from(mistake));
            }
            [b'\\', next, ..] if next != b'\n' => length += 2,
            [next, ..] if next == quote => break,
            _ => length += 1,
        }
    }
    let lexeme = match (quote, unescape(&text[1..length]).as_deref()) {
        (b'"', Some(bytes)) => Lexeme::Token(TokenKind::Str { value: Bytes::new(bytes) }),
        (_, Some(&[value])) => Lexeme::Token(TokenKind::Char { value }),
        (_, Some(bytes)) => Lexeme::from(
            Diagnostic::error(format!("a character is one byte, but this is {}", bytes.len()))
                .note("a string stands between double quotes"),
        ),
        (_, None) => Lexeme::from(Diagnostic::error("a backslash here starts no escape").note(
            r#"the escapes are `\n \t \r \0 \\ \" \'`, and `\x` with two hexadecimal digits"#,
        )),
    };
    (length + 1, lexeme)
}

fn unescape(mut text: &[u8]) -> Option<Vec<u8>> {
    let digit = |byte: u8| Some(char::from(byte).to_digit(16)? as u8);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (length, byte) = match *text {
            [] => return Some(bytes),
            [b'\\', b'x', high, low, ..] => (4, 16 * digit(high)? + digit(low)?),
            [b'\\', letter, ..] => (2, ESCAPES.iter().find(|escape| escape.0 == letter)?.1),
            [byte, ..] => (1, byte),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

fn stray(text: &str) -> (usize, Lexeme) {
    let stray = text.chars().next().expect("there is text left");
    let code = format!("U+{:04X}", u32::from(stray));
    let mistake = if stray.is_ascii_graphic() {
        Diagnostic::error(format!("unexpected character `{stray}`"))
    } else if stray.is_alphanumeric() {
        Diagnostic::error(format!("unexpected character `{stray}` ({code})"))
            .note("a name has only ASCII letters, digits and `_`")
    } else {
        Diagnostic::error(format!("unexpected character {code}"))
    };
    (stray.len_utf8(), Lexeme::from(mistake))
}
