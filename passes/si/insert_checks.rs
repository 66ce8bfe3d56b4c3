//! Makes null checks, bounds checks and the checks of lengths into statements of their own.
//!
//!     x = a[i];    =>    check a != null;
//!                        let t.1 = raw len(a);
//!                        check 0 <= i < t.1;
//!                        x = raw a[i];
//!
//! A `raw` access checks nothing. Operands are atoms, so all that comes before a check has been
//! evaluated by then. Every check is written out, and the optimiser removes those that cannot fail.
//!
//! See Appel, Modern Compiler Implementation, chapters 7 and 18.

use crate::framework::{Context, Error, Pass, Span, Supply, Symbol};
use crate::lang::si::checked::{
    self, Atom, Block, Expr, ExprKind, Program, Rewrite, Stmt, StmtKind,
};
use crate::lang::si::{Local, Prelude, Runtime, Type, flat};

#[sic::pass(known_as("bounds checking", "null checking"))]
pub struct InsertChecks;

impl Pass for InsertChecks {
    const NAME: &'static str = "insert-checks";
    const BY_PIECES: bool = true;
    type Input = flat::Program;
    type Output = Program;

    fn run(&self, program: flat::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Checks::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Checks {
    prelude: Prelude<Stmt>,
}

impl Rewrite for Checks {
    fn rewrite_expr_field(
        &mut self,
        object: Box<Atom>,
        field: Symbol,
        at: Span,
        _: Span,
        _: Type,
    ) -> ExprKind {
        self.check_null(&object, at);
        ExprKind::RawField { object, field }
    }

    fn rewrite_expr_index(
        &mut self,
        array: Box<Atom>,
        index: Box<Atom>,
        at: Span,
        _: Span,
        _: Type,
    ) -> ExprKind {
        let kind = self.rewrite_expr_length(array.clone(), at, Type::Int);
        let length = self.prelude.bind(Expr { kind, span: at, ty: Type::Int });
        self.check(StmtKind::CheckIndex { index: (*index).clone(), length }, at);
        ExprKind::RawIndex { array, index }
    }

    fn rewrite_expr_length(&mut self, array: Box<Atom>, span: Span, _: Type) -> ExprKind {
        self.check_null(&array, span);
        ExprKind::RawLength { array }
    }

    fn rewrite_expr_apply(
        &mut self,
        callee: Box<Atom>,
        args: Vec<Atom>,
        at: Span,
        _: Span,
        _: Type,
    ) -> ExprKind {
        self.check_null(&callee, at);
        ExprKind::RawApply { callee, args }
    }

    fn rewrite_expr_new_array(
        &mut self,
        element: Type,
        length: Box<Atom>,
        span: Span,
        _: Type,
    ) -> ExprKind {
        self.check(StmtKind::CheckLength { length: (*length).clone() }, span);
        ExprKind::RawNewArray { element, length }
    }

    /// The runtime checks nothing.
    fn rewrite_expr(&mut self, expr: flat::Expr) -> Expr {
        if let flat::ExprKind::Call { function, args } = &expr.kind
            && Runtime::named(*function).is_some()
        {
            args.iter().for_each(|arg| self.check_null(arg, expr.span));
        }
        checked::rebuild_expr(self, expr)
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}

impl Checks {
    fn check(&mut self, kind: StmtKind, span: Span) {
        self.prelude.block.push(Stmt { kind, span });
    }

    fn check_null(&mut self, value: &Atom, span: Span) {
        if value.ty.is_nullable() {
            self.check(StmtKind::CheckNull { reference: value.clone() }, span);
        }
    }
}
