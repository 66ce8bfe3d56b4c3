//! Splits making a struct, a box or an array into an allocation and initialising stores.
//!
//! You write these, of `sic::lang::si::allocated`:
//!
//! ```text
//! Expr { kind, span, ty }
//! ExprKind  Allocate    AllocateArray { length }    Var { name }    Str { value: Bytes::new(b"") }
//!           RawField { object, field }    RawIndex { array, index }    Unbox { cell }
//! Stmt { kind, span }
//! StmtKind  Loop { body }    If { cond, then, otherwise }    Break
//! Stmt::store(target, value)    Stmt::assign(var, value)    Expr::binary(left, op, right)
//! Atom::var(name, ty, span)     Atom::int(value, ty, span)  Expr::int(value, ty, span)
//! ```

use sic::framework::{Context, Error, Pass, Span, Supply, Symbol};
use sic::lang::si::allocated::{Atom, Block, ExprKind, Program, Rewrite, Stmt};
use sic::lang::si::{Local, Prelude, Type, checked};

#[sic::pass]
pub struct ExposeAllocation;

impl Pass for ExposeAllocation {
    const NAME: &str = "expose-allocation";
    type Input = checked::Program;
    type Output = Program;

    fn run(&self, program: checked::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Allocations::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Allocations {
    /// What you push on `prelude.block` runs just before the statement that is being rewritten.
    /// `prelude.declare(expr)` pushes a `Let` there, and gives its variable.
    prelude: Prelude<Stmt>,
}

// TODO: in place of each `Null`, give a variable that holds the object, allocated and filled.
impl Rewrite for Allocations {
    fn rewrite_expr_new(
        &mut self,
        _name: Symbol,
        _fields: Vec<checked::FieldValue>,
        _span: Span,
        _ty: Type,
    ) -> ExprKind {
        ExprKind::Null
    }

    fn rewrite_expr_new_box(&mut self, _value: Box<Atom>, _span: Span, _ty: Type) -> ExprKind {
        ExprKind::Null
    }

    fn rewrite_expr_array(&mut self, _elements: Vec<Atom>, _span: Span, _ty: Type) -> ExprKind {
        ExprKind::Null
    }

    fn rewrite_expr_raw_new_array(
        &mut self,
        _element: Type,
        _length: Box<Atom>,
        _span: Span,
        _ty: Type,
    ) -> ExprKind {
        ExprKind::Null
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}
