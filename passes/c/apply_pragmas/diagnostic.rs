//! Finds the regions of the source where the options about warnings are not the command line's.
//!
//! Each is described by the options that it adds:
//!
//! - `#pragma GCC diagnostic ignored "-Wformat"` adds `-Wno-format`, up to a `pop`.
//! - In a system's header nothing is worth a warning, since the user cannot change it.
//! - What follows `__extension__` is known not to be ISO C, so `-pedantic` does not apply. Nor does
//!   it to what a macro has made, since that macro may be the system's.

use crate::framework::{Context, Error, Sources, Span};
use crate::lang::c::tokens::{Fixed, Token, TokenKind};
use crate::lang::c::{Region, Warner, Warning, WarningSettings};

/// Records the regions in the settings, where every later pass finds them by position.
pub fn record_regions(tokens: &[Token], cx: &mut Context) -> Result<(), Error> {
    let is_pedantic = Warner::new(cx).wants(Warning::PEDANTIC);
    let (mut pragmas, mut extension) = (Pragmas::default(), Extension::default());
    let mut marks: Vec<(Span, State)> = Vec::new();
    for token in tokens.iter().filter(|token| token.span != Span::NONE) {
        if let TokenKind::Pragma { text } = token.kind {
            pragmas.apply(text.as_str());
        }
        let is_extension = extension.covers(token.kind);
        let state = if token.is_system {
            State::System
        } else {
            let matters = is_pedantic || pragmas.latest.is_some();
            let is_excused = matters && (is_extension || is_from_macro(token, &cx.sources));
            State::User { is_excused, latest_pragma: pragmas.latest }
        };
        match marks.last_mut() {
            // Where no warning is affected, one mark serves for tokens that stand side by side.
            Some((span, PLAIN))
                if !is_pedantic && state == PLAIN && is_next_to(*span, token.span) =>
            {
                span.end = span.end.max(token.span.end);
            }
            Some(last) if *last == (token.span, state) => {}
            _ => marks.push((token.span, state)),
        }
    }
    // The tokens of one macro share a position, and there the most lenient state is kept.
    marks.sort_by_key(|&(span, state)| (span.start, std::cmp::Reverse(state)));
    marks.dedup_by_key(|(span, _)| span.start);

    let regions = marks.chunk_by(|a, b| a.1 == b.1).map(|run| Region {
        span: run[0].0.to(run[run.len() - 1].0),
        options: pragmas.options(run[0].1),
    });
    let mut settings: WarningSettings = cx.settings.get();
    settings.add_regions(regions.filter(|region| !region.options.is_empty()));
    cx.settings.set(&settings)
}

/// What holds at a token, from the strictest to the most lenient.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    User { is_excused: bool, latest_pragma: Option<usize> },
    System,
}

const PLAIN: State = State::User { is_excused: false, latest_pragma: None };

fn is_next_to(earlier: Span, later: Span) -> bool {
    (earlier.start.0..=earlier.end.0.saturating_add(1)).contains(&later.start.0)
}

/// Such a token has the position of the macro's name, or of another token of its call.
fn is_from_macro(token: &Token, sources: &Sources) -> bool {
    let Some((file, offset)) = sources.find(token.span.start) else { return false };
    let written = &file.text[offset..];
    match token.kind {
        TokenKind::Fixed { which } => !written.starts_with(which.text()),
        _ => !written.starts_with(&token.kind.to_string()),
    }
}

/// What the `#pragma GCC diagnostic`s so far have said.
#[derive(Default)]
struct Pragmas {
    /// The options that were in force after each of them.
    history: Vec<Vec<String>>,
    /// Which of those are in force now.
    latest: Option<usize>,
    pushed: Vec<Option<usize>>,
}

impl Pragmas {
    fn apply(&mut self, pragma: &str) {
        let words: Vec<&str> = pragma.split([' ', '\t', '"']).filter(|it| !it.is_empty()).collect();
        match words[..] {
            ["GCC", "diagnostic", "push"] => self.pushed.push(self.latest),
            ["GCC", "diagnostic", "pop"] => self.latest = self.pushed.pop().flatten(),
            ["GCC", "diagnostic", action, option] => {
                let prefixes: &[&str] = match action {
                    "ignored" => &["-Wno-"],
                    "warning" => &["-W", "-Wno-error="],
                    "error" => &["-Werror="],
                    _ => return,
                };
                let Some(name) = option.strip_prefix("-W") else { return };
                let added: Vec<String> = prefixes.iter().map(|it| format!("{it}{name}")).collect();
                let mut options = self.after(self.latest);
                options.retain(|option| !added.contains(option));
                options.extend(added);
                self.latest = Some(self.history.len());
                self.history.push(options);
            }
            _ => {}
        }
    }

    fn after(&self, pragma: Option<usize>) -> Vec<String> {
        pragma.map_or_else(Vec::new, |index| self.history[index].clone())
    }

    fn options(&self, state: State) -> Vec<String> {
        match state {
            State::System => vec!["-w".to_owned(), "-fpermissive".to_owned()],
            State::User { is_excused, latest_pragma } => {
                let mut options = self.after(latest_pragma);
                options.extend(is_excused.then(|| "-Wno-pedantic".to_owned()));
                options
            }
        }
    }
}

/// Follows `__extension__` to the end of its declaration, its statement or its brackets.
#[derive(Default)]
struct Extension {
    /// Inside one, how many brackets have opened since.
    depth: Option<usize>,
    follows_parenthesis: bool,
    /// Whether the outermost of those brackets starts the body of a function.
    is_in_body: bool,
}

impl Extension {
    /// Whether the next token is inside one.
    fn covers(&mut self, token: TokenKind) -> bool {
        use Fixed::{CloseBrace, CloseBracket, CloseParen, OpenBrace, OpenBracket, OpenParen};
        let which = if let TokenKind::Fixed { which } = token { Some(which) } else { None };
        let was_inside = self.depth.is_some();
        if self.depth == Some(0) {
            self.is_in_body = which == Some(OpenBrace) && self.follows_parenthesis;
        }
        self.follows_parenthesis = which == Some(CloseParen);
        self.depth = match (self.depth, which) {
            (None, Some(Fixed::Extension)) => Some(0),
            (Some(0), Some(Fixed::Semicolon)) => None,
            (Some(1), Some(CloseBrace)) if self.is_in_body => None,
            (Some(depth), Some(OpenParen | OpenBracket | OpenBrace)) => Some(depth + 1),
            (Some(depth), Some(CloseParen | CloseBracket | CloseBrace)) => depth.checked_sub(1),
            (depth, _) => depth,
        };
        was_inside || self.depth.is_some()
    }
}
