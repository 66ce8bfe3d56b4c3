//! Writes the vector loop, and the block that continues from it into the scalar remainder loop.

use std::mem::take;

use super::body::Labels;
use super::reductions::Reduction;
use super::shape::Evolution;
use super::writer::{Carried, Next, Writer};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::Ty::{I32, I64, V128};
use crate::lang::tac::{
    AliasAnalysis, BinaryOp, Block, Cond, Expr, Inst, InstKind, Label, LaneOp, Operand, Param,
    Target, Terminator, Test, Ty, UnaryOp,
};
use crate::symbol;

impl Writer<'_> {
    /// Writes all the new blocks, if the loop can be vectorised and that is profitable.
    pub fn write(
        mut self,
        reductions: &[Option<Reduction>],
        aliases: &AliasAnalysis,
    ) -> Option<Self> {
        let iterations = self.before_loop(|this| this.guards(aliases))?;
        self.before_loop(|this| this.start_totals(reductions))?;

        let old = self.old;
        let labels: Labels =
            old.blocks.iter().map(|it| (it.label, self.labels.fresh(symbol!("lanes")))).collect();
        let blocks = old.blocks.iter().map(|block| self.block(block, &labels));
        let mut body: Vec<Block> = blocks.collect::<Option<_>>()?;
        let (header, rest) = (body[0].label, self.labels.fresh(symbol!("rest")));
        let latch = body.iter_mut().find(|block| block.label == labels[&old.latch.label])?;
        latch.end = self.back_edge(iterations, header, rest)?;
        latch.insts.append(&mut self.code);
        let vectors = self.carried.iter().map(|it| Param { var: it.var, ty: V128 });
        body[0].params =
            [Param { var: self.iteration, ty: I64 }].into_iter().chain(vectors).collect();
        if !self.is_profitable(&body) {
            return None;
        }

        let rest = self.resume_scalar_loop(rest, iterations, reductions);
        let firsts = [Const(0)].into_iter().chain(self.carried.iter().map(|it| it.first));
        let entry =
            Block::empty(self.next_label, Terminator::jump(header, firsts.collect()), self.pos);
        self.blocks.push(Block { insts: take(&mut self.early), ..entry });
        self.blocks.extend(body.into_iter().chain([rest]));
        Some(self)
    }

    fn start_totals(&mut self, reductions: &[Option<Reduction>]) -> Option<()> {
        let old = self.old;
        for (position, (param, reduction)) in
            old.blocks[0].params.iter().zip(reductions).enumerate()
        {
            // The total so far is folded in after the loop. A minimum or a maximum is not changed
            // by seeing it twice.
            let first = match reduction {
                Some(Reduction::Operator(op)) => Const(op.identity()?),
                Some(Reduction::Extremum(_)) => self.splat(old.entry.args[position], param.ty),
                None => continue,
            };
            let next = old.exit.stay.args[position].var().filter(|_| self.is_exact(param.ty))?;
            for part in 0..self.parts() {
                let var = self.vars.fresh_like(param.var);
                self.names.insert((param.var, part), var.into());
                self.carried.push(Carried { var, first, next: Next::Total(next, part) });
            }
        }
        Some(())
    }

    fn back_edge(&mut self, iterations: Operand, header: Label, rest: Label) -> Option<Terminator> {
        let (direction, width) = (self.old.direction, self.old.width());
        let left = self.binary(BinaryOp::Add, I64, self.iteration.into(), Const(direction * width));
        let right =
            self.before_loop(|this| this.binary(BinaryOp::Mul, I64, iterations, Const(direction)));
        let mut args = vec![left];
        for position in 0..self.carried.len() {
            args.push(match self.carried[position] {
                Carried { var, next: Next::Step(step), .. } => {
                    self.packed(LaneOp::Add, I64, var.into(), step)?
                }
                Carried { next: Next::Total(total, part), .. } => self.names[&(total, part)],
            });
        }
        let test =
            Test { cond: if direction > 0 { Cond::Lt } else { Cond::Gt }, ty: I64, left, right };
        Some(Terminator::Branch {
            test,
            then: Target { label: header, args },
            otherwise: rest.into(),
        })
    }

    /// The cost model: whether the work on vectors is at most three quarters of what it replaces.
    fn is_profitable(&self, body: &[Block]) -> bool {
        let is_replaced = |inst: &&Inst| match inst.kind {
            InstKind::Assign { dest, .. } => self.old.evolution(dest.into()) == Evolution::Varying,
            _ => true,
        };
        let cost = |inst: &Inst| match inst.kind {
            InstKind::Assign { value: Expr::Unary { op: UnaryOp::Splat, .. }, .. } => 2,
            InstKind::Assign { value: Expr::Packed { op, .. }, .. } if op.op == LaneOp::MulLow => 2,
            InstKind::Assign { ty, .. } => usize::from(ty == V128),
            _ => 1,
        };
        let before = self.old.width() as usize * self.old.insts().filter(is_replaced).count();
        4 * body.iter().flat_map(|block| &block.insts).map(cost).sum::<usize>() <= 3 * before
    }

    /// Assigns the loop-carried values that the scalar loop would have after the same iterations,
    /// and ends with its test.
    fn resume_scalar_loop(
        &mut self,
        label: Label,
        iterations: Operand,
        reductions: &[Option<Reduction>],
    ) -> Block {
        let old = self.old;
        let last = self.binary(BinaryOp::Add, I64, iterations, Const(-1));
        for (position, &Param { ty, .. }) in old.blocks[0].params.iter().enumerate() {
            let dest = old.exit.stay.args[position].var().expect("each iteration changes it");
            let operand = match reductions[position] {
                Some(reduction) => (0..self.parts())
                    .fold(old.entry.args[position], |total, part| {
                        self.total(reduction, ty, total, self.names[&(dest, part)])
                    }),
                None => self.after(last, 1, dest.into(), ty),
            };
            self.push(InstKind::Assign { dest, ty, value: Expr::Copy { operand } });
        }
        let [left, right] = [old.exit.test.left, old.exit.test.right]
            .map(|it| self.after(last, 1, it, old.exit.test.ty));
        let (then, otherwise) = (old.exit.stay.clone(), old.exit.leave.clone());
        let end =
            Terminator::Branch { test: Test { left, right, ..old.exit.test }, then, otherwise };
        Block { insts: take(&mut self.code), ..Block::empty(label, end, self.pos) }
    }

    /// Folds each lane of `vector` into `start`.
    fn total(&mut self, reduction: Reduction, ty: Ty, start: Operand, vector: Operand) -> Operand {
        let high = self.on_halves(LaneOp::Highs, vector, vector);
        let mut lanes = [vector, high].map(|it| self.unary(UnaryOp::LowHalf, I64, it)).to_vec();
        if ty == I32 {
            let odd = [lanes[0], lanes[1]].map(|it| self.binary(BinaryOp::Shr, I64, it, Const(32)));
            lanes.extend(odd);
            lanes.iter_mut().for_each(|lane| *lane = self.unary(UnaryOp::Truncate, I32, *lane));
        }
        lanes.into_iter().fold(start, |left, right| match reduction {
            Reduction::Operator(op) => self.binary(op, ty, left, right),
            Reduction::Extremum(cond) => {
                let condition =
                    self.value(I32, Expr::Compare { test: Test { cond, ty, left, right } });
                self.value(ty, Expr::Select { condition, then: left, otherwise: right })
            }
        })
    }
}
