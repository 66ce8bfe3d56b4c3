//! The promise of `check-returns`: no path ends without a result that is due.

use crate::Type;
use crate::any::{self, Expr, ExprKind, Function, Stmt, StmtKind, Visit};
use sic_core::framework::{Span, Verdict, Violation};

pub(super) fn verify(function: &Function) -> Verdict {
    let mut closures = Closures(body(&function.body, function.result, function.end_span));
    closures.visit_function(function);
    closures.0
}

fn body(body: &[Stmt], result: Type, end: Span) -> Verdict {
    if result != Type::Void && Paths::default().block(body) {
        let violation = Violation::new("a path reaches the end of the function with no `return`");
        return Err(violation.at("}", end));
    }
    Ok(())
}

struct Closures(Verdict);

impl Visit<'_> for Closures {
    fn visit_expr(&mut self, expr: &Expr) {
        if let (Ok(()), ExprKind::Lambda { body: block, result, end_span, .. }) =
            (&self.0, &expr.kind)
        {
            self.0 = body(block, *result, *end_span);
        }
        any::walk_expr(self, expr);
    }
}

#[derive(Default)]
struct Paths {
    /// Whether a path has left the innermost loop.
    breaks: bool,
}

impl Paths {
    /// Whether a path leads through the block to its end.
    fn block(&mut self, block: &[Stmt]) -> bool {
        block.iter().all(|stmt| match &stmt.kind {
            StmtKind::Return { .. } | StmtKind::Continue => false,
            StmtKind::Break => {
                self.breaks = true;
                false
            }
            StmtKind::If { then, otherwise, .. } => self.block(then) | self.block(otherwise),
            StmtKind::Scope { body } => self.block(body),
            StmtKind::While { cond: Expr { kind: ExprKind::Bool { value: true }, .. }, body }
            | StmtKind::Loop { body } => {
                let mut inner = Paths::default();
                inner.block(body);
                inner.breaks
            }
            _ => true,
        })
    }
}
