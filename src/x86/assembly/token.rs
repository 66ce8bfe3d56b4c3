//! Splits assembly into tokens, and walks along those of one statement.

use std::ops::{Deref, DerefMut, Range};

use sic_core::framework;

use super::{Problem, Reading, Syntax, mnemonic, nasm};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// A name, a mnemonic or a directive.
    Word,
    Number,
    /// With its quotes.
    Quoted,
    /// Any other single character.
    Mark,
    /// The comment with which sic names a function.
    Heading,
    /// The end of a statement.
    Break,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn place(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

impl framework::Token for Token<'_> {
    type Kind = Kind;
    type Fixed = &'static str;

    fn kind(&self) -> Kind {
        self.kind
    }

    /// Assemblers take their keywords in either case.
    fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }
}

pub(super) fn tokens(text: &str, syntax: Syntax) -> Reading<Vec<Token<'_>>> {
    let (mut tokens, mut start) = (Vec::with_capacity(text.len() / 4), 0);
    while start < text.len() {
        let (kind, length) =
            first_token(&text[start..], syntax).map_err(|it| it.at(start..start))?;
        tokens.extend(kind.map(|kind| Token { kind, text: &text[start..start + length], start }));
        start += length;
    }
    Ok(tokens)
}

/// The kind and length of what a text starts with. Blanks and comments have no kind.
fn first_token(text: &str, syntax: Syntax) -> Reading<(Option<Kind>, usize)> {
    let is_nasm = syntax == Syntax::Nasm;
    let line = || &text[..text.find('\n').unwrap_or(text.len())];
    let is_in_word = |c: u8| {
        c.is_ascii_alphanumeric() || b"_.$".contains(&c) || (is_nasm && b"@?#~".contains(&c))
    };
    let word = || text.bytes().take_while(|&c| is_in_word(c)).count();
    let first = text.chars().next().expect("some text is left");
    Ok(match first {
        '\n' => (Some(Kind::Break), 1),
        ' ' | '\t' => (None, text.bytes().take_while(|c| b" \t".contains(c)).count()),
        ';' if is_nasm && line().ends_with('\\') => {
            return Err(Problem::doubtful(
                "a backslash ends this comment, so nasm skips the next line",
            ));
        }
        ';' if is_nasm => (nasm::heading(line()).map(|_| Kind::Heading), line().len()),
        ';' if starts_statement(&text[1..]) => (Some(Kind::Break), 1),
        ';' | '#' if !is_nasm => (None, line().len()),
        '/' if !is_nasm && text.starts_with("//") => (None, line().len()),
        '/' if !is_nasm && text.starts_with("/*") => {
            let inside = text[2..].find("*/");
            (None, inside.ok_or_else(|| Problem::wrong("this comment has no end"))? + 4)
        }
        '"' | '\'' | '`' => (Some(Kind::Quoted), quoted_length(text, !is_nasm || first == '`')?),
        '0'..='9' if !is_nasm && is_numbered_label(text, word()) => (Some(Kind::Word), word()),
        '0'..='9' => (Some(Kind::Number), word()),
        'a'..='z' | 'A'..='Z' | '_' | '.' => (Some(Kind::Word), word()),
        '$' if is_nasm => (Some(Kind::Word), word()),
        // Text that is copied from slides comes with other blanks.
        _ if !is_nasm && first.is_whitespace() => (None, first.len_utf8()),
        _ => (Some(Kind::Mark), first.len_utf8()),
    })
}

/// Whether the first `length` bytes are the label in `1:`, or the `1b` or `1f` that refers to one.
fn is_numbered_label(text: &str, length: usize) -> bool {
    match text[..length].trim_start_matches(|c: char| c.is_ascii_digit()) {
        "" => text[length..].starts_with(':'),
        letters => matches!(letters, "b" | "f"),
    }
}

/// After a `;` the GNU assembler expects a statement, but lecture slides put a comment.
fn starts_statement(text: &str) -> bool {
    let is_instruction = |word| mnemonic::x86lite(word, false).is_some();
    let is_separator = |c: char| c == ' ' || c == '\t';
    let statement = text.split(['\n', ';', '#']).next().unwrap_or_default();
    let words: Vec<&str> =
        statement.split(is_separator).filter(|it| !it.is_empty()).take(3).collect();
    match words[..] {
        [_, second, ..] if second.starts_with(['%', '$', '*']) => true,
        [first, ..] if first.starts_with('.') => true,
        [first, second, ..] if second.contains([',', '(']) => is_instruction(first),
        [first] | [first, _] => is_instruction(first) || statement.trim_end().ends_with(':'),
        [first, second, _] => first.ends_with(':') && is_instruction(second),
        _ => false,
    }
}

fn quoted_length(text: &str, has_escapes: bool) -> Reading<usize> {
    let (bytes, mut length) = (text.as_bytes(), 1);
    while let Some(&byte) = bytes.get(length).filter(|&&byte| byte != b'\n') {
        length += if byte == b'\\' && has_escapes { 2 } else { 1 };
        if byte == bytes[0] {
            return Ok(length);
        }
    }
    Err(Problem::doubtful("this string has no closing quote"))
}

/// The position in one statement, with the assembler's messages for an unexpected token.
pub(super) struct Cursor<'t, 'a>(framework::Cursor<'t, Token<'a>>);

impl<'t, 'a> Deref for Cursor<'t, 'a> {
    type Target = framework::Cursor<'t, Token<'a>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Cursor<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'t, 'a> Cursor<'t, 'a> {
    pub fn new(statement: &'t [Token<'a>]) -> Self {
        Cursor(framework::Cursor::new(statement))
    }

    /// Where the next token starts.
    pub fn start(&self) -> usize {
        self.token(0).map_or_else(|| self.end(), |token| token.start)
    }

    /// Where the last token that was read ends, or else where the first starts.
    pub fn end(&self) -> usize {
        match self.consumed().last() {
            Some(last) => last.place().end,
            None => self.token(0).map_or(0, |first| first.start),
        }
    }

    pub fn take(&mut self, kind: Kind) -> Option<Token<'a>> {
        self.take_if(|token| token.kind == kind)
    }

    pub fn expect(&mut self, text: &'static str) -> Reading {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn word(&mut self, what: &str) -> Reading<Token<'a>> {
        self.take(Kind::Word).ok_or_else(|| self.expected(what))
    }

    pub fn skip_rest(&mut self) {
        while self.take_if(|_| true).is_some() {}
    }

    /// Reads one or more items with commas between them.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Reading) -> Reading {
        item(self)?;
        while self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    pub fn expected(&self, what: &str) -> Problem {
        match self.token(0) {
            Some(token) => {
                let found = if token.kind == Kind::Mark {
                    token.text.escape_debug().to_string()
                } else {
                    token.text.into()
                };
                Problem::doubtful(format!("expected {what}, found `{found}`")).at(token.place())
            }
            None => Problem::doubtful(format!("expected {what} before the end of the line"))
                .at(self.end()..self.end()),
        }
    }
}
