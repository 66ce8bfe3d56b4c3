//! Splits the making of a struct, a box or an array into an allocation and the stores that
//! initialise it.
//!
//!     p = new Point { x: a, y: b };    =>    let t.1 = allocate Point;
//!                                            raw t.1.x = a;
//!                                            raw t.1.y = b;
//!                                            p = t.1;
//!
//! New memory is all zeros, which is the default value of every type but `str`. So only a new array
//! of strings needs a loop to initialise it.
//!
//! See Siek, Essentials of Compilation, "Tuples and Garbage Collection".

use crate::framework::{Context, Error, Pass, Span, Supply, Symbol};
use crate::lang::si::allocated::{Atom, Block, Expr, ExprKind, Program, Rewrite, Stmt, StmtKind};
use crate::lang::si::{BinaryOp, Bytes, Local, Prelude, Type, checked};

#[sic::pass]
pub struct ExposeAllocation;

impl Pass for ExposeAllocation {
    const NAME: &'static str = "expose-allocation";
    const BY_PIECES: bool = true;
    type Input = checked::Program;
    type Output = Program;

    fn run(&self, program: checked::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Allocations::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Allocations {
    prelude: Prelude<Stmt>,
}

impl Rewrite for Allocations {
    fn rewrite_expr_new(
        &mut self,
        _: Symbol,
        fields: Vec<checked::FieldValue>,
        span: Span,
        ty: Type,
    ) -> ExprKind {
        let (name, object) = self.allocate(ExprKind::Allocate, span, ty);
        for checked::FieldValue { name: field, value, .. } in fields {
            self.prelude
                .block
                .push(store(ExprKind::RawField { object: object.clone(), field }, value));
        }
        ExprKind::Var { name }
    }

    fn rewrite_expr_new_box(&mut self, value: Box<Atom>, span: Span, ty: Type) -> ExprKind {
        let (name, cell) = self.allocate(ExprKind::Allocate, span, ty);
        self.prelude.block.push(store(ExprKind::Unbox { cell }, *value));
        ExprKind::Var { name }
    }

    fn rewrite_expr_array(&mut self, elements: Vec<Atom>, span: Span, ty: Type) -> ExprKind {
        let int = |value: usize| Box::new(Atom::int(value as i64, Type::Int, span));
        let (name, array) =
            self.allocate(ExprKind::AllocateArray { length: int(elements.len()) }, span, ty);
        for (index, value) in elements.into_iter().enumerate() {
            let element = ExprKind::RawIndex { array: array.clone(), index: int(index) };
            self.prelude.block.push(store(element, value));
        }
        ExprKind::Var { name }
    }

    fn rewrite_expr_raw_new_array(
        &mut self,
        element: Type,
        length: Box<Atom>,
        span: Span,
        ty: Type,
    ) -> ExprKind {
        let zeros = ExprKind::AllocateArray { length: length.clone() };
        if element != Type::Str {
            return zeros;
        }
        let (name, array) = self.allocate(zeros, span, ty);
        self.fill_with_empty_strings(array, *length, span);
        ExprKind::Var { name }
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}

impl Allocations {
    /// A new variable that holds the allocation, and a use of it.
    fn allocate(&mut self, kind: ExprKind, span: Span, ty: Type) -> (Local, Box<Atom>) {
        let name = self.prelude.declare(Expr { kind, span, ty });
        (name, Box::new(Atom::var(name, ty, span)))
    }

    fn fill_with_empty_strings(&mut self, array: Box<Atom>, length: Atom, span: Span) {
        let kind = ExprKind::Str { value: Bytes::new(b"") };
        let empty = self.prelude.bind(Expr { kind, span, ty: Type::Str });
        let counter = self.prelude.declare(Expr::int(0, Type::Int, span));
        let index = || Atom::var(counter, Type::Int, span);
        let cond = Expr::binary(index(), BinaryOp::Less, length);
        let otherwise = vec![Stmt { kind: StmtKind::Break, span }];
        let body = vec![
            Stmt { kind: StmtKind::If { cond, then: Vec::new(), otherwise }, span },
            store(ExprKind::RawIndex { array, index: Box::new(index()) }, empty),
            Stmt::assign(
                counter,
                Expr::binary(index(), BinaryOp::Add, Atom::int(1, Type::Int, span)),
            ),
        ];
        self.prelude.block.push(Stmt { kind: StmtKind::Loop { body }, span });
    }
}

fn store(lvalue: ExprKind, value: Atom) -> Stmt {
    Stmt::store(Expr { kind: lvalue, span: value.span, ty: value.ty }, value)
}
