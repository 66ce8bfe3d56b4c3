//! Conditional inclusion: of the groups of lines from `#if` to `#endif`, at most one is kept.
//!
//!     #if 1 > 2
//!     int dead;      =>    int alive;
//!     #else
//!     int alive;
//!     #endif
//!
//! In the system's headers most lines are in dead groups, so those are not cut into tokens.

use super::scanner::{Kind, Scanner, Token};
use super::{Outcome, Preprocessor};

/// An `#if` whose `#endif` has not come yet.
pub struct Conditional<'a> {
    pub offset: u32,
    /// Whether one of its groups has been kept, so that the rest are dead.
    is_decided: bool,
    has_else: bool,
    /// The macro that it tests, for as long as it may be the file's include guard.
    guard: Option<&'a str>,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn start_conditional(&mut self, directive: &str) -> Outcome {
        let (offset, guard) = (self.input.directive, self.possible_guard(directive));
        let is_decided = self.holds(directive)?;
        self.input.conditionals.push(Conditional { offset, is_decided, has_else: false, guard });
        if !is_decided {
            skip_group(&mut self.input.scanner);
        }
        Ok(())
    }

    /// Obeys `#else`, `#elif` and its kin.
    pub(super) fn continue_conditional(&mut self, directive: &str) -> Outcome {
        let conditional = self.innermost(directive)?;
        if conditional.has_else {
            return Err(self.bad_directive(format!("`#{directive}` cannot follow `#else`")));
        }
        let has_else = directive == "else";
        if has_else {
            self.expect_end_of_line(directive);
        }
        let is_kept = !conditional.is_decided && (has_else || self.holds(directive)?);
        let is_decided = conditional.is_decided || is_kept;
        let conditional = Conditional { is_decided, has_else, guard: None, ..conditional };
        self.input.conditionals.push(conditional);
        if !is_kept {
            skip_group(&mut self.input.scanner);
        }
        Ok(())
    }

    pub(super) fn end_conditional(&mut self) -> Outcome {
        let conditional = self.innermost("endif")?;
        self.expect_end_of_line("endif");
        if let Some(guard) = conditional.guard
            && self.input.scanner.peek_past_lines().is_none()
        {
            self.input.file.guard.get_or_init(|| guard.to_owned());
        }
        Ok(())
    }

    fn innermost(&mut self, directive: &str) -> Outcome<Conditional<'a>> {
        let conditional = self.input.conditionals.pop();
        conditional.ok_or_else(|| self.bad_directive(format!("this `#{directive}` has no `#if`")))
    }

    /// `X`, if the file starts with this directive, and that is `#ifndef X` or `#if !defined X`.
    fn possible_guard(&mut self, directive: &str) -> Option<&'a str> {
        if std::mem::replace(&mut self.input.has_had_conditional, true) {
            return None;
        }
        let before = &self.input.file.text()[..self.input.directive as usize];
        let line: Vec<&str> = self.input.scanner.clone().tokens().map(|it| it.text).collect();
        let (("ifndef", &[name])
        | ("if", &["!", "defined", name] | &["!", "defined", "(", name, ")"])) =
            (directive, &line[..])
        else {
            return None;
        };
        Scanner::new(before, self.options.dialect).peek_past_lines().is_none().then_some(name)
    }

    /// Reads the condition of a directive, and tells whether it is true.
    fn holds(&mut self, directive: &str) -> Outcome<bool> {
        if directive.ends_with("def") {
            let name = self.macro_name()?;
            self.expect_end_of_line(directive);
            return Ok(self.macros.contains_key(name.text) != directive.ends_with("ndef"));
        }
        let line = self.line_tokens();
        let tokens = self.within(&line, Self::expand_condition)?;
        self.evaluate(&tokens)
    }

    /// Expands the macros of a condition, but for the operands of `defined`.
    fn expand_condition(&mut self) -> Outcome<Vec<Token<'a>>> {
        let mut tokens = Vec::with_capacity(32);
        loop {
            let mut token = self.next_expanded()?;
            if token.kind == Kind::End {
                return Ok(tokens);
            } else if token.text == "defined" {
                let first = self.next_raw()?;
                let name = if first.text == "(" { self.next_raw()? } else { first };
                if name.kind != Kind::Name || (first.text == "(" && self.next_raw()?.text != ")") {
                    return Err(self.mistake(token, "expected `defined NAME` or `defined(NAME)`"));
                }
                let value = if self.macros.contains_key(name.text) { "1" } else { "0" };
                token = Token::new(Kind::Number, value, token.offset);
            }
            tokens.push(token);
            self.check_length(tokens.len(), token)?;
        }
    }
}

/// Goes to the end of the last line of a dead group. Only the nesting of conditionals matters there.
fn skip_group(scanner: &mut Scanner) {
    let mut depth = 0;
    loop {
        scanner.rest_of_line();
        let end_of_line = scanner.at;
        if !scanner.next_line() {
            return;
        }
        if matches!(scanner.skip_blanks(), Some(b'#' | b'%')) && scanner.token().is_hash() {
            match scanner.token().text {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    scanner.at = end_of_line;
                    return;
                }
                "endif" => depth -= 1,
                _ => {}
            }
        }
    }
}
