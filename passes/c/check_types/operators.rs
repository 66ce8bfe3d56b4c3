//! Which operands each operator takes.

use super::{Checked, Checker, Failed, written};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{BinaryOp, Integer, Kind, Type, UnaryOp, rules};

impl Checker<'_> {
    pub(super) fn unary(
        &mut self,
        op: UnaryOp,
        operand: written::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let operand = self.value(operand)?;
        let refusal = |ty| format!("`{}` cannot take `{ty}`", op.text());
        let (_, ty) =
            rules::unary(op, operand.ty).ok_or_else(|| self.fail(span, refusal(operand.ty)))?;
        Ok(Expr { kind: ExprKind::Unary { op, operand: operand.into() }, ty, span })
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        mut left: Expr,
        mut right: Expr,
        span: Span,
    ) -> Checked<Expr> {
        let second = right.ty.value();
        match op {
            BinaryOp::Add if second.is_pointer() => std::mem::swap(&mut left, &mut right),
            _ if op.is_comparison() => self.compared(op, &mut left, &mut right, span),
            _ => {}
        }
        let ty = self.operation(op, left.ty, right.ty, span)?;
        let is_distance = op == BinaryOp::Sub && second.is_pointer();
        let result = Expr {
            kind: ExprKind::Binary { op, left: left.into(), right: right.into() },
            ty,
            span,
        };
        let distance = Type::integer(Integer::distance(self.cx.settings.target));
        Ok(if is_distance { result.converted(distance) } else { result })
    }

    /// The type of `left op right`.
    pub(super) fn operation(
        &mut self,
        op: BinaryOp,
        left: Type,
        right: Type,
        span: Span,
    ) -> Checked<Type> {
        let (left, right) = (left.value(), right.value());
        let targets_agree = left.target().zip(right.target()).is_none_or(|(a, b)| {
            op.is_comparison() || rules::are_compatible(a.unqualified(), b.unqualified())
        });
        let typing = rules::binary(op, left, right).filter(|_| targets_agree);
        let typing = typing.ok_or_else(|| self.mismatch(op.text(), left, right, span))?;
        if let Some(target) = left.target().filter(|_| !op.is_comparison()) {
            self.require_stride(target, span)?;
            if let Some(target) = right.target() {
                self.require_stride(target, span)?;
                let message = "pointers to objects of size 0 cannot be subtracted";
                self.require(self.layouts.size(target) != Some(0), span, message)?;
            }
        }
        Ok(typing.result)
    }

    pub(super) fn mismatch(&mut self, op: &str, left: Type, right: Type, span: Span) -> Failed {
        self.fail(span, format!("`{op}` cannot take `{left}` and `{right}`"))
    }

    /// Whether it is a null pointer constant, or a `nullptr_t`.
    pub(super) fn is_null(&self, expr: &Expr) -> bool {
        if expr.ty.is_nullptr() {
            return true;
        }
        (expr.ty.is_integer() || expr.ty.target() == Some(Type::VOID))
            && self.integer_value(expr) == Some(0)
    }

    pub(super) fn conditional(
        &mut self,
        cond: Expr,
        mut then: Expr,
        mut otherwise: Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (first, second) = (then.ty.value(), otherwise.ty.value());
        let ty = match (first.kind(), second.kind()) {
            _ if first.is_arithmetic() && second.is_arithmetic() => rules::common(first, second),
            _ if first == second => Some(first),
            (Kind::Pointer(_), _) if self.is_null(&otherwise) => Some(first),
            (_, Kind::Pointer(_)) if self.is_null(&then) => Some(second),
            (Kind::Void, _) | (_, Kind::Void) => {
                self.warner.extension(span, "ISO C does not let only one arm of `?:` be `void`");
                then = then.converted(Type::VOID);
                otherwise = otherwise.converted(Type::VOID);
                Some(Type::VOID)
            }
            _ => self.common_pointer(first, second, span),
        };
        let ty = ty.ok_or_else(|| self.mismatch("?:", first, second, span))?;
        let kind = ExprKind::Conditional {
            cond: cond.into(),
            then: then.into(),
            otherwise: otherwise.into(),
        };
        Ok(Expr { kind, ty, span })
    }

    pub(super) fn cast(
        &mut self,
        to: written::TypeName,
        operand: written::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (ty, operand) = (self.type_name(to)?.bare(), self.value(operand)?);
        if matches!(ty.kind(), Kind::Unsupported(_)) {
            return Err(self.sizeless(ty, span));
        } else if ty.as_record().is_some() {
            return self.record_cast(ty, operand, span);
        } else if !rules::can_convert(operand.ty, ty) {
            return Err(self.fail(span, format!("`{}` cannot be cast to `{ty}`", operand.ty)));
        }
        // Even a cast to the same type leaves only a value.
        if operand.is_lvalue() {
            return Ok(Expr { kind: ExprKind::Convert { operand: operand.into() }, ty, span });
        }
        Ok(Expr { span, ..operand.converted(ty) })
    }
}
