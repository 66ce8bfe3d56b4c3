//! What may be assigned to what. Arguments, results and initialisers keep the same rules.

use super::operators::{MIXED_POINTERS, common_target};
use super::{Checked, Checker, written};
use crate::framework::{Diagnostic, Span};
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{BinaryOp, Kind, Type};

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
        let mut note = None;
        let fits = match (from.kind(), to.kind()) {
            _ if from.is_arithmetic() && to.is_arithmetic() => true,
            (Kind::Record(a), Kind::Record(b)) => a == b,
            (_, Kind::Unsupported(_)) => return Err(self.sizeless(to, value.span)),
            (_, Kind::Pointer(_)) if self.is_null(value) => true,
            (Kind::Pointer(_), Kind::Pointer(_)) if self.is_permissive => true,
            (Kind::Pointer(given), Kind::Pointer(wanted)) => common_target(given, wanted)
                .is_some_and(|common| {
                    note = Some("that would drop a qualifier from what it points to");
                    common.qualifiers().agree(wanted.qualifiers())
                }),
            (Kind::Pointer(_), _) => to.bare() == Type::BOOL,
            _ => false,
        };
        if fits {
            return Ok(());
        }
        let message = format!("expected `{}`, but this is `{from}`", to.unqualified());
        let mistake = Diagnostic::error(message).label(value.span, "");
        let mistake = note.into_iter().fold(mistake, Diagnostic::note);
        Err(self.report(if from.is_pointer() && to.is_pointer() {
            mistake.help(MIXED_POINTERS)
        } else {
            mistake
        }))
    }
}
