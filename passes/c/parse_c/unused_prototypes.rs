//! Takes out the prototypes in the system's headers whose names appear nowhere else.
//!
//!     extern int puts(const char *);
//!     extern int remove(const char *);    =>    extern int puts(const char *);
//!     int main(void) { puts("hi"); }            int main(void) { puts("hi"); }
//!
//! They are most of the tokens of a small program. `remove-unused-declarations` would drop them
//! too, but only after they had been parsed, resolved and checked.

use rustc_hash::FxHashMap;

use crate::framework::{Symbol, Token as _};
use crate::lang::c::tokens::{Fixed, Token, TokenKind};
use crate::symbol;

pub fn remove(tokens: &mut Vec<Token>) {
    let Some(is_repeated) = repeated_names(tokens) else { return };
    let (mut read, mut kept, mut depth) = (0, 0, 0);
    while read < tokens.len() {
        let is_at_item = depth == 0 && (kept == 0 || ends_item(&tokens[kept - 1]));
        if is_at_item
            && let Some((name, length)) = prototype(&tokens[read..])
            && !is_repeated[&name]
        {
            read += length;
            continue;
        }
        depth += nesting(&tokens[read], Fixed::OpenBrace, Fixed::CloseBrace);
        tokens[kept] = tokens[read];
        (read, kept) = (read + 1, kept + 1);
    }
    tokens.truncate(kept);
}

/// Whether each name appears more than once. There is no answer if the program seems to call a
/// function that it has not declared, since the message about that suggests a name that is.
fn repeated_names(tokens: &[Token]) -> Option<FxHashMap<Symbol, bool>> {
    let (mut is_repeated, mut depth) = (FxHashMap::default(), 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += nesting(token, Fixed::OpenBrace, Fixed::CloseBrace);
        if let TokenKind::Name { text } = token.kind
            && !*is_repeated.entry(text).and_modify(|it| *it = true).or_insert(false)
            && depth > 0
            && !token.is_system
            && tokens.get(index + 1).is_some_and(|next| next.is(Fixed::OpenParen))
            // An attribute such as `((aligned(8)))` looks like a call.
            && !tokens[index.saturating_sub(3)].is(Fixed::Attribute)
        {
            return None;
        }
    }
    Some(is_repeated)
}

/// The name and the length of the system's prototype that `tokens` starts with, if it declares
/// nothing but that name.
fn prototype(tokens: &[Token]) -> Option<(Symbol, usize)> {
    if !tokens[0].is_system || !tokens[0].is(Fixed::Extern) {
        return None;
    }
    let tokens = &tokens[..=tokens.iter().position(ends_item)?];
    let open = tokens.iter().position(|token| token.is(Fixed::OpenParen))?;
    let TokenKind::Name { text: name } = tokens[open - 1].kind else { return None };
    let is_tag =
        |token: &Token| [Fixed::Struct, Fixed::Union, Fixed::Enum].iter().any(|&it| token.is(it));
    if name == symbol!("asm") || tokens[..open].iter().any(|it| is_tag(it) || it.is(Fixed::Comma)) {
        return None;
    }
    // With this attribute it is a definition, which other files may use.
    let is_alias = |token: &Token| match token.kind {
        TokenKind::Name { text } => text == symbol!("alias") || text == symbol!("__alias__"),
        _ => false,
    };
    if tokens.iter().any(is_alias) {
        return None;
    }
    // Outside all parentheses, only attributes and a name for the linker may follow.
    let mut depth = 0;
    for token in &tokens[open..] {
        let may_follow = [Fixed::OpenParen, Fixed::Attribute, Fixed::Asm, Fixed::Semicolon];
        if depth == 0 && !may_follow.iter().any(|&it| token.is(it)) {
            return None;
        }
        depth += nesting(token, Fixed::OpenParen, Fixed::CloseParen);
    }
    (depth == 0).then_some((name, tokens.len()))
}

fn ends_item(token: &Token) -> bool {
    token.is(Fixed::Semicolon) || token.is(Fixed::CloseBrace)
}

/// How a token changes the depth of these brackets.
fn nesting(token: &Token, open: Fixed, close: Fixed) -> i32 {
    i32::from(token.is(open)) - i32::from(token.is(close))
}
