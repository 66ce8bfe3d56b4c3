//! Gathers the new code, and gives the scalar values of the old loop in the new one.

use rustc_hash::FxHashMap;

use super::shape::{Evolution, Loop};
use crate::framework::{Pos, Supply};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Block, Expr, Inst, InstKind, IterationValues, Label, Operand, Ranges, Test, Ty,
    UnaryOp, Var,
};
use crate::symbol;

pub struct Writer<'a> {
    pub old: &'a Loop<'a>,
    pub ranges: &'a Ranges,
    pub lane_bytes: usize,
    /// Which of a value's [parts](Writer::parts) is being written.
    pub part: usize,
    pub vars: Supply<Var>,
    pub labels: Supply<Label>,
    pub pos: Pos,
    /// The blocks that are finished, and the label of the next.
    pub blocks: Vec<Block>,
    pub next_label: Label,
    /// The code that runs after the last guard so far, and that of the current block after it.
    pub early: Vec<Inst>,
    pub code: Vec<Inst>,
    is_early: bool,
    /// The new loop's counter: the iterations that are done, times the direction.
    pub iteration: Var,
    /// What stands for each part of each variable that is not affine. A scalar has one part.
    pub names: FxHashMap<(Var, usize), Operand>,
    /// The parts of the tests that the current block has used as numbers. To work each out again
    /// would take exponential time where comparisons are compared.
    pub truths: FxHashMap<(Test, usize), Operand>,
    /// What each load of vectors has given, and the parts so far of the current store.
    pub loaded: FxHashMap<Var, Operand>,
    pub stored: Operand,
    /// The loop-carried vectors of the new loop.
    pub carried: Vec<Carried>,
    starts: IterationValues,
}

/// A parameter of the new loop, and its arguments.
pub struct Carried {
    pub var: Var,
    pub first: Operand,
    pub next: Next,
}

pub enum Next {
    /// It adds this to each lane.
    Step(Operand),
    /// It becomes this part of this value of the old loop.
    Total(Var, usize),
}

impl<'a> Writer<'a> {
    pub fn new(
        old: &'a Loop<'a>,
        ranges: &'a Ranges,
        lane_bytes: usize,
        mut vars: Supply<Var>,
        mut labels: Supply<Label>,
    ) -> Self {
        Writer {
            old,
            ranges,
            lane_bytes,
            part: 0,
            truths: FxHashMap::default(),
            loaded: FxHashMap::default(),
            stored: Const(0),
            pos: old.latch.end_pos,
            blocks: Vec::new(),
            next_label: labels.fresh(symbol!("guard")),
            early: Vec::new(),
            code: Vec::new(),
            is_early: false,
            iteration: vars.fresh(symbol!("iteration")),
            names: FxHashMap::default(),
            carried: Vec::new(),
            starts: IterationValues::default(),
            vars,
            labels,
        }
    }

    /// Lets `write` put its code before the loop.
    pub fn before_loop<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let was_early = std::mem::replace(&mut self.is_early, true);
        let result = write(self);
        self.is_early = was_early;
        result
    }

    pub fn push(&mut self, kind: InstKind) {
        let insts = if self.is_early { &mut self.early } else { &mut self.code };
        insts.push(Inst { kind, pos: self.pos });
    }

    pub fn value(&mut self, ty: Ty, value: Expr) -> Operand {
        if let Some(result) = value.evaluate(ty, Operand::constant) {
            return Const(result);
        }
        let dest = self.vars.temporary();
        self.push(InstKind::Assign { dest, ty, value });
        dest.into()
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Operand {
        self.value(ty, Expr::Unary { op, operand })
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Operand {
        match op.identity().map(Const) {
            Some(identity) if right == identity => left,
            Some(identity) if left == identity => right,
            _ => self.value(ty, Expr::Binary { op, left, right }),
        }
    }

    /// An integer of type `ty` as an `I64`, read as unsigned.
    pub fn widened(&mut self, operand: Operand, ty: Ty) -> Operand {
        if ty == Ty::I64 { operand } else { self.unary(UnaryOp::ZeroExtend, Ty::I64, operand) }
    }

    /// What an operand that is affine is in the first iteration.
    pub fn start(&mut self, operand: Operand) -> Operand {
        let (old, mut starts) = (self.old, std::mem::take(&mut self.starts));
        let mut write = |ty, value| self.before_loop(|this| this.value(ty, value));
        let start = old.scalars.evaluate(0, operand, &mut starts, &mut write);
        self.starts = starts;
        start
    }

    /// The same after `iterations`, an `I64`, times `sign`.
    pub fn after(&mut self, iterations: Operand, sign: i64, operand: Operand, ty: Ty) -> Operand {
        let start = self.start(operand);
        let Some(stride) = self.old.evolution(operand).stride().filter(|&it| it != 0) else {
            return start;
        };
        let mut distance =
            self.binary(BinaryOp::Mul, Ty::I64, iterations, Const(stride.wrapping_mul(sign)));
        if ty == Ty::I32 {
            distance = self.unary(UnaryOp::Truncate, ty, distance);
        }
        self.binary(BinaryOp::Add, ty, start, distance)
    }

    /// What an operand with a stride is in the first of the iterations that are under way.
    pub fn scalar(&mut self, operand: Operand, ty: Ty) -> Operand {
        match (self.old.evolution(operand), operand) {
            (Evolution::Affine(_), _) | (_, Const(_)) => {
                self.after(self.iteration.into(), self.old.direction, operand, ty)
            }
            (_, Operand::Var(var)) => self.names[&(var, 0)],
        }
    }

    /// A test that comes out the same in all the iterations that are under way, if this one does.
    pub fn uniform_test(&mut self, test: Test) -> Option<Test> {
        let is_uniform = |operand| self.old.evolution(operand).stride() == Some(0);
        if !(is_uniform(test.left) && is_uniform(test.right)) {
            return None;
        }
        let [left, right] = [test.left, test.right].map(|it| self.scalar(it, test.ty));
        Some(Test { left, right, ..test })
    }
}
