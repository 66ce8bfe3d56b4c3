//! Checks that no `switch` has the same case twice, or two `default`s.
//!
//!     switch (n) { case 2: case 1 + 1: ; }    =>    an error, as two cases are 2
//!
//! It must follow `check-types`, since two values may become equal only as they are converted.
//!
//! See the C17 standard, 6.8.4.2.

use rustc_hash::FxHashMap;

use crate::framework::{Context, Diagnostic};
use crate::lang::c::cased;
use crate::lang::c::typed::{self, Stmt, StmtKind, Visit};

#[sic::pass(tolerates_errors)]
pub fn check_cases(program: typed::Program, cx: &mut Context) -> cased::Program {
    Switches { cx }.visit_program(&program);
    let typed::Program { records, globals, functions, debug } = program;
    cased::Program { records, globals, functions, debug }
}

struct Switches<'a> {
    cx: &'a mut Context,
}

impl Visit<'_> for Switches<'_> {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        if let StmtKind::Dispatch { arms, .. } = &stmt.kind {
            let mut seen = FxHashMap::default();
            for arm in arms {
                let value = arm.value.as_ref().and_then(typed::Expr::as_exact);
                if let Some(first) = seen.insert(value, arm.span) {
                    let what = value
                        .map_or("a `default`".to_owned(), |value| format!("a case for {value}"));
                    let mistake = Diagnostic::error(format!("this `switch` already has {what}"));
                    self.cx.report(mistake.label(arm.span, "").related(first, "first here"));
                }
            }
        }
        typed::walk_stmt(self, stmt);
    }
}
