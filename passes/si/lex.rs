//! Lexical analysis: cuts the text into tokens, and drops white space and comments.
//!
//!     n<=10 // the limit    =>    `n` `<=` `10`
//!
//! Each token is the longest that fits, a rule that is called maximal munch. `lang::si::lexeme` has
//! their spellings. Text that is no token is reported and becomes `Invalid`, so that the parser can
//! go on to find more mistakes without reporting this one again.
//!
//! Only a `/* */` comment can cross a line's end, so a long file is cut between lines, and the
//! parts are lexed in parallel. A cut inside a comment shows as a mistake, and then the file is
//! lexed whole.
//!
//! See Appel, Modern Compiler Implementation, chapter 2.

use std::ops::Range;

use crate::framework::{Context, SourceText};
use crate::lang::si::Files;
use crate::lang::si::lexeme::{Lexeme, next_lexeme};
use crate::lang::si::tokens::{Token, TokenKind, Tokens};

/// A low guess, so that the list of tokens seldom has to move as it grows.
const BYTES_PER_TOKEN: usize = 3;
/// Less text is lexed sooner than another thread wakes.
const BYTES_IN_A_STRETCH: usize = 16 << 10;

#[sic::pass(known_as("lexical analysis", "scanning", "tokenisation", "lexer"))]
pub fn lex(Files { files }: Files, cx: &mut Context) -> Tokens {
    let mut tokens = Vec::new();
    for (index, file) in files.iter().enumerate() {
        if index > 0 {
            let kind = TokenKind::NextFile {};
            tokens.push(Token { kind, starts_line: true, span: file.start.into() });
        }
        let lists =
            cx.speculate(stretches(&file.text), |bytes, cx| Some(tokens_of(file, bytes, cx)));
        let lists = lists.unwrap_or_else(|| vec![tokens_of(file, 0..file.text.len(), cx)]);
        tokens.reserve(lists.iter().map(Vec::len).sum());
        lists.into_iter().for_each(|list| tokens.extend(list));
    }
    Tokens { tokens }
}

/// Divides a text into stretches of whole lines.
fn stretches(text: &str) -> Vec<Range<usize>> {
    let (mut stretches, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let mut candidates = start + BYTES_IN_A_STRETCH..text.len();
        let end = candidates.find(|&at| text.as_bytes()[at - 1] == b'\n').unwrap_or(text.len());
        stretches.push(start..end);
        start = end;
    }
    stretches
}

fn tokens_of(file: &SourceText, bytes: Range<usize>, cx: &mut Context) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(bytes.len() / BYTES_PER_TOKEN);
    let mut starts_line = true;
    let (text, mut offset) = (&file.text[..bytes.end], bytes.start);
    while let Some(&byte) = text.as_bytes().get(offset) {
        // Nearly half of all lexemes are white space, so that is skipped here.
        if byte.is_ascii_whitespace() {
            starts_line |= byte == b'\n';
            offset += 1;
            continue;
        }
        let (length, lexeme) = next_lexeme(&text[offset..]);
        let span = file.span(offset..offset + length);
        offset += length;
        let kind = match lexeme {
            Lexeme::Token(kind) => kind,
            Lexeme::Blank { ends_line } => {
                starts_line |= ends_line;
                continue;
            }
            Lexeme::Mistake(mistake) => {
                // A stretch of stray characters is one mistake.
                let goes_on = |last: &Token| {
                    last.kind == TokenKind::Invalid {} && last.span.end == span.start
                };
                if let Some(last) = tokens.last_mut().filter(|last| goes_on(last)) {
                    last.span.end = span.end;
                    continue;
                }
                cx.report(mistake.label(span, ""));
                TokenKind::Invalid {}
            }
        };
        tokens.push(Token { kind, starts_line: std::mem::take(&mut starts_line), span });
    }
    tokens
}
