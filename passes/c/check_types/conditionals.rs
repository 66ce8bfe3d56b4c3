//! gcc's `a ?: b`, which is `a ? a : b` but evaluates `a` once.

use super::{Checked, Checker, written};
use crate::framework::Span;
use crate::lang::c::typed::Expr;
use crate::lang::c::{Evaluator, Type};

impl Checker<'_> {
    pub(super) fn or_else(
        &mut self,
        value: written::Expr,
        otherwise: written::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (value, otherwise) = (self.scalar(value)?, self.value(otherwise)?);
        let (cond, then) = match (Evaluator { layouts: &self.layouts, known: None }).truth(&value) {
            // It needs no variable, so the whole may be a constant too.
            Some(holds) => (Expr::int(holds.into(), Type::INT, span), value),
            None => {
                let local = self.additions.local(value.ty.value(), value.span);
                (local.clone().assigned(value), local)
            }
        };
        self.conditional(cond, then, otherwise, span)
    }
}
