//! Desugaring: turns each `while` into an endless loop that tests its condition and breaks.
//!
//!     while (c) {          loop {
//!         body       =>        if (c) {} else { break; }
//!     }                        body
//!                          }
//!
//! The condition is then inside the loop, so whatever `flatten` puts before it runs again in every
//! iteration.
//!
//! See Appel, Modern Compiler Implementation, chapter 7, which lays out a `while` in the same way.

use crate::framework::{Context, Error, Pass, Span};
use crate::lang::si::closed;
use crate::lang::si::looped::{Expr, ExprKind, Program, Rewrite, Stmt, StmtKind};

#[sic::pass(known_as("desugaring"))]
pub struct LowerLoops;

impl Pass for LowerLoops {
    const NAME: &'static str = "lower-loops";
    const BY_PIECES: bool = true;
    type Input = closed::Program;
    type Output = Program;

    fn run(&self, program: closed::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(LowerLoops.rewrite_program(program))
    }
}

impl Rewrite for LowerLoops {
    fn rewrite_stmt_while(&mut self, cond: Expr, body: closed::Block, _: Span) -> StmtKind {
        let mut body = self.rewrite_block(body);
        // A function may end with `while (true)`, so that loop must not gain an exit.
        if cond.kind != (ExprKind::Bool { value: true }) {
            let span = cond.span;
            let otherwise = vec![Stmt { kind: StmtKind::Break, span }];
            body.insert(0, Stmt { kind: StmtKind::If { cond, then: Vec::new(), otherwise }, span });
        }
        StmtKind::Loop { body }
    }
}
