//! Assignment conversion: moves to the heap each variable that is both assigned and used by a
//! closure.
//!
//!     let n = 0;                            =>    let n = box(0);
//!     let f = fn(): void { n = n + 1; };          let f = fn(): void { *n = *n + 1; };
//!
//! A box is an object on the heap that holds one value. The variable itself then never changes, so
//! a closure can copy it and still share what is in the box.
//!
//! See Kranz and others, "ORBIT: An Optimizing Compiler for Scheme" (1986), and Siek, Essentials of
//! Compilation, "Lexically Scoped Functions".

use crate::framework::{Context, Error, Pass, Span, Supply, Table};
use crate::lang::si::boxed::{self, Binding, Block, Expr, ExprKind, Function, Program, Rewrite};
use crate::lang::si::boxed::{Stmt, StmtKind};
use crate::lang::si::counted::{self, Visit};
use crate::lang::si::{Local, Type};

#[sic::pass(known_as("assignment conversion", "boxing"))]
pub struct BoxVariables;

impl Pass for BoxVariables {
    const NAME: &'static str = "box-variables";
    const BY_PIECES: bool = true;
    type Input = counted::Program;
    type Output = Program;

    fn run(&self, program: counted::Program, _: &mut Context) -> Result<Program, Error> {
        let locals = Supply::default();
        Ok(Boxer { uses: locals.table(Uses::default()), locals }.rewrite_program(program))
    }
}

/// What a function does with one variable.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// How many closures enclose its declaration.
    depth: usize,
    is_assigned: bool,
    is_captured: bool,
}

struct Survey {
    uses: Table<Local, Uses>,
    depth: usize,
}

impl Visit<'_> for Survey {
    fn visit_binding(&mut self, binding: &Binding) {
        self.uses[binding.name].depth = self.depth;
    }

    fn visit_var(&mut self, &var: &Local) {
        self.uses[var].is_captured |= self.uses[var].depth < self.depth;
    }

    fn visit_stmt(&mut self, stmt: &counted::Stmt) {
        if let counted::StmtKind::Assign { var, .. } = stmt.kind {
            self.uses[var].is_assigned = true;
        }
        counted::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &counted::Expr) {
        let levels = usize::from(matches!(expr.kind, counted::ExprKind::Lambda { .. }));
        self.depth += levels;
        counted::walk_expr(self, expr);
        self.depth -= levels;
    }
}

struct Boxer {
    uses: Table<Local, Uses>,
    locals: Supply<Local>,
}

impl Rewrite for Boxer {
    fn rewrite_function(&mut self, function: counted::Function) -> Function {
        let mut survey = Survey { uses: function.locals.table(Uses::default()), depth: 0 };
        survey.visit_function(&function);
        (self.uses, self.locals) = (survey.uses, function.locals.clone());
        let mut function = boxed::rebuild_function(self, function);
        self.box_params(&mut function.params, &mut function.body);
        Function { locals: self.locals.clone(), ..function }
    }

    fn rewrite_expr_lambda(
        &mut self,
        mut params: Vec<Binding>,
        result: Type,
        body: counted::Block,
        end_span: Span,
    ) -> ExprKind {
        let mut body = self.rewrite_block(body);
        self.box_params(&mut params, &mut body);
        ExprKind::Lambda { params, result, body, end_span }
    }

    fn rewrite_stmt_let(&mut self, init: counted::Expr, binding: Binding) -> StmtKind {
        let init = self.rewrite_expr(init);
        let init = if self.needs_box(binding.name) { new_box(init) } else { init };
        StmtKind::Let { binding: Binding { ty: init.ty, ..binding }, init }
    }

    fn rewrite_stmt_assign(&mut self, var: Local, value: counted::Expr) -> StmtKind {
        let value = self.rewrite_expr(value);
        match self.needs_box(var) {
            true => StmtKind::Store { target: unbox(var, value.ty, value.span), value },
            false => StmtKind::Assign { var, value },
        }
    }

    fn rewrite_expr(&mut self, expr: counted::Expr) -> Expr {
        match expr.kind {
            counted::ExprKind::Var { name } if self.needs_box(name) => {
                unbox(name, expr.ty, expr.span)
            }
            _ => boxed::rebuild_expr(self, expr),
        }
    }
}

impl Boxer {
    fn needs_box(&self, var: Local) -> bool {
        self.uses[var].is_assigned && self.uses[var].is_captured
    }

    /// Callers pass plain values, so a parameter is boxed on entry, and gives its name to the box.
    fn box_params(&mut self, params: &mut [Binding], body: &mut Block) {
        let mut boxes = Vec::new();
        for Binding { name, ty, span } in params {
            if self.needs_box(*name) {
                let plain = self.locals.fresh_like(*name);
                boxes.push(Stmt::declare(*name, new_box(Expr::var(plain, *ty, *span))));
                *name = plain;
            }
        }
        body.splice(0..0, boxes);
    }
}

fn new_box(value: Expr) -> Expr {
    let (span, ty) = (value.span, Type::boxed(value.ty));
    Expr { kind: ExprKind::NewBox { value: Box::new(value) }, span, ty }
}

fn unbox(var: Local, ty: Type, span: Span) -> Expr {
    let cell = Box::new(Expr::var(var, Type::boxed(ty), span));
    Expr { kind: ExprKind::Unbox { cell }, span, ty }
}
