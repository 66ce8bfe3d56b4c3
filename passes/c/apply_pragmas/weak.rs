//! `#pragma weak`, which holds for every declaration of its name, before it and after.
//!
//!     #pragma weak f = g    =>    extern typeof(g) f __attribute__((weak, alias("g")));

use rustc_hash::FxHashSet;

use crate::framework::{Name, Span, Symbol};
use crate::lang::c::tokens::{Fixed, Pragmas, Token, TokenKind};

/// One such pragma.
pub struct Weak {
    name: Symbol,
    /// What the name is to be an alias of.
    target: Option<Symbol>,
    span: Span,
}

impl Weak {
    /// Reads what follows `#pragma weak`.
    pub fn read(text: &str, span: Span) -> Result<Weak, String> {
        let mut names = text.splitn(2, '=').map(str::trim);
        if !names.clone().all(Name::is_well_formed) {
            return Err("`#pragma weak` takes a name, or `name = target`".to_owned());
        }
        let name = Symbol::new(names.next().unwrap_or_default());
        Ok(Weak { name, target: names.next().map(Symbol::new), span })
    }
}

/// Marks the tokens that have these names, and declares the aliases at the end of the file.
pub fn apply(pragmas: &[Weak], tokens: &mut Vec<Token>) {
    let names: FxHashSet<Symbol> = pragmas.iter().map(|pragma| pragma.name).collect();
    let mut seen = FxHashSet::default();
    for token in tokens.iter_mut() {
        if let TokenKind::Name { text } = token.kind
            && names.contains(&text)
        {
            token.pragmas.weak = true;
            seen.insert(text);
        }
    }
    let Some(&last) = tokens.last() else { return };
    for &Weak { name, target, span } in pragmas {
        let Some(target) = target else { continue };
        let kinds = declaration(name, if seen.contains(&name) { name } else { target }, target);
        let pragmas = Pragmas::default();
        tokens.extend(kinds.into_iter().map(|kind| Token { kind, span, pragmas, ..last }));
    }
}

/// Declares `name`, with the type of `like`, as a weak alias of `target`.
fn declaration(name: Symbol, like: Symbol, target: Symbol) -> Vec<TokenKind> {
    let fixed = |which| TokenKind::Fixed { which };
    let word = |text: &str| TokenKind::Name { text: Symbol::new(text) };
    let (open, close) = (fixed(Fixed::OpenParen), fixed(Fixed::CloseParen));
    let target = TokenKind::Str { text: Symbol::new(&format!("\"{target}\"")) };
    [
        &[fixed(Fixed::Extern), fixed(Fixed::Typeof), open, word(like.as_str()), close][..],
        &[word(name.as_str()), fixed(Fixed::Attribute), open, open],
        &[word("weak"), fixed(Fixed::Comma), word("alias"), open, target, close],
        &[close, close, fixed(Fixed::Semicolon)],
    ]
    .concat()
}
