//! The promises of `uniquify` and `box-variables`: each variable is declared once and used only in
//! its scope, and no closure shares one that changes.

use super::{Stage, at};
use crate::Local;
use crate::any::{self, Binding, Block, Expr, ExprKind, Function, Stmt, StmtKind, Visit};
use sic_core::framework::{Table, Verdict, Violation};
use sic_core::require;

pub(super) fn verify(function: &Function, captures: &[Binding], stage: Stage) -> Verdict {
    let declared = function.locals.clone().unwrap_or_default().table(None);
    let mut names = Names { stage, declared, in_scope: Vec::new(), closures: 0, verdict: Ok(()) };
    captures.iter().for_each(|capture| names.visit_binding(capture));
    names.visit_function(function);
    names.verdict
}

#[derive(Clone, Copy, Default)]
struct Uses {
    out_of_scope: bool,
    assigned: bool,
    captured: bool,
}

#[derive(Clone, Copy)]
struct Declared {
    name: Local,
    /// How many closures enclose it.
    closures: usize,
    uses: Uses,
}

struct Names {
    stage: Stage,
    declared: Table<Local, Option<Declared>>,
    in_scope: Vec<Local>,
    closures: usize,
    verdict: Verdict,
}

impl Names {
    fn declare(&mut self, name: Local) -> Verdict {
        let supplied = self.declared.get(name).is_some();
        require!(supplied, "`{name}` is not from the function's supply of names");
        self.in_scope.push(name);
        let declared = Declared { name, closures: self.closures, uses: Uses::default() };
        let Some(earlier) = self.declared[name].replace(declared) else { return Ok(()) };
        Err(Violation::new(match earlier.name {
            other if other == name => format!("`{name}` is declared twice"),
            other => format!("`{name}` and `{other}` have the same number"),
        }))
    }

    fn mention(&mut self, name: Local, assigns: bool) -> Verdict {
        let declared = self.declared.get(name).copied().flatten().filter(|it| it.name == name);
        let Some(mut declared) = declared else {
            return Err(Violation::new(format!("`{name}` is used before any declaration of it")));
        };
        let uses = &mut declared.uses;
        require!(!uses.out_of_scope, "`{name}` is used outside its block");
        uses.assigned |= assigns;
        uses.captured |= declared.closures < self.closures;
        let needs_box = self.stage >= Stage::Boxed && uses.assigned && uses.captured;
        require!(!needs_box, "`{name}` is assigned, and a closure uses it");
        self.declared[name] = Some(declared);
        Ok(())
    }

    fn scope(&mut self, visit: impl FnOnce(&mut Names)) {
        let outer = self.in_scope.len();
        visit(self);
        for name in self.in_scope.drain(outer..) {
            self.declared[name].iter_mut().for_each(|declared| declared.uses.out_of_scope = true);
        }
    }
}

impl Visit<'_> for Names {
    fn visit_block(&mut self, block: &Block) {
        self.scope(|names| any::walk_block(names, block));
    }

    fn visit_binding(&mut self, binding: &Binding) {
        if self.verdict.is_ok() {
            self.verdict = self.declare(binding.name).map_err(at(binding, binding.span));
        }
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        if let (Ok(()), StmtKind::Assign { var, .. }) = (&self.verdict, &stmt.kind) {
            self.verdict = self.mention(*var, true).map_err(at(stmt, stmt.span));
        }
        match stmt.kind {
            StmtKind::For { .. } | StmtKind::ForEach { .. } => {
                self.scope(|names| any::walk_stmt(names, stmt));
            }
            _ => any::walk_stmt(self, stmt),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Var { name } if self.verdict.is_ok() => {
                self.verdict = self.mention(name, false).map_err(at(expr, expr.span));
            }
            ExprKind::Lambda { .. } => {
                self.closures += 1;
                self.scope(|names| any::walk_expr(names, expr));
                self.closures -= 1;
            }
            _ => any::walk_expr(self, expr),
        }
    }
}
