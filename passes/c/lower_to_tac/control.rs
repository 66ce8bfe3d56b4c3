//! Statements and conditions, as blocks and jumps.

use super::Lowering;
use super::arithmetic::{comparison, is_not_zero};
use super::types::lower_type;
use crate::framework::Pos;
use crate::lang::c::low::{Arm, Expr, ExprKind, LogicalOp, Stmt, StmtKind, UnaryOp};
use crate::lang::tac::Label;
use crate::symbol;

impl Lowering<'_, '_> {
    pub fn statements(&mut self, block: &[Stmt]) {
        block.iter().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.code.pos = stmt.span.start;
        match &stmt.kind {
            StmtKind::Eval { value } => self.in_full_expression(|this| this.effect(value)),
            StmtKind::Initialise { name, init } => {
                self.in_full_expression(|this| this.initialise_local(*name, init));
            }
            StmtKind::Return { value } => self.in_full_expression(|this| {
                let value = value.as_ref().map(|value| this.value(value));
                this.code.ret(value);
            }),
            // These three are blocks in C, and so is each statement that they govern.
            StmtKind::If { cond, then, otherwise } => {
                self.in_block(&[], |this| this.choice(cond, then, otherwise));
            }
            StmtKind::Loop { tests_first, cond, step, body } => {
                self.loops += 1;
                self.in_block(&[], |this| {
                    this.repeat(*tests_first, cond.as_deref(), step.as_deref(), body)
                });
                self.loops -= 1;
            }
            StmtKind::Dispatch { value, body, arms } => {
                self.in_block(&[], |this| this.dispatch(value, body, arms))
            }
            StmtKind::Label { label } => {
                let label = self.named_label(*label);
                self.code.start(label);
                self.probe_time();
            }
            StmtKind::Goto { label } => {
                let label = self.named_label(*label);
                self.code.jump(label);
            }
            StmtKind::Scope { body, locals } => self.in_block(locals, |this| this.statements(body)),
        }
    }

    /// Starts the block where paths join. A jump from it belongs to no source line of those paths.
    fn join(&mut self, label: Label) {
        self.code.start(label);
        self.code.pos = Pos::NONE;
    }

    fn choice(&mut self, cond: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let end = self.code.label(symbol!("end_if"));
        // An arm that would be nothing but a jump needs no block.
        let [yes, no] =
            [(then, symbol!("then")), (otherwise, symbol!("else"))].map(|(arm, name)| match arm {
                [] => (end, None),
                [Stmt { kind: StmtKind::Goto { label }, .. }] => (self.named_label(*label), None),
                _ => (self.code.label(name), Some(arm)),
            });
        self.in_full_expression(|this| this.branch(cond, yes.0, no.0));
        for (label, arm) in [yes, no] {
            if let Some(arm) = arm {
                self.code.start(label);
                self.in_block(&[], |this| this.statements(arm));
                self.code.jump(end);
            }
        }
        self.join(end);
    }

    fn repeat(
        &mut self,
        tests_first: bool,
        cond: Option<&Expr>,
        step: Option<&Expr>,
        body: &[Stmt],
    ) {
        let [head, start, end] =
            [symbol!("loop"), symbol!("body"), symbol!("end_loop")].map(|it| self.code.label(it));
        let test = |this: &mut Self| {
            this.code.start(head);
            match cond {
                Some(cond) => this.in_full_expression(|this| this.branch(cond, start, end)),
                None => this.code.jump(start),
            }
        };
        if tests_first {
            test(self);
        }
        self.code.start(start);
        self.in_block(&[], |this| this.statements(body));
        self.in_full_expression(|this| step.into_iter().for_each(|step| this.effect(step)));
        if tests_first {
            self.code.jump(head)
        } else {
            test(self)
        }
        self.join(end);
    }

    fn dispatch(&mut self, value: &Expr, body: &[Stmt], arms: &[Arm]) {
        let (ty, value) = (lower_type(value.ty), self.in_full_expression(|this| this.value(value)));
        let end = self.code.label(symbol!("end_switch"));
        let (mut cases, mut default) = (Vec::new(), end);
        for arm in arms {
            let label = self.named_label(arm.label);
            match arm.value.as_ref().and_then(Expr::as_int) {
                Some(value) => cases.push((value, label)),
                None => default = label,
            }
        }
        self.code.switch(ty, value, cases, default);
        self.statements(body);
        self.join(end);
    }

    /// Goes to `yes` if `cond` is not zero, and otherwise to `no`.
    pub fn branch(&mut self, cond: &Expr, yes: Label, no: Label) {
        let test = match &cond.kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => return self.branch(operand, no, yes),
            ExprKind::Unary { op: op @ (UnaryOp::Likely | UnaryOp::Unlikely), operand } => {
                let hint = self.code.label(Label::unlikely());
                let (yes, no, rare) =
                    if *op == UnaryOp::Likely { (yes, hint, no) } else { (hint, no, yes) };
                self.branch(operand, yes, no);
                self.code.start(hint);
                return self.code.jump(rare);
            }
            ExprKind::Convert { operand } if keeps_truth(operand, cond) => {
                return self.branch(operand, yes, no);
            }
            ExprKind::Logical { op, left, right } => {
                let second = self.code.label(if *op == LogicalOp::And {
                    symbol!("and")
                } else {
                    symbol!("or")
                });
                match op {
                    LogicalOp::And => self.branch(left, second, no),
                    LogicalOp::Or => self.branch(left, yes, second),
                }
                self.code.start(second);
                return self.branch(right, yes, no);
            }
            ExprKind::Comma { left, right } => {
                self.effect(left);
                return self.branch(right, yes, no);
            }
            ExprKind::Binary { op, left, right } if op.is_comparison() => {
                self.probe_sequence(cond);
                let (first, second) = (self.value(left), self.value(right));
                self.code.pos = cond.span.start;
                let first = self.probe_comparison(*op, left.ty, first, second);
                self.fenced_test(comparison(*op, left.ty, first, second))
            }
            _ => is_not_zero(self.value(cond), cond.ty),
        };
        self.code.pos = cond.span.start;
        self.fork(test, yes, no);
    }
}

/// Whether a conversion is zero just when its operand is.
fn keeps_truth(operand: &Expr, converted: &Expr) -> bool {
    let widths = operand.ty.as_integer().zip(converted.ty.as_integer());
    widths.is_some_and(|(from, to)| from.width() <= to.width() || to.width() == 1)
}
