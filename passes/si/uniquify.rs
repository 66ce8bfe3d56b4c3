//! Alpha-renaming: gives every variable a name that no other in its function has.
//!
//!     let x = 1;                           let x.1 = 1;
//!     { let x = x + 1; out(x); }     =>    { let x.2 = x.1 + 1; out(x.2); }
//!     out(x);                              out(x.1);
//!
//! An environment maps each name in scope to its new name, so no later pass needs to know about
//! shadowing. It also reports a variable that is not declared, or is declared twice in one scope.
//! See Siek, Essentials of Compilation, "Integers and Variables".

use crate::framework::{Context, Error, Pass, Supply, Symbol};
use crate::lang::si::surface::{self, ExprKind, StmtKind};
use crate::lang::si::unique::{self, Binding, Block, Expr, Function, Program, Rewrite, Stmt};
use crate::lang::si::{Environment, Local, Scope};

#[sic::pass(known_as("alpha-renaming", "alpha-conversion", "name resolution"))]
pub struct Uniquify;

impl Pass for Uniquify {
    const NAME: &'static str = "uniquify";
    const TOLERATES_ERRORS: bool = true;
    type Input = surface::Program;
    type Output = Program;

    fn run(&self, program: surface::Program, cx: &mut Context) -> Result<Program, Error> {
        Ok(Environment::translate(program, cx, |program, env| {
            Renamer { env, locals: Supply::default() }.rewrite_program(program)
        }))
    }
}

struct Renamer<'a> {
    env: Environment<'a>,
    locals: Supply<Local>,
}

impl Rewrite for Renamer<'_> {
    /// A declaration gets a fresh name. A `Let`'s initialiser comes first, and so cannot see it.
    fn rewrite_binding(&mut self, old: surface::Binding) -> Binding {
        let new = Binding { name: self.locals.fresh(old.name), ty: old.ty, span: old.span };
        self.env.declare(old.name, &new);
        new
    }

    /// A use gets the name of the innermost declaration.
    fn rewrite_var(&mut self, name: Symbol) -> Local {
        self.env.look_up(name).unwrap_or_else(|| self.env.non_local(name, &mut self.locals))
    }

    fn rewrite_block(&mut self, block: surface::Block) -> Block {
        self.in_scope(Scope::Block, |this| unique::rebuild_block(this, block))
    }

    fn rewrite_function(&mut self, function: surface::Function) -> Function {
        let surface::Function { name, params, result, body, export, span, end_span } = function;
        self.in_scope(Scope::Function, |this| {
            let params = params.into_iter().map(|param| this.rewrite_binding(param)).collect();
            let body = this.rewrite_block(body);
            let locals = std::mem::take(&mut this.locals);
            Function { name, params, result, body, export, span, end_span, locals }
        })
    }

    fn rewrite_stmt(&mut self, stmt: surface::Stmt) -> Stmt {
        self.env.span = stmt.span;
        let stmt = match stmt.kind {
            StmtKind::For { .. } | StmtKind::ForEach { .. } => {
                self.in_scope(Scope::Block, |this| unique::rebuild_stmt(this, stmt))
            }
            _ => unique::rebuild_stmt(self, stmt),
        };
        self.env.resolve_stmt(stmt)
    }

    fn rewrite_expr(&mut self, expr: surface::Expr) -> Expr {
        self.env.span = expr.span;
        let expr = match expr.kind {
            ExprKind::Lambda { .. } => {
                self.in_scope(Scope::Closure, |this| unique::rebuild_expr(this, expr))
            }
            _ => unique::rebuild_expr(self, expr),
        };
        self.env.resolve_expr(expr)
    }
}

impl Renamer<'_> {
    /// Rewrites something whose declarations end with it.
    fn in_scope<T>(&mut self, scope: Scope, rewrite: impl FnOnce(&mut Self) -> T) -> T {
        self.env.open(scope);
        let rewritten = rewrite(self);
        self.env.close();
        rewritten
    }
}
