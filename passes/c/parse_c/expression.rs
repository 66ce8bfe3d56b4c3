//! Infix and prefix operators, from the lowest precedence to the highest, by precedence climbing.

use super::contextual::Keyword;
use super::declarator::is_function;
use super::parser::Parser;
use crate::framework::{Combinators, Parsed, Span};
use crate::lang::c::surface::{BinaryOp, Expr, ExprKind, LogicalOp, TypeName, UnaryOp};
use crate::lang::c::tokens::Fixed;

impl Parser<'_> {
    /// The expression that runs from `start` to the last token that was read.
    pub fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Reads an operand, one level deeper.
    pub fn operand(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Box<Expr>> {
        self.nested(rule).map(Box::new)
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.chain(|parser| {
            let mut left = parser.assignment()?;
            while parser.eat(Fixed::Comma) {
                parser.deepen()?;
                let right = parser.operand(Parser::assignment)?;
                left = parser.node(left.span, ExprKind::Comma { left: Box::new(left), right });
            }
            Ok(left)
        })
    }

    pub fn assignment(&mut self) -> Parsed<Expr> {
        self.chain(|parser| {
            let target = parser.conditional()?;
            let op = parser.fixed(0).and_then(updating_operator);
            if op.is_none() && !parser.at(Fixed::Assign) {
                return Ok(target);
            }
            parser.advance();
            parser.deepen()?;
            let (start, target, value) =
                (target.span, Box::new(target), parser.operand(Parser::assignment)?);
            let kind = match op {
                Some(op) => ExprKind::Update { op, target, value, postfix: false },
                None => ExprKind::Assign { target, value },
            };
            Ok(parser.node(start, kind))
        })
    }

    pub fn conditional(&mut self) -> Parsed<Expr> {
        self.chain(|parser| {
            let cond = parser.binary(0)?;
            if !parser.eat(Fixed::Question) {
                return Ok(cond);
            }
            parser.deepen()?;
            if parser.eat(Fixed::Colon) {
                parser
                    .warner
                    .extension(parser.last_span(), "ISO C needs an operand between `?` and `:`");
                let otherwise = parser.operand(Parser::conditional)?;
                return Ok(
                    parser.node(cond.span, ExprKind::OrElse { value: Box::new(cond), otherwise })
                );
            }
            let then = parser.operand(Parser::expression)?;
            parser.expect(Fixed::Colon)?;
            let otherwise = parser.operand(Parser::conditional)?;
            Ok(parser
                .node(cond.span, ExprKind::Conditional { cond: Box::new(cond), then, otherwise }))
        })
    }

    /// Reads operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        self.chain(|parser| {
            let mut result = parser.unary()?;
            while let Some((power, infix)) =
                parser.fixed(0).and_then(infix).filter(|op| op.0 > floor)
            {
                parser.advance();
                parser.deepen()?;
                let (start, left) = (result.span, Box::new(result));
                let right = parser.operand(|parser| parser.binary(power))?;
                let kind = match infix {
                    Infix::Binary(op) => ExprKind::Binary { op, left, right },
                    Infix::Logical(op) => ExprKind::Logical { op, left, right },
                };
                result = parser.node(start, kind);
            }
            Ok(result)
        })
    }

    fn unary(&mut self) -> Parsed<Expr> {
        use Fixed::*;
        while self.eat(Extension) {}
        let start = self.span();
        let token = match self.fixed(0) {
            Some(OpenParen) if self.starts_type(1) => return self.cast(),
            Some(
                token @ (Plus | Minus | Tilde | Bang | Star | Ampersand | Increment | Decrement),
            ) => token,
            Some(token @ (Sizeof | Alignof)) => return self.measure(token),
            None if self.keyword(0) == Some(Keyword::Alignof) => return self.measure(Alignof),
            _ => return self.postfix(Parser::primary),
        };
        self.advance();
        let operand = self.operand(Parser::unary)?;
        let kind = match token {
            Plus => ExprKind::Unary { op: UnaryOp::Plus, operand },
            Minus => ExprKind::Unary { op: UnaryOp::Negate, operand },
            Tilde => ExprKind::Unary { op: UnaryOp::Complement, operand },
            Bang => ExprKind::Unary { op: UnaryOp::Not, operand },
            Star => ExprKind::Deref { pointer: operand },
            Ampersand => ExprKind::AddressOf { place: operand },
            Increment => ExprKind::Increment { op: BinaryOp::Add, target: operand, postfix: false },
            _ => ExprKind::Increment { op: BinaryOp::Sub, target: operand, postfix: false },
        };
        Ok(self.node(start, kind))
    }

    /// A cast, or a compound literal, which starts like one.
    fn cast(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let to = self.parenthesised(Parser::type_name)?;
        if self.at(Fixed::OpenBrace) {
            return self.compound_literal(start, to);
        } else if is_function(&to.declarator) {
            return Err(self.refuse(self.since(start), "nothing can be cast to a function"));
        }
        let operand = self.operand(Parser::unary)?;
        Ok(self.node(start, ExprKind::Cast { to, operand }))
    }

    fn compound_literal(&mut self, start: Span, of: Box<TypeName>) -> Parsed<Expr> {
        self.postfix(|parser| {
            let init = Box::new(parser.nested(Parser::initialiser)?);
            Ok(parser.node(start, ExprKind::CompoundLiteral { of, init }))
        })
    }

    /// `sizeof` or `_Alignof`.
    fn measure(&mut self, keyword: Fixed) -> Parsed<Expr> {
        let start = self.span();
        if !self.eat_keyword(Keyword::Alignof) {
            self.advance();
        }
        let operand = if self.at(Fixed::OpenParen) && self.starts_type(1) {
            let of = self.parenthesised(Parser::type_name)?;
            match keyword {
                _ if self.at(Fixed::OpenBrace) => {
                    self.operand(|parser| parser.compound_literal(start, of))?
                }
                Fixed::Sizeof => return Ok(self.node(start, ExprKind::SizeOfType { of })),
                _ => return Ok(self.node(start, ExprKind::AlignOf { of })),
            }
        } else {
            self.operand(Parser::unary)?
        };
        if keyword == Fixed::Sizeof {
            return Ok(self.node(start, ExprKind::SizeOf { operand }));
        }
        Ok(self.node(start, ExprKind::AlignOfExpr { operand }))
    }
}

enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

/// An infix operator, and its precedence.
fn infix(token: Fixed) -> Option<(u8, Infix)> {
    let (power, op) = match token {
        Fixed::Or => return Some((1, Infix::Logical(LogicalOp::Or))),
        Fixed::And => return Some((2, Infix::Logical(LogicalOp::And))),
        Fixed::Bar => (3, BinaryOp::Or),
        Fixed::Caret => (4, BinaryOp::Xor),
        Fixed::Ampersand => (5, BinaryOp::And),
        Fixed::Equal => (6, BinaryOp::Eq),
        Fixed::NotEqual => (6, BinaryOp::Ne),
        Fixed::Less => (7, BinaryOp::Lt),
        Fixed::LessEqual => (7, BinaryOp::Le),
        Fixed::Greater => (7, BinaryOp::Gt),
        Fixed::GreaterEqual => (7, BinaryOp::Ge),
        Fixed::ShiftLeft => (8, BinaryOp::ShiftLeft),
        Fixed::ShiftRight => (8, BinaryOp::ShiftRight),
        Fixed::Plus => (9, BinaryOp::Add),
        Fixed::Minus => (9, BinaryOp::Sub),
        Fixed::Star => (10, BinaryOp::Mul),
        Fixed::Slash => (10, BinaryOp::Div),
        Fixed::Percent => (10, BinaryOp::Rem),
        _ => return None,
    };
    Some((power, Infix::Binary(op)))
}

fn updating_operator(token: Fixed) -> Option<BinaryOp> {
    Some(match token {
        Fixed::PlusAssign => BinaryOp::Add,
        Fixed::MinusAssign => BinaryOp::Sub,
        Fixed::StarAssign => BinaryOp::Mul,
        Fixed::SlashAssign => BinaryOp::Div,
        Fixed::PercentAssign => BinaryOp::Rem,
        Fixed::AmpersandAssign => BinaryOp::And,
        Fixed::BarAssign => BinaryOp::Or,
        Fixed::CaretAssign => BinaryOp::Xor,
        Fixed::ShiftLeftAssign => BinaryOp::ShiftLeft,
        Fixed::ShiftRightAssign => BinaryOp::ShiftRight,
        _ => return None,
    })
}
