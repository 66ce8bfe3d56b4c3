//! Refuses, by name, the C that sic cannot compile and that the program still holds.
//!
//!     void f(void) { __asm__("nop"); }    =>    an error that names inline assembly
//!
//! That is inline assembly and objects that are too large. Types
//! that cannot even be checked, such as `_Complex`, were refused where they were used.

mod int128;

use rustc_hash::FxHashMap;

use crate::framework::{Context, Diagnostic, Os, Span};
use crate::lang::c::needed::{
    self, Expr, ExprKind, Function, Global, Linkage, Stmt, StmtKind, Visit,
};
use crate::lang::c::{Flag, Ident, Layouts, MAX_FRAME_BYTES, MAX_STATIC_BYTES, Type, supported};
use crate::lang::runtime;

#[sic::pass]
pub fn refuse_unsupported(program: needed::Program, cx: &mut Context) -> supported::Program {
    let is_windows = cx.settings.target.os == Os::Windows;
    let globals = program.globals.iter().filter(|_| is_windows);
    let linux_only = globals.filter_map(|it| Some((it.name, linux_only(it)?))).collect();
    let layouts = Layouts::new(&program.records);
    Inspector { layouts, is_windows, linux_only, static_bytes: 0, frame_bytes: 0, cx }
        .visit_program(&program);
    int128::refuse_on_windows(&program, cx);
    let needed::Program { records, globals, functions, debug } = program;
    supported::Program { records, globals, functions, debug }
}

/// What to call a function that would need more of Windows's unwind tables than sic writes.
fn linux_only(global: &Global) -> Option<&'static str> {
    match global.is_alloca() {
        true => Some("alloca"),
        false => global.flags.has(Flag::ReturnsTwice).then(|| global.name.text().as_str()),
    }
}

struct Inspector<'a> {
    layouts: Layouts,
    is_windows: bool,
    /// The functions that the target lacks, each with its name for messages.
    linux_only: FxHashMap<Ident, &'static str>,
    static_bytes: u64,
    frame_bytes: u64,
    cx: &'a mut Context,
}

impl Inspector<'_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.cx.report(Diagnostic::error(message).label(span, ""));
    }

    fn reserve(&mut self, ty: Type) {
        self.frame_bytes = self.frame_bytes.saturating_add(self.layouts.size(ty).unwrap_or(0));
    }

    /// Checks the type of an argument or a result.
    fn passed(&mut self, ty: Type, span: Span) {
        if self.layouts.align(ty.bare()) > 16 {
            self.refuse(
                span,
                format!(
                    "passing or returning `{ty}`, which is aligned past 16 bytes, is not supported"
                ),
            );
        } else if ty.as_record().is_some() {
            self.reserve(ty);
        }
    }
}

impl Visit<'_> for Inspector<'_> {
    fn visit_global(&mut self, global: &Global) {
        // The optimiser knows what the functions of the runtime do.
        if global.linkage != Linkage::Imported && runtime::defines(global.symbol.as_str()) {
            self.refuse(
                global.span,
                format!("the name `{}` belongs to sic's runtime", global.symbol),
            );
        }
        if global.linkage != Linkage::Imported && self.static_bytes <= MAX_STATIC_BYTES {
            self.static_bytes += self.layouts.size(global.ty).unwrap_or(0);
            if self.static_bytes > MAX_STATIC_BYTES {
                self.refuse(
                    global.span,
                    format!("static variables may take at most {} MiB", MAX_STATIC_BYTES >> 20),
                );
            }
        }
        needed::walk_global(self, global);
    }

    fn visit_function(&mut self, function: &Function) {
        self.frame_bytes = 0;
        let passed = function.params.iter().map(|param| param.ty).chain([function.result]);
        passed.for_each(|ty| self.passed(ty, function.span));
        function.locals.iter().for_each(|local| self.reserve(local.ty));
        if self.is_windows && function.locals.iter().any(|local| local.ty.has_variable_size()) {
            self.refuse(function.span, "variable-length arrays are not supported on Windows");
        }
        needed::walk_function(self, function);
        if self.frame_bytes > MAX_FRAME_BYTES {
            self.refuse(
                function.span,
                format!("a function's objects may take at most {} MiB", MAX_FRAME_BYTES >> 20),
            );
        }
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        if stmt.kind == StmtKind::Asm {
            self.refuse(stmt.span, "`asm goto` is not supported");
        }
        needed::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Var { name } => {
                if let Some(name) = self.linux_only.get(name) {
                    self.refuse(expr.span, format!("`{name}` is not supported on Windows"));
                }
            }
            ExprKind::Call { args, .. } => {
                let records =
                    args.iter().chain([expr]).filter(|value| value.ty.as_record().is_some());
                records.for_each(|value| self.passed(value.ty, value.span));
            }
            ExprKind::NextArg { .. } => self.passed(expr.ty, expr.span),
            ExprKind::Literal { .. } => self.reserve(expr.ty),
            _ => {}
        }
        needed::walk_expr(self, expr);
    }
}
