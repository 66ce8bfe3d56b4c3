//! A-normal form (ANF): gives every nested operation a variable of its own, so that each operand is
//! an atom.
//!
//!     return f(a * b) + 1;    =>    let t.1 = a * b;
//!                                   let t.2 = f(t.1);
//!                                   return t.2 + 1;
//!
//! An atom is a variable or a constant. The new statements stand in the order of evaluation, from
//! left to right, and a conditional expression becomes an `if`. A variable can stay where it is,
//! because no expression can assign to it: what a call can change is in a box or a global, and
//! reading those is an operation.
//!
//! See Flanagan, Sabry, Duba and Felleisen, "The Essence of Compiling with Continuations" (1993).
//! Siek, Essentials of Compilation, calls the pass remove complex operands.

use crate::framework::{Context, Error, Pass, Span, Supply};
use crate::lang::si::flat::{Atom, Block, Expr, ExprKind, Program, Rewrite, Stmt, StmtKind};
use crate::lang::si::{Bytes, Local, Prelude, Type, looped};

#[sic::pass(known_as("ANF", "A-normal form", "remove complex operands"))]
pub struct Flatten;

impl Pass for Flatten {
    const NAME: &'static str = "flatten";
    const BY_PIECES: bool = true;
    type Input = looped::Program;
    type Output = Program;

    fn run(&self, program: looped::Program, _: &mut Context) -> Result<Program, Error> {
        Ok(Flattener::default().rewrite_program(program))
    }
}

#[derive(Default)]
struct Flattener {
    prelude: Prelude<Stmt>,
}

impl Rewrite for Flattener {
    fn rewrite_operand(&mut self, operand: looped::Expr) -> Atom {
        let value = self.rewrite_expr(operand);
        value.as_atom().unwrap_or_else(|| self.prelude.bind(value))
    }

    fn rewrite_expr_choose(
        &mut self,
        cond: Box<looped::Expr>,
        then: Box<looped::Expr>,
        otherwise: Box<looped::Expr>,
        span: Span,
        ty: Type,
    ) -> ExprKind {
        let cond = self.rewrite_expr(*cond);
        // A variable needs a first value, though nothing reads this one.
        let kind = match ty {
            Type::Str => ExprKind::Str { value: Bytes::new(b"") },
            _ => ExprKind::Bool { value: false },
        };
        let var = self.prelude.declare(Expr { kind, span, ty });
        let [then, otherwise] = [*then, *otherwise].map(|value| {
            self.rewrite_block(vec![looped::Stmt {
                kind: looped::StmtKind::Assign { var, value },
                span,
            }])
        });
        self.prelude.block.push(Stmt { kind: StmtKind::If { cond, then, otherwise }, span });
        ExprKind::Var { name: var }
    }

    fn lent_locals(&mut self) -> Option<&mut Supply<Local>> {
        Some(&mut self.prelude.locals)
    }

    fn spliced_block(&mut self) -> Option<&mut Block> {
        Some(&mut self.prelude.block)
    }
}
