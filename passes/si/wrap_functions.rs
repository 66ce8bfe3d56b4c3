//! Eta-expansion: turns a function that is used as a value into a closure that calls it.
//!
//!     apply(abs)    =>    apply(fn(t: int): int { return abs(t); })
//!
//! After this there is only one kind of function value, and a named function is free to keep the
//! platform's calling convention. The name comes from the eta rule of the lambda calculus: see
//! Barendregt, The Lambda Calculus: Its Syntax and Semantics.

use crate::framework::{Context, Error, Pass, Span, Supply, Symbol};
use crate::lang::si::wrapped::{Binding, Expr, ExprKind, Program, Rewrite, Stmt, StmtKind};
use crate::lang::si::{Local, Signature, Type, called};

#[sic::pass(known_as("eta-expansion"))]
pub struct WrapFunctions;

impl Pass for WrapFunctions {
    const NAME: &'static str = "wrap-functions";
    const BY_PIECES: bool = true;
    type Input = called::Program;
    type Output = Program;

    fn run(&self, program: called::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Wrapper::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Wrapper {
    locals: Supply<Local>,
}

impl Rewrite for Wrapper {
    fn rewrite_expr_function(&mut self, function: Symbol, span: Span, ty: Type) -> ExprKind {
        let Signature { params, result } =
            Signature::of(ty).expect("a function has a function type");
        let fresh = |&ty| Binding { name: self.locals.temporary(), ty, span };
        let params: Vec<Binding> = params.iter().map(fresh).collect();
        let args = params.iter().map(|param| Expr::var(param.name, param.ty, span)).collect();
        let call = Expr { kind: ExprKind::Call { function, args }, span, ty: result };
        let body = vec![Stmt { kind: StmtKind::Return { value: Some(call) }, span }];
        ExprKind::Lambda { params, result, body, end_span: span }
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.locals)
    }
}
