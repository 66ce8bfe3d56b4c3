//! A parser's position in a list of tokens.

use super::Span;

/// What a [`Cursor`] must know of a language's tokens.
pub trait Token: Copy {
    /// What a parser's rules match on, such as "a name" or "an integer".
    type Kind;
    /// Stands for a token with a fixed spelling: a keyword, an operator or punctuation.
    type Fixed: Copy;

    /// Its kind.
    fn kind(&self) -> Self::Kind;

    /// Whether it is the token `fixed`.
    fn is(&self, fixed: Self::Fixed) -> bool;
}

/// A token that knows where in the source it stands.
pub trait Spanned {
    /// Its text in the source.
    fn span(&self) -> Span;
}

/// The tokens that a recursive-descent parser reads, and how far it has read.
///
/// A rule looks ahead with [`peek`](Self::peek) and [`at`](Self::at), and consumes tokens with
/// [`eat`](Self::eat) and [`advance`](Self::advance). What to say about a token that does not fit
/// is left to each parser. This rule reads `1 + 2 + 3`:
///
/// ```ignore
/// let mut sum = number(cursor)?;
/// while cursor.eat(Fixed::Plus) {
///     sum += number(cursor)?;
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Cursor<'a, T> {
    tokens: &'a [T],
    /// The index of the next token. It is never greater than the number of tokens.
    next: usize,
}

impl<'a, T: Token> Cursor<'a, T> {
    /// A cursor before the first of `tokens`.
    pub fn new(tokens: &'a [T]) -> Self {
        Cursor { tokens, next: 0 }
    }

    /// The token that is `ahead` tokens after the next one. So `token(0)` is the next.
    pub fn token(&self, ahead: usize) -> Option<&'a T> {
        self.tokens.get(self.next + ahead)
    }

    /// The kind of that token.
    pub fn peek(&self, ahead: usize) -> Option<T::Kind> {
        self.token(ahead).map(T::kind)
    }

    /// Whether that token is `fixed`.
    pub fn is_ahead(&self, ahead: usize, fixed: T::Fixed) -> bool {
        self.token(ahead).is_some_and(|token| token.is(fixed))
    }

    /// Whether the next token is `fixed`.
    pub fn at(&self, fixed: T::Fixed) -> bool {
        self.is_ahead(0, fixed)
    }

    /// Whether every token has been consumed.
    pub fn at_end(&self) -> bool {
        self.next == self.tokens.len()
    }

    /// Consumes the next token, if there is one.
    pub fn advance(&mut self) {
        if !self.at_end() {
            self.next += 1;
        }
    }

    /// Consumes the next token if it is `fixed`, and says whether it was.
    pub fn eat(&mut self, fixed: T::Fixed) -> bool {
        self.take_if(|token| token.is(fixed)).is_some()
    }

    /// Consumes and returns the next token, if it is `wanted`.
    pub fn take_if(&mut self, wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        let token = self.token(0).filter(|token| wanted(token))?;
        self.next += 1;
        Some(*token)
    }

    /// The tokens that have been consumed.
    pub fn consumed(&self) -> &'a [T] {
        &self.tokens[..self.next]
    }

    /// The tokens that have not.
    pub fn rest(&self) -> &'a [T] {
        &self.tokens[self.next..]
    }

    /// How many tokens have been consumed.
    pub fn position(&self) -> usize {
        self.next
    }

    /// Backtracks to an earlier [position](Self::position).
    pub fn rewind(&mut self, position: usize) {
        assert!(position <= self.next, "a cursor rewinds only to where it has been");
        self.next = position;
    }
}

impl<T: Token + Spanned> Cursor<'_, T> {
    /// The span of the next token, or else the end of the last.
    pub fn span(&self) -> Span {
        match self.token(0) {
            Some(token) => token.span(),
            None => self.last_span().end.into(),
        }
    }

    /// The span of the token that was consumed last.
    pub fn last_span(&self) -> Span {
        self.consumed().last().map_or(Span::NONE, T::span)
    }
}

#[cfg(test)]
mod tests {
    use super::{Cursor, Token};

    impl Token for char {
        type Kind = char;
        type Fixed = char;

        fn kind(&self) -> char {
            *self
        }

        fn is(&self, fixed: char) -> bool {
            *self == fixed
        }
    }

    #[test]
    fn only_a_token_that_fits_is_consumed() {
        let mut cursor = Cursor::new(&['1', '+', '2']);
        assert!(!cursor.eat('+') && cursor.is_ahead(1, '+'));
        assert_eq!(cursor.take_if(char::is_ascii_digit), Some('1'));
        assert!(cursor.eat('+'));
        assert_eq!((cursor.consumed(), cursor.rest()), (&['1', '+'][..], &['2'][..]));
    }

    #[test]
    fn a_cursor_stays_at_the_end_until_it_is_rewound() {
        let mut cursor = Cursor::new(&['1']);
        cursor.advance();
        cursor.advance();
        assert_eq!((cursor.at_end(), cursor.position(), cursor.peek(0)), (true, 1, None));
        cursor.rewind(0);
        assert_eq!(cursor.peek(0), Some('1'));
    }
}
