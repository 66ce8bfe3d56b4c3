//! The two ways to write attributes: gcc's `__attribute__((a, b))`, and C23's `[[a, gnu::b]]`.

use super::attribute_names::gnu_name;
use super::parser::Parser;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::Warning;
use crate::lang::c::surface::Attribute;
use crate::lang::c::tokens::{Fixed, TokenKind};

impl Parser<'_> {
    /// Reads any number of `__attribute__((...))` and `[[...]]`.
    pub fn attributes(&mut self, found: &mut Vec<Attribute>) -> Parsed<()> {
        while self.at(Fixed::Attribute) || self.starts_standard_attributes(0) {
            self.gnu_attributes(found)?;
            self.standard_attributes(found)?;
        }
        Ok(())
    }

    pub fn gnu_attributes(&mut self, found: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat(Fixed::Attribute) {
            let item = |parser: &mut Self| match parser.attribute_name() {
                Some(name) => parser.named_attribute(name, found),
                None => Ok(()),
            };
            self.parenthesised(|it| it.parenthesised(|it| it.separated(Fixed::Comma, item)))?;
        }
        Ok(())
    }

    pub fn starts_standard_attributes(&self, ahead: usize) -> bool {
        self.is_ahead(ahead, Fixed::OpenBracket) && self.is_ahead(ahead + 1, Fixed::OpenBracket)
    }

    pub fn standard_attributes(&mut self, found: &mut Vec<Attribute>) -> Parsed<()> {
        let (open, close) = (Fixed::OpenBracket, Fixed::CloseBracket);
        while self.starts_standard_attributes(0) {
            self.warner.since_c23(self.span(), "before C23, there are no `[[attributes]]`");
            let item = |parser: &mut Self| parser.standard_attribute(found);
            let list = |parser: &mut Self| parser.separated(Fixed::Comma, item);
            self.delimited(open, close, |parser| parser.delimited(open, close, list))?;
        }
        Ok(())
    }

    /// `name` or `vendor::name`, with any arguments.
    fn standard_attribute(&mut self, found: &mut Vec<Attribute>) -> Parsed<()> {
        let Some(first) = self.attribute_name() else { return Ok(()) };
        if !self.eat(Fixed::Colon) {
            return match gnu_name(first) {
                Some(name) => self.named_attribute(name, found),
                None => self.unknown_attribute(first),
            };
        }
        self.expect(Fixed::Colon)?;
        let name = self.attribute_name().ok_or_else(|| self.unexpected("a name"))?;
        match first {
            "gnu" => self.named_attribute(name, found),
            _ => self.unknown_attribute(&format!("{first}::{name}")),
        }
    }

    /// The name of an attribute may be a keyword, and may have underscores around it.
    fn attribute_name(&mut self) -> Option<&'static str> {
        let name = match self.peek(0)? {
            TokenKind::Name { text } => text.as_str(),
            TokenKind::Fixed { which } if which.text().ends_with(char::is_alphabetic) => {
                which.text()
            }
            _ => return None,
        };
        self.advance();
        Some(name.trim_matches('_'))
    }

    pub fn unknown_attribute(&mut self, name: &str) -> Parsed<()> {
        let message = format!("the attribute `{name}` is unknown, and is ignored");
        self.warner.warn(Warning::ATTRIBUTES, self.last_span(), message);
        self.skip_arguments()
    }

    pub fn skip_arguments(&mut self) -> Parsed<()> {
        match self.at(Fixed::OpenParen) {
            true => self.skip_group(Fixed::OpenParen, Fixed::CloseParen),
            false => Ok(()),
        }
    }

    /// Reads attributes in a place where only advisory ones can be honoured.
    pub fn advisory_attributes(&mut self) -> Parsed<()> {
        let (start, mut found) = (self.span(), Vec::new());
        self.attributes(&mut found)?;
        // gcc lets this one stand among a function's stars, and it changes nothing there.
        // A flag means nothing on what is neither a function nor a variable.
        if found.iter().all(|it| {
            matches!(it, Attribute::Imported | Attribute::Flagged { .. } | Attribute::Format { .. })
                || matches!(it, Attribute::Linked { .. })
        }) {
            return Ok(());
        }
        Err(self.refuse(self.since(start), "this attribute is not supported here"))
    }
}
