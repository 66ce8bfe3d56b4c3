//! Scalar evolution: how the integers in a loop change from one iteration to the next.
//!
//! A value is *affine* if each iteration adds the same amount to it, its *stride*. In iteration `n`
//! it is then `start + n * stride`, which the literature writes as the recurrence `{start, +,
//! stride}`. The loop's counters, or basic induction variables, are affine. So are the derived
//! induction variables: their sums, and their multiples by loop-invariant values.
//!
//!     loop(i):                  i is {0, +, 1}
//!         t = i * 4             t is {0, +, 4}
//!         p = a + t             p is {a, +, 4}
//!
//! All this holds modulo the width of the type, so it does not matter whether a value wraps. See
//! Bachmann, Wang and Zima, "Chains of Recurrences", 1994.

mod exits;

use rustc_hash::FxHashMap;

pub use exits::CountedExit;

use crate::BinaryOp::{Add, Mul, Shl, Sub};
use crate::{
    Builder, Counter, Definitions, Expr, Function, Inst, InstKind, LoopForest, Operand, Ty,
    UnaryOp, Var,
};
use sic_core::analysis::BlockId;
use sic_core::framework::Pos;

/// What each iteration adds to an affine value.
#[derive(Clone, Copy, PartialEq)]
pub enum Stride {
    /// This constant. It is 0 for a loop-invariant value.
    Constant(i64),
    /// An amount that is loop-invariant, but not known at compile time.
    Invariant,
}

impl Stride {
    /// The amount, if it is a constant.
    pub fn constant(self) -> Option<i64> {
        match self {
            Stride::Constant(stride) => Some(stride),
            Stride::Invariant => None,
        }
    }
}

impl Expr {
    /// The stride of a sum, a multiple or a truncation, given the strides of its operands.
    pub fn stride(self, ty: Ty, of: impl Fn(Operand) -> Option<Stride>) -> Option<Stride> {
        let is_invariant = |operand| of(operand) == Some(Stride::Constant(0));
        let (op, left, right) = match self {
            Expr::Copy { operand } => return of(operand),
            Expr::Unary { op: UnaryOp::Truncate, operand } => {
                (Add, Some(0), of(operand)?.constant())
            }
            Expr::Unary { op: UnaryOp::Neg, operand } => (Sub, Some(0), of(operand)?.constant()),
            Expr::Binary { op, left, right } => match op.wrapping() {
                op @ (Add | Sub) => (op, of(left)?.constant(), of(right)?.constant()),
                op @ (Mul | Shl) if is_invariant(right) => {
                    (op, of(left)?.constant(), right.constant())
                }
                Mul if is_invariant(left) => (Mul, left.constant(), of(right)?.constant()),
                _ => return None,
            },
            _ => return None,
        };
        let constant = left.zip(right).and_then(|(left, right)| op.apply(ty, left, right));
        Some(constant.map_or(Stride::Invariant, Stride::Constant))
    }
}

/// An affine value that the loop defines.
#[derive(Clone, Copy)]
struct Recurrence {
    stride: Stride,
    /// Its value in the first iteration, if that is a constant.
    first: Option<i64>,
    source: Source,
}

#[derive(Clone, Copy)]
enum Source {
    Counter { counter: Counter, start: Operand },
    Derived { ty: Ty, value: Expr },
}

/// What the variables of a loop are in one iteration, as far as code for that has been written.
pub type IterationValues = FxHashMap<Var, Operand>;

/// The affine values of one loop.
pub struct ScalarEvolution<'a> {
    forest: &'a LoopForest,
    header: BlockId,
    counters: Vec<Counter>,
    recurrences: FxHashMap<Var, Recurrence>,
}

impl<'a> ScalarEvolution<'a> {
    /// Analyses these `blocks` of a loop. They are in reverse postorder, and start with its header.
    pub fn new(
        function: &Function,
        forest: &'a LoopForest,
        definitions: &Definitions,
        blocks: &[BlockId],
    ) -> Self {
        let header = blocks[0];
        let counters = forest.counters(function, definitions, header);
        let recurrence = |&counter: &Counter| {
            let Counter { param, position, op, step, .. } = counter;
            let start = forest.entry_args(function, header)[position];
            let stride = step.constant().and_then(|step| op.wrapping().apply(param.ty, 0, step));
            let stride = stride.map_or(Stride::Invariant, Stride::Constant);
            let source = Source::Counter { counter, start };
            (param.var, Recurrence { stride, first: start.constant(), source })
        };
        let recurrences = counters.iter().map(recurrence).collect();
        let mut this = ScalarEvolution { forest, header, counters, recurrences };
        this.derive(function, blocks, false);
        this
    }

