//! Desugaring: turns `&&` and `||` into conditional expressions.
//!
//!     a && b    =>    a ? b : false
//!     a || b          a ? true : b
//!
//! These operators evaluate `b` only if `a` does not decide the result, which is called
//! short-circuit evaluation. A conditional expression does the same, so later passes need to know
//! only that form.
//!
//! See Siek, Essentials of Compilation, "Booleans and Conditionals", where the pass is called
//! shrink.

use crate::framework::{Context, Error, Pass, Span};
use crate::lang::si::choosing::{Expr, ExprKind, Program, Rewrite};
use crate::lang::si::{LogicalOp, Type, assigning};

#[sic::pass(known_as("short-circuit evaluation", "desugaring"))]
pub struct LowerShortCircuits;

impl Pass for LowerShortCircuits {
    const NAME: &'static str = "lower-short-circuits";
    const BY_PIECES: bool = true;
    type Input = assigning::Program;
    type Output = Program;

    fn run(&self, program: assigning::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(LowerShortCircuits.rewrite_program(program))
    }
}

impl Rewrite for LowerShortCircuits {
    fn rewrite_expr_logical(
        &mut self,
        op: LogicalOp,
        left: Box<assigning::Expr>,
        right: Box<assigning::Expr>,
        span: Span,
        ty: Type,
    ) -> ExprKind {
        let [cond, right] = [left, right].map(|operand| Box::new(self.rewrite_expr(*operand)));
        let literal = |value| Box::new(Expr { kind: ExprKind::Bool { value }, span, ty });
        match op {
            LogicalOp::And => ExprKind::Choose { cond, then: right, otherwise: literal(false) },
            LogicalOp::Or => ExprKind::Choose { cond, then: literal(true), otherwise: right },
        }
    }
}
