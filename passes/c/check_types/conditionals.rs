//! gcc's `a ?: b`, which is `a ? a : b` but evaluates `a` once.

use super::{Checked, Checker, Evaluation, written};
use crate::framework::Span;
use crate::lang::c::typed::{self, Expr, ExprKind, Visit};
use crate::lang::c::{Evaluator, Type};

impl Checker<'_> {
    pub(super) fn or_else(
        &mut self,
        value: written::Expr,
        otherwise: written::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (value, otherwise) = (self.scalar(value)?, self.value(otherwise)?);
        let mut names = Names::default();
        let truth = Evaluator { layouts: &self.layouts, known: None }.truth(&value);
        truth.iter().for_each(|_| names.visit_expr(&value));
        let (cond, then) = match truth {
            // It needs no variable, so the whole may be a constant too.
            Some(holds) if !names.has_any => (Expr::int(holds.into(), Type::INT, span), value),
            // A global may turn out to be weak, and its address null, so the test must stay.
            Some(_) if self.evaluation == Evaluation::BeforeRunning => (value.clone(), value),
            _ => {
                let local = self.additions.local(value.ty.value(), value.span);
                (local.clone().assigned(value), local)
            }
        };
        self.conditional(cond, then, otherwise, span)
    }
}

/// Finds out whether an expression names a variable or a function.
#[derive(Default)]
struct Names {
    has_any: bool,
}

impl Visit<'_> for Names {
    fn visit_expr(&mut self, expr: &Expr) {
        self.has_any |= matches!(expr.kind, ExprKind::Var { .. });
        typed::walk_expr(self, expr);
    }
}
