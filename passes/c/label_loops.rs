//! Turns `break`, `continue` and `case` into labels and jumps, and the three loops into one.
//!
//!     while (c) {            loop (c; ) {
//!         continue;    =>        goto next.1;
//!         break;                 goto done.2;
//!     }                          next.1:
//!                            }
//!                            done.2:
//!
//! A `switch` lists its cases, however deep in its body they are. No later pass then needs to know
//! what encloses a statement.
//!
//! See Sandler, Writing a C Compiler, chapter 8.

use crate::framework::{Context, Diagnostic, Span, Supply};
use crate::lang::c::labelled::{self, Arm};
use crate::lang::c::{Ident, resolved};
use crate::symbol;

/// What is known of the loops and `switch`es around a statement, with the innermost last.
#[derive(Default)]
struct Enclosing {
    labels: Supply<Ident>,
    /// Where `break` leads in each loop and `switch`. A label is made when it is needed.
    exits: Vec<Option<Ident>>,
    /// The same for `continue`.
    nexts: Vec<Option<Ident>>,
    /// The arms so far of each `switch`.
    switches: Vec<Vec<Arm>>,
}

#[sic::pass(resolved -> labelled, tolerates_errors, known_as("loop labelling", "loop labeling"))]
pub mod label_loops {
    fn rewrite_stmt(stmt: Stmt, around: &mut Enclosing, cx: &mut Context) -> Stmt {
        match stmt {
            While(cond, raw!(body)) => {
                let (body, exit) = loop_body(body, around, cx, span);
                with_exit(Loop(true, Some(cond), None, body), exit, span)
            }
            DoWhile(raw!(body), cond) => {
                let (body, exit) = loop_body(body, around, cx, span);
                with_exit(Loop(false, Some(cond), None, body), exit, span)
            }
            For(init, cond, step, raw!(body)) => {
                let (body, exit) = loop_body(body, around, cx, span);
                Scope([..init, Loop(true, cond, step, body), ..exit], [])
            }
            Switch(value, raw!(body)) => {
                around.exits.push(None);
                around.switches.push(Vec::new());
                let body = rewrite!(body);
                let arms = around.switches.pop().unwrap_or_default();
                let exit = around.exits.pop().flatten().map(|label| Label(label));
                with_exit(Dispatch(value, body, arms), exit, span)
            }
            Case(value) => match around.switches.last_mut() {
                Some(arms) => {
                    let text = if value.is_some() { symbol!("case") } else { symbol!("default") };
                    let label = around.labels.fresh(text);
                    arms.push(Arm(value, label));
                    Label(label)
                }
                None => misplaced("this label is not inside a `switch`", cx, span),
            },
            Break => match around.exits.last_mut() {
                Some(exit) => {
                    Goto(*exit.get_or_insert_with(|| around.labels.fresh(symbol!("done"))))
                }
                None => misplaced("`break` is not inside a loop or a `switch`", cx, span),
            },
            Continue => match around.nexts.last_mut() {
                Some(next) => {
                    Goto(*next.get_or_insert_with(|| around.labels.fresh(symbol!("next"))))
                }
                None => misplaced("`continue` is not inside a loop", cx, span),
            },
        }
    }

    /// The body, which ends with the label for its `continue`s, and the label for its `break`s.
    fn loop_body(
        body: resolved::Block,
        around: &mut Enclosing,
        cx: &mut Context,
        span: Span,
    ) -> (Block, Option<Stmt>) {
        around.exits.push(None);
        around.nexts.push(None);
        let mut body = rewrite!(body);
        if let Some(label) = around.nexts.pop().flatten() {
            // A `continue` leaves the scope of what the body declares.
            if body.iter().any(|stmt| matches!(stmt.kind, labelled::StmtKind::Declare { .. })) {
                body = vec![Scope(body, [])];
            }
            body.push(Label(label));
        }
        (body, around.exits.pop().flatten().map(|label| Label(label)))
    }

    fn with_exit(stmt: Stmt, exit: Option<Stmt>, span: Span) -> Stmt {
        match exit {
            Some(label) => Scope([stmt, label], []),
            None => stmt,
        }
    }

    fn misplaced(message: &str, cx: &mut Context, span: Span) -> Stmt {
        cx.report(Diagnostic::error(message).label(span, ""));
        Scope([], [])
    }
}
