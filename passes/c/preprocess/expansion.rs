//! Macro expansion: finds each use of a macro, and reads its replacement in its place.
//!
//!     #define N (N + M)
//!     #define M 2          =>    (N + 2)
//!     N
//!
//! The replacement goes on a stack of pending tokens, which is read before the file is. So it is
//! scanned again for macros, together with what follows it. Until its last token has been read, the
//! macro is active. The name of an active macro is painted, and is then never expanded, which is
//! why expansion always ends.
//!
//! It may still take exponential time and space, so both are limited.
//!
//! See the C17 standard, 6.10.3.4, and "Macro Expansion Algorithm" in The GNU C Preprocessor Internals.

use std::rc::Rc;

use super::scanner::{Kind, Token};
use super::substitution::Call;
use super::{Macro, Outcome, Preprocessor};
use crate::lang::c::MAX_DEPTH;

/// The most tokens that are kept at once, and that are made in all.
const MOST_HELD: usize = 1 << 22;
pub const MOST_WORK: usize = 1 << 26;

/// The expansions that are under way.
#[derive(Default)]
pub struct Expansions<'a> {
    /// The tokens to read before the rest of the file. The next one is the last.
    pending: Vec<Token<'a>>,
    /// The macro for each [`Kind::EndOfMacro`] among them.
    active: Vec<Rc<Macro<'a>>>,
    /// Whether something that has vanished had a space before it, which the next token takes over.
    owes_space: bool,
    /// Whether the arguments of a macro are being collected.
    pub is_in_arguments: bool,
    /// How many lists are being expanded inside one another.
    depth: usize,
    /// How many tokens the calls that wait for those lists have.
    pub held: usize,
    work: usize,
}

impl<'a> Expansions<'a> {
    /// The next pending token. The macros whose replacements end before it cease to be active.
    #[inline]
    fn peek(&mut self) -> Option<Token<'a>> {
        loop {
            let token = *self.pending.last()?;
            match token.kind {
                Kind::EndOfMacro => self.active.pop()?.is_active.set(false),
                Kind::Placemarker => self.owes_space |= token.has_space,
                _ => return Some(token),
            }
            self.pending.pop();
        }
    }
}

