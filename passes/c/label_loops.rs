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

use crate::framework::{Context, Diagnostic, Error, Pass, Span, Supply};
use crate::lang::c::labelled::{Arm, Program, Rewrite, Stmt, StmtKind};
use crate::lang::c::{Ident, resolved};
use crate::symbol;

#[sic::pass(known_as("loop labelling", "loop labeling"))]
pub struct LabelLoops;

impl Pass for LabelLoops {
    const NAME: &'static str = "label-loops";
    const TOLERATES_ERRORS: bool = true;
    type Input = resolved::Program;
    type Output = Program;

    fn run(&self, program: resolved::Program, cx: &mut Context) -> Result<Program, Error> {
        let (labels, exits, nexts, switches) = Default::default();
        Ok(Labeller { labels, exits, nexts, switches, cx }.rewrite_program(program))
    }
}

struct Labeller<'a> {
    labels: Supply<Ident>,
    /// Where `break` leads in each enclosing loop and `switch`. A label is made when it is needed.
    exits: Vec<Option<Ident>>,
    /// The same for `continue`.
    nexts: Vec<Option<Ident>>,
    /// The arms so far of each enclosing `switch`.
    switches: Vec<Vec<Arm>>,
    cx: &'a mut Context,
}

type Clause = Option<Box<resolved::Expr>>;

impl Labeller<'_> {
    fn repeat(
        &mut self,
        tests_first: bool,
        cond: Clause,
        step: Clause,
        body: resolved::Block,
        span: Span,
    ) -> StmtKind {
        let [cond, step] = [cond, step].map(|part| part.map(|it| Box::new(self.rewrite_expr(*it))));
        self.exits.push(None);
        self.nexts.push(None);
        let mut body = self.rewrite_block(body);
        body.extend(
            self.nexts.pop().flatten().map(|label| Stmt { kind: StmtKind::Label { label }, span }),
        );
        self.with_exit(StmtKind::Loop { tests_first, cond, step, body }, span)
    }

    /// The statement, and after it the label that its `break`s lead to.
    fn with_exit(&mut self, kind: StmtKind, span: Span) -> StmtKind {
        let Some(label) = self.exits.pop().flatten() else { return kind };
        StmtKind::Scope {
            body: vec![Stmt { kind, span }, Stmt { kind: StmtKind::Label { label }, span }],
            locals: Vec::new(),
        }
    }

    fn misplaced(&mut self, span: Span, message: &str) -> StmtKind {
        self.cx.report(Diagnostic::error(message).label(span, ""));
        StmtKind::Scope { body: Vec::new(), locals: Vec::new() }
    }
}

impl Rewrite for Labeller<'_> {
    fn rewrite_stmt_while(
        &mut self,
        cond: resolved::Expr,
        body: resolved::Block,
        span: Span,
    ) -> StmtKind {
        self.repeat(true, Some(Box::new(cond)), None, body, span)
    }

    fn rewrite_stmt_do_while(
        &mut self,
        body: resolved::Block,
        cond: resolved::Expr,
        span: Span,
    ) -> StmtKind {
        self.repeat(false, Some(Box::new(cond)), None, body, span)
    }

    fn rewrite_stmt_for(
        &mut self,
        init: resolved::Block,
        cond: Clause,
        step: Clause,
        body: resolved::Block,
        span: Span,
    ) -> StmtKind {
        let mut statements = self.rewrite_block(init);
        match self.repeat(true, cond, step, body, span) {
            StmtKind::Scope { body, .. } => statements.extend(body),
            kind => statements.push(Stmt { kind, span }),
        }
        StmtKind::Scope { body: statements, locals: Vec::new() }
    }

    fn rewrite_stmt_switch(
        &mut self,
        value: resolved::Expr,
        body: resolved::Block,
        span: Span,
    ) -> StmtKind {
        let value = self.rewrite_expr(value);
        self.exits.push(None);
        self.switches.push(Vec::new());
        let body = self.rewrite_block(body);
        let arms = self.switches.pop().unwrap_or_default();
        self.with_exit(StmtKind::Dispatch { value, body, arms }, span)
    }

    fn rewrite_stmt_case(&mut self, value: Option<resolved::Expr>, span: Span) -> StmtKind {
        let value = value.map(|value| self.rewrite_expr(value));
        let Some(arms) = self.switches.last_mut() else {
            return self.misplaced(span, "this label is not inside a `switch`");
        };
        let label =
            self.labels.fresh(if value.is_some() { symbol!("case") } else { symbol!("default") });
        arms.push(Arm { value, label, span });
        StmtKind::Label { label }
    }

    fn rewrite_stmt_break(&mut self, span: Span) -> StmtKind {
        match self.exits.last_mut() {
            Some(exit) => StmtKind::Goto {
                label: *exit.get_or_insert_with(|| self.labels.fresh(symbol!("done"))),
            },
            None => self.misplaced(span, "`break` is not inside a loop or a `switch`"),
        }
    }

    fn rewrite_stmt_continue(&mut self, span: Span) -> StmtKind {
        match self.nexts.last_mut() {
            Some(next) => StmtKind::Goto {
                label: *next.get_or_insert_with(|| self.labels.fresh(symbol!("next"))),
            },
            None => self.misplaced(span, "`continue` is not inside a loop"),
        }
    }
}
