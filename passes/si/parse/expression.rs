//! The rules for operators.

use super::parser::{Parsed, Parser};
use crate::framework::{Diagnostic, Span};
use crate::lang::si::surface::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};
use crate::lang::si::tokens::{Fixed, TokenKind};

/// How many levels of operands lie below a node.
///
/// A chain such as `a + b + c` grows deep at its start, with no recursion in the parser, so the
/// parser's own depth does not bound the tree's.
pub(super) type Height = usize;

/// An expression and its number of levels.
pub(super) struct Tree {
    pub expr: Expr,
    pub height: Height,
}

const POSTFIX: [Fixed; 3] = [Fixed::Dot, Fixed::OpenBracket, Fixed::OpenParen];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        Ok(self.binary(0)?.expr)
    }

    /// An expression one level further in, as an operand of a node whose `height` it may raise.
    pub(super) fn operand(&mut self, height: &mut Height) -> Parsed<Expr> {
        let tree = self.nested(|parser| parser.binary(0))?;
        *height = (*height).max(tree.height + 1);
        Ok(tree.expr)
    }

    /// Operands between parentheses.
    pub(super) fn arguments(&mut self, height: &mut Height) -> Parsed<Vec<Expr>> {
        self.parenthesised(|parser| parser.operand(height))
    }

    /// An expression whose operators all have at least the precedence `least`.
    fn binary(&mut self, least: u8) -> Parsed<Tree> {
        let start = self.span();
        let mut tree = self.cast()?;
        while let Some(token) = self.fixed() {
            let (binary, logical) = (BinaryOp::from_token(token), LogicalOp::from_token(token));
            let precedence =
                binary.map(BinaryOp::precedence).or(logical.map(LogicalOp::precedence));
            let Some(precedence) = precedence.filter(|&it| it >= least) else { break };
            let op_span = self.span();
            self.check_room(tree.height + 1, op_span)?;
            self.advance();
            let right = self.nested(|parser| parser.binary(precedence + 1))?;
            let height = 1 + tree.height.max(right.height);
            let (left, right) = (Box::new(tree.expr), Box::new(right.expr));
            let kind = match (binary, logical) {
                (Some(op), _) => ExprKind::Binary { op, left, right, op_span },
                (_, op) => ExprKind::Logical { op: op.expect("it has a precedence"), left, right },
            };
            tree = self.tree(kind, start, height);
        }
        Ok(tree)
    }

    fn cast(&mut self) -> Parsed<Tree> {
        let start = self.span();
        let mut tree = self.unary()?;
        while self.eat(Fixed::As) {
            self.check_room(tree.height + 1, self.last_span())?;
            let kind = ExprKind::Cast { operand: Box::new(tree.expr), to: self.ty()? };
            tree = self.tree(kind, start, tree.height + 1);
        }
        Ok(tree)
    }

    fn unary(&mut self) -> Parsed<Tree> {
        let start = self.span();
        let Some(op) = self.fixed().and_then(UnaryOp::from_token) else { return self.postfix() };
        self.advance();
        if let (UnaryOp::Negate, Some(TokenKind::Integer { digits })) = (op, self.peek(0))
            && !POSTFIX.iter().any(|&token| self.is_ahead(1, token))
        {
            let kind = self.integer(-1, digits, start);
            return Ok(self.tree(kind, start, 0));
        }
        let Tree { expr, height } = self.nested(Self::unary)?;
        Ok(self.tree(ExprKind::Unary { op, operand: Box::new(expr) }, start, height + 1))
    }

    /// An expression with the calls, indices and fields that follow it.
    fn postfix(&mut self) -> Parsed<Tree> {
        let start = self.span();
        let mut tree = self.primary()?;
        while self.fixed().is_some_and(|token| POSTFIX.contains(&token)) {
            let mut height = tree.height + 1;
            self.check_room(height, self.span())?;
            let kind = self.suffix(Box::new(tree.expr), &mut height)?;
            tree = self.tree(kind, start, height);
        }
        Ok(tree)
    }

    fn suffix(&mut self, first: Box<Expr>, height: &mut Height) -> Parsed<ExprKind> {
        let op_span = self.span();
        if self.eat(Fixed::OpenBracket) {
            let index = Box::new(self.operand(height)?);
            self.expect(Fixed::CloseBracket)?;
            return Ok(ExprKind::Index { array: first, index, op_span });
        }
        if !self.eat(Fixed::Dot) {
            return Ok(ExprKind::Apply { callee: first, args: self.arguments(height)?, op_span });
        }
        if let (ExprKind::Int { .. }, Some(TokenKind::Integer { .. })) = (&first.kind, self.peek(0))
        {
            let mistake = Diagnostic::error("Si has no fractions, only integers");
            return Err(self.fail(mistake.label(first.span.to(self.span()), "")));
        }
        let (name, op_span) = self.name()?;
        if !self.at(Fixed::OpenParen) {
            return Ok(ExprKind::Field { object: first, field: name, op_span });
        }
        let args = self.arguments(height)?;
        Ok(ExprKind::Method { receiver: first, function: name, args, op_span })
    }

    /// The node that runs from `start` to the last token.
    pub(super) fn tree(&self, kind: ExprKind, start: Span, height: Height) -> Tree {
        Tree { expr: Expr { kind, span: start.to(self.last_span()) }, height }
    }
}
