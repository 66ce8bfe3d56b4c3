//! `#pragma` and `_Pragma`. Those about preprocessing are obeyed, and the rest are written out for
//! `apply-pragmas`.
//!
//!     _Pragma("pack(1)") struct s;    =>    #pragma pack(1)
//!                                           struct s;

use super::scanner::{Kind, Scanner, Token, spell, unquote};
use super::{Outcome, Preprocessor};
use crate::lang::c::Warning;

impl<'a> Preprocessor<'a> {
    /// Obeys `_Pragma("...")`, with which a macro can make a pragma.
    pub(super) fn pragma_operator(&mut self, operator: Token<'a>) -> Outcome {
        let literal = self.operand(operator, Self::next_expanded)?;
        if literal.kind != Kind::Str {
            return Err(self.mistake(operator, "`_Pragma` takes a string literal"));
        }
        let text = self.keep(&unquote(literal.text), operator.offset)?;
        let tokens: Vec<Token> = Scanner::new(text, self.options.dialect).tokens().collect();
        self.pragma(&tokens, self.output.place)
    }

    /// Obeys the pragma at `offset`, of which these are the tokens after the word `pragma`.
    pub(super) fn pragma(&mut self, tokens: &[Token<'a>], offset: u32) -> Outcome {
        let words: Vec<&str> = tokens.iter().map(|token| token.text).collect();
        match words[..] {
            ["once", ..] => {
                if self.includers.is_empty() && !self.input.name.ends_with(".h") {
                    self.warn_of_line(Warning::UNNAMED, "#pragma once in main file", offset);
                }
                self.files.once_only.push(self.input.file);
            }
            ["push_macro", "(", name, ")", ..] => {
                let name = name.trim_matches('"');
                self.pushed_macros.push((name, self.macros.get(name).cloned()));
            }
            ["pop_macro", "(", name, ")", ..] => {
                let name = name.trim_matches('"');
                if let Some(index) = self.pushed_macros.iter().rposition(|saved| saved.0 == name) {
                    match self.pushed_macros.remove(index).1 {
                        Some(saved) => self.macros.insert(name, saved),
                        None => self.macros.remove(name),
                    };
                }
            }
            [word @ ("push_macro" | "pop_macro"), ..] => {
                self.report_line(&format!("expected `#pragma {word}(\"NAME\")`"), offset)?;
            }
            ["GCC", "system_header", ..] if self.includers.is_empty() => {
                let message = "#pragma system_header ignored outside include file";
                self.warn_of_line(Warning::UNNAMED, message, offset);
            }
            ["GCC", "system_header", ..] => {
                self.input.is_system = true;
                self.mark_file(None);
            }
            ["GCC", "poison", ref names @ ..] => self.poisoned.extend(names),
            ["GCC", "warning", message, ..] => {
                self.warn_of_line(Warning::UNNAMED, &unquote(message), offset);
            }
            ["GCC", "error", message, ..] => self.report_line(&unquote(message), offset)?,
            _ => self.write_directive(&format!("#pragma {}", spell(tokens.to_vec())), offset),
        }
        Ok(())
    }
}
