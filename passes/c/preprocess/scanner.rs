//! Cuts text into preprocessing tokens, a line at a time.
//!
//!     x+=1e+f /* why */ "s"    =>    `x` `+=` `1e+f` `"s"`
//!
//! These are looser than the tokens of C: there are no keywords, a number is anything that starts
//! like one, and a stray character is a token too. A comment counts as a space, even if it holds
//! the end of a line.
//!
//! See the C17 standard, 6.4.

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Name,
    Number,
    Char,
    Str,
    /// An operator, punctuation, or any other character.
    Mark,
    /// A quote that is not closed, with the rest of its line.
    Unclosed,
    /// The end of a line, of a file, or of a list of tokens that is expanded on its own.
    End,
    /// Stands for an empty argument, so that `##` always has two operands.
    Placemarker,
    /// Follows the tokens that replace a macro.
    EndOfMacro,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Where it is in the current file. A token of a macro's body is where the macro is used.
    pub offset: u32,
    pub kind: Kind,
    /// Whether white space comes before it.
    pub has_space: bool,
    /// Whether it names a macro but must never be expanded. The literature calls it painted blue.
    pub is_painted: bool,
}

impl<'a> Token<'a> {
    pub fn new(kind: Kind, text: &'a str, offset: u32) -> Token<'a> {
        Token { text, offset, kind, has_space: false, is_painted: false }
    }

    pub fn is_hash(&self) -> bool {
        matches!(self.text, "#" | "%:")
    }
}

/// The rules that depend on the language and its standard.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    /// Whether `1'000` is one number.
    pub has_digit_separators: bool,
    /// Whether the text is assembly, in which `$` is no letter and `#` may start a comment.
    pub is_assembly: bool,
}

