//! Takes out every `#pragma`, and notes on each token what the pragmas before it ask for.
//!
//!     #pragma pack(2)         =>    struct s { int n; } [[pack(2)]] ;
//!     struct s { int n; };
//!
//! A pragma is honoured, or refused by name, or cannot change what a program does:
//!
//! - `pack`, `weak`, `STDC FENV_ACCESS`, `GCC optimize`, `GCC diagnostic` and `GCC visibility` are
//!   honoured here. `preprocess` has acted on `once`, `push_macro`, `pop_macro`, `GCC poison`, `GCC error`
//!   and `GCC system_header`.
//! - Those that gcc or clang would act on in a way that sic cannot are refused.
//! - `STDC FP_CONTRACT`, `STDC CX_LIMITED_RANGE` and `GCC target` allow what sic never does.
//!   `GCC unroll`, `GCC ivdep` and `message` steer only warnings or speed.
//!   `omp` needs `-fopenmp`, which is refused. Any other is unknown, and C says that those are
//!   ignored.
//!
//! See the C17 standard, 6.10.6.

mod diagnostic;
mod pack;
mod weak;

use pack::Packing;
use weak::Weak;

use crate::framework::{Context, Diagnostic, Error, Span};
use crate::lang::c::tokens::{Fixed, PlainTokens, Pragmas, TokenKind, Tokens};
use crate::lang::c::{CSettings, Flag, Flags, Visibility};

/// The words that each refused pragma starts with.
const REFUSED: [&[&str]; 13] = [
    &["redefine_extname"],
    &["scalar_storage_order"],
    &["ms_struct"],
    &["options"],
    &["align"],
    &["fenv_access"],
    &["float_control"],
    &["clang", "attribute"],
    &["clang", "fp"],
    &["clang", "section"],
    &["GCC", "pch_preprocess"],
    &["STDC", "FENV_ROUND"],
    &["STDC", "FLOAT_CONST_DECIMAL64"],
];

#[sic::pass]
pub fn apply_pragmas(program: Tokens, cx: &mut Context) -> Result<PlainTokens, Error> {
    diagnostic::record_regions(&program.tokens, cx)?;
    let fenv_access = cx.settings.get::<CSettings>().fenv_access;
    if !program.has_pragma() && !fenv_access {
        return Ok(PlainTokens(program));
    }
    let mut tokens = program.tokens;
    let mut state = State { fenv_access, ..State::default() };
    tokens.retain_mut(|token| {
        if let TokenKind::Pragma { text } = token.kind {
            if let Err(message) = state.apply(text.as_str(), token.span) {
                cx.report(Diagnostic::error(message).label(token.span, ""));
            }
            return false;
        }
        token.pragmas = state.in_force();
        state.follow_blocks(token.kind);
        true
    });
    if !state.weak.is_empty() {
        weak::apply(&state.weak, &mut tokens);
    }
    Ok(PlainTokens(Tokens { tokens }))
}

/// What the pragmas so far have said.
#[derive(Default)]
struct State {
    packing: Packing,
    /// What `GCC optimize` has asked for. Each flag only forbids an optimisation, so it
    /// does no harm that `GCC pop_options` leaves them on.
    options: Flags,
    fenv_access: bool,
    /// What `fenv_access` was as each open block started.
    outer_fenv_access: Vec<bool>,
    /// What `GCC visibility` has pushed.
    visibilities: Vec<Visibility>,
    weak: Vec<Weak>,
}

impl State {
    fn in_force(&self) -> Pragmas {
        let flags =
            if self.fenv_access { self.options.with(Flag::FenvAccess) } else { self.options };
        let visibility = self.visibilities.last().copied();
        Pragmas { pack: self.packing.current, flags, visibility, weak: false }
    }

    /// A standard pragma inside a block lasts until that block ends.
    fn follow_blocks(&mut self, token: TokenKind) {
        match token {
            TokenKind::Fixed { which: Fixed::OpenBrace } => {
                self.outer_fenv_access.push(self.fenv_access);
            }
            TokenKind::Fixed { which: Fixed::CloseBrace } => {
                self.fenv_access = self.outer_fenv_access.pop().unwrap_or(self.fenv_access);
            }
            _ => {}
        }
    }

    fn apply(&mut self, pragma: &'static str, span: Span) -> Result<(), String> {
        let words = pragma.split(['(', ')', ',', '"', ' ', '\t']).filter(|word| !word.is_empty());
        let words: Vec<&str> = words.collect();
        match &words[..] {
            ["pack", arguments @ ..] => self.packing.apply(arguments)?,
            ["weak", ..] => self.weak.push(Weak::read(&pragma.trim_start()["weak".len()..], span)?),
            ["GCC", "visibility", "pop"] => _ = self.visibilities.pop(),
            ["GCC", "visibility", rest @ ..] => {
                let pushed = if let ["push", name] = rest { Visibility::named(name) } else { None };
                let usage = "`#pragma GCC visibility` takes `push(hidden)` or the like, or `pop`";
                self.visibilities.push(pushed.ok_or(usage)?);
            }
            ["STDC", "FENV_ACCESS", "ON"] => self.fenv_access = true,
            ["STDC", "FENV_ACCESS", "OFF" | "DEFAULT"] => self.fenv_access = false,
            ["STDC", "FENV_ACCESS", ..] => {
                return Err("`#pragma STDC FENV_ACCESS` takes `ON`, `OFF` or `DEFAULT`".to_owned());
            }
            ["GCC", "optimize", options @ ..] => {
                self.options =
                    self.options.union(Flags::from_options(options).map_err(|name| {
                        format!("`#pragma GCC optimize` is not supported with `{name}`")
                    })?);
            }
            // The x87 unit keeps more digits between operations.
            ["GCC", "target", options @ ..] if options.iter().any(|it| it.contains("387")) => {
                return Err("`#pragma GCC target` is not supported with `fpmath=387`".to_owned());
            }
            // These ask for what holds anyway.
            ["STDC", "FENV_ROUND", "FE_DYNAMIC"]
            | ["STDC", "FLOAT_CONST_DECIMAL64", "OFF" | "DEFAULT"] => {}
            _ => {
                if let Some(name) = REFUSED.iter().find(|name| words.starts_with(name)) {
                    return Err(format!("`#pragma {}` is not supported", name.join(" ")));
                }
            }
        }
        Ok(())
    }
}
