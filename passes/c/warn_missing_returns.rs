//! With `-Wall`, warns of a function that can reach its closing brace although it owes a value.
//!
//!     int sign(int n) {
//!         if (n > 0) return 1;     =>    a warning, as nothing is returned if `n` is 0
//!         if (n < 0) return -1;
//!     }
//!
//! This is a reachability analysis on the tree. It goes through the function once, and keeps track
//! of whether control can come to where it is. A `return`, a `goto`, a loop with no end and a call
//! of a function such as `exit` all stop it, and a label that some reachable jump names starts it
//! again. Where the analysis is unsure it assumes that control stops, so it gives no false alarm
//! there. `main` may end with no `return`, and then returns 0.

use rustc_hash::FxHashSet;

use crate::framework::{Context, Diagnostic};
use crate::lang::c::supported::{self, Arm, Expr, ExprKind, Program, Stmt, StmtKind, Visit};
use crate::lang::c::{Evaluator, Flag, Ident, Layouts, LogicalOp, Warner, Warning};

/// The library's functions that do not return, however a program declares them.
const NEVER_RETURN: [&str; 6] = ["abort", "exit", "_exit", "_Exit", "longjmp", "siglongjmp"];

#[sic::pass(known_as("reachability analysis", "missing return"))]
pub fn warn_missing_returns(program: Program, cx: &mut Context) -> Program {
    let warner = Warner::new(cx);
    if !warner.wants(Warning::RETURN_TYPE) {
        return program;
    }
    let layouts = Layouts::new(&program.records);
    let never_return: FxHashSet<Ident> = (program.globals.iter())
        .filter(|it| it.flags.has(Flag::NoReturn) || NEVER_RETURN.contains(&it.symbol.as_str()))
        .map(|global| global.name)
        .collect();
    for function in &program.functions {
        let name = function.name;
        if function.result.is_void()
            || name.text().as_str() == "main"
            || never_return.contains(&name)
        {
            continue;
        }
        let mut flow = Flow {
            evaluator: Evaluator { layouts: &layouts, known: None },
            never_return: &never_return,
            is_reachable: true,
            reached_labels: FxHashSet::default(),
        };
        flow.visit_block(&function.body);
        if flow.is_reachable {
            let warning =
                Diagnostic::warning(format!("`{name}` can end without returning a value"))
                    .label(function.end_span, "control can reach this point")
                    .related(function.span, format!("it must return `{}`", function.result))
                    .help("end every path through the function with a `return`");
            warner.report(Warning::RETURN_TYPE, warning);
        }
    }
    program
}

struct Flow<'a> {
    evaluator: Evaluator<'a>,
    never_return: &'a FxHashSet<Ident>,
    is_reachable: bool,
    reached_labels: FxHashSet<Ident>,
}

impl Flow<'_> {
    /// Goes through a condition. The result says whether control can go on with it true, and false.
    fn test(&mut self, cond: &Expr) -> (bool, bool) {
        if let ExprKind::Logical { op, left, right } = &cond.kind {
            let (yes, no) = self.test(left);
            self.is_reachable = if *op == LogicalOp::And { yes } else { no };
            let (then_yes, then_no) = self.test(right);
            return match op {
                LogicalOp::And => (then_yes, no || then_no),
                LogicalOp::Or => (yes || then_yes, then_no),
            };
        }
        self.visit_expr(cond);
        let truth = self.evaluator.truth(cond);
        (self.is_reachable && truth != Some(false), self.is_reachable && truth != Some(true))
    }

    /// Goes through two branches, which then join.
    fn branch(&mut self, cond: &Expr, then: impl Fn(&mut Self), otherwise: impl Fn(&mut Self)) {
        let (yes, no) = self.test(cond);
        self.is_reachable = yes;
        then(self);
        let after_then = std::mem::replace(&mut self.is_reachable, no);
        otherwise(self);
        self.is_reachable |= after_then;
    }

    fn repeat(&mut self, tests_first: bool, cond: Option<&Expr>, body: &[Stmt]) {
        let test = |this: &mut Self| cond.map_or((this.is_reachable, false), |it| this.test(it));
        let mut can_leave = false;
        if tests_first {
            (self.is_reachable, can_leave) = test(self);
        }
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
        self.is_reachable = can_leave || (!tests_first && test(self).1);
    }

    fn dispatch(&mut self, value: &Expr, body: &[Stmt], arms: &[Arm]) {
        self.visit_expr(value);
        let is_constant = self.evaluator.value(value).is_some();
        let is_entered = std::mem::take(&mut self.is_reachable) && !is_constant;
        self.reached_labels.extend(arms.iter().filter(|_| is_entered).map(|arm| arm.label));
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
        let is_complete = arms.iter().any(|arm| arm.value.is_none())
            || self.width(value).is_some_and(|bits| bits < 16 && arms.len() >= 1 << bits);
        self.is_reachable |= is_entered && !is_complete;
    }

    /// How many bits a value had before it was promoted.
    fn width(&self, value: &Expr) -> Option<u32> {
        match &value.kind {
            ExprKind::Convert { operand } => self.width(operand),
            ExprKind::Field { base, index } => {
                let (ty, spot) = self.evaluator.layouts.part(base.ty, (*index).into())?;
                spot.bits.map(|bits| bits.width.into()).or(Some(ty.as_integer()?.width()))
            }
            _ => Some(value.ty.as_integer()?.width()),
        }
    }

    fn can_return(&self, callee: &Expr, call: &Expr) -> bool {
        match &callee.kind {
            ExprKind::Convert { operand } => self.can_return(operand, call),
            ExprKind::Var { name } if callee.ty.as_function().is_some() => {
                !self.never_return.contains(name)
            }
            // A pointer may be declared `noreturn` too, and sic does not keep that.
            _ => !call.ty.is_void(),
        }
    }
}

impl Visit<'_> for Flow<'_> {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::If { cond, then, otherwise } => {
                self.branch(cond, |it| it.visit_block(then), |it| it.visit_block(otherwise));
            }
            StmtKind::Loop { tests_first, cond, body, .. } => {
                self.repeat(*tests_first, cond.as_deref(), body);
            }
            StmtKind::Dispatch { value, body, arms } => self.dispatch(value, body, arms),
            StmtKind::Label { label } => self.is_reachable |= self.reached_labels.contains(label),
            StmtKind::Goto { label } => {
                if std::mem::take(&mut self.is_reachable) {
                    self.reached_labels.insert(*label);
                }
            }
            StmtKind::Eval { .. } | StmtKind::Initialise { .. } | StmtKind::Scope { .. } => {
                supported::walk_stmt(self, stmt);
            }
            // If a `cleanup` function does not return, nothing that follows leaves the block.
            StmtKind::Defer { action } => self.visit_expr(action),
            StmtKind::Introduce { .. } => {}
            // Control stops at a `return`, and may at what is left, such as assembly.
            _ => self.is_reachable = false,
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Conditional { cond, then, otherwise } => {
                self.branch(cond, |it| it.visit_expr(then), |it| it.visit_expr(otherwise));
            }
            ExprKind::Logical { .. } => self.is_reachable = self.test(expr) != (false, false),
            ExprKind::Call { callee, .. } => {
                supported::walk_expr(self, expr);
                self.is_reachable &= self.can_return(callee, expr);
            }
            _ => supported::walk_expr(self, expr),
        }
    }
}
