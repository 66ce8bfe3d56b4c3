//! The parser's state, the helpers that its rules share, and its messages for an unexpected token.

use std::ops::{Deref, DerefMut};

use crate::framework::{Context, Cursor, Diagnostic, Span, Symbol};
use crate::lang::si::MAX_DEPTH;
use crate::lang::si::tokens::{Fixed, Token, TokenKind};

pub struct Parser<'a> {
    cursor: Cursor<'a, Token>,
    /// How many blocks, operators, calls and parentheses enclose the next token.
    depth: usize,
    /// The most levels that any node has had around it.
    deepest: usize,
    /// Whether a loop of the current function or closure encloses the next token.
    pub in_loop: bool,
    /// Each name that stands for a struct. Its declaration may be yet to come.
    pub struct_uses: Vec<(Symbol, Span)>,
    /// Whether the tree lacks part of the program.
    pub has_skipped: bool,
    /// Whether an earlier mistake may have left the braces unbalanced.
    pub doubts_braces: bool,
    pub cx: &'a mut Context,
}

/// Why a rule gave up. The cause has been reported.
pub enum Stop {
    Mistake,
    /// Nothing recovers from this.
    TooDeep,
}

pub type Parsed<T> = Result<T, Stop>;

/// The cursor's methods are the parser's too, so that a rule can say `self.eat(…)`.
impl<'a> Deref for Parser<'a> {
    type Target = Cursor<'a, Token>;

    fn deref(&self) -> &Self::Target {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    pub fn new(cx: &'a mut Context) -> Self {
        Parser {
            cursor: Cursor::new(&[]),
            depth: 0,
            deepest: 0,
            in_loop: false,
            struct_uses: Vec::new(),
            has_skipped: false,
            doubts_braces: false,
            cx,
        }
    }

    /// Turns to the tokens of the next file.
    pub fn open(&mut self, file: &'a [Token]) -> &mut Self {
        self.cursor = Cursor::new(file);
        self.doubts_braces = false;
        self
    }

    /// The next token, if it is a keyword, an operator or punctuation.
    pub fn fixed(&self) -> Option<Fixed> {
        match self.peek(0)? {
            TokenKind::Fixed { which } => Some(which),
            _ => None,
        }
    }

    pub fn at_line_start(&self) -> bool {
        self.token(0).is_none_or(|token| token.starts_line)
    }

    /// Whether a named function starts here, as none can inside another.
    pub fn at_function(&self) -> bool {
        let is_marked = self.at(Fixed::Export) || self.at(Fixed::Extern);
        let first = usize::from(is_marked);
        self.is_ahead(first, Fixed::Fn)
            && matches!(self.peek(first + 1), Some(TokenKind::Name { .. }))
    }

    pub fn expect(&mut self, token: Fixed) -> Parsed<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(self.fail(self.expected(&format!("`{}`", token.text()))))
    }

    pub fn name(&mut self) -> Parsed<(Symbol, Span)> {
        let Some(TokenKind::Name { text }) = self.peek(0) else {
            return Err(self.fail(self.expected("a name")));
        };
        self.advance();
        Ok((text, self.last_span()))
    }

    /// Items with commas between them and perhaps after them, and then `close`.
    pub fn list<T>(
        &mut self,
        close: Fixed,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(Fixed::Comma) && !self.at(close) {
                return Err(self.fail(self.expected(&format!("`,` or `{}`", close.text()))));
            }
        }
        Ok(items)
    }

    /// A list between parentheses.
    pub fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(Fixed::OpenParen)?;
        self.list(Fixed::CloseParen, item)
    }

    /// A list between braces. After a mistake, its closing brace is not taken for a block's.
    pub fn fields<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(Fixed::OpenBrace)?;
        self.list(Fixed::CloseBrace, item).inspect_err(|stop| {
            if matches!(stop, Stop::Mistake) {
                self.skip_fields();
            }
        })
    }

    /// Parses something, and sets `height` to the number of levels that it reaches below here.
    pub fn measured<T>(&mut self, height: &mut usize, rule: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = std::mem::replace(&mut self.deepest, self.depth);
        let parsed = rule(self);
        *height = self.deepest - self.depth;
        self.deepest = self.deepest.max(earlier);
        parsed
    }

    /// Parses something one level further in.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_room(1, self.span())?;
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    /// Refuses a node that would have `levels` more levels here.
    pub fn check_room(&mut self, levels: usize, span: Span) -> Parsed<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!("the program is nested deeper than the limit of {MAX_DEPTH} levels");
        let rule = "each block, `else if`, operator, call and pair of parentheses is a level";
        self.cx.report(Diagnostic::error(message).label(span, "").note(rule));
        Err(Stop::TooDeep)
    }

    /// The message for a next token that is not `wanted`.
    pub fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match self.peek(0) {
            None => "the end of the file".to_string(),
            Some(TokenKind::Integer { .. }) => "an integer".to_string(),
            Some(TokenKind::Str { .. }) => "a string".to_string(),
            Some(TokenKind::Fixed { which }) if which.text().starts_with(char::is_alphabetic) => {
                format!("the keyword `{}`", which.text())
            }
            Some(token) => format!("`{token}`"),
        };
        Diagnostic::error(format!("expected {wanted}, found {found}"))
            .label(self.span(), format!("expected {wanted}"))
    }

    /// Reports a mistake at the next token, unless the lexer has reported that token.
    pub fn fail(&mut self, mistake: Diagnostic) -> Stop {
        if self.peek(0) != Some(TokenKind::Invalid {}) {
            self.cx.report(mistake);
        }
        // The braces that are still open at the end of the file are not reported as well.
        self.doubts_braces |= self.at_end();
        self.has_skipped = true;
        Stop::Mistake
    }
}
