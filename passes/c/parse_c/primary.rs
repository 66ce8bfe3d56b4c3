//! Literals, names and the like, and the operators that follow them.

use super::parser::Parser;
use crate::framework::{Combinators, Parsed};
use crate::lang::c::literal::{self, Number};
use crate::lang::c::surface::{BinaryOp, Expr, ExprKind, Stmt, StmtKind};
use crate::lang::c::tokens::{Fixed, TokenKind};
use crate::lang::c::{Bytes, Integer, Qualifiers, Type};

impl Parser<'_> {
    /// Reads what `first` does, and then every postfix operator.
    pub fn postfix(&mut self, first: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        use Fixed::*;
        self.chain(|parser| {
            let mut result = first(parser)?;
            while let Some(
                token @ (OpenBracket | OpenParen | Dot | Arrow | Increment | Decrement),
            ) = parser.fixed(0)
            {
                parser.advance();
                parser.deepen()?;
                let start = result.span;
                let kind = parser.apply(token, Box::new(result))?;
                result = parser.node(start, kind);
            }
            Ok(result)
        })
    }

    fn apply(&mut self, token: Fixed, operand: Box<Expr>) -> Parsed<ExprKind> {
        Ok(match token {
            Fixed::OpenBracket => {
                let right = self.operand(Parser::expression)?;
                self.expect(Fixed::CloseBracket)?;
                ExprKind::Index { left: operand, right }
            }
            Fixed::OpenParen => {
                if matches!(
                    operand.kind,
                    ExprKind::Integer { .. }
                        | ExprKind::Floating { .. }
                        | ExprKind::LongFloat { .. }
                ) {
                    return Err(self.refuse(
                        self.last_span(),
                        "expected an operator after this number, found `(`",
                    ));
                }
                let args = match self.at(Fixed::CloseParen) {
                    true => Vec::new(),
                    false => {
                        self.nested(|parser| parser.separated(Fixed::Comma, Parser::assignment))?
                    }
                };
                self.expect(Fixed::CloseParen)?;
                ExprKind::Call { callee: operand, args }
            }
            Fixed::Dot => ExprKind::Member { base: operand, name: self.name()? },
            Fixed::Arrow => {
                self.deepen()?;
                let base = Expr { span: operand.span, kind: ExprKind::Deref { pointer: operand } };
                ExprKind::Member { base: Box::new(base), name: self.name()? }
            }
            Fixed::Increment => {
                ExprKind::Increment { op: BinaryOp::Add, target: operand, postfix: true }
            }
            _ => ExprKind::Increment { op: BinaryOp::Sub, target: operand, postfix: true },
        })
    }

    pub fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek(0) {
            Some(TokenKind::Name { text }) if !self.starts_type(0) => {
                match self.keyword(0).and_then(|it| Some((it, it.constant()?))) {
                    Some((keyword, constant)) if self.eat_keyword(keyword) => constant,
                    _ => self.single(Ok(ExprKind::Var { name: text }))?,
                }
            }
            Some(TokenKind::Number { text }) => {
                self.single(literal::number(text.as_str(), self.target).map(|it| self.number(it)))?
            }
            Some(TokenKind::Char { text }) => {
                let constant =
                    |(value, which)| ExprKind::Integer { value, of: Type::integer(which) };
                self.single(
                    literal::character(text.as_str(), self.target, self.plain_char).map(constant),
                )?
            }
            Some(TokenKind::Str { .. }) => {
                let (bytes, unit) = self.strings()?;
                let unit = if unit == Integer::Char { self.plain_char } else { unit };
                ExprKind::Text { value: Bytes::new(&bytes), of: Type::integer(unit) }
            }
            Some(TokenKind::Fixed { which: Fixed::OpenParen }) => self.parenthesised(|parser| {
                if parser.at(Fixed::OpenBrace) {
                    parser.statements()
                } else {
                    Ok(parser.expression()?.kind)
                }
            })?,
            Some(TokenKind::Fixed { which: Fixed::Func }) => {
                let name =
                    self.function.ok_or("`__func__` has no meaning outside a function".to_owned());
                let text = name.map(|name| Bytes::new(format!("{name}\0").as_bytes()));
                self.single(text.map(|value| ExprKind::Text {
                    value,
                    of: Type::integer(self.plain_char).qualified(Qualifiers::CONST),
                }))?
            }
            Some(TokenKind::Fixed {
                which:
                    which @ (Fixed::Generic
                    | Fixed::VaStart
                    | Fixed::VaArg
                    | Fixed::Nan
                    | Fixed::Expect
                    | Fixed::ConstantP),
            }) => {
                self.advance();
                self.parenthesised(|parser| parser.special_form(which))?
            }
            Some(TokenKind::Fixed { which: Fixed::And })
                if self.word(1).is_some() && self.function.is_some() =>
            {
                self.warner.extension(start, "in ISO C a label has no address");
                self.advance();
                ExprKind::LabelAddress { label: self.label()? }
            }
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(self.node(start, kind))
    }

    /// Passes over one token, unless its meaning is a mistake.
    fn single(&mut self, meaning: Result<ExprKind, String>) -> Parsed<ExprKind> {
        let kind = meaning.map_err(|message| self.refuse(self.span(), message))?;
        self.advance();
        Ok(kind)
    }

    /// Reads adjacent strings as one.
    fn strings(&mut self) -> Parsed<(Vec<u8>, Integer)> {
        let (start, mut pieces) = (self.span(), Vec::new());
        while let Some(TokenKind::Str { text }) = self.peek(0) {
            pieces.push(text.as_str());
            self.advance();
        }
        if pieces.is_empty() {
            return Err(self.unexpected("a string"));
        }
        literal::string(&pieces, self.target)
            .map_err(|message| self.refuse(self.since(start), message))
    }

    /// The same, without the terminator.
    pub fn plain_string(&mut self) -> Parsed<Vec<u8>> {
        let (mut bytes, unit) = self.strings()?;
        bytes.truncate(bytes.len() - unit.bytes() as usize);
        Ok(bytes)
    }

    fn statements(&mut self) -> Parsed<ExprKind> {
        if self.function.is_none() {
            return Err(
                self.refuse(self.span(), "a statement expression must be inside a function")
            );
        }
        let mut body = self.nested(|parser| parser.scoped(Parser::braces))?;
        let value = match body.pop() {
            Some(Stmt { kind: StmtKind::Eval { value }, .. }) => Some(Box::new(value)),
            last => {
                body.extend(last);
                None
            }
        };
        Ok(ExprKind::Statements { body, value, locals: Vec::new() })
    }

    fn number(&self, number: Number) -> ExprKind {
        match number {
            Number::Oversized(value) => self.oversized(value),
            Number::Integer(value, which) => {
                ExprKind::Integer { value: value as i64, of: Type::integer(which) }
            }
            Number::Floating(value, which) => {
                ExprKind::Floating { bits: value.to_bits(), of: Type::floating(which) }
            }
            Number::LongDouble(value) => {
                let (significand, top) = value.parts();
                ExprKind::LongFloat { significand, top }
            }
        }
    }
}
