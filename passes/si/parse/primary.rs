//! The rules for the expressions that start with no operand.

use super::expression::{Height, Tree};
use super::parser::{Parsed, Parser};
use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::si::Type;
use crate::lang::si::surface::{ExprKind, FieldValue};
use crate::lang::si::tokens::{Fixed, TokenKind, integer_value};

impl Parser<'_> {
    pub(super) fn at_expression(&self) -> bool {
        use Fixed::{Bang, False, Fn, Minus, New, Null, OpenBracket, OpenParen, Tilde, True};
        match self.peek(0) {
            Some(TokenKind::Fixed { which }) => {
                matches!(which, True | False | Null | New | Fn | OpenParen | OpenBracket)
                    || matches!(which, Minus | Bang | Tilde)
            }
            token => token.is_some_and(|token| token != TokenKind::Invalid {}),
        }
    }

    pub(super) fn primary(&mut self) -> Parsed<Tree> {
        let start = self.span();
        let mut height = 0;
        let kind = match self.peek(0) {
            Some(TokenKind::Integer { digits }) => self.integer(1, digits, start),
            Some(TokenKind::Name { text }) if self.is_ahead(1, Fixed::OpenParen) => {
                self.advance();
                ExprKind::Call { function: text, args: self.arguments(&mut height)? }
            }
            Some(TokenKind::Name { text })
                if self.is_ahead(1, Fixed::OpenBrace) && self.is_ahead(3, Fixed::Colon) =>
            {
                let mistake = Diagnostic::error("a struct is made with `new`").label(start, "");
                self.cx.report(mistake.help(format!("write `new {text} {{ … }}`")));
                self.allocation(&mut height)?
            }
            _ if self.eat(Fixed::OpenParen) => {
                let expr = self.operand(&mut height)?;
                self.expect(Fixed::CloseParen)?;
                return Ok(Tree { expr, height });
            }
            _ if self.eat(Fixed::OpenBracket) => {
                let element = |parser: &mut Self| parser.operand(&mut height);
                ExprKind::Array { elements: self.list(Fixed::CloseBracket, element)? }
            }
            _ if self.eat(Fixed::New) => self.allocation(&mut height)?,
            _ if !self.at_function() && self.eat(Fixed::Fn) => self.lambda(&mut height)?,
            _ => self.one_token()?,
        };
        Ok(self.tree(kind, start, height))
    }

    fn one_token(&mut self) -> Parsed<ExprKind> {
        let kind = match self.peek(0) {
            Some(TokenKind::Name { text }) => ExprKind::Var { name: text },
            Some(TokenKind::Char { value }) => ExprKind::Char { value },
            Some(TokenKind::Str { value }) => ExprKind::Str { value },
            _ if self.at(Fixed::True) => ExprKind::Bool { value: true },
            _ if self.at(Fixed::False) => ExprKind::Bool { value: false },
            _ if self.at(Fixed::Null) => ExprKind::Null,
            _ => return Err(self.fail(self.expected("an expression"))),
        };
        self.advance();
        Ok(kind)
    }

    /// Whether the value fits its type is for the type checker to say, if the tree can hold it.
    pub(super) fn integer(&mut self, sign: i128, digits: Symbol, start: Span) -> ExprKind {
        self.advance();
        let magnitude = integer_value(digits.as_str()).map(i128::from);
        let value = magnitude.and_then(|magnitude| i64::try_from(sign * magnitude).ok());
        if value.is_none() {
            let mistake = Diagnostic::error("this integer is too large for any type");
            self.cx.report(mistake.label(start.to(self.last_span()), ""));
        }
        // Unlike 0, this leads to no further error in a constant's division.
        ExprKind::Int { value: value.unwrap_or(1) }
    }

    /// What follows `new`.
    fn allocation(&mut self, height: &mut Height) -> Parsed<ExprKind> {
        let start = self.span();
        match self.ty()? {
            Type::Struct { name } => {
                let fields = self.fields(|parser| parser.field_value(height))?;
                Ok(ExprKind::New { name, fields })
            }
            Type::Array { element } => {
                self.expect(Fixed::OpenParen)?;
                let length = Box::new(self.operand(height)?);
                self.eat(Fixed::Comma);
                self.expect(Fixed::CloseParen)?;
                Ok(ExprKind::NewArray { element: *element, length })
            }
            ty => {
                let mistake = Diagnostic::error(format!("`new` cannot make `{ty}`"))
                    .label(start.to(self.last_span()), "")
                    .note("it makes a struct, `new Point { x: 1 }`, or an array, `new [int](9)`");
                Err(self.fail(mistake))
            }
        }
    }

    fn field_value(&mut self, height: &mut Height) -> Parsed<FieldValue> {
        let (name, span) = self.name()?;
        self.expect(Fixed::Colon)?;
        Ok(FieldValue { name, value: self.operand(height)?, span })
    }

    /// What follows `fn`. Like any node it is a level, and its body is another.
    fn lambda(&mut self, height: &mut Height) -> Parsed<ExprKind> {
        let (params, result) = (self.parenthesised(Self::parameter)?, self.result_type()?);
        let body = self.measured(height, |parser| parser.nested(|parser| parser.body(false)))?;
        Ok(ExprKind::Lambda { params, result, body, end_span: self.last_span() })
    }
}
