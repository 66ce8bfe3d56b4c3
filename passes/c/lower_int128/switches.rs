//! A `switch` on an `__int128` becomes a comparison for each case.
//!
//!     switch (n) {              t = n;
//!     case 1: a();       =>     if (t == 1) goto one;
//!     default: b();             switch (0) { one: a(); default: b(); }
//!     }

use super::Lowering;
use super::arithmetic::compare;
use crate::lang::c::supported::{Expr, Stmt, StmtKind};
use crate::lang::c::{BinaryOp, Type};

impl Lowering {
    /// Rewrites `switch` in place. The statements that it becomes are still to be lowered.
    pub fn expand_switch(&mut self, switch: &mut Stmt) {
        let span = switch.span;
        let StmtKind::Dispatch { value, body, arms } = &mut switch.kind else { return };
        let stmt = |kind| Stmt { kind, span };
        let (keep, subject) = self.additions.save(value.take());
        let mut block = vec![stmt(StmtKind::Eval { value: keep })];
        let mut default = Vec::new();
        for arm in arms.drain(..) {
            let Some(case) = arm.value else {
                default.push(arm);
                continue;
            };
            let cond = compare(BinaryOp::Eq, subject.clone(), case);
            let then = vec![stmt(StmtKind::Goto { label: arm.label })];
            block.push(stmt(StmtKind::If { cond, then, otherwise: Vec::new() }));
        }
        let (value, body) = (Expr::int(0, Type::INT, span), std::mem::take(body));
        block.push(stmt(StmtKind::Dispatch { value, body, arms: default }));
        switch.kind = StmtKind::Scope { body: block, locals: Vec::new() };
    }
}
