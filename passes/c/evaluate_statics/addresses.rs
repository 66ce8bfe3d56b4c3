//! The globals whose addresses are less constant than others.
//!
//! A thread-local variable has another address in each thread. That of a weak symbol may be null,
//! so a static variable can hold it, but cannot start from a test of it.

use rustc_hash::FxHashSet;

use crate::lang::c::converted::{self, Expr, ExprKind, Global, Linkage, Visit};
use crate::lang::c::{Constant, Evaluator, Ident, Type, UnaryOp};

pub struct Addresses {
    thread_local: FxHashSet<Ident>,
    maybe_null: FxHashSet<Ident>,
}

impl Addresses {
    pub fn new(globals: &[Global]) -> Addresses {
        let names = |wanted: fn(&&Global) -> bool| globals.iter().filter(wanted).map(|it| it.name);
        let maybe_null = names(|Global { linkage, linking, .. }| {
            *linkage == Linkage::Imported
                && linking.alias.is_none()
                && (linking.weak || linking.weak_reference)
        });
        let thread_local = names(|global| global.linking.thread_local);
        Addresses { thread_local: thread_local.collect(), maybe_null: maybe_null.collect() }
    }

    /// Whether the value that `evaluator` gives to `expr` holds whatever these addresses are.
    pub fn allow(&self, expr: &Expr, evaluator: Evaluator) -> bool {
        if self.thread_local.is_empty() && self.maybe_null.is_empty() {
            return true;
        }
        let mut tests = Tests { maybe_null: &self.maybe_null, evaluator, is_found: false };
        tests.visit_expr(expr);
        !tests.is_found && !points_into(&self.thread_local, expr, evaluator)
    }
}

fn points_into(names: &FxHashSet<Ident>, expr: &Expr, evaluator: Evaluator) -> bool {
    let Some(Constant::Address(base, _)) = evaluator.value(expr) else { return false };
    matches!(&base.kind, ExprKind::Var { name } if names.contains(name))
}

/// Looks for a test of an address that may be null.
struct Tests<'a> {
    maybe_null: &'a FxHashSet<Ident>,
    evaluator: Evaluator<'a>,
    is_found: bool,
}

impl Visit<'_> for Tests<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let tested = match &expr.kind {
            ExprKind::Binary { op, left, right } if op.is_comparison() => vec![left, right],
            ExprKind::Logical { left, right, .. } => vec![left, right],
            ExprKind::Conditional { cond, .. } => vec![cond],
            ExprKind::Unary { op: UnaryOp::Not | UnaryOp::Likely | UnaryOp::Unlikely, operand } => {
                vec![operand]
            }
            ExprKind::Convert { operand } if expr.ty.bare() == Type::BOOL => vec![operand],
            _ => Vec::new(),
        };
        self.is_found |= tested.iter().any(|it| points_into(self.maybe_null, it, self.evaluator));
        converted::walk_expr(self, expr);
    }
}
