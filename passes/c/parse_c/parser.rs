//! The parser's state, the helpers that its rules share, and its recovery from a syntax error.

use std::ops::{Deref, DerefMut};

use crate::framework::{Context, Cursor, Diagnostic, Scopes, Span, Symbol, Target};
use crate::lang::c::tokens::{Fixed, Token, TokenKind};
use crate::lang::c::{CSettings, Flags, MAX_DEPTH};

/// After this many, further mistakes are most likely caused by the earlier ones.
const MOST_MISTAKES: usize = 20;

pub struct Parser<'a> {
    cursor: Cursor<'a, Token>,
    /// How many levels enclose the next token.
    depth: usize,
    /// The most levels that any node of the current chain of operators has around it.
    deepest: usize,
    /// Whether each name is a `typedef`.
    pub is_type: Scopes<bool>,
    /// The function that is being defined.
    pub function: Option<Symbol>,
    /// The target, on which the types of `long` and of literals depend.
    pub target: Target,
    /// Whether `inline` has the meaning that gcc gave it before C99 had one.
    pub has_gnu_inline: bool,
    cx: &'a mut Context,
}

/// Why a rule gave up. The cause has been reported.
pub enum Stop {
    Mistake,
    /// Nothing recovers from this.
    Fatal,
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
    pub fn new(tokens: &'a [Token], cx: &'a mut Context) -> Self {
        Parser {
            cursor: Cursor::new(tokens),
            depth: 0,
            deepest: 0,
            is_type: Scopes::default(),
            function: None,
            target: cx.settings.target,
            has_gnu_inline: matches!(
                cx.settings.get::<CSettings>().standard.as_deref(),
                Some("89" | "90")
            ),
            cx,
        }
    }

    /// The token so far `ahead`, if it is a keyword, an operator or punctuation.
    pub fn fixed(&self, ahead: usize) -> Option<Fixed> {
        if let TokenKind::Fixed { which } = self.peek(ahead)? { Some(which) } else { None }
    }

    pub fn word(&self, ahead: usize) -> Option<Symbol> {
        if let TokenKind::Name { text } = self.peek(ahead)? { Some(text) } else { None }
    }

    /// Whether a token is `asm` or `typeof`, which are keywords unless the program declares them.
    pub fn is_gnu_keyword(&self, ahead: usize, keyword: Symbol) -> bool {
        self.word(ahead) == Some(keyword)
            && self.is_type.get(keyword).is_none()
            && matches!(
                self.fixed(ahead + 1),
                Some(Fixed::OpenParen | Fixed::Volatile | Fixed::Inline | Fixed::Goto)
            )
    }

    /// Whether the next token is in one of the system's headers.
    pub fn is_in_system_header(&self) -> bool {
        self.token(0).is_some_and(|token| token.is_system)
    }

    /// What `#pragma pack` asks for at the last token that was read.
    pub fn packing(&self) -> Option<u8> {
        self.consumed().last()?.pragmas.pack
    }

    /// Reads what `rule` does, and gathers the flags that pragmas have put on any of its tokens.
    pub fn with_flags<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> (T, Flags) {
        let start = self.position();
        let result = rule(self);
        let flags = self.consumed()[start..].iter().map(|token| token.pragmas.flags);
        (result, flags.fold(Flags::default(), Flags::union))
    }

    /// How far ahead the first token is that follows any attributes, from `ahead` on.
    pub fn past_attributes(&self, mut ahead: usize) -> usize {
        let mut open = 0;
        while self.peek(ahead).is_some() {
            match self.fixed(ahead) {
                Some(Fixed::Attribute) if self.fixed(ahead + 1) == Some(Fixed::OpenParen) => {
                    (open, ahead) = (open + 1, ahead + 1)
                }
                _ if open == 0 => break,
                Some(Fixed::OpenParen) => open += 1,
                Some(Fixed::CloseParen) => open -= 1,
                _ => {}
            }
            ahead += 1;
        }
        ahead
    }

    pub fn expect(&mut self, which: Fixed) -> Parsed<()> {
        if self.eat(which) {
            return Ok(());
        }
        // A missing `;` belongs where the statement ends, which may be lines before the next token.
        let span =
            if which == Fixed::Semicolon { self.last_span().end.into() } else { self.span() };
        Err(self.expected_at(span, &format!("`{}`", which.text())))
    }

