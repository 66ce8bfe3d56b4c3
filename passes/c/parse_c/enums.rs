//! What follows the keyword `enum`.

use super::parser::Parser;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::surface::{Base, Declarator, Enumerator, TypeName};
use crate::lang::c::tokens::Fixed;

impl Parser<'_> {
    pub fn enumeration(&mut self) -> Parsed<Base> {
        let (mut attributes, mut enumerators) = (Vec::new(), None);
        self.attributes(&mut attributes)?;
        let (tag, underlying) = (self.tag()?, self.underlying_type()?);
        if self.eat(Fixed::OpenBrace) {
            if self.at(Fixed::CloseBrace) {
                return Err(self.unexpected("a name"));
            }
            let enumerator = |parser: &mut Self| parser.nested(Parser::enumerator);
            enumerators = Some(self.list(Fixed::Comma, Fixed::CloseBrace, enumerator)?);
            self.gnu_attributes(&mut attributes)?;
        }
        Ok(Base::Enum { tag, enumerators, underlying, attributes })
    }

    /// A colon that no type follows belongs to a bit-field or to `_Generic`.
    pub fn starts_underlying_type(&self) -> bool {
        self.at(Fixed::Colon) && self.starts_type(1)
    }

    fn underlying_type(&mut self) -> Parsed<Option<Box<TypeName>>> {
        if !self.starts_underlying_type() {
            return Ok(None);
        }
        self.warner.since_c23(self.span(), "before C23, an enum cannot choose its underlying type");
        self.advance();
        let specifiers = self.nested(Parser::plain_specifiers)?;
        Ok(Some(Box::new(TypeName { declarator: Declarator::blank(specifiers.span), specifiers })))
    }

    fn enumerator(&mut self) -> Parsed<Enumerator> {
        let (span, name) = (self.span(), self.name()?);
        self.advisory_attributes()?;
        let value = self.eat(Fixed::Assign).then(|| self.conditional()).transpose()?;
        self.is_type.declare(name, false);
        Ok(Enumerator { name, value, span })
    }
}
