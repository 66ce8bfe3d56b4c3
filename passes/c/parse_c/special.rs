//! The keywords that look like functions, such as `_Generic` and `__builtin_va_arg`.

use super::cursor::{Parsed, Parser};
use super::declarator::blank;
use super::specifiers::only;
use crate::lang::c::surface::{Association, Base, Expr, ExprKind, TypeName};
use crate::lang::c::tokens::Fixed;
use crate::lang::c::{Integer, Type};

impl Parser<'_> {
    /// What is between the parentheses after a keyword that looks like a function.
    pub fn special_form(&mut self, keyword: Fixed) -> Parsed<ExprKind> {
        if keyword == Fixed::Nan {
            if !self.plain_string()?.is_empty() {
                return Err(self.refuse(self.last_span(), "a NaN with a payload is not supported"));
            }
            return Ok(ExprKind::Floating { bits: f64::NAN.to_bits(), of: Type::DOUBLE });
        }
        let first = Box::new(self.assignment()?);
        if keyword == Fixed::ConstantP {
            return Ok(ExprKind::IsConstant { operand: first });
        }
        self.expect(Fixed::Comma)?;
        Ok(match keyword {
            Fixed::Generic => ExprKind::Generic {
                control: first,
                associations: self.separated(Parser::association)?,
            },
            Fixed::VaArg => ExprKind::VaArg { list: first, of: self.type_name()? },
            Fixed::Expect => self.expectation(first)?,
            // The last parameter is named only for the sake of other compilers.
            _ => self.assignment().map(|_| ExprKind::VaStart { list: first })?,
        })
    }

    /// `__builtin_expect(value, likely)` is `(long)value`, but `likely` may have side effects.
    fn expectation(&mut self, value: Box<Expr>) -> Parsed<ExprKind> {
        let (span, likely) = (value.span, self.operand(Parser::assignment)?);
        let long = Base::Keywords { ty: Type::integer(Integer::long(self.system)) };
        let to = Box::new(TypeName { specifiers: only(long, span), declarator: blank(span) });
        let kind = ExprKind::Cast { to, operand: value };
        Ok(match likely.kind {
            ExprKind::Integer { .. } => kind,
            _ => ExprKind::Comma { left: likely, right: Box::new(Expr { kind, span }) },
        })
    }

    fn association(&mut self) -> Parsed<Association> {
        let of = if self.eat(Fixed::Default) { None } else { Some(*self.type_name()?) };
        self.expect(Fixed::Colon)?;
        Ok(Association { of, value: self.assignment()? })
    }
}
