//! What holds of a tree whether or not it is typed: its depth, and its jumps.

use crate::any::{self, Expr, ExprKind, Program, Stmt, StmtKind, Visit};
use crate::stages::Stage;
use crate::{Jumps, MAX_DEPTH};
use sic_core::framework::{Verdict, Violation};
use sic_core::require;

pub(super) fn program(program: &Program, stage: Stage) -> Verdict {
    let mut walker = Walker { depth: 0, deepest: 0, jumps: Jumps::default(), stage };
    for item in program.items.iter().flatten() {
        walker.visit_stmt(item);
        walker.finish()?;
    }
    for global in program.globals.iter().flatten() {
        walker.visit_global(global);
        walker.finish()?;
    }
    program.functions.iter().flatten().try_for_each(|function| {
        walker.visit_function(function);
        function.addressed_labels.iter().for_each(|&it| walker.jumps.mention(it, function.span));
        walker.finish().map_err(|violation| violation.in_function(function.name))
    })
}

struct Walker {
    depth: usize,
    deepest: usize,
    jumps: Jumps,
    stage: Stage,
}

impl Walker {
    fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        walk(self);
        self.depth -= 1;
    }

    fn finish(&mut self) -> Verdict {
        // One level of the source may be several nodes, and lowering adds more.
        let room = if self.stage < Stage::Typed { 3 } else { 8 } * MAX_DEPTH;
        require!(self.deepest <= room, "the tree is more than {room} nodes deep");
        match self.jumps.finish().into_iter().next() {
            Some(mistake) if self.stage >= Stage::Jumping => Err(Violation::new(mistake.message)),
            _ => Ok(()),
        }
    }
}

impl Visit<'_> for Walker {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Label { label } => self.jumps.define(*label, stmt.span),
            StmtKind::Goto { label } => self.jumps.jump(*label, stmt.span),
            StmtKind::Dispatch { arms, .. } => {
                arms.iter().for_each(|arm| self.jumps.jump(arm.label, arm.span))
            }
            _ => {}
        }
        self.nested(|this| any::walk_stmt(this, stmt));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let ExprKind::LabelAddress { label } = expr.kind {
            self.jumps.mention(label, expr.span);
        }
        let is_region = matches!(expr.kind, ExprKind::Statements { .. });
        is_region.then(|| self.jumps.enter());
        self.nested(|this| any::walk_expr(this, expr));
        is_region.then(|| self.jumps.leave());
    }
}
