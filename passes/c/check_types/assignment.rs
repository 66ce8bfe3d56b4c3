//! What may be assigned to what. Arguments, results and initialisers keep the same rules.

use super::{Checked, Checker, written};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{BinaryOp, Kind, Type, Warning};

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        target: written::Expr,
        value: written::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let target = self.modifiable(target)?;
        let (ty, value) = (target.ty.bare(), self.assigned(value, target.ty)?);
        Ok(Expr { kind: ExprKind::Assign { target: target.into(), value: value.into() }, ty, span })
    }

    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        target: written::Expr,
        value: Expr,
        postfix: bool,
        span: Span,
    ) -> Checked<Expr> {
        let target = self.modifiable(target)?;
        let ty = target.ty.bare();
        if !value.ty.is_arithmetic() {
            return Err(self.mismatch(&format!("{}=", op.text()), ty, value.ty.value(), span));
        }
        self.operation(op, ty, value.ty, span)?;
        Ok(Expr {
            kind: ExprKind::Update { op, target: target.into(), value: value.into(), postfix },
            ty,
            span,
        })
    }

    /// Checks a value that goes into an object of type `to`.
    pub(super) fn assigned(&mut self, value: written::Expr, to: Type) -> Checked<Expr> {
        let value = self.value(value)?;
        self.require_assignable(&value, to).map(|()| value)
    }

    pub(super) fn require_assignable(&mut self, value: &Expr, to: Type) -> Checked<()> {
        let from = value.ty.value();
        let fits = match (from.kind(), to.kind()) {
            _ if from.is_arithmetic() && to.is_arithmetic() => true,
            (Kind::Record(a), Kind::Record(b)) => a == b,
            (_, Kind::Unsupported(_)) => return Err(self.sizeless(to, value.span)),
            (_, Kind::Pointer(_)) if self.is_null(value) => true,
            (Kind::Pointer(_), _) if to.bare() == Type::BOOL => true,
            (Kind::Pointer(given), Kind::Pointer(wanted)) => {
                self.assigned_pointer(given, wanted, value.span);
                true
            }
            (Kind::Pointer(_), Kind::Integer(_)) | (Kind::Integer(_), Kind::Pointer(_)) => {
                let to = to.unqualified();
                self.converted_without_cast(Warning::INT_CONVERSION, from, to, value.span, None);
                true
            }
            _ => false,
        };
        if fits {
            return Ok(());
        }
        Err(self.fail(value.span, format!("expected `{}`, but this is `{from}`", to.unqualified())))
    }
}
