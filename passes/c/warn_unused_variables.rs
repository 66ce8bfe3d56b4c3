//! With `-Wall`, warns of a local variable that nothing mentions after its declaration.
//!
//!     int f(int n) {
//!         int twice = 2 * n;    =>    a warning, as `twice` is never used
//!         return n;
//!     }
//!
//! Such a variable is often left over, or another has been used in its place. An attribute such as
//! `unused`, on the variable or on its type, says that it is there for a reason.

use rustc_hash::FxHashSet;

use crate::framework::{Context, Diagnostic, Sources, Span};
use crate::lang::c::jumping::{
    self, Base, Expr, ExprKind, Program, Specifiers, Stmt, StmtKind, Storage, Visit,
};
use crate::lang::c::{Ident, Warner, Warning};

#[sic::pass(tolerates_errors)]
pub fn warn_unused_variables(program: Program, cx: &mut Context) -> Program {
    let warner = Warner::new(cx);
    if cx.error_count() > 0 || !warner.wants(Warning::UNUSED_VARIABLE) {
        return program;
    }
    let mut uses = Uses::default();
    uses.visit_program(&program);
    for (name, span) in uses.locals {
        if !uses.mentioned.contains(&name) && is_written_at(name, span, &cx.sources) {
            let warning = Diagnostic::warning(format!("`{}` is never used", name.text()))
                .label(span, "")
                .help("remove it, or see whether another variable is used in its place");
            warner.report(Warning::UNUSED_VARIABLE, warning);
        }
    }
    program
}

/// If it is not, a macro has declared it, and may use it only in other configurations.
fn is_written_at(name: Ident, span: Span, sources: &Sources) -> bool {
    let text = sources.find(span.start).map(|(file, offset)| &file.text[offset..]);
    text.is_some_and(|text| text.starts_with(name.text().as_str()))
}

#[derive(Default)]
struct Uses {
    locals: Vec<(Ident, Span)>,
    mentioned: FxHashSet<Ident>,
    /// The `typedef`s and tags that have attributes.
    excused_types: FxHashSet<Ident>,
}

impl Uses {
    fn excuses(&self, specifiers: &Specifiers) -> bool {
        let has_excused_type = match &specifiers.base {
            Base::Named { name } | Base::Record { tag: name, .. } => {
                self.excused_types.contains(name)
            }
            _ => false,
        };
        has_excused_type || !specifiers.attributes.is_empty()
    }
}

impl Visit<'_> for Uses {
    fn visit_stmt(&mut self, stmt: &Stmt) {
        jumping::walk_stmt(self, stmt);
        let StmtKind::Declare { specifiers, declarators } = &stmt.kind else { return };
        for declarator in declarators {
            // Members, and all that has linkage, have no number.
            let Some(name) = declarator.name.filter(|name| !name.has_linkage()) else { continue };
            let is_excused = self.excuses(specifiers) || !declarator.attributes.is_empty();
            match (specifiers.storage == Some(Storage::Typedef), is_excused) {
                (true, true) => _ = self.excused_types.insert(name),
                (false, false) => self.locals.push((name, declarator.span)),
                _ => {}
            }
        }
    }

    fn visit_base(&mut self, base: &Base) {
        if let Base::Record { tag, attributes, .. } = base
            && !attributes.is_empty()
        {
            self.excused_types.insert(*tag);
        }
        jumping::walk_base(self, base);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        if let ExprKind::Var { name } = expr.kind {
            self.mentioned.insert(name);
        }
        jumping::walk_expr(self, expr);
    }
}
