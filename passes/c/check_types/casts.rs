//! gcc's casts to a struct or a union.

use super::{Checked, Checker};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, ExprKind, Init, Part};
use crate::lang::c::{Type, rules};

impl Checker<'_> {
    /// A record may be cast to its own type, and a value to a union that has a member of its type.
    pub(super) fn record_cast(&mut self, ty: Type, operand: Expr, span: Span) -> Checked<Expr> {
        if operand.ty.bare() == ty {
            self.warner.extension(span, format!("in ISO C nothing can be cast to `{ty}`"));
            return Ok(match operand.kind {
                ExprKind::Literal { .. } => operand,
                // The result is only a value, as that of a comma is.
                _ => Expr::int(0, Type::INT, span).then(operand),
            });
        }
        let is_union = ty.as_record().is_some_and(|tag| tag.is_union);
        let mut fields =
            self.layouts.get(ty).filter(|_| is_union).into_iter().flat_map(|it| &it.fields);
        let found = fields.position(|field| {
            field.spot.bits.is_none()
                && rules::are_compatible(field.ty.unqualified(), operand.ty.value())
        });
        let index = found
            .ok_or_else(|| self.fail(span, format!("`{}` cannot be cast to `{ty}`", operand.ty)))?;
        self.warner.extension(span, "in ISO C nothing can be cast to a union");
        let parts = vec![Part { index: index as u64, init: Init::Whole { value: operand.into() } }];
        Ok(Expr { kind: ExprKind::Literal { init: Init::Parts { parts } }, ty, span })
    }
}
