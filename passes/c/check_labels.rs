//! Checks that every `goto` has a label to go to, and that no function defines a label twice.
//!
//!     void f(void) { goto end; }    =>    an error, as `f` has no label `end`
//!
//! A jump may leave a statement expression but not enter one, and nor may a `switch`.
//!
//! See the C17 standard, 6.8.1 and 6.8.6.1.

use crate::framework::Context;
use crate::lang::c::labelled::{self, Expr, ExprKind, Stmt, StmtKind, Visit};
use crate::lang::c::{Jumps, jumping};

#[sic::pass(tolerates_errors)]
pub fn check_labels(program: labelled::Program, cx: &mut Context) -> jumping::Program {
    let mut finder = Finder(Jumps::default());
    for item in &program.items {
        finder.visit_stmt(item);
        finder.0.finish().into_iter().for_each(|mistake| cx.report(mistake));
    }
    jumping::Program { items: program.items }
}

struct Finder(Jumps);

impl Visit<'_> for Finder {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Label { label } => self.0.define(*label, stmt.span),
            StmtKind::Goto { label } => self.0.jump(*label, stmt.span),
            StmtKind::Dispatch { arms, .. } => {
                arms.iter().for_each(|arm| self.0.jump(arm.label, arm.span))
            }
            _ => {}
        }
        labelled::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let ExprKind::LabelAddress { label } = expr.kind {
            self.0.mention(label, expr.span);
        }
        if !matches!(expr.kind, ExprKind::Statements { .. }) {
            return labelled::walk_expr(self, expr);
        }
        self.0.enter();
        labelled::walk_expr(self, expr);
        self.0.leave();
    }
}
