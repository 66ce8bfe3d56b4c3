//! What the parser accepts with a warning: declarations that leave out what ISO C requires, a
//! constant that is too large, and a condition that looks like a slip.

use super::parser::Parser;
use crate::framework::{Diagnostic, Parsed, Span, Token};
use crate::lang::c::surface::{Base, Declarator, Expr, ExprKind, Specifiers, TypeName};
use crate::lang::c::tokens::Fixed;
use crate::lang::c::{Integer, Qualifiers, Type, UNTAGGED, Warning};

impl Parser<'_> {
    /// The type of specifiers that name none, as in `static n;` or `main() {}`. Before C99 it was
    /// `int`. They started at the token `start`.
    pub fn implicit_int(&mut self, start: usize) -> Parsed<Base> {
        let is_unknown_type = self.word(0).is_some()
            && (self.word(1).is_some() || self.fixed(1) == Some(Fixed::Star));
        let starts_declarator = self.word(0).is_some() || self.at(Fixed::Star);
        let starts_item = start == self.item_start && starts_declarator;
        if is_unknown_type || (self.position() == start && !starts_item) {
            return Err(self.missing_type());
        }
        if !self.at(Fixed::Semicolon) {
            self.assume_int(self.span(), "this has no type");
        }
        Ok(Base::Keywords { ty: Type::INT })
    }

    /// Checks the parameters of an old-style definition, after their declarations.
    pub fn check_declared(&self, params: &[TypeName], declared: &[bool]) {
        for (param, _) in params.iter().zip(declared).filter(|(_, is_declared)| !**is_declared) {
            self.assume_int(param.declarator.span, "this parameter has no type");
        }
    }

    fn assume_int(&self, span: Span, message: &str) {
        let warning = Diagnostic::warning(message).label(span, "");
        self.warner.report(Warning::IMPLICIT_INT, warning.help("write `int`, if that is meant"));
    }

    /// Checks specifiers that no declarator follows. They can still declare a tag or enumerators.
    pub fn check_lone(&self, specifiers: &Specifiers) {
        let Specifiers { storage, qualifiers, span, .. } = *specifiers;
        match specifiers.base {
            Base::Record { tag, .. } if tag.as_str() == UNTAGGED => {
                self.warner.violation(span, "this declares neither a tag nor a variable");
            }
            Base::Record { .. } | Base::Enum { .. } => {
                if storage.is_some() || qualifiers != Qualifiers::NONE {
                    let message = "with no variable, a storage class or a qualifier is useless";
                    self.warner.warn(Warning::UNNAMED, span, message);
                }
            }
            _ => self.warner.violation(span, "this declares nothing"),
        }
    }

    /// The same inside a record, where a record with no tag is an anonymous member.
    pub fn check_lone_member(&self, specifiers: &Specifiers) {
        if !matches!(specifiers.base, Base::Record { tag, .. } if tag.as_str() == UNTAGGED) {
            self.warner.violation(specifiers.span, "this declares no member");
        }
    }

    /// The next token, which is a constant that is too large for any signed type of ISO C.
    pub fn oversized(&self, value: u64) -> ExprKind {
        let span = self.span();
        self.warner
            .violation(span, format!("`{value}` is too large for a `long long`, and has no `u`"));
        let specifiers =
            Specifiers::only(Base::Keywords { ty: Type::integer(Integer::Int128) }, span);
        let kind = ExprKind::Integer { value: value as i64, of: Type::integer(Integer::ULongLong) };
        let to = Box::new(TypeName { specifiers, declarator: Declarator::blank(span) });
        ExprKind::Cast { to, operand: Box::new(Expr { kind, span }) }
    }

    /// Reads the condition of an `if` or a loop. An `=` in it may well be meant for `==`, unless
    /// it has parentheses of its own.
    pub fn condition(&mut self) -> Parsed<Expr> {
        let start = self.position();
        let cond = self.expression()?;
        if matches!(cond.kind, ExprKind::Assign { .. }) {
            let mut depth = 0;
            let operator = self.consumed()[start..].iter().find(|token| {
                depth += i32::from(token.is(Fixed::OpenParen));
                depth -= i32::from(token.is(Fixed::CloseParen));
                depth == 0 && token.is(Fixed::Assign)
            });
            if let Some(operator) = operator {
                let warning = Diagnostic::warning("this condition assigns, and does not compare")
                    .label(operator.span, "")
                    .help("to compare, write `==`; to assign, put more parentheses around it");
                self.warner.report(Warning::PARENTHESES, warning);
            }
        }
        Ok(cond)
    }
}
