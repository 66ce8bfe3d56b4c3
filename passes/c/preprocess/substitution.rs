//! Argument substitution: works out the tokens that replace one use of a macro.
//!
//!     #define N 1
//!     #define F(x) x #x x##2    =>    1 "N" N2
//!     F(N)
//!
//! An argument has its own macros expanded first, unless it is an operand of `#`, which makes a
//! string of it, or of `##`, which pastes two tokens into one.
//!
//! See the C17 standard, 6.10.3.1 to 6.10.3.3.

use std::ops::Range;

use super::expansion::MOST_WORK;
use super::macros::{Piece, PieceKind};
use super::scanner::{Kind, Scanner, Token};
use super::{Macro, Outcome, Preprocessor};

/// One use of a macro.
pub struct Call<'m, 'a> {
    used: &'m Macro<'a>,
    pub name: Token<'a>,
    /// The arguments as they are written, one after another.
    pub tokens: Vec<Token<'a>>,
    /// Those that have been expanded. Each is expanded at most once, as `__COUNTER__` can tell.
    expanded: Vec<Token<'a>>,
    /// Where each argument is in those two lists.
    arguments: Vec<(Range<usize>, Option<Range<usize>>)>,
    /// Whether the variable arguments are left out, and not merely empty.
    omits_variable_arguments: bool,
}

impl<'m, 'a> Call<'m, 'a> {
    pub fn new(used: &'m Macro<'a>, name: Token<'a>) -> Self {
        let (tokens, expanded, arguments) = (Vec::new(), Vec::new(), Vec::new());
        Call { used, name, tokens, expanded, arguments, omits_variable_arguments: false }
    }

    fn parameter_count(&self) -> usize {
        self.used.parameters.as_ref().map_or(0, Vec::len)
    }

    /// Whether the argument that is being collected is the one that takes all the rest.
    pub fn is_at_variable_arguments(&self) -> bool {
        self.used.is_variadic && self.arguments.len() + 1 == self.parameter_count()
    }

    pub fn end_argument(&mut self) {
        let start = self.arguments.last().map_or(0, |(written, _)| written.end);
        self.arguments.push((start..self.tokens.len(), None));
    }

    /// Ends the last argument, and checks that there is one for each parameter.
    pub fn end_arguments(&mut self, is_strict: bool) -> Result<(), String> {
        let wanted = self.parameter_count();
        let is_empty = self.tokens.is_empty() && self.arguments.is_empty();
        if !(is_empty && wanted == 0) {
            self.end_argument();
        }
        // Where `...` is the only parameter, `F()` could be read in either way.
        self.omits_variable_arguments = is_empty && !is_strict;
        if self.is_at_variable_arguments() {
            self.end_argument();
            self.omits_variable_arguments = true;
        }
        let (name, given) = (self.name.text, self.arguments.len());
        let least = wanted - usize::from(self.used.is_variadic);
        let bound = if self.used.is_variadic { "at least " } else { "" };
        let noun = if least == 1 { "argument" } else { "arguments" };
        if given == wanted {
            return Ok(());
        }
        Err(format!("the macro `{name}` takes {bound}{least} {noun}, but is given {given}"))
    }

    fn written(&self, index: usize) -> &[Token<'a>] {
        &self.tokens[self.arguments[index].0.clone()]
    }
}

