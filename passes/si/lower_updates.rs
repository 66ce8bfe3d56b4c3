//! Desugaring: turns each compound assignment into a plain one.
//!
//!     a[f()] += g();    =>    let t.1 = a;
//!                             let t.2 = f();
//!                             t.1[t.2] = t.1[t.2] + g();
//!
//! The target appears twice in the result, so its operands go into temporaries, and `f` is still
//! called once. Even the variable `a` is copied, because the right side may call a closure that
//! assigns to it. The target is checked twice, and the optimiser drops the second check.
//!
//! The Java Language Specification, chapter 15, defines compound assignment in the same way.

use crate::framework::{Context, Error, Pass, Span, Supply};
use crate::lang::si::assigning::{Block, Expr, ExprKind, Program, Rewrite, Stmt, StmtKind};
use crate::lang::si::{BinaryOp, Local, Prelude, wrapped};

#[sic::pass(known_as("desugaring"))]
pub struct LowerUpdates;

impl Pass for LowerUpdates {
    const NAME: &'static str = "lower-updates";
    const BY_PIECES: bool = true;
    type Input = wrapped::Program;
    type Output = Program;

    fn run(&self, program: wrapped::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Updates::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Updates {
    prelude: Prelude<Stmt>,
}

impl Rewrite for Updates {
    fn rewrite_stmt_update(
        &mut self,
        target: wrapped::Expr,
        op: BinaryOp,
        value: wrapped::Expr,
        op_span: Span,
        span: Span,
    ) -> StmtKind {
        let mut target = self.rewrite_expr(target);
        let mut once = |operand: Box<Expr>| Box::new(self.prelude.bind(*operand));
        target.kind = match target.kind {
            ExprKind::Field { object, field, op_span } => {
                ExprKind::Field { object: once(object), field, op_span }
            }
            ExprKind::Index { array, index, op_span } => {
                ExprKind::Index { array: once(array), index: once(index), op_span }
            }
            variable => variable,
        };
        let (left, right) = (Box::new(target.clone()), Box::new(self.rewrite_expr(value)));
        let value =
            Expr { kind: ExprKind::Binary { op, left, right, op_span }, span, ty: target.ty };
        match target.kind {
            ExprKind::Var { name } => StmtKind::Assign { var: name, value },
            _ => StmtKind::Store { target, value },
        }
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}
