//! The promise of `type-check`: each stated type is right, and is the one that its context asks for.

use super::at;
use super::declarations::Declared;
use crate::any::{self, Binding, Expr, ExprKind, Function, Program, Stmt, StmtKind, Visit};
use crate::{Local, Type};
use sic_core::framework::{Supply, Table, Verdict};
use sic_core::require;

pub(super) fn verify_globals(program: &Program, declared: &Declared) -> Verdict {
    let mut types = Types::new(declared, &Supply::default(), Type::Void);
    for global in program.constants.iter().flatten().chain(&program.globals) {
        types.visit_expr(&global.init);
        types.verdict.clone()?;
        expect(&global.init, global.ty).map_err(at(&global.name, global.span))?;
    }
    Ok(())
}

/// Checks a function whose variables are known to be declared before they are used.
pub(super) fn verify(function: &Function, captures: &[Binding], declared: &Declared) -> Verdict {
    let locals = function.locals.clone().unwrap_or_default();
    let mut types = Types::new(declared, &locals, function.result);
    captures.iter().for_each(|capture| types.visit_binding(capture));
    types.visit_function(function);
    types.verdict
}

pub(super) struct Types<'a> {
    pub declared: &'a Declared,
    pub vars: Table<Local, Type>,
    result: Type,
    verdict: Verdict,
}

pub(super) fn stated(expr: &Expr) -> Type {
    expr.ty.expect("the grammar of a typed language has `ty`")
}

pub(super) fn expect(expr: &Expr, wanted: Type) -> Verdict {
    let ty = stated(expr);
    require!(ty == wanted, "`{wanted}` is needed, but `{ty}` is given");
    Ok(())
}

impl<'a> Types<'a> {
    fn new(declared: &'a Declared, locals: &Supply<Local>, result: Type) -> Self {
        Types { declared, vars: locals.table(Type::Void), result, verdict: Ok(()) }
    }

    fn statement(&self, stmt: &StmtKind) -> Verdict {
        use StmtKind::*;
        match stmt {
            Let { init, binding } => expect(init, binding.ty),
            Assign { var, value } => expect(value, self.vars[*var]),
            Store { target, value } => {
                writable(target).and_then(|()| expect(value, stated(target)))
            }
            Update { target, op, value, .. } => {
                writable(target).and_then(|()| self.binary(*op, target, value).map(drop))
            }
            Return { value: Some(value) } => expect(value, self.result),
            Return { value: None } => {
                require!(self.result == Type::Void, "the function must return `{}`", self.result);
                Ok(())
            }
            If { cond, .. } | While { cond, .. } => expect(cond, Type::Bool),
            For { start, end, binding, .. } => {
                require!(binding.ty.is_integer(), "a loop cannot count in `{}`", binding.ty);
                expect(start, binding.ty).and_then(|()| expect(end, binding.ty))
            }
            ForEach { sequence, binding: Binding { ty, .. }, .. } => {
                let whole = stated(sequence);
                require!(whole.element() == Some(*ty), "`{whole}` is not made of `{ty}`");
                Ok(())
            }
            CheckNull { reference } => {
                require!(stated(reference).is_reference(), "only a reference can be null");
                Ok(())
            }
            CheckIndex { index, length } => {
                expect(index, Type::Int).and_then(|()| expect(length, Type::Int))
            }
            CheckLength { length } => expect(length, Type::Int),
            Eval { .. } | Scope { .. } | Loop { .. } | Break | Continue => Ok(()),
        }
    }
}

fn writable(target: &Expr) -> Verdict {
    if let ExprKind::Index { array, .. } | ExprKind::RawIndex { array, .. } = &target.kind {
        require!(stated(array) != Type::Str, "a `str` cannot be changed");
    }
    Ok(())
}

/// A node is checked after its parts, so that the blame falls on the innermost mistake.
impl Visit<'_> for Types<'_> {
    fn visit_binding(&mut self, binding: &Binding) {
        self.vars[binding.name] = binding.ty;
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        any::walk_stmt(self, stmt);
        if self.verdict.is_ok() {
            self.verdict = self.statement(&stmt.kind).map_err(at(stmt, stmt.span));
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let outer = self.result;
        if let ExprKind::Lambda { result, .. } = expr.kind {
            self.result = result;
        }
        any::walk_expr(self, expr);
        self.result = outer;
        if self.verdict.is_ok() {
            self.verdict = self.expression(expr).map_err(at(expr, expr.span));
        }
    }
}
