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

use crate::framework::Span;
use crate::lang::si::{Local, Prelude, Type, counted, mangled};

/// The counter of the innermost loop, if that is a `for`.
type Counter = Option<(Local, Type)>;

#[sic::pass(mangled -> counted, by_pieces, known_as("desugaring"))]
pub mod lower_for {
    fn rewrite_stmt(stmt: Stmt, counter: Counter, prelude: &mut Prelude<Stmt>) -> Stmt {
        match stmt {
            For(start, end, binding, raw!(body)) => {
                count(start, end, |index| Stmt::binding(binding, index), body, prelude, span)
            }
            ForEach(sequence, binding, raw!(body)) => {
                let ty = binding.ty;
                let (place, array) = (sequence.span, prelude.bind(sequence));
                let start = Int(0).with(span = place, ty = Type::Int);
                let end = Length(array.clone()).with(span = place, ty = Type::Int);
                let element =
                    |index| Stmt::binding(binding, Index(array, index).with(span = place));
                count(start, end, element, body, prelude, span)
            }
            While(cond, raw!(body)) => {
                let counter = None;
                While(cond, rewrite!(body))
            }
            Continue => {
                // With the span of the `for`, a debugger would show that line before this one.
                prelude.block.extend(counter.map(|(name, ty)| increment(name, ty, span)));
                Continue
            }
        }
    }

    /// A loop in which each iteration starts with the statement that `first` makes of the counter.
    fn count(
        start: Expr,
        end: Expr,
        first: impl FnOnce(Expr) -> Stmt,
        body: mangled::Block,
        prelude: &mut Prelude<Stmt>,
        span: Span,
    ) -> Stmt {
        let (ty, place) = (start.ty, start.span);
        let name = prelude.declare(start);
        let index = || Var(name).with(span = place);
        let cond = Expr::binary(index(), Less, prelude.bind(end));
        let counter = Some((name, ty));
        While(cond, [first(index()), ..rewrite!(body), increment(name, ty, place)])
    }

    fn increment(counter: Local, ty: Type, span: Span) -> Stmt {
        Assign(counter, Binary(Add, Var(counter), Int(1)))
    }
}
