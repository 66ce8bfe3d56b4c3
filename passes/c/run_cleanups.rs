//! Copies each deferred action to every way out of its block, the latest action first.
//!
//!     { defer close(&f);               {
//!       if (n) goto out;                 if (n) { close(&f); goto out; }
//!       if (m) return read(f);    =>     if (m) { result = read(f); close(&f); return result; }
//!     }                                  close(&f);
//!     out:                             }
//!                                      out:
//!
//! The attribute `cleanup` defers a call, and a variable-length array defers the freeing of its
//! memory. C++ runs destructors in the same way. `break` and `continue` are already jumps, and a
//! jump runs the actions of just those blocks that its label is not in. The value of a `return` or of
//! a statement expression is computed first, because an action may destroy what it needs.
//!
//! As with gcc, `longjmp` and a computed `goto` run no actions.

use std::mem::take;

use crate::lang::c::supported::{self, Block, Expr, ExprKind, Program, Stmt, StmtKind, VisitMut};
use crate::lang::c::{Additions, Regions};

#[sic::pass(known_as("cleanup insertion", "scope exit", "defer lowering"))]
pub fn run_cleanups(mut program: Program) -> Program {
    let mut additions = Additions::new("__result");
    for function in &mut program.functions {
        let regions = Regions::new(function, |kind| matches!(kind, StmtKind::Defer { .. }));
        if regions.is_empty() {
            continue;
        }
        let result = (!function.result.is_void())
            .then(|| additions.local(function.result.bare(), function.span));
        Exits { regions, additions: &mut additions, result, deferred: Vec::new(), seen: 0 }
            .visit_function_mut(function);
        additions.declare_locals(function);
    }
    program
}

struct Exits<'a> {
    regions: Regions,
    additions: &'a mut Additions,
    /// The local that keeps the function's result while the actions run.
    result: Option<Expr>,
    /// The actions that are due at this point, earliest first, each with the number of its region.
    deferred: Vec<(usize, Expr)>,
    /// How many regions have started.
    seen: usize,
}

impl Exits<'_> {
    /// Rewrites the statements of a block, and leaves its own actions on top of `deferred`.
    fn statements(&mut self, block: &mut Block) {
        for mut stmt in take(block) {
            supported::walk_stmt_mut(self, &mut stmt);
            let staying = match &mut stmt.kind {
                StmtKind::Defer { action } => {
                    self.deferred.push((self.seen, action.take()));
                    self.seen += 1;
                    continue;
                }
                StmtKind::Goto { label } => {
                    self.deferred.partition_point(|&(region, _)| self.regions.holds(region, *label))
                }
                StmtKind::Return { value } if !self.deferred.is_empty() => {
                    if let Some((value, result)) = value.as_mut().zip(self.result.clone()) {
                        let computed = std::mem::replace(value, result.clone());
                        block.push(Stmt::eval(result.assigned(computed)));
                    }
                    0
                }
                _ => self.deferred.len(),
            };
            block.extend(self.actions(staying));
            block.push(stmt);
        }
    }

    /// The statements that run all the actions that are due but the first `staying`.
    fn actions(&self, staying: usize) -> impl Iterator<Item = Stmt> {
        self.deferred[staying..].iter().rev().map(|(_, action)| Stmt::eval(action.clone()))
    }

    /// Ends a block, outside which `outer` actions are due.
    fn close(&mut self, block: &mut Block, outer: usize) {
        let last = block.last().map(|stmt| &stmt.kind);
        if !matches!(last, Some(StmtKind::Return { .. } | StmtKind::Goto { .. })) {
            block.extend(self.actions(outer));
        }
        self.deferred.truncate(outer);
    }
}

impl VisitMut for Exits<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.deferred.len();
        self.statements(block);
        self.close(block, outer);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let ExprKind::Statements { body, value, .. } = &mut expr.kind else {
            return supported::walk_expr_mut(self, expr);
        };
        let outer = self.deferred.len();
        self.statements(body);
        value.iter_mut().for_each(|value| self.visit_expr_mut(value));
        if let Some(last) = value.take_if(|_| self.deferred.len() > outer) {
            if last.ty.is_void() {
                body.push(Stmt::eval(*last));
            } else {
                let (assignment, kept) = self.additions.save(*last);
                body.push(Stmt::eval(assignment));
                *value = Some(kept.into());
            }
        }
        self.close(body, outer);
    }
}
