//! Initialisers, and the designators in them.

use super::parser::Parser;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::surface::{Designator, Initialiser, Item};
use crate::lang::c::tokens::Fixed;

impl Parser<'_> {
    pub fn initialiser(&mut self) -> Parsed<Initialiser> {
        let start = self.span();
        if !self.eat(Fixed::OpenBrace) {
            return Ok(Initialiser::Value { value: Box::new(self.assignment()?) });
        }
        if self.at(Fixed::CloseBrace) {
            let message = "before C23, braces cannot be empty: write `{0}`";
            self.warner.since_c23(start.to(self.span()), message);
        }
        let items = self.list(Fixed::Comma, Fixed::CloseBrace, |it| it.nested(Parser::item))?;
        Ok(Initialiser::Braces { items, span: self.since(start) })
    }

    fn item(&mut self) -> Parsed<Item> {
        Ok(Item { designators: self.designation()?, init: self.initialiser()? })
    }

    /// Any designators, and the `=` after them. gcc also takes its older `name: 1` and `[0] 1`.
    fn designation(&mut self) -> Parsed<Vec<Designator>> {
        let (start, mut designators) = (self.span(), Vec::new());
        if self.word(0).is_some() && self.fixed(1) == Some(Fixed::Colon) {
            self.warner.extension(start, "ISO C designates a member with `.name =`");
            designators.push(Designator::Member { span: start, name: self.name()? });
            self.advance();
            return Ok(designators);
        }
        loop {
            if self.eat(Fixed::Dot) {
                designators.push(Designator::Member { span: self.span(), name: self.name()? });
            } else if self.eat(Fixed::OpenBracket) {
                designators.push(Designator::Index { index: self.constant_or_range()? });
                self.expect(Fixed::CloseBracket)?;
            } else {
                break;
            }
        }
        match designators[..] {
            [] => {}
            [Designator::Index { .. }] if !self.at(Fixed::Assign) => {
                self.warner.extension(start, "ISO C needs `=` after a designator");
            }
            _ => self.expect(Fixed::Assign)?,
        }
        Ok(designators)
    }
}
