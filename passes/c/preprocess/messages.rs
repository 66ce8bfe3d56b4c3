//! Gives the preprocessor's errors and warnings their places.

use super::Preprocessor;
use super::scanner::Token;
use crate::framework::{Diagnostic, Span};
use crate::lang::c::Warning;

/// The result of a step that may meet a mistake after which the work cannot go on.
pub type Outcome<T = ()> = Result<T, Box<Diagnostic>>;

/// How many of the mistakes such as `#error` are reported.
const MOST_MISTAKES: usize = 100;
/// How many of the files that lead to a header are named.
const MOST_INCLUDERS: usize = 10;

impl Preprocessor<'_> {
    #[cold]
    pub(super) fn mistake(&mut self, token: Token, message: impl Into<String>) -> Box<Diagnostic> {
        let span = self.span_of(token);
        self.with_context(token.offset, Diagnostic::error(message).label(span, "")).into()
    }

    /// A mistake in the latest directive as a whole, or before the first one, in an option.
    #[cold]
    pub(super) fn bad_directive(&mut self, message: impl Into<String>) -> Box<Diagnostic> {
        if self.input.scanner.at == 0 {
            return Diagnostic::error(message).into();
        }
        let span = self.span_of_line(self.input.directive);
        self.with_context(self.input.directive, Diagnostic::error(message).label(span, "")).into()
    }

    /// Notes a mistake that does not keep the rest of the file from being read.
    pub(super) fn report_line(&mut self, message: &str, offset: u32) -> Outcome {
        let span = self.span_of_line(offset);
        let mistake = self.with_context(offset, Diagnostic::error(message).label(span, ""));
        if self.mistakes.len() + 1 == MOST_MISTAKES {
            return Err(mistake.into());
        }
        self.mistakes.push(mistake);
        Ok(())
    }

    pub(super) fn warn(&mut self, kind: Warning, token: Token, message: impl Into<String>) {
        if !self.input.is_system {
            let span = self.span_of(token);
            self.warner.warn(kind, span, message);
        }
    }

    /// Gives a warning that a directive asks for, as even a header of the system may.
    pub(super) fn warn_of_line(&mut self, kind: Warning, message: &str, offset: u32) {
        let span = self.span_of_line(offset);
        let warning = self.with_context(offset, Diagnostic::warning(message).label(span, ""));
        self.warner.report(kind, warning);
    }

    /// The span of what is written where a token is: the token, or the name of a macro that made it.
    pub(super) fn span_of(&mut self, token: Token) -> Span {
        let mut scanner = self.input.scanner.clone();
        scanner.at = token.offset as usize;
        let length = if token.text == "/*" { 2 } else { scanner.token().text.len() as u32 };
        let file = self.input.file;
        let range = file.written_offset(token.offset)..file.written_offset(token.offset + length);
        file.span(range, self.sources)
    }

    fn span_of_line(&mut self, offset: u32) -> Span {
        let file = self.input.file;
        file.span(file.line_around(file.written_offset(offset)), self.sources)
    }

    /// Adds what a `#line` calls the place at `offset`, and the files that lead to the current one.
    fn with_context(&mut self, offset: u32, mut diagnostic: Diagnostic) -> Diagnostic {
        if self.input.is_renumbered() {
            let (name, line) = (self.input.name, self.input.line_number(offset));
            diagnostic = diagnostic.note(format!("this line comes from {name}:{line}"));
        }
        // The main file has not been started while those of the options are read.
        let includers = self.includers.iter_mut().rev().filter(|input| input.scanner.at > 0);
        for includer in includers.take(MOST_INCLUDERS) {
            let line = includer.line_number(includer.directive);
            diagnostic = diagnostic.note(format!("included from {}:{line}", includer.name));
        }
        diagnostic
    }
}
