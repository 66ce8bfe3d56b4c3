//! The parser's state, and the helpers that its rules share.

use std::ops::{Deref, DerefMut};

use crate::framework::{Combinators, Context, Cursor, Parsed, Scopes, Symbol, Target};
use crate::lang::c::surface::{Expr, ExprKind};
use crate::lang::c::tokens::{Fixed, Token, TokenKind};
use crate::lang::c::{CSettings, Flags, Ident, Integer, Warner};

pub struct Parser<'a> {
    cursor: Cursor<'a, Token>,
    /// Whether each name is a `typedef`.
    pub is_type: Scopes<bool>,
    /// The function that is being defined.
    pub function: Option<Symbol>,
    /// The target, on which the types of `long` and of literals depend.
    pub target: Target,
    /// What `char` stands for.
    pub plain_char: Integer,
    /// Whether `inline` has the meaning that gcc gave it before C99 had one.
    pub has_gnu_inline: bool,
    pub is_c23: bool,
    /// What `__label__` has declared, and how many such labels the file has had.
    pub local_labels: Scopes<Ident>,
    pub local_label_count: u32,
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
            is_c23: cx.settings.get::<CSettings>().is_c23(),
            local_labels: Scopes::default(),
            local_label_count: 0,
            warner: Warner::new(cx),
            target: cx.settings.target,
            plain_char: cx.settings.get::<CSettings>().plain_char(),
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
        loop {
            if self.is_ahead(ahead, Fixed::Attribute) && self.is_ahead(ahead + 1, Fixed::OpenParen)
            {
                ahead = self.past_group(ahead + 1);
            } else if self.starts_standard_attributes(ahead) {
                ahead = self.past_group(ahead);
            } else {
                return ahead;
            }
        }
    }

    /// How far ahead the token is that follows the parentheses or brackets which open at `ahead`.
    pub fn past_group(&self, mut ahead: usize) -> usize {
        let mut open = 0;
        while self.peek(ahead).is_some() {
            match self.fixed(ahead) {
                Some(Fixed::OpenParen | Fixed::OpenBracket) => open += 1,
                Some(Fixed::CloseParen | Fixed::CloseBracket) => open -= 1,
                _ => {}
            }
            ahead += 1;
            if open == 0 {
                break;
            }
        }
        ahead
    }

    pub fn name(&mut self) -> Parsed<Symbol> {
        self.refuse_reserved()?;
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
    pub fn constant_or_range(&mut self) -> Parsed<Expr> {
        let first = self.conditional()?;
        if !self.eat(Fixed::Ellipsis) {
            return Ok(first);
        }
        self.warner.extension(self.last_span(), "ISO C has no ranges");
        let last = self.operand(Parser::conditional)?;
        Ok(self.node(first.span, ExprKind::Range { first: Box::new(first), last }))
    }

    pub fn scoped<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        self.is_type.open();
        self.local_labels.open();
        let result = rule(self);
        self.local_labels.close();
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
