//! Lexical analysis: cuts expanded text into tokens, and finds the source location of each.
//!
//!     x+=a--1;    =>    `x` `+=` `a` `--` `1` `;`
//!
//! Each token is the longest that fits, a rule that is called maximal munch. So `1foo` is one
//! malformed number. A token that a macro made has the location of the macro's name.
//!
//! See Sandler, Writing a C Compiler, chapter 1, and the C17 standard, 6.4.

mod columns;
mod scan;

use std::ops::Range;

use scan::{Class, scan};

use crate::framework::{Context, Diagnostic, Error, Span, Symbol};
use crate::lang::c::tokens::{Fixed, Pragmas, Token, TokenKind, Tokens};
use crate::lang::c::{Expanded, Integer, MAX_NAME_LENGTH, Warner, literal};

/// After this many mistakes, the file is surely not C.
const MOST_MISTAKES: usize = 100;

#[sic::pass(known_as("lexical analysis", "scanning", "tokenisation", "lexer"))]
pub fn lex_c(program: Expanded, cx: &mut Context) -> Result<Tokens, Error> {
    let mut tokens = Vec::with_capacity(program.text.len() / 3);
    let mut pieces: Vec<(Class, Range<usize>)> = Vec::new();
    let mut spans: Vec<Span> = Vec::new();
    let warner = Warner::new(cx);
    for (line, origin) in program.text.lines().zip(&program.origins) {
        let (is_system, pragmas) = (origin.is_system, Pragmas::default());
        if let Some(pragma) = line.strip_prefix("#pragma") {
            let kind = TokenKind::Pragma { text: Symbol::new(pragma.trim()) };
            tokens.push(Token { kind, is_system, pragmas, span: origin.span });
            continue;
        }
        // `#ident` only asks for a comment in the object file.
        if line.starts_with("#ident") {
            continue;
        }
        pieces.clear();
        pieces.extend(scan(line));
        columns::place(line, &pieces, *origin, &cx.sources, &mut spans);
        for ((class, range), &span) in pieces.iter().zip(&spans) {
            let text = &line[range.clone()];
            let follows_name =
                || matches!(tokens.last(), Some(Token { kind: TokenKind::Name { .. }, .. }));
            let kind = match *class == Class::Number && text.starts_with('.') && follows_name() {
                true => Err("the name of a member cannot start with a digit".to_owned()),
                false => token(*class, text),
            };
            if !is_system && matches!(class, Class::Char | Class::Str) {
                for (warning, message) in literal::remarks(text, cx.settings.target) {
                    warner.warn(warning, span, message);
                }
            }
            if *class == Class::Number && text.contains('\'') {
                warner.since_c23(span, "before C23, digits cannot be separated by `'`");
            } else if *class == Class::Char && text.starts_with("u8") {
                warner.since_c23(span, "before C23, a character constant cannot start with `u8`");
            }
            match kind {
                Ok(kind) => tokens.push(Token { kind, is_system, pragmas, span }),
                Err(_) if cx.error_count() > MOST_MISTAKES => return Ok(Tokens { tokens }),
                Err(message) => cx.report(Diagnostic::error(message).label(span, "")),
            }
        }
    }
    Ok(Tokens { tokens })
}

fn token(class: Class, text: &str) -> Result<TokenKind, String> {
    let symbol = || Symbol::new(text);
    let fixed = || Fixed::from_text(text).map(|which| TokenKind::Fixed { which });
    match class {
        Class::Word => fixed().map_or_else(|| name(text), Ok),
        Class::Mark => {
            fixed().ok_or_else(|| format!("`{}` has no meaning here", text.escape_debug()))
        }
        Class::Number => {
            literal::number(text, literal::WIDEST).map(|_| TokenKind::Number { text: symbol() })
        }
        Class::Char => literal::character(text, literal::WIDEST, Integer::Char)
            .map(|_| TokenKind::Char { text: symbol() }),
        Class::Str => {
            literal::string(&[text], literal::WIDEST).map(|_| TokenKind::Str { text: symbol() })
        }
    }
}

/// Assembly cannot hold a letter beyond ASCII, so `é`, `\u00e9` and `\U000000E9` all become
/// `_$U000000e9`. Nor can a symbol start with `$`.
fn name(text: &str) -> Result<TokenKind, String> {
    if let Some(rest) = text.strip_prefix('$') {
        return name(&format!("\\U00000024{rest}"));
    }
    let is_plain = text.bytes().all(|byte| byte.is_ascii() && byte != b'\\');
    let respelt: Option<String> = (!is_plain).then(|| respell(text)).transpose()?;
    let text = respelt.as_deref().unwrap_or(text);
    if text.len() > MAX_NAME_LENGTH {
        return Err(format!("a name has at most {MAX_NAME_LENGTH} characters"));
    }
    Ok(TokenKind::Name { text: Symbol::new(text) })
}

fn respell(name: &str) -> Result<String, String> {
    let (mut respelt, mut characters) = (String::new(), name.chars());
    while let Some(character) = characters.next() {
        let code = match character {
            '\\' => {
                let length = if characters.next() == Some('u') { 4 } else { 8 };
                let digits: String = characters.by_ref().take(length).collect();
                let code = u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == length);
                let is_letter = |it: char| it == '$' || (!it.is_ascii() && scan::is_letter(it));
                code.filter(|&code| char::from_u32(code).is_some_and(is_letter))
                    .ok_or_else(|| format!("`{name}` has an escape that is not that of a letter"))?
            }
            _ if character.is_ascii() => {
                respelt.push(character);
                continue;
            }
            _ => character.into(),
        };
        respelt += &format!("_$U{code:08x}");
    }
    Ok(respelt)
}
