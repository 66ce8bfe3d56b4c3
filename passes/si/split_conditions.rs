//! Turns `&&` and `||` in the condition of an `if` into nested `if`s, where that copies only a
//! jump.
//!
//!     if (a ? b : false) { x }    =>    if (a) { if (b) { x } }
//!
//! The condition on the left is what `lower-short-circuits` has made of `a && b`. Each comparison
//! then has a branch of its own, and no `bool` is computed, which is known as jumping code. The
//! pass may be left out.
//!
//! See Aho, Lam, Sethi and Ullman, Compilers: Principles, Techniques, and Tools, chapter 6.

use crate::framework::{Context, Error, Pass};
use crate::lang::si::UnaryOp;
use crate::lang::si::looped::{self, Block, Expr, ExprKind, Program, Stmt, StmtKind, VisitMut};

#[sic::pass(known_as("jumping code", "short-circuit code"))]
pub struct SplitConditions;

impl Pass for SplitConditions {
    const NAME: &'static str = "split-conditions";
    const BY_PIECES: bool = true;
    type Input = Program;
    type Output = Program;

    fn run(&self, mut program: Program, _: &mut Context) -> Result<Program, Error> {
        Splitter { depth: 0 }.visit_program_mut(&mut program);
        Ok(program)
    }
}

/// Each split nests a block one level further, so none is made below this depth.
const MAX_DEPTH: usize = 64;

struct Splitter {
    depth: usize,
}

impl VisitMut for Splitter {
    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if self.depth >= MAX_DEPTH {
            return;
        }
        let mut added = 0;
        while let StmtKind::If { cond, then, otherwise } = &mut stmt.kind
            && self.depth + added < MAX_DEPTH
            && split(cond, then, otherwise)
        {
            added += 1;
        }
        self.depth += 1;
        looped::walk_stmt_mut(self, stmt);
        self.depth -= 1;
    }
}

/// Moves the last part of the condition into a branch, if it can.
fn split(cond: &mut Expr, then: &mut Block, otherwise: &mut Block) -> bool {
    let is = |expr: &Expr, value| expr.kind == ExprKind::Bool { value };
    let (first, rest, branch) = match &mut cond.kind {
        ExprKind::Unary { op: UnaryOp::Not, operand }
            if matches!(operand.kind, ExprKind::Choose { .. }) =>
        {
            *cond = take(operand);
            std::mem::swap(then, otherwise);
            return true;
        }
        ExprKind::Choose { cond: first, then: rest, otherwise: no }
            if is(no, false) && is_jump(otherwise) =>
        {
            let inner = (take(rest), std::mem::take(then), otherwise.clone());
            (take(first), inner, then)
        }
        ExprKind::Choose { cond: first, then: yes, otherwise: rest }
            if is(yes, true) && is_jump(then) =>
        {
            let inner = (take(rest), then.clone(), std::mem::take(otherwise));
            (take(first), inner, otherwise)
        }
        _ => return false,
    };
    *cond = first;
    let (cond, then, otherwise) = rest;
    branch.push(Stmt { span: cond.span, kind: StmtKind::If { cond, then, otherwise } });
    true
}

fn take(expr: &mut Expr) -> Expr {
    Expr { kind: std::mem::replace(&mut expr.kind, ExprKind::Null), ..*expr }
}

/// Whether a block holds nothing but a jump.
fn is_jump(block: &[Stmt]) -> bool {
    use ExprKind::{Bool, Int, Null, Var};
    let [Stmt { kind, .. }] = block else { return block.is_empty() };
    match kind {
        StmtKind::Break | StmtKind::Continue | StmtKind::Return { value: None } => true,
        StmtKind::Return { value: Some(value) } => {
            matches!(value.kind, Int { .. } | Bool { .. } | Null | Var { .. })
        }
        _ => false,
    }
}