    /// Also takes the extension of an affine value to be affine. That is true only while the value
    /// does not wrap, which the caller must test at run time.
    pub fn assuming_no_wrapping(mut self, function: &Function, blocks: &[BlockId]) -> Self {
        self.derive(function, blocks, true);
        self
    }

    fn derive(&mut self, function: &Function, blocks: &[BlockId], through_extensions: bool) {
        for inst in blocks.iter().flat_map(|&id| &function.blocks[id].insts) {
            let InstKind::Assign { dest, ty, value } = inst.kind else { continue };
            let mut is_invariant = inst.can_be_speculated();
            inst.operands(|&operand| is_invariant &= self.is_invariant(operand));
            let stride = match value {
                _ if is_invariant => Some(Stride::Constant(0)),
                Expr::Unary { op: UnaryOp::SignExtend | UnaryOp::ZeroExtend, operand }
                    if through_extensions =>
                {
                    self.constant_stride(operand).map(Stride::Constant)
                }
                _ => value.stride(ty, |operand| self.stride(operand)),
            };
            if let Some(stride) = stride {
                let first = value.evaluate(ty, |operand| self.first_constant(operand));
                let source = Source::Derived { ty, value };
                self.recurrences.insert(dest, Recurrence { stride, first, source });
            }
        }
    }

    fn recurrence(&self, operand: Operand) -> Option<&Recurrence> {
        self.recurrences.get(&operand.var()?)
    }

    fn first_constant(&self, operand: Operand) -> Option<i64> {
        operand.constant().or_else(|| self.recurrence(operand)?.first)
    }

    /// The loop's basic induction variables.
    pub fn counters(&self) -> &[Counter] {
        &self.counters
    }

    /// The stride of `operand`, if it is affine.
    pub fn stride(&self, operand: Operand) -> Option<Stride> {
        match self.forest.is_invariant(operand, self.header) {
            true => Some(Stride::Constant(0)),
            false => self.recurrence(operand).map(|recurrence| recurrence.stride),
        }
    }

    /// The same, if the stride is a constant.
    pub fn constant_stride(&self, operand: Operand) -> Option<i64> {
        self.stride(operand)?.constant()
    }

    /// Whether `operand` is the same in every iteration, and can be computed before the loop.
    pub fn is_invariant(&self, operand: Operand) -> bool {
        self.constant_stride(operand) == Some(0)
    }

    /// Writes code, to go before the loop, for what an affine `operand` is after so many
    /// `iterations`.
    pub fn after(&self, iterations: u32, operand: Operand, out: &mut Builder) -> Operand {
        let mut write = |ty, value| out.value(ty, value);
        self.evaluate(iterations, operand, &mut IterationValues::default(), &mut write)
    }

    /// The same, for a caller that has its own way to `write` an expression. What is `known`
    /// already is not written again.
    pub fn evaluate(
        &self,
        iterations: u32,
        operand: Operand,
        known: &mut IterationValues,
        write: &mut dyn FnMut(Ty, Expr) -> Operand,
    ) -> Operand {
        let (Some(var), Some(recurrence)) = (operand.var(), self.recurrence(operand)) else {
            return operand;
        };
        if let Some(&value) = known.get(&var) {
            return value;
        }
        let value = match recurrence.source {
            Source::Counter { counter: Counter { param, op, step, .. }, start } => (0..iterations)
                .fold(start, |left, _| {
                    write(param.ty, Expr::Binary { op: op.wrapping(), left, right: step })
                }),
            Source::Derived { ty, value } => {
                let mut copy = Inst::assign(var, ty, value, Pos::NONE);
                copy.allow_wrapping();
                copy.operands_mut(|it| *it = self.evaluate(iterations, *it, known, write));
                let InstKind::Assign { value, .. } = copy.kind else { unreachable!("it assigns") };
                write(ty, value)
            }
        };
        known.insert(var, value);
        value
    }
}
