//! Induction variables: the values to which each iteration of a loop adds the same amount, their
//! stride.
//!
//! The basic induction variables are the loop's counters. The derived ones are their sums, and
//! their multiples by loop-invariant values. If `i` has a stride of 1, `a + 4 * i` has a stride of
//! 4. See Appel, "Modern Compiler Implementation", chapter 18.

use crate::BinaryOp::{Add, Mul, Shl, Sub};
use crate::{BinaryOp, Builder, Counter, Definitions, Expr, Function, LoopForest, Operand, Ty};
use sic_core::analysis::BlockId;

/// How many operators deep a value is followed.
const MAX_DEPTH: u32 = 5;

/// How an induction variable changes in each iteration.
#[derive(Clone, Copy)]
pub struct Stride {
    /// What each iteration adds, if that is a constant. It may need [wrapping](Ty::wrap).
    pub constant: Option<i64>,
    /// Whether working the value out takes a multiplication that no addressing mode can do.
    pub multiplies: bool,
}

/// The induction variables of one loop.
pub struct Induction<'a> {
    forest: &'a LoopForest,
    definitions: &'a Definitions,
    header: BlockId,
    /// Each counter, and its first value.
    counters: Vec<(Counter, Operand)>,
}

impl<'a> Induction<'a> {
    /// Finds the counters of the loop at `header`.
    pub fn new(
        function: &Function,
        forest: &'a LoopForest,
        definitions: &'a Definitions,
        header: BlockId,
    ) -> Self {
        let (counters, starts) =
            (forest.counters(function, definitions, header), forest.entry_args(function, header));
        let counters = counters.into_iter().map(|it| (it, starts[it.position])).collect();
        Induction { forest, definitions, header, counters }
    }

    fn counter(&self, operand: Operand) -> Option<(Counter, Operand)> {
        self.counters.iter().copied().find(|(counter, _)| operand == counter.param.var.into())
    }

    /// The stride of `operand`, if it is an induction variable or is invariant.
    pub fn stride(&self, operand: Operand) -> Option<Stride> {
        self.follow(operand, 0)
    }

    fn follow(&self, operand: Operand, depth: u32) -> Option<Stride> {
        let is_invariant = |operand| self.forest.is_invariant(operand, self.header);
        let apply = |op: BinaryOp, left: Option<i64>, right: Option<i64>| {
            op.wrapping().apply(Ty::I64, left?, right?)
        };
        if is_invariant(operand) {
            return Some(Stride { constant: Some(0), multiplies: false });
        } else if let Some((Counter { op, step, .. }, _)) = self.counter(operand) {
            return Some(Stride {
                constant: apply(op, Some(0), step.constant()),
                multiplies: false,
            });
        }
        let Expr::Binary { op, left, right } =
            self.definitions.of(operand).filter(|_| depth < MAX_DEPTH)?
        else {
            return None;
        };
        let (left, right) =
            if op.commutes() && is_invariant(left) { (right, left) } else { (left, right) };
        let Stride { constant, multiplies } = self.follow(left, depth + 1)?;
        Some(match (op, right) {
            (Add | Sub, _) => {
                let other = self.follow(right, depth + 1)?;
                Stride {
                    constant: apply(op, constant, other.constant),
                    multiplies: multiplies || other.multiplies,
                }
            }
            (Shl, Operand::Const(0..32)) | (Mul, Operand::Const(2 | 4 | 8)) => {
                Stride { constant: apply(op, constant, right.constant()), multiplies }
            }
            (Mul, _) if is_invariant(right) => {
                Stride { constant: apply(op, constant, right.constant()), multiplies: true }
            }
            _ => return None,
        })
    }

    /// Computes, before the loop, what an operand with a stride will be after so many `iterations`.
    pub fn after(&self, iterations: u32, operand: Operand, ty: Ty, out: &mut Builder) -> Operand {
        match (self.counter(operand), self.definitions.of(operand)) {
            (Some((Counter { op, step, .. }, start)), _) => {
                (0..iterations).fold(start, |value, _| out.binary(op.wrapping(), ty, value, step))
            }
            (_, Some(Expr::Binary { op, left, right }))
                if !self.forest.is_invariant(operand, self.header) =>
            {
                let [left, right] = [left, right].map(|it| self.after(iterations, it, ty, out));
                out.binary(op, ty, left, right)
            }
            _ => operand,
        }
    }
}