impl<'a> Preprocessor<'a> {
    /// The next token, whether or not it names a macro.
    #[inline]
    pub(super) fn next_raw(&mut self) -> Outcome<Token<'a>> {
        let mut token = match self.expansions.peek() {
            Some(token) if token.kind == Kind::End => return Ok(token),
            Some(token) => {
                self.expansions.pending.pop();
                token
            }
            None => self.next_in_file()?,
        };
        token.has_space |= std::mem::take(&mut self.expansions.owes_space);
        Ok(token)
    }

    /// The next token that is not the start of a macro's use.
    pub(super) fn next_expanded(&mut self) -> Outcome<Token<'a>> {
        loop {
            let token = self.next_raw()?;
            if token.kind != Kind::Name || token.is_painted {
                return Ok(token);
            }
            let Some(found) = self.macros.get(token.text).cloned() else { return Ok(token) };
            if found.is_active.get() {
                return Ok(Token { is_painted: true, ..token });
            } else if let Some(computed) = found.computed {
                return self.nested(token, |this| this.compute(computed, token));
            } else if found.parameters.is_some() && !self.is_before("(") {
                return Ok(token);
            }
            self.replace(found, token)?;
        }
    }

    /// Whether the next token is this mark of one character.
    pub(super) fn is_before(&mut self, mark: &str) -> bool {
        match self.expansions.peek() {
            Some(token) => token.text == mark,
            None => self.input.scanner.peek_past_lines() == mark.bytes().next(),
        }
    }

    /// Reads the arguments of a macro, if it takes any, and makes its replacement pending.
    fn replace(&mut self, used: Rc<Macro<'a>>, name: Token<'a>) -> Outcome {
        let mut call = Call::new(&used, name);
        if used.parameters.is_some() {
            let was_in_arguments = std::mem::replace(&mut self.expansions.is_in_arguments, true);
            self.collect_arguments(&mut call)?;
            self.expansions.is_in_arguments = was_in_arguments;
        }
        let replacement = self.substitute(&mut call)?;
        self.spend(1 + replacement.len(), name.offset)?;

        let expansions = &mut self.expansions;
        expansions.pending.push(Token::new(Kind::EndOfMacro, "", name.offset));
        expansions.pending.extend(replacement.into_iter().rev());
        expansions.owes_space = name.has_space;
        used.is_active.set(true);
        expansions.active.push(used);
        Ok(())
    }

    /// Reads from `(` to its `)`, and cuts what is between them at the outermost commas.
    fn collect_arguments(&mut self, call: &mut Call<'_, 'a>) -> Outcome {
        self.next_raw()?;
        call.tokens.reserve(16);
        let mut depth = 0;
        loop {
            let mut token = self.next_raw()?;
            match token.text {
                "" => {
                    let message = format!("the arguments of `{}` have no `)`", call.name.text);
                    return Err(self.mistake(call.name, message));
                }
                ")" if depth == 0 => break,
                ")" => depth -= 1,
                "(" => depth += 1,
                "," if depth == 0 && !call.is_at_variable_arguments() => {
                    call.end_argument();
                    continue;
                }
                // The macro may no longer be active by the time that the argument is expanded.
                name if token.kind == Kind::Name && !self.expansions.active.is_empty() => {
                    token.is_painted |= self.macros.get(name).is_some_and(|it| it.is_active.get());
                }
                _ => {}
            }
            call.tokens.push(token);
        }
        self.spend(call.tokens.len(), call.name.offset)?;
        call.end_arguments(self.options.c.strict).map_err(|why| self.mistake(call.name, why))
    }

    /// Expands a list of tokens as if nothing followed it, and adds the result to `out`.
    pub(super) fn expand_list(
        &mut self,
        tokens: &[Token<'a>],
        out: &mut Vec<Token<'a>>,
    ) -> Outcome {
        self.within(tokens, |this| {
            loop {
                match this.next_expanded()? {
                    Token { kind: Kind::End, .. } => return Ok(()),
                    token => {
                        out.push(token);
                        this.check_length(out.len(), token)?;
                    }
                }
            }
        })
    }

    /// Lets `read` take its tokens from a list, after which it meets only [`Kind::End`].
    pub(super) fn within<T>(
        &mut self,
        tokens: &[Token<'a>],
        read: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let offset = tokens.last().map_or(self.input.directive, |last| last.offset);
        let end = Token::new(Kind::End, "", offset);
        let owed_space = std::mem::take(&mut self.expansions.owes_space);
        self.expansions.pending.push(end);
        self.expansions.pending.extend(tokens.iter().rev());
        let result = self.nested(end, read)?;
        while self.next_raw()?.kind != Kind::End {}
        self.expansions.pending.pop();
        self.expansions.owes_space = owed_space;
        Ok(result)
    }

    /// Does work that may recurse.
    fn nested<T>(&mut self, at: Token, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.expansions.depth == MAX_DEPTH {
            let message = format!("macros are nested deeper than the limit of {MAX_DEPTH}");
            return Err(self.mistake(at, message));
        }
        self.expansions.depth += 1;
        let result = work(self);
        self.expansions.depth -= 1;
        result
    }

    /// Refuses a list of tokens that has grown too long, with all the others that are kept.
    #[inline]
    pub(super) fn check_length(&mut self, length: usize, at: Token) -> Outcome {
        if length + self.expansions.held + self.expansions.pending.len() <= MOST_HELD {
            return Ok(());
        }
        Err(self.mistake(at, format!("this expands to over {MOST_HELD} tokens")))
    }

    /// Counts work, in units of about one token, and refuses a file that takes too much.
    pub(super) fn spend(&mut self, work: usize, offset: u32) -> Outcome {
        self.expansions.work += work;
        if self.expansions.work <= MOST_WORK {
            return Ok(());
        }
        let message = format!("preprocessing this file takes over {MOST_WORK} steps");
        Err(self.mistake(Token::new(Kind::End, "", offset), message))
    }
}
