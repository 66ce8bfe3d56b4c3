//! Stands for the passes from `insert-checks` to `lay-out-closures`, in code that makes no object
//! and looks into none.

use super::ABSENT;
use crate::framework::Shortcut;
use crate::lang::si::flat::{self, Visit};
use crate::lang::si::low;

#[sic::pass(flat -> low)]
pub mod skip_layout {
    fn rewrite_expr(expr: Expr) -> Expr {
        match expr {
            New(..) | NewArray(..) | Array(..) | NewBox(..) | Closure(..) => {
                unreachable!("{ABSENT}")
            }
            Field(..) | Index(..) | Length(..) | Unbox(..) | Apply(..) => unreachable!("{ABSENT}"),
        }
    }
}

impl Shortcut for SkipLayout {
    fn applies(program: &flat::Program) -> bool {
        let mut search = Search { has_found: !program.closures.is_empty() };
        search.visit_program(program);
        !search.has_found
    }
}

/// Looks for anything that one of those passes might change.
struct Search {
    has_found: bool,
}

impl Visit<'_> for Search {
    /// The operands are atoms, so there is no need to look further down.
    fn visit_expr(&mut self, expr: &flat::Expr) {
        use flat::ExprKind as Kind;
        self.has_found |= match &expr.kind {
            Kind::Int { .. } | Kind::Bool { .. } | Kind::Str { .. } | Kind::Null => false,
            Kind::Var { .. } | Kind::Global { .. } => false,
            Kind::Unary { .. } | Kind::Binary { .. } | Kind::Cast { .. } => false,
            // A reference that is passed to the runtime is first checked for null.
            Kind::Call { args, .. } => args.iter().any(|arg| arg.ty.is_nullable()),
            _ => true,
        };
    }
}
