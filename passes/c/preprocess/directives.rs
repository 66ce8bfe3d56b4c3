//! Obeys the lines that start with `#`, and hands on the tokens of the others.

use super::files::trigraph;
use super::output::Move;
use super::scanner::{Kind, Token, spell, unquote};
use super::{Outcome, Preprocessor};
use crate::lang::c::Warning;

const CPP: Warning = Warning::by_default("cpp");
const ENDIF_LABELS: Warning = Warning::by_default("endif-labels").forbidden();
const TRIGRAPHS: Warning = Warning::by_default("trigraphs");

impl<'a> Preprocessor<'a> {
    /// The next token that is not part of a directive. At the end of a file it is [`Kind::End`].
    pub(super) fn next_in_file(&mut self) -> Outcome<Token<'a>> {
        loop {
            let before = self.input.scanner.at;
            let mut token = self.input.scanner.token();
            if self.options.keeps_comments && !self.expansions.is_in_arguments {
                self.write_comments(before, token)?;
            }
            if token.kind == Kind::End {
                if !self.input.scanner.next_line() {
                    return Ok(token);
                }
                self.input.is_at_line_start = true;
                self.output.wants_new_line |= !self.expansions.is_in_arguments;
                continue;
            }
            if std::mem::take(&mut self.input.is_at_line_start) {
                if token.is_hash() && self.directive(token)? {
                    continue;
                }
                token.has_space = true;
            }
            if !self.expansions.is_in_arguments {
                self.output.place = token.offset;
            }
            if !self.poisoned.is_empty() || matches!(token.kind, Kind::Str | Kind::Unclosed) {
                self.inspect(token)?;
            }
            return Ok(token);
        }
    }

    /// Obeys the directive that `hash` starts, and tells whether it is one.
    fn directive(&mut self, hash: Token<'a>) -> Outcome<bool> {
        self.input.directive = hash.offset;
        self.check_output(hash.offset)?;
        let after_hash = self.input.scanner.clone();
        let name = self.input.scanner.token();
        if !self.poisoned.is_empty() && matches!(name.text, "define" | "if" | "ifdef" | "ifndef") {
            self.input.scanner.clone().tokens().try_for_each(|token| self.inspect(token))?;
        }
        match name.text {
            "" => {}
            "define" => self.define()?,
            "undef" => self.undefine()?,
            "if" | "ifdef" | "ifndef" => self.start_conditional(name.text)?,
            "elif" | "elifdef" | "elifndef" | "else" => self.continue_conditional(name.text)?,
            "endif" => self.end_conditional()?,
            "include" | "include_next" | "import" => self.include(name.text)?,
            "line" => {
                let (line, mut expanded) = (self.line_tokens(), Vec::new());
                self.expand_list(&line, &mut expanded)?;
                self.renumber(&expanded, false)?;
            }
            "pragma" => {
                let line = self.line_tokens();
                self.pragma(&line, hash.offset)?;
            }
            "error" | "warning" | "ident" | "sccs" => {
                let text = format!("#{} {}", name.text, spell(self.line_tokens()));
                match name.text {
                    "error" => self.report_line(text.trim_end(), hash.offset)?,
                    "warning" => self.warn_of_line(CPP, text.trim_end(), hash.offset),
                    _ => self.write_directive(&text.replacen(name.text, "ident", 1), hash.offset),
                }
            }
            // In assembly, any other line that starts with `#` is a comment.
            _ if self.options.dialect.is_assembly => {
                self.input.scanner = after_hash;
                return Ok(false);
            }
            _ if name.kind == Kind::Number => {
                self.input.scanner = after_hash;
                let line = self.line_tokens();
                self.renumber(&line, true)?;
            }
            "embed" | "assert" | "unassert" => {
                return Err(self.bad_directive(format!("`#{}` is not supported", name.text)));
            }
            other => return Err(self.bad_directive(format!("`#{other}` is not a directive"))),
        }
        Ok(true)
    }

    /// The tokens that remain of a directive.
    pub(super) fn line_tokens(&mut self) -> Vec<Token<'a>> {
        let mut tokens = Vec::with_capacity(32);
        tokens.extend(self.input.scanner.tokens());
        tokens
    }

    pub(super) fn expect_end_of_line(&mut self, directive: &str) {
        let token = self.input.scanner.token();
        if token.kind != Kind::End {
            let is_label = matches!(directive, "else" | "endif");
            let kind = if is_label { ENDIF_LABELS } else { Warning::VIOLATION };
            self.warn(kind, token, format!("extra tokens at end of #{directive} directive"));
            self.input.scanner.rest_of_line();
        }
    }

    /// Obeys `#line 12 "a.y"`, or a line marker such as `# 12 "a.h" 1 3`, which `-E` writes.
    fn renumber(&mut self, tokens: &[Token<'a>], is_marker: bool) -> Outcome {
        let number = tokens.first().filter(|token| token.kind == Kind::Number);
        let Some(number) = number.and_then(|it| it.text.replace('\'', "").parse::<u32>().ok())
        else {
            return Err(self.bad_directive("expected the number of a line, in decimal digits"));
        };
        let has_flag = |flag| is_marker && tokens.iter().skip(2).any(|token| token.text == flag);
        if let Some(&name) = tokens.get(1) {
            if name.kind != Kind::Str || !name.text.starts_with('"') {
                return Err(self.mistake(name, "expected the name of a file, in quotes"));
            }
            self.input.name = self.texts.alloc_str(&unquote(name.text));
            if is_marker {
                self.input.is_system = has_flag("3");
            }
        }
        let next_line = self.input.line_number(self.input.scanner.at as u32) + 1;
        self.input.line_shift += i64::from(number) - next_line;
        let moves = [("1", Move::Enter), ("2", Move::Return)];
        self.mark_file(moves.into_iter().find(|it| has_flag(it.0)).map(|it| it.1));
        Ok(())
    }

    /// Reports what is suspect about a token as it is written.
    fn inspect(&mut self, token: Token<'a>) -> Outcome {
        match token.kind {
            Kind::Name if self.poisoned.contains(token.text) => {
                return Err(self.mistake(token, format!("`{}` is poisoned", token.text)));
            }
            Kind::Unclosed if !self.options.dialect.is_assembly => {
                let quote = token.text.matches(['"', '\'']).next().unwrap_or_default();
                self.warn(
                    Warning::UNNAMED,
                    token,
                    format!("missing terminating {quote} character"),
                );
            }
            Kind::Str => {
                let mut marks = memchr::memchr_iter(b'?', token.text.as_bytes());
                if let Some(at) = marks.find(|&at| trigraph(&token.text[at..]).is_some()) {
                    let text = &token.text[at..at + 3];
                    let message = format!("trigraph {text} ignored, use -trigraphs to enable");
                    self.warn(TRIGRAPHS, token, message);
                }
            }
            _ => {}
        }
        Ok(())
    }
}
