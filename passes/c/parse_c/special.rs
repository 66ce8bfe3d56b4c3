//! The keywords that look like functions, such as `_Generic` and `__builtin_va_arg`.

use rustc_hash::FxHashSet;

use super::parser::Parser;
use super::specifiers::extended_type;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::surface::{
    Association, Base, Declarator, Expr, ExprKind, Specifiers, TypeName, UnaryOp,
};
use crate::lang::c::tokens::Fixed;
use crate::lang::c::{Integer, Kind, Type};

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
        if keyword == Fixed::VaStart && self.at(Fixed::CloseParen) {
            self.warner
                .since_c23(first.span, "before C23, `va_start` needs the last parameter too");
            return Ok(ExprKind::VaStart { list: first });
        }
        self.expect(Fixed::Comma)?;
        Ok(match keyword {
            Fixed::Generic => {
                ExprKind::Generic { control: first, associations: self.associations()? }
            }
            Fixed::VaArg => ExprKind::VaArg { list: first, of: self.type_name()? },
            Fixed::Expect => self.expectation(first)?,
            // The last parameter is named only for the sake of other compilers.
            _ => self.assignment().map(|_| ExprKind::VaStart { list: first })?,
        })
    }

    /// `__builtin_expect(value, likely)` is `(long)value`, with a prediction if `likely` is a
    /// number. Otherwise `likely` may have side effects.
    fn expectation(&mut self, value: Box<Expr>) -> Parsed<ExprKind> {
        let (span, likely) = (value.span, self.operand(Parser::assignment)?);
        let long = Base::Keywords { ty: Type::integer(Integer::long(self.target)) };
        let to = Box::new(TypeName {
            specifiers: Specifiers::only(long, span),
            declarator: Declarator::blank(span),
        });
        let kind = ExprKind::Cast { to, operand: value };
        Ok(match likely.kind {
            ExprKind::Integer { value, .. } => {
                let op = if value == 0 { UnaryOp::Unlikely } else { UnaryOp::Likely };
                ExprKind::Unary { op, operand: Box::new(Expr { kind, span }) }
            }
            _ => ExprKind::Comma { left: likely, right: Box::new(Expr { kind, span }) },
        })
    }

    /// In sic `_Float32` is `float`, and nothing is a `_Float128`. <math.h> gives such types arms of
    /// their own, which are dropped if they repeat another or can never be chosen.
    fn associations(&mut self) -> Parsed<Vec<Association>> {
        let arms = self.separated(Fixed::Comma, |parser| {
            let is_extended = parser.word(0).and_then(extended_type).is_some()
                && parser.fixed(1) == Some(Fixed::Colon);
            Ok((parser.association()?, is_extended))
        })?;
        let keyword_type = |arm: &Association| match arm.of.as_ref()? {
            TypeName { specifiers, declarator } if declarator.steps.is_empty() => {
                if let Base::Keywords { ty } = specifiers.base {
                    Some(ty)
                } else {
                    None
                }
            }
            _ => None,
        };
        let plain = arms.iter().filter(|(_, is_extended)| !is_extended);
        let mut taken: FxHashSet<Type> = plain.filter_map(|(arm, _)| keyword_type(arm)).collect();
        let kept = arms.into_iter().filter(|(arm, is_extended)| {
            let ty = keyword_type(arm).filter(|_| *is_extended);
            ty.is_none_or(|ty| !matches!(ty.kind(), Kind::Unsupported(_)) && taken.insert(ty))
        });
        Ok(kept.map(|(arm, _)| arm).collect())
    }

    fn association(&mut self) -> Parsed<Association> {
        let of = if self.eat(Fixed::Default) { None } else { Some(*self.type_name()?) };
        self.expect(Fixed::Colon)?;
        Ok(Association { of, value: self.assignment()? })
    }
}