impl<'a> Preprocessor<'a> {
    pub(super) fn substitute(&mut self, call: &mut Call<'_, 'a>) -> Outcome<Vec<Token<'a>>> {
        let body = call.used.body(self.options.dialect).map_err(|why| {
            self.mistake(call.name, format!("in the macro `{}`, {why}", call.name.text))
        })?;
        let mut out = Vec::with_capacity(body.len() + call.tokens.len());
        self.substitute_pieces(body, call, &mut out)?;
        Ok(out)
    }

    /// Adds at least one token to `out` for each piece, if only a placemarker.
    fn substitute_pieces(
        &mut self,
        pieces: &[Piece<'a>],
        call: &mut Call<'_, 'a>,
        out: &mut Vec<Token<'a>>,
    ) -> Outcome {
        let offset = call.name.offset;
        let placemarker = Token::new(Kind::Placemarker, "", offset);
        for (position, piece) in pieces.iter().enumerate() {
            let start = out.len();
            let is_operand = piece.is_stringified
                || piece.is_pasted
                || pieces.get(position + 1).is_some_and(|next| next.is_pasted);
            match piece.kind {
                PieceKind::Token(token) => out.push(Token { offset, ..token }),
                // In gcc, `, ## __VA_ARGS__` pastes nothing, but drops a comma that nothing follows.
                PieceKind::Parameter(index)
                    if piece.is_pasted
                        && !piece.is_stringified
                        && out[start - 1].text == ","
                        && call.used.is_variadic
                        && index + 1 == call.parameter_count() =>
                {
                    if call.omits_variable_arguments {
                        out[start - 1] = placemarker;
                    }
                    out.extend(call.written(index));
                    self.check_length(out.len(), call.name)?;
                    continue;
                }
                PieceKind::Parameter(index) if is_operand => out.extend(call.written(index)),
                PieceKind::Parameter(index) => {
                    let range = self.expand_argument(call, index, start)?;
                    out.extend(&call.expanded[range]);
                }
                PieceKind::Optional(ref pieces) => {
                    if !self.expand_argument(call, call.parameter_count() - 1, start)?.is_empty() {
                        self.substitute_pieces(pieces, call, out)?;
                    }
                }
            }
            self.check_length(out.len(), call.name)?;
            if piece.is_stringified {
                let text = self.keep(&stringify(&out[start..]), offset)?;
                out.truncate(start);
                out.push(Token::new(Kind::Str, text, offset));
            } else if out.len() == start {
                out.push(placemarker);
            }
            out[start].has_space = piece.has_space;
            if piece.is_pasted {
                if let Some(pasted) = self.paste(out[start - 1], out[start], call.name)? {
                    out[start - 1] = pasted;
                    out.remove(start);
                } else {
                    out[start].has_space = false;
                }
            }
        }
        Ok(())
    }

    /// Where the expansion of an argument is in `call.expanded`. So far the call has `made` tokens.
    fn expand_argument(
        &mut self,
        call: &mut Call<'_, 'a>,
        index: usize,
        made: usize,
    ) -> Outcome<Range<usize>> {
        let (written, expanded) = &mut call.arguments[index];
        if let Some(known) = expanded {
            return Ok(known.clone());
        }
        let start = call.expanded.len();
        let held = call.tokens.len() + start + made;
        self.check_length(held, call.name)?;
        self.expansions.held += held;
        call.expanded.reserve(2 * written.len());
        self.expand_list(&call.tokens[written.clone()], &mut call.expanded)?;
        self.expansions.held -= held;
        Ok(expanded.insert(start..call.expanded.len()).clone())
    }

    /// The one token that two make. In assembly they may make none, and then stay side by side.
    fn paste(
        &mut self,
        left: Token<'a>,
        right: Token<'a>,
        at: Token,
    ) -> Outcome<Option<Token<'a>>> {
        if right.kind == Kind::Placemarker {
            return Ok(Some(left));
        } else if left.kind == Kind::Placemarker {
            return Ok(Some(Token { has_space: left.has_space, ..right }));
        }
        let text = self.keep(&[left.text, right.text].concat(), at.offset)?;
        let token = Scanner::new(text, self.options.dialect).token();
        if token.text.len() == text.len() {
            Ok(Some(Token { has_space: left.has_space, offset: at.offset, ..token }))
        } else if self.options.dialect.is_assembly {
            Ok(None)
        } else {
            let (left, right) = (left.text, right.text);
            Err(self.mistake(at, format!("pasting `{left}` and `{right}` does not give one token")))
        }
    }

    /// Stores the text of a new token.
    pub(super) fn keep(&mut self, text: &str, offset: u32) -> Outcome<&'a str> {
        self.spend(text.len(), offset)?;
        let kept = self.texts.alloc_str(text);
        // The output takes two tokens that touch in memory to have been written side by side.
        self.texts.alloc(b' ');
        Ok(kept)
    }
}

/// The string literal that spells some tokens.
fn stringify(tokens: &[Token]) -> String {
    let (mut text, mut has_space) = (String::from('"'), false);
    for token in tokens {
        has_space |= token.has_space;
        // Past this length the string will be refused, so there is no need to finish it.
        if token.kind == Kind::Placemarker || text.len() > MOST_WORK {
            continue;
        }
        if std::mem::take(&mut has_space) && text.len() > 1 {
            text.push(' ');
        }
        match token.kind {
            Kind::Str | Kind::Char => {
                text += &token.text.replace('\\', "\\\\").replace('"', "\\\"")
            }
            _ => text += token.text,
        }
    }
    // A lone backslash at the end would escape the closing quote, so gcc drops it.
    if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
        text.pop();
    }
    text + "\""
}
