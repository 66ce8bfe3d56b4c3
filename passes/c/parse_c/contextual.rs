//! Contextual keywords: words that are keywords only where they cannot be names.
//!
//! C23 reserves `bool`, `nullptr` and some more, but older programs declare them for themselves, as
//! in `typedef int bool;`. So such a word has its new meaning only if no declaration of it is
//! visible, and the tokens after it suit that meaning. With `-std=c23`, none can be declared.

use super::parser::Parser;
use crate::framework::{Parsed, Symbol};
use crate::lang::c::Type;
use crate::lang::c::surface::ExprKind;
use crate::lang::c::tokens::Fixed;

#[derive(Clone, Copy, PartialEq)]
pub enum Keyword {
    Alignas,
    Alignof,
    BitInt,
    Bool,
    Constexpr,
    False,
    Label,
    Nullptr,
    NullptrType,
    StaticAssert,
    ThreadLocal,
    True,
    TypeofUnqual,
}

impl Keyword {
    fn spelt(word: Symbol) -> Option<Keyword> {
        Some(match word.as_str() {
            "alignas" => Keyword::Alignas,
            "alignof" => Keyword::Alignof,
            "_BitInt" => Keyword::BitInt,
            "bool" => Keyword::Bool,
            "constexpr" => Keyword::Constexpr,
            "false" => Keyword::False,
            "__label__" => Keyword::Label,
            "nullptr" => Keyword::Nullptr,
            "nullptr_t" => Keyword::NullptrType,
            "static_assert" => Keyword::StaticAssert,
            "thread_local" => Keyword::ThreadLocal,
            "true" => Keyword::True,
            "typeof_unqual" | "__typeof_unqual" | "__typeof_unqual__" => Keyword::TypeofUnqual,
            _ => return None,
        })
    }

    /// Whether it stands among specifiers, and is not itself a type.
    pub fn is_modifier(self) -> bool {
        matches!(self, Keyword::Alignas | Keyword::Constexpr | Keyword::ThreadLocal)
    }

    pub fn is_type(self) -> bool {
        use Keyword::*;
        matches!(self, BitInt | Bool | NullptrType | TypeofUnqual)
    }

    /// Its value, if it is a constant.
    pub fn constant(self) -> Option<ExprKind> {
        let (value, of) = match self {
            Keyword::False => (0, Type::BOOL),
            Keyword::True => (1, Type::BOOL),
            Keyword::Nullptr => (0, Type::nullptr()),
            _ => return None,
        };
        Some(ExprKind::Integer { value, of })
    }
}

impl Parser<'_> {
    /// The token so far `ahead`, if it is a contextual keyword there.
    pub fn keyword(&self, ahead: usize) -> Option<Keyword> {
        use Keyword::*;
        let word = self.word(ahead)?;
        let keyword = Keyword::spelt(word).filter(|_| self.is_type.get(word).is_none())?;
        let has_operand = self.fixed(ahead + 1) == Some(Fixed::OpenParen);
        let suits = match keyword {
            Constexpr | ThreadLocal => self.continues_specifiers(ahead + 1),
            Alignas => has_operand && self.continues_specifiers(self.past_group(ahead + 1)),
            Alignof | BitInt | StaticAssert | TypeofUnqual => has_operand,
            _ => true,
        };
        suits.then_some(keyword)
    }

    /// Whether a token could follow a specifier, but not the name that is being declared.
    fn continues_specifiers(&self, ahead: usize) -> bool {
        let ahead = self.past_attributes(ahead);
        self.word(ahead).is_some()
            || self.fixed(ahead) == Some(Fixed::Star)
            || self.starts_type(ahead)
    }

    /// Passes over the next token if it is `keyword`, and says whether it was.
    pub fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let word = self.word(0).filter(|_| self.keyword(0) == Some(keyword));
        let Some(word) = word else { return false };
        if !word.as_str().starts_with('_') {
            self.warner.since_c23(self.span(), format!("before C23, `{word}` is not a keyword"));
        }
        self.advance();
        true
    }

    /// Refuses the next token as a name, if the standard that was asked for reserves it.
    pub fn refuse_reserved(&self) -> Parsed<()> {
        let word = self.word(0).filter(|_| self.is_c23 && !self.is_in_system_header());
        match word.filter(|&it| Keyword::spelt(it).is_some_and(|it| it != Keyword::NullptrType)) {
            Some(word) => Err(self.refuse(self.span(), format!("in C23, `{word}` is a keyword"))),
            None => Ok(()),
        }
    }
}
