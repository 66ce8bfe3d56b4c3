//! Variable-length arrays: where their lengths are evaluated, and where they may stand.
//!
//!     int a[n][m];          =>    __length.1 = m; __length.2 = n; introduce a;
//!     (int (*)[n])p         =>    (__length.3 = n, (int (*)[__length.3])p)
//!     sizeof a              =>    __length.2 * __length.1 * 4
//!
//! A type cannot hold code. So checking one leaves the assignments of its lengths pending, and the
//! declaration or the expression that it is part of then takes them.

use super::declarations::Declaration;
use super::{Checked, Checker, Evaluation, written};
use crate::framework::{Diagnostic, Span};
use crate::lang::c::jumping::{Initialiser, Storage};
use crate::lang::c::typed::{Binding, Block, Expr, ExprKind, Function, Init, Stmt, StmtKind};
use crate::lang::c::{Ident, Regions, Type};

/// The variable lengths of the function that is being checked.
#[derive(Default)]
pub struct Lengths {
    /// How many locals hold one.
    pub count: u32,
    /// What must be evaluated for the types that were checked last.
    pub pending: Vec<Expr>,
    /// How many lists of parameters enclose the type that is being checked.
    pub prototypes: usize,
}

impl Checker<'_> {
    /// The type of an array whose length is not constant. `[*]` has no `length`.
    pub(super) fn variable_array(
        &mut self,
        element: Type,
        length: Option<Expr>,
        span: Span,
    ) -> Checked<Type> {
        let (span, in_prototype) =
            (length.as_ref().map_or(span, |it| it.span), self.lengths.prototypes > 0);
        self.require(
            length.is_some() || in_prototype,
            span,
            "`[*]` can stand only in a prototype",
        )?;
        let message = "this length is not constant, as it must be outside a function";
        self.require(self.frame.is_some() || in_prototype, span, message)?;
        self.lengths.count += 1;
        let name = Ident::length(self.lengths.count);
        let local = Expr { kind: ExprKind::Var { name }, ty: Type::LONG, span };
        self.lengths.pending.extend(length.map(|length| local.assigned(length)));
        Ok(element.variable_array(name))
    }

    /// Fails unless the type has a size, which may be variable.
    pub(super) fn require_complete(&mut self, ty: Type, span: Span) -> Checked<()> {
        self.size(ty.fixed_element(), span).map(drop)
    }

    /// Checks an expression, which evaluates the lengths in its types before anything else.
    pub(super) fn expr(&mut self, expr: written::Expr) -> Checked<Expr> {
        let outer = self.lengths.pending.len();
        let expr = self.bare_expr(expr)?;
        if self.lengths.pending.len() == outer {
            return Ok(expr);
        }
        let lengths = self.lengths.pending.split_off(outer);
        // `sizeof(int (*)[n])` and `_Alignof(int[n])` are constants.
        if expr.as_int().is_some() && !expr.ty.is_variably_modified() {
            return Ok(expr);
        }
        let after_lengths =
            |last: Expr| lengths.into_iter().rfold(last, |rest, length| length.then(rest));
        Ok(if expr.is_lvalue() {
            after_lengths(expr.address()).deref()
        } else {
            after_lengths(expr)
        })
    }

    /// Adds to `block` the evaluation of what is pending, but for the first `outer` lengths.
    pub(super) fn evaluate_lengths(&mut self, outer: usize, block: &mut Block) {
        block.extend(self.lengths.pending.drain(outer..).map(Stmt::eval));
    }

    /// Has the operand of `sizeof` or `typeof` evaluated after all, and gives its type.
    pub(super) fn evaluate_operand(&mut self, operand: Expr) -> Type {
        let ty = operand.ty;
        if !matches!(operand.kind, ExprKind::Var { .. }) {
            self.lengths.pending.push(operand);
        }
        ty
    }

    /// The result of `sizeof`, if it is not constant.
    pub(super) fn variable_size(&mut self, ty: Type, span: Span) -> Checked<Option<Expr>> {
        let size = self.layouts.variable_size(ty, span);
        if size.is_some() && self.evaluation != Evaluation::Never {
            self.require_running(span)?;
        }
        Ok(size)
    }

    /// The statement that starts the scope of a name whose type is variably modified.
    pub(super) fn introduce(&mut self, declaration: &Declaration) -> Checked<Stmt> {
        let &Declaration { name, described, storage, span, .. } = declaration;
        let message = "the type of a function or an `extern` cannot hold a variable length";
        self.require(!name.has_linkage(), span, message)?;
        let is_static_array = storage == Some(Storage::Static) && described.ty.has_variable_size();
        self.require(!is_static_array, span, "a `static` array cannot have a variable length")?;
        Ok(Stmt { kind: StmtKind::Introduce { name }, span })
    }

    /// Checks the initialiser of a variable-length array, which C23 allows to be `{}`.
    pub(super) fn variable_initialiser(&mut self, init: &Initialiser, span: Span) -> Checked<Init> {
        let is_empty = matches!(init, Initialiser::Braces { items, .. } if items.is_empty());
        self.require(is_empty, span, "a variable-length array can be initialised only with `{}`")?;
        self.warner.extension(span, "ISO C17 does not initialise a variable-length array");
        Ok(Init::Parts { parts: Vec::new() })
    }

    /// Gives a function the locals for its lengths, and checks that no jump passes over one.
    pub(super) fn finish_lengths(&mut self, function: &mut Function) {
        let count = std::mem::take(&mut self.lengths.count);
        if count == 0 {
            return;
        }
        function.locals.extend((1..=count).map(|it| Binding::new(Ident::length(it), Type::LONG)));
        let scopes = Regions::new(function, |kind| matches!(kind, StmtKind::Introduce { .. }));
        for (jump, declaration) in scopes.entering_jumps() {
            let message = "this jumps into the scope of a name whose type has a variable length";
            let mistake = Diagnostic::error(message).label(jump, "");
            self.report(mistake.related(declaration, "declared here"));
        }
    }
}
