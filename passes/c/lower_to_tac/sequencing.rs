//! Finds unsequenced side effects: expressions that change a variable and use it again in no
//! defined order, as `a[i] = i++` does.
//!
//! Only scalar variables that are used by name are followed, and only through operands that are
//! sure to be evaluated. So an expression that is found is undefined whenever it runs.

use std::mem::{swap, take};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::c::Ident;
use crate::lang::c::low::{self, Expr, ExprKind, Function, Stmt, Visit};

/// The expressions, by their addresses in the tree.
pub fn unsequenced(function: &Function) -> FxHashSet<*const Expr> {
    let mut finder = Finder::default();
    finder.visit_function(function);
    finder.found
}

/// The most that an expression does to a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Read,
    /// It is written before a sequence point, and so before the expression has its value.
    Written,
    /// It is written, perhaps only after the expression has its value.
    Pending,
}

type Uses = FxHashMap<Ident, Use>;

#[derive(Default)]
struct Finder {
    /// Those of the expression that was visited last.
    uses: Uses,
    found: FxHashSet<*const Expr>,
}

impl Finder {
    fn uses_of(&mut self, expr: &Expr) -> Uses {
        self.visit_expr(expr);
        take(&mut self.uses)
    }

    /// The uses of operands that `parent` evaluates in any order.
    fn in_any_order<'a>(
        &mut self,
        parent: &Expr,
        operands: impl Iterator<Item = &'a Expr>,
    ) -> Uses {
        let mut all = Uses::default();
        for operand in operands {
            if merge(&mut all, self.uses_of(operand)) {
                self.found.insert(parent);
            }
        }
        all
    }

    /// The uses of an assignment, which is undefined if `value` does `too_much` to its target.
    fn assignment(&mut self, whole: &Expr, target: &Expr, value: &Expr, too_much: Use) -> Uses {
        let Some(name) = variable(target) else {
            return self.in_any_order(whole, [target, value].into_iter());
        };
        let mut uses = self.uses_of(value);
        if uses.insert(name, Use::Pending) >= Some(too_much) {
            self.found.insert(whole);
        }
        uses
    }
}

impl Visit<'_> for Finder {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        low::walk_stmt(self, stmt);
        self.uses.clear();
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.uses.clear();
        self.uses = match &expr.kind {
            // In `((int (*)[n])p)[i]`, the cast keeps the length that the indexing then reads.
            ExprKind::Var { name } if name.is_length() => Uses::default(),
            ExprKind::Var { .. } => variable(expr).map(|it| (it, Use::Read)).into_iter().collect(),
            ExprKind::AddressOf { place: lvalue } if variable(lvalue).is_some() => Uses::default(),
            ExprKind::Binary { left, right, .. } => {
                self.in_any_order(expr, [&**left, right].into_iter())
            }
            ExprKind::Call { callee, args } => {
                completed(self.in_any_order(expr, args.iter().chain([&**callee])))
            }
            ExprKind::Assign { target, value } => {
                self.assignment(expr, target, value, Use::Pending)
            }
            ExprKind::Update { target, value, .. } => {
                self.assignment(expr, target, value, Use::Written)
            }
            ExprKind::Comma { left, right } => {
                let mut uses = completed(self.uses_of(left));
                merge(&mut uses, self.uses_of(right));
                uses
            }
            ExprKind::Logical { left, right, .. } => {
                self.uses_of(right);
                completed(self.uses_of(left))
            }
            ExprKind::Conditional { cond, then, otherwise } => {
                self.uses_of(then);
                self.uses_of(otherwise);
                completed(self.uses_of(cond))
            }
            ExprKind::Statements { .. } | ExprKind::Literal { .. } => {
                low::walk_expr(self, expr);
                Uses::default()
            }
            // The other forms have one operand at most.
            _ => return low::walk_expr(self, expr),
        };
    }
}

fn variable(expr: &Expr) -> Option<Ident> {
    match expr.kind {
        ExprKind::Var { name } if expr.ty.is_scalar() => Some(name),
        _ => None,
    }
}

/// The same uses, after a sequence point.
fn completed(mut uses: Uses) -> Uses {
    uses.values_mut().for_each(|it| *it = Use::Written.min(*it));
    uses
}

/// Adds `more` to `uses`, and says whether one writes a variable that the other uses.
fn merge(uses: &mut Uses, mut more: Uses) -> bool {
    if more.len() > uses.len() {
        swap(uses, &mut more);
    }
    let mut clashes = false;
    for (name, new) in more {
        let old = uses.get(&name).copied();
        clashes |= old.is_some_and(|old| old.max(new) > Use::Read);
        uses.insert(name, old.map_or(new, |old| old.max(new)));
    }
    clashes
}
