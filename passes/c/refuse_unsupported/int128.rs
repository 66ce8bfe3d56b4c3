//! What cannot be done with an `__int128` on Windows.
//!
//! There gcc returns one in a vector register, unlike the record that `lower-int128` makes of it.
//! So no function can return one, and libgcc cannot be asked to divide or convert one.

use crate::framework::{Context, Diagnostic, Os, Span};
use crate::lang::c::needed::{self, Expr, ExprKind, Function, Program, Visit};
use crate::lang::c::{BinaryOp, Type};

pub fn refuse_on_windows(program: &Program, cx: &mut Context) {
    if cx.settings.target.os == Os::Windows {
        Inspector { cx }.visit_program(program);
    }
}

struct Inspector<'a> {
    cx: &'a mut Context,
}

impl Inspector<'_> {
    fn refuse(&mut self, what: &str, span: Span) {
        let message = format!("{what} an `__int128` is not supported on Windows");
        self.cx.report(Diagnostic::error(message).label(span, ""));
    }
}

fn mix_float_and_int128(a: Type, b: Type) -> bool {
    (a.is_int128() && b.as_floating().is_some()) || (b.is_int128() && a.as_floating().is_some())
}

impl Visit<'_> for Inspector<'_> {
    fn visit_function(&mut self, function: &Function) {
        if function.result.is_int128() {
            self.refuse("returning", function.span);
        }
        needed::walk_function(self, function);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Call { .. } if expr.ty.is_int128() => self.refuse("returning", expr.span),
            ExprKind::Binary { op: BinaryOp::Div | BinaryOp::Rem, right: value, .. }
            | ExprKind::Update { op: BinaryOp::Div | BinaryOp::Rem, value, .. }
                if value.ty.is_int128() =>
            {
                self.refuse("dividing", expr.span)
            }
            ExprKind::Convert { operand: value } | ExprKind::Update { value, .. }
                if mix_float_and_int128(value.ty, expr.ty) =>
            {
                self.refuse("converting between a floating type and", expr.span)
            }
            _ => {}
        }
        needed::walk_expr(self, expr);
    }
}
