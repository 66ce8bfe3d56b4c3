//! Desugaring: turns each `for` into a `while` that counts.
//!
//!     for (i in a..b) {          let t.1 = a;
//!         body             =>    let t.2 = b;
//!     }                          while (t.1 < t.2) {
//!                                    let i = t.1;
//!                                    body
//!                                    t.1 = t.1 + 1;
//!                                }
//!
//! A loop over an array counts its indices. The body gets a copy of the counter, so it cannot
//! change the trip count, and a closure that is made in one iteration keeps that iteration's
//! variable. Each `continue` increments the counter first.
//!
//! See Nystrom, Crafting Interpreters, chapter 9.

use crate::framework::{Context, Error, Pass, Span, Supply};
use crate::lang::si::counted::{self, Binding, Block, Expr, ExprKind, Program, Rewrite};
use crate::lang::si::counted::{Stmt, StmtKind};
use crate::lang::si::{BinaryOp, Local, Prelude, Type, mangled};

#[sic::pass(known_as("desugaring"))]
pub struct LowerFor;

impl Pass for LowerFor {
    const NAME: &'static str = "lower-for";
    const BY_PIECES: bool = true;
    type Input = mangled::Program;
    type Output = Program;

    fn run(&self, program: mangled::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Counting::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Counting {
    prelude: Prelude<Stmt>,
    /// The counter of the innermost loop, if that is a `for`.
    counter: Option<(Local, Type)>,
    /// The statement that is being rewritten.
    current_span: Span,
}

impl Rewrite for Counting {
    fn rewrite_stmt(&mut self, stmt: mangled::Stmt) -> Stmt {
        self.current_span = stmt.span;
        counted::rebuild_stmt(self, stmt)
    }

    fn rewrite_stmt_for(
        &mut self,
        start: mangled::Expr,
        end: mangled::Expr,
        binding: Binding,
        body: mangled::Block,
        _: Span,
    ) -> StmtKind {
        let (start, end) = (self.rewrite_expr(start), self.rewrite_expr(end));
        self.count(start, end, body, |counter| Stmt::declare(binding.name, counter))
    }

    fn rewrite_stmt_for_each(
        &mut self,
        sequence: mangled::Expr,
        Binding { name, ty, .. }: Binding,
        body: mangled::Block,
        _: Span,
    ) -> StmtKind {
        let sequence = self.rewrite_expr(sequence);
        let (span, array) = (sequence.span, Box::new(self.prelude.bind(sequence)));
        let length = Expr { kind: ExprKind::Length { array: array.clone() }, span, ty: Type::Int };
        self.count(Expr::int(0, Type::Int, span), length, body, |counter| {
            let kind = ExprKind::Index { array, index: Box::new(counter), op_span: span };
            Stmt::declare(name, Expr { kind, span, ty })
        })
    }

    fn rewrite_stmt_while(&mut self, cond: mangled::Expr, body: mangled::Block) -> StmtKind {
        let outer = self.counter.take();
        let kind = counted::rebuild_stmt_while(self, cond, body);
        self.counter = outer;
        kind
    }

    fn rewrite_stmt_continue(&mut self) -> StmtKind {
        // With the span of the `for`, a debugger would show that line before this one.
        self.prelude.block.extend(self.counter.map(|(name, ty)| step(name, ty, self.current_span)));
        StmtKind::Continue
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}

impl Counting {
    /// A loop in which each iteration starts with the statement that `first` makes of the counter.
    fn count(
        &mut self,
        start: Expr,
        end: Expr,
        body: mangled::Block,
        first: impl FnOnce(Expr) -> Stmt,
    ) -> StmtKind {
        let (ty, span) = (start.ty, start.span);
        let name = self.prelude.declare(start);
        let counter = || Expr::var(name, ty, span);
        let cond = Expr::binary(counter(), BinaryOp::Less, self.prelude.bind(end));

        let outer = self.counter.replace((name, ty));
        let mut iteration = vec![first(counter())];
        iteration.extend(self.rewrite_block(body));
        iteration.push(step(name, ty, span));
        self.counter = outer;
        StmtKind::While { cond, body: iteration }
    }
}

/// `counter = counter + 1;`
fn step(counter: Local, ty: Type, span: Span) -> Stmt {
    let next = Expr::binary(Expr::var(counter, ty, span), BinaryOp::Add, Expr::int(1, ty, span));
    Stmt::assign(counter, next)
}
