//! Stands for the passes from `lower-methods` to `convert-closures`, in code that has no syntactic
//! sugar, built-in function, overload or closure.

use rustc_hash::FxHashSet;

use super::ABSENT;
use crate::framework::Shortcut;
use crate::lang::si::evaluated::{self, Visit};
use crate::lang::si::{BUILT_IN_NAMES, OUT, Type, closed};

#[sic::pass(evaluated -> closed)]
pub mod skip_desugaring {
    fn rewrite_program(program: Program) -> Program {
        let Program(structs, externs, globals, functions) = program;
        let (globals, functions) = (rewrite!(globals), rewrite!(functions));
        Program { structs, externs, globals, functions, closures: Vec::new() }
    }

    fn rewrite_stmt(stmt: Stmt) -> Stmt {
        match stmt {
            Update(..) | For(..) | ForEach(..) => unreachable!("{ABSENT}"),
        }
    }

    fn rewrite_expr(expr: Expr) -> Expr {
        match expr {
            Method(..) | Function(..) | Logical(..) | Lambda(..) => unreachable!("{ABSENT}"),
        }
    }
}

impl Shortcut for SkipDesugaring {
    fn applies(program: &evaluated::Program) -> bool {
        let externs = program.externs.iter().map(|it| it.name);
        let mut names = externs.chain(program.functions.iter().map(|it| it.name));
        let mut seen = FxHashSet::default();
        let has_overloads = names.any(|name| !seen.insert(name) || name.as_str() == OUT);
        let mut search = Search { has_found: has_overloads };
        search.visit_program(program);
        !search.has_found
    }
}

/// Looks for anything that one of those passes would change.
struct Search {
    has_found: bool,
}

#[sic::syntax(evaluated)]
impl Visit<'_> for Search {
    fn visit_stmt(&mut self, stmt: &evaluated::Stmt) {
        self.has_found |= matches!(stmt, Update(..) | For(..) | ForEach(..));
        if !self.has_found {
            evaluated::walk_stmt(self, stmt);
        }
    }

    fn visit_expr(&mut self, expr: &evaluated::Expr) {
        use evaluated::ExprKind as Kind;
        match &expr.kind {
            Kind::Int { .. } | Kind::Var { .. } => return,
            Kind::Method { .. } | Kind::Function { .. } => self.has_found = true,
            Kind::Logical { .. } | Kind::Lambda { .. } => self.has_found = true,
            Kind::Call { function, .. } => {
                self.has_found |= BUILT_IN_NAMES.contains(&function.as_str())
            }
            Kind::Binary { left, .. } => self.has_found |= left.ty == Type::Str,
            _ => {}
        }
        evaluated::walk_expr(self, expr);
    }
}