/// A table that tells in one step whether a byte is among `$pattern`.
macro_rules! byte_set {
    ($pattern:pat) => {{
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < table.len() {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}

static IN_NAME: [bool; 256] = byte_set!(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..);
/// The bytes that end a line, or may start a comment or a literal.
static SPECIAL: [bool; 256] = byte_set!(b'\n' | b'/' | b'"' | b'\'');

#[derive(Clone)]
pub struct Scanner<'a> {
    text: &'a str,
    /// The offset of the next byte.
    pub at: usize,
    dialect: Dialect,
    /// The start of a comment that has run to the end of the text.
    pub unclosed_comment: Option<u32>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Scanner<'a> {
        Scanner { text, at: 0, dialect, unclosed_comment: None }
    }

    /// The next token of the line. At the end of the line it is [`Kind::End`], time after time.
    pub fn token(&mut self) -> Token<'a> {
        let before = self.at;
        self.skip_blanks();
        let start = self.at;
        let (kind, end) = match self.text.as_bytes()[start..] {
            [b'(' | b')' | b',' | b';', ..] => (Kind::Mark, start + 1),
            [] | [b'\n', ..] => (Kind::End, start),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, self.number_end(start)),
            [b'"' | b'\'', ..] => self.literal(start),
            [b'L' | b'u' | b'U', b'"' | b'\'', ..] => self.literal(start + 1),
            [b'u', b'8', b'"' | b'\'', ..] => self.literal(start + 2),
            [first, ..] if IN_NAME[usize::from(first)] || self.is_rare_letter(start) => {
                (Kind::Name, self.name_end(start))
            }
            ref rest => (Kind::Mark, start + mark_length(rest)),
        };
        self.at = end;
        let token = Token::new(kind, &self.text[start..end], start as u32);
        Token { has_space: start > before, ..token }
    }

    /// The tokens that remain on the line.
    pub fn tokens(&mut self) -> impl Iterator<Item = Token<'a>> {
        std::iter::from_fn(|| Some(self.token()).filter(|token| token.kind != Kind::End))
    }

    /// Goes from the end of a line to the start of the next, if there is one.
    pub fn next_line(&mut self) -> bool {
        let has_more = self.at < self.text.len();
        self.at += usize::from(has_more);
        has_more
    }

    /// The first byte of the next token, on this line or a later one.
    pub fn peek_past_lines(&self) -> Option<u8> {
        let mut ahead = self.clone();
        loop {
            match ahead.skip_blanks() {
                Some(b'\n') => ahead.at += 1,
                other => return other,
            }
        }
    }

    /// Goes to the end of the line without making tokens, and gives the text that it has passed.
    pub fn rest_of_line(&mut self) -> &'a str {
        let start = self.at;
        loop {
            self.at = self.find(self.at, |byte| SPECIAL[byte]);
            match self.text.as_bytes()[self.at..] {
                [] | [b'\n', ..] => return &self.text[start..self.at],
                [b'/', b'*' | b'/', ..] => self.skip_comment(),
                [b'/', ..] => self.at += 1,
                [b'\'', ..] if self.is_digit_separator(self.at) && self.is_in_number(start) => {
                    self.at = self.number_end(self.at);
                }
                _ => self.at = self.literal(self.at).1,
            }
        }
    }

    /// Reads `<stdio.h>` or `"list.h"`, in which `//` and `\` mean nothing special.
    pub fn header_name(&mut self) -> Option<&'a str> {
        let close = match self.skip_blanks()? {
            b'<' => b'>',
            b'"' => b'"',
            _ => return None,
        };
        let rest = &self.text[self.at..];
        let length = memchr::memchr2(close, b'\n', &rest.as_bytes()[1..])? + 2;
        let name = Some(&rest[..length]).filter(|name| !name.ends_with('\n'))?;
        self.at += length;
        Some(name)
    }

    /// Passes spaces and comments, and gives the byte that follows them.
    #[inline]
    pub fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes()[self.at..] {
                [b' ' | b'\t' | b'\x0b' | b'\x0c' | b'\r' | 0, ..] => self.at += 1,
                [b'/', b'*' | b'/', ..] => self.skip_comment(),
                ref rest => return rest.first().copied(),
            }
        }
    }

    fn skip_comment(&mut self) {
        let (opener, rest) = self.text.as_bytes()[self.at..].split_at(2);
        let length = if opener == b"//" {
            memchr::memchr(b'\n', rest)
        } else {
            let last = memchr::memchr_iter(b'/', rest).find(|&at| rest[..at].ends_with(b"*"));
            if last.is_none() {
                self.unclosed_comment = Some(self.at as u32);
            }
            last.map(|last| last + 1)
        };
        self.at += 2 + length.unwrap_or(rest.len());
    }

    /// The offset of the first byte from `start` on that is wanted, or else of the end.
    fn find(&self, start: usize, is_wanted: impl Fn(usize) -> bool) -> usize {
        let rest = &self.text.as_bytes()[start..];
        start + rest.iter().position(|&byte| is_wanted(byte.into())).unwrap_or(rest.len())
    }

    #[inline]
    fn name_end(&self, start: usize) -> usize {
        let mut end = self.find(start, |byte| !IN_NAME[byte]);
        while self.is_rare_letter(end) {
            end = self.find(end + 1, |byte| !IN_NAME[byte]);
        }
        end
    }

    /// Whether there is a `$` here, or the start of a letter such as `\u00e9`.
    #[inline]
    fn is_rare_letter(&self, at: usize) -> bool {
        match self.text.as_bytes()[at..] {
            [b'$', ..] => !self.dialect.is_assembly,
            [b'\\', b'u' | b'U', digit, ..] => {
                digit.is_ascii_hexdigit() && !self.dialect.is_assembly
            }
            _ => false,
        }
    }

    fn number_end(&self, start: usize) -> usize {
        let mut end = start + 1;
        loop {
            end = self.name_end(end);
            match self.text.as_bytes()[end - 1..] {
                [_, b'.', ..] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => end += 1,
                [_, b'\'', ..] if self.is_digit_separator(end) => end += 1,
                _ => return end,
            }
        }
    }

    fn is_digit_separator(&self, quote: usize) -> bool {
        let next = self.text.as_bytes().get(quote + 1);
        self.dialect.has_digit_separators && next.is_some_and(u8::is_ascii_alphanumeric)
    }

    /// Whether the word that ends here, and starts no earlier than `limit`, is a number.
    fn is_in_number(&self, limit: usize) -> bool {
        let before = self.text.as_bytes()[limit..self.at].iter().rev();
        let word = before.take_while(|&&byte| IN_NAME[usize::from(byte)]);
        word.last().is_some_and(u8::is_ascii_digit)
    }

    /// The kind and the end of the literal whose quote is at `open`.
    fn literal(&self, open: usize) -> (Kind, usize) {
        let (bytes, mut at) = (self.text.as_bytes(), open + 1);
        loop {
            match bytes[at..] {
                [] | [b'\n', ..] => return (Kind::Unclosed, at),
                [b'"', ..] if bytes[open] == b'"' => return (Kind::Str, at + 1),
                [b'\'', ..] if bytes[open] == b'\'' => return (Kind::Char, at + 1),
                [b'\\', next, ..] if next != b'\n' => at += 2,
                _ => at += 1,
            }
        }
    }
}

/// The length of the longest punctuator that `bytes` starts with.
#[inline]
pub fn mark_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%', b'=', ..]
        | [b'&' | b'|' | b'^', b'=', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => 2,
        [first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'#'), second, ..] => {
            1 + usize::from(first == second)
        }
        _ => 1,
    }
}

/// The text of some tokens, with one space wherever there was white space between two.
pub fn spell<'a>(tokens: impl IntoIterator<Item = Token<'a>>) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.has_space && !text.is_empty() {
            text.push(' ');
        }
        text += token.text;
    }
    text
}

/// The string literal for a text.
pub fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// What is between the quotes of a string literal, with `\"` and `\\` undone.
pub fn unquote(literal: &str) -> String {
    let inside = literal.split_once('"').and_then(|(_, rest)| rest.strip_suffix('"'));
    let pieces = inside.unwrap_or_default().split("\\\\").map(|piece| piece.replace("\\\"", "\""));
    pieces.collect::<Vec<_>>().join("\\")
}
