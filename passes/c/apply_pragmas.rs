//! Takes out every `#pragma`, and acts on those that bear on the program's meaning.
//!
//! `pack` becomes an attribute on each struct and union that it governs. The others that gcc would
//! act on are refused. The rest steer only warnings or optimisation, or are unknown, and C says
//! that those are ignored.

use crate::framework::{Context, Diagnostic, Error, Pass, Symbol};
use crate::lang::c::tokens::{Fixed, PlainTokens, Token, TokenKind, Tokens};

const REFUSED: [&str; 4] = ["weak", "redefine_extname", "scalar_storage_order", "ms_struct"];

#[sic::pass]
pub struct ApplyPragmas;

impl Pass for ApplyPragmas {
    const NAME: &'static str = "apply-pragmas";
    type Input = Tokens;
    type Output = PlainTokens;

    fn run(&self, program: Tokens, cx: &mut Context) -> Result<PlainTokens, Error> {
        if !program.has_pragma() {
            return Ok(PlainTokens(program));
        }
        let mut tokens = Vec::with_capacity(program.tokens.len());
        let mut packing = Packing::default();
        for token @ Token { kind, span, .. } in program.tokens {
            match (kind, packing.current) {
                (TokenKind::Pragma { text }, _) => {
                    if let Err(message) = packing.apply(text.as_str()) {
                        cx.report(Diagnostic::error(message).label(span, ""));
                    }
                }
                (TokenKind::Fixed { which: Fixed::Struct | Fixed::Union }, Some(bytes)) => {
                    tokens.push(token);
                    tokens.extend(attribute(bytes).map(|kind| Token { kind, ..token }));
                }
                _ => tokens.push(token),
            }
        }
        Ok(PlainTokens(Tokens { tokens }))
    }
}

#[derive(Default)]
struct Packing {
    /// The most alignment that a member may have, as it was written.
    current: Option<&'static str>,
    /// What each `push` has kept, with its label if it has one.
    pushed: Vec<(Option<&'static str>, Option<&'static str>)>,
}

impl Packing {
    fn apply(&mut self, pragma: &'static str) -> Result<(), String> {
        let words = pragma.split(['(', ')', ',', ' ', '\t']).filter(|word| !word.is_empty());
        let is_size = |word: &str| ["1", "2", "4", "8", "16"].contains(&word);
        // No macro is expanded here, so MinGW's `_CRT_PACKING` is a label too.
        let is_label = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit());
        match words.collect::<Vec<_>>()[..] {
            ["pack"] | ["pack", "0"] => self.current = None,
            ["pack", "pop"] => self.current = self.pushed.pop().map_or(self.current, |it| it.0),
            ["pack", "pop", label] if is_label(label) => {
                let position = self.pushed.iter().rposition(|it| it.1 == Some(label));
                let position =
                    position.ok_or_else(|| format!("no `push` is labelled `{label}`"))?;
                self.current = self.pushed[position].0;
                self.pushed.truncate(position);
            }
            ["pack", "push"] => self.pushed.push((self.current, None)),
            ["pack", "push", size] if is_size(size) => {
                self.pushed.push((self.current.replace(size), None))
            }
            ["pack", "push", label] if is_label(label) => {
                self.pushed.push((self.current, Some(label)))
            }
            ["pack", "push", label, size] if is_label(label) && is_size(size) => {
                self.pushed.push((self.current.replace(size), Some(label)));
            }
            ["pack", size] if is_size(size) => self.current = Some(size),
            ["pack", ..] => return Err("this form of `#pragma pack` is not supported".to_owned()),
            [name, ..] if REFUSED.contains(&name) => {
                return Err(format!("`#pragma {name}` is not supported"));
            }
            _ => {}
        }
        Ok(())
    }
}

/// `__attribute__((__sic_pack__(bytes)))`
fn attribute(bytes: &str) -> [TokenKind; 9] {
    let [keyword, open, close] = [Fixed::Attribute, Fixed::OpenParen, Fixed::CloseParen]
        .map(|which| TokenKind::Fixed { which });
    let name = TokenKind::Name { text: Symbol::new("__sic_pack__") };
    let bytes = TokenKind::Number { text: Symbol::new(bytes) };
    [keyword, open, open, name, open, bytes, close, close, close]
}
