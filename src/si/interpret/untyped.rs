//! Tells whether a program can run before `type-check`.
//!
//! With no types but `int` and `bool`, a literal can only be an `int`, and a called name can only
//! mean a function. Anything more depends on what `type-check` finds.

use crate::Type;
use crate::any::{self, Expr, ExprKind, Function, Program, Stmt, StmtKind, Visit};

pub(super) fn needs_types(program: &Program) -> bool {
    let mut survey = Survey::default();
    survey.visit_program(program);
    let declares_more = !program.structs.is_empty()
        || !program.externs.is_empty()
        || !program.globals.is_empty()
        || program.constants.iter().any(|constants| !constants.is_empty());
    survey.lacks_types && (survey.goes_further || declares_more)
}

#[derive(Default)]
struct Survey {
    lacks_types: bool,
    goes_further: bool,
}

fn is_plain(ty: Type) -> bool {
    matches!(ty, Type::Int | Type::Bool | Type::Void)
}

impl Visit<'_> for Survey {
    fn visit_function(&mut self, function: &Function) {
        let mut types = function.params.iter().map(|param| param.ty).chain([function.result]);
        self.goes_further |= !types.all(is_plain);
        any::walk_function(self, function);
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        self.goes_further |= match &stmt.kind {
            StmtKind::Let { binding, .. } => !is_plain(binding.ty),
            StmtKind::For { binding, .. } => !matches!(binding.ty, Type::Int | Type::Unknown),
            StmtKind::ForEach { .. } => true,
            // It may name a function.
            StmtKind::Eval { value } => matches!(value.kind, ExprKind::Var { .. }),
            _ => false,
        };
        any::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.lacks_types |= expr.ty.is_none();
        self.goes_further |= match expr.kind {
            ExprKind::Int { value } => i32::try_from(value).is_err(),
            ExprKind::Bool { .. }
            | ExprKind::Var { .. }
            | ExprKind::Unary { .. }
            | ExprKind::Binary { .. }
            | ExprKind::Logical { .. }
            | ExprKind::Call { .. }
            | ExprKind::Contested { .. } => false,
            _ => true,
        };
        any::walk_expr(self, expr);
    }
}
