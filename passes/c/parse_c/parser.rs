//! The parser's state, and the helpers that its rules share.

use std::ops::{Deref, DerefMut};

use crate::framework::{Combinators, Context, Cursor, Parsed, Scopes, Symbol, Target};
use crate::lang::c::surface::Expr;
use crate::lang::c::tokens::{Fixed, Token, TokenKind};
use crate::lang::c::{CSettings, Flags, Warner};

pub struct Parser<'a> {
    cursor: Cursor<'a, Token>,
    /// Whether each name is a `typedef`.
    pub is_type: Scopes<bool>,
    /// The function that is being defined.
    pub function: Option<Symbol>,
    /// The target, on which the types of `long` and of literals depend.
    pub target: Target,
    /// Whether `inline` has the meaning that gcc gave it before C99 had one.
    pub has_gnu_inline: bool,
    pub warner: Warner,
    /// The position of the first token of the latest declaration outside any function.
    pub item_start: usize,
}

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
    pub fn new(tokens: &'a [Token], cx: &Context) -> Self {
        Parser {
            cursor: Cursor::new(tokens),
            is_type: Scopes::default(),
            function: None,
            item_start: 0,
            warner: Warner::new(cx),
            target: cx.settings.target,
            has_gnu_inline: cx.settings.get::<CSettings>().has_gnu_inline(),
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

    pub fn name(&mut self) -> Parsed<Symbol> {
        self.expect_map("a name", |token| match token.kind {
            TokenKind::Name { text } => Some(text),
            _ => None,
        })
    }

    /// Reads `(`, then what `rule` reads, then `)`.
    pub fn parenthesised<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.delimited(Fixed::OpenParen, Fixed::CloseParen, rule)
    }

    /// Reads the value of a `case` or the index in a designator, where gcc allows a range too.
    pub fn single_constant(&mut self) -> Parsed<Expr> {
        let value = self.conditional()?;
        if self.at(Fixed::Ellipsis) {
            let message = "ranges, which are an extension of gcc's, are not supported";
            return Err(self.refuse(self.span(), message));
        }
        Ok(value)
    }

    pub fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.is_type.open();
        let result = rule(self);
        self.is_type.close();
        result
    }
}

/// Whether a statement or a declaration has just ended, so that parsing can resume after a mistake.
pub fn is_between_statements(cursor: &Cursor<Token>) -> bool {
    (cursor.is_after(Fixed::Semicolon) || cursor.is_after(Fixed::CloseBrace))
        && !cursor.at(Fixed::Else)
        && !cursor.at(Fixed::Comma)
}
