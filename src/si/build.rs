//! Short ways for passes to write new nodes.
//!
//! They are marked `#[inline]`, so each is compiled only for the languages in which it is used.

use super::flat::{Atom, AtomKind};
use super::unique::Binding;
use super::{BinaryOp, Local, Type, surface};
use sic_core::framework::{Span, Supply};

/// What a pass needs to put new statements, with new variables, before the one that it is
/// rewriting. A pass asks for it with a parameter `prelude: &mut Prelude<Stmt>`.
pub struct Prelude<Stmt> {
    pub locals: Supply<Local>,
    pub block: Vec<Stmt>,
}

impl<Stmt> Default for Prelude<Stmt> {
    fn default() -> Self {
        Prelude { locals: Supply::default(), block: Vec::new() }
    }
}

macro_rules! leaves {
    ($($node:ty, $kind:ty);*) => {$(const _: () = {
        type Kind = $kind;
        impl $node {
            /// A use of a variable.
            #[inline]
            pub fn var(name: Local, ty: Type, span: Span) -> Self {
                Self { kind: Kind::Var { name }, span, ty }
            }

            /// An integer literal.
            #[inline]
            pub fn int(value: i64, ty: Type, span: Span) -> Self {
                Self { kind: Kind::Int { value }, span, ty }
            }
        }
    };)*};
}

macro_rules! builders {
    ($($language:ident)*) => {$(const _: () = {
        use super::$language::{Expr, ExprKind, Operand, Stmt, StmtKind};
        leaves!(Expr, ExprKind);

        impl Expr {
            /// `left op right`, at the span of `left`.
            #[inline]
            pub fn binary(left: Operand, op: BinaryOp, right: Operand) -> Expr {
                let (span, ty) = (left.span, op.result_ty(left.ty));
                let (left, right) = (Box::new(left), Box::new(right));
                Expr { kind: ExprKind::Binary { op, left, right, op_span: span }, span, ty }
            }
        }

        impl Stmt {
            /// `let name = init;`
            #[inline]
            pub fn declare(name: Local, init: Expr) -> Stmt {
                Stmt::binding(Binding { name, ty: init.ty, span: init.span }, init)
            }

            /// The same for a variable that the source declares, whose span a debugger needs.
            #[inline]
            pub fn binding(binding: Binding, init: Expr) -> Stmt {
                Stmt { span: init.span, kind: StmtKind::Let { init, binding } }
            }

            /// `var = value;`
            #[inline]
            pub fn assign(var: Local, value: Expr) -> Stmt {
                Stmt { span: value.span, kind: StmtKind::Assign { var, value } }
            }

            /// `target = value;`
            #[inline]
            pub fn store(target: Expr, value: Operand) -> Stmt {
                Stmt { span: target.span, kind: StmtKind::Store { target, value } }
            }
        }

        impl Prelude<Stmt> {
            /// Evaluates `init` into a new variable.
            #[inline]
            pub fn declare(&mut self, init: Expr) -> Local {
                let name = self.locals.temporary();
                self.block.push(Stmt::declare(name, init));
                name
            }

            /// The same, and gives a use of that variable.
            #[inline]
            pub fn bind(&mut self, init: Expr) -> Operand {
                let (ty, span) = (init.ty, init.span);
                Operand::var(self.declare(init), ty, span)
            }
        }
    };)*};
}

leaves!(Atom, AtomKind);
builders!(wrapped assigning counted boxed flat checked allocated addressed low);

/// A program of nothing but functions.
impl From<Vec<surface::Function>> for surface::Program {
    fn from(functions: Vec<surface::Function>) -> Self {
        let (constants, globals) = (Vec::new(), Vec::new());
        Self { structs: Vec::new(), externs: Vec::new(), constants, globals, functions }
    }
}