    pub fn name(&mut self) -> Parsed<Symbol> {
        let name = self.word(0).ok_or_else(|| self.expected("a name"))?;
        self.advance();
        Ok(name)
    }

    /// From `start` to the last token that was read.
    pub fn since(&self, start: Span) -> Span {
        let last = self.last_span();
        // A macro may have put its arguments in another order.
        if last.end < start.end { start } else { start.to(last) }
    }

    pub fn expected(&mut self, what: &str) -> Stop {
        self.expected_at(self.span(), what)
    }

    fn expected_at(&mut self, span: Span, what: &str) -> Stop {
        if self.at(Fixed::Ellipsis) && matches!(what, "`:`" | "`]`") {
            return self.refuse(span, "ranges, which are an extension of gcc's, are not supported");
        }
        let found =
            self.peek(0).map_or("the end of the file".to_owned(), |kind| format!("`{kind}`"));
        self.refuse(span, format!("expected {what}, but found {found}"))
    }

    pub fn refuse(&mut self, span: Span, message: impl Into<String>) -> Stop {
        self.report(Diagnostic::error(message).label(span, ""))
    }

    pub fn report(&mut self, mistake: Diagnostic) -> Stop {
        self.cx.report(mistake);
        let is_hopeless = self.peek(0).is_none() || self.cx.error_count() > MOST_MISTAKES;
        if is_hopeless { Stop::Fatal } else { Stop::Mistake }
    }

    /// Reads `(`, then what `rule` reads, then `)`.
    pub fn parenthesised<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(Fixed::OpenParen)?;
        let inside = self.nested(rule)?;
        self.expect(Fixed::CloseParen)?;
        Ok(inside)
    }

    /// Reads one or more items, with commas between them.
    pub fn separated<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(Fixed::Comma) {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// Passes over `(`, and all up to the `)` that matches it.
    pub fn skip_parentheses(&mut self) -> Parsed<()> {
        self.skip_between(Fixed::OpenParen, Fixed::CloseParen)
    }

    /// The same for any pair of brackets.
    pub fn skip_between(&mut self, opening: Fixed, closing: Fixed) -> Parsed<()> {
        self.expect(opening)?;
        let mut open = 1;
        while open > 0 {
            self.peek(0).ok_or_else(|| self.expected(&format!("`{}`", closing.text())))?;
            open += i32::from(self.at(opening)) - i32::from(self.at(closing));
            self.advance();
        }
        Ok(())
    }

    pub fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.is_type.open();
        let result = rule(self);
        self.is_type.close();
        result
    }

    /// Reads something that is one level deeper.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Reads operators that group to the left. `rule` calls [`Parser::deepen`] for each.
    pub fn chain<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let result = rule(self);
        self.deepest = self.deepest.max(outer);
        result
    }

    /// Notes that all of the chain so far has become an operand.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.reach(self.deepest + 1)
    }

    fn reach(&mut self, depth: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            self.refuse(self.span(), format!("this is nested more than {MAX_DEPTH} deep"));
            return Err(Stop::Fatal);
        }
        Ok(())
    }

    /// Reads a statement or a declaration. After a mistake it skips to the end of that, which is
    /// called panic-mode recovery.
    pub fn recovering(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let start = self.position();
        match rule(self) {
            Err(Stop::Mistake) => {}
            result => return result,
        }
        let mistake = self.position();
        self.rewind(start);
        let (mut braces, mut in_for_header) = (0, false);
        while self.peek(0).is_some() {
            let token = self.fixed(0);
            match token {
                Some(Fixed::CloseBrace) if braces == 0 && self.position() > start => return Ok(()),
                Some(Fixed::CloseBrace) => braces -= 1,
                Some(Fixed::OpenBrace) => (braces, in_for_header) = (braces + 1, false),
                Some(Fixed::For) => in_for_header = true,
                _ => {}
            }
            self.advance();
            let ends = token == Some(Fixed::CloseBrace)
                || (token == Some(Fixed::Semicolon) && !in_for_header);
            if ends && braces <= 0 && self.position() > mistake && !self.at(Fixed::Else) {
                return Ok(());
            }
        }
        Err(Stop::Fatal)
    }
}
