//! Writes the new loop, and the block that hands over from it to the old one.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::motion::Motion;
use super::reductions::Fold;
use super::writer::{Carried, Next, Writer};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::Ty::{I32, I64, V128};
use crate::lang::tac::*;
use crate::symbol;

/// The new label of each block of the old loop.
type Labels = FxHashMap<Label, Label>;

impl Writer<'_> {
    /// All the new blocks, if the loop can be vectorised and that pays.
    pub fn rounds(&mut self, writes: &Writes) -> Option<Vec<Block>> {
        let folds = self.folds()?;
        let rounds = self.before_loop(|this| this.guards(writes))?;
        self.before_loop(|this| this.start_totals(&folds))?;

        let old = self.old;
        let labels: Labels =
            old.blocks.iter().map(|it| (it.label, self.labels.fresh(symbol!("lanes")))).collect();
        let blocks = old.blocks.iter().map(|block| self.block(block, &labels));
        let mut body: Vec<Block> = blocks.collect::<Option<_>>()?;
        let (header, rest) = (body[0].label, self.labels.fresh(symbol!("rest")));
        let latch = body.iter_mut().find(|block| block.label == labels[&old.latch.label])?;
        latch.end = self.go_round(rounds, header, rest)?;
        latch.insts.append(&mut self.code);
        let vectors = self.carried.iter().map(|it| Param { var: it.var, ty: V128 });
        body[0].params = [Param { var: self.round, ty: I64 }].into_iter().chain(vectors).collect();
        self.pays(&body).then_some(())?;

        let rest = self.hand_over(rest, rounds, &folds);
        let firsts = [Const(0)].into_iter().chain(self.carried.iter().map(|it| it.first));
        let entry =
            Block::empty(self.next_label, Terminator::jump(header, firsts.collect()), self.pos);
        let mut blocks = take(&mut self.blocks);
        blocks.push(Block { insts: take(&mut self.early), ..entry });
        Some(blocks.into_iter().chain(body).chain([rest]).collect())
    }

    /// For each parameter of the header, its fold, or nothing if it is a counter.
    fn folds(&self) -> Option<Vec<Option<Fold>>> {
        let fold = |(position, param): (usize, &Param)| match self.old.motion(param.var.into()) {
            Motion::Irregular => self.old.reduction(position).map(Some),
            _ => Some(None),
        };
        self.old.blocks[0].params.iter().enumerate().map(fold).collect()
    }

    fn start_totals(&mut self, folds: &[Option<Fold>]) -> Option<()> {
        let old = self.old;
        for (position, (param, fold)) in old.blocks[0].params.iter().zip(folds).enumerate() {
            // The total so far is folded in after the loop. To an extremum, twice is as good as once.
            let first = match fold {
                Some(Fold::Operator(op)) => Const(op.identity()?),
                Some(Fold::Extremum(_)) => self.splat(old.entry.args[position], param.ty),
                None => continue,
            };
            let (var, next) = (self.vars.fresh_like(param.var), old.back.args[position].var()?);
            self.names.insert(param.var, var.into());
            self.carried.push(Carried { var, first, next: Next::Total(next) });
        }
        Some(())
    }

    /// The copy of a block. That of the header still lacks its parameters, and the latch its end.
    fn block(&mut self, old: &Block, labels: &Labels) -> Option<Block> {
        let mut params = Vec::new();
        for &Param { var, ty } in old.params.iter().filter(|_| old.label != self.old.entry.label) {
            let ty = if self.old.motion(var.into()) == Motion::Irregular { V128 } else { ty };
            let copy = self.vars.fresh_like(var);
            params.push(Param { var: copy, ty });
            self.names.insert(var, copy.into());
        }
        old.insts.iter().try_for_each(|inst| self.inst(inst))?;
        self.pos = old.end_pos;
        let end = match &old.end {
            _ if old.label == self.old.latch.label => Terminator::Unreachable {},
            Terminator::Jump { target } => {
                Terminator::Jump { target: self.target(target, labels)? }
            }
            Terminator::Branch { test, then, otherwise } => Terminator::Branch {
                test: self.shared_test(*test)?,
                then: self.target(then, labels)?,
                otherwise: self.target(otherwise, labels)?,
            },
            _ => return None,
        };
        Some(Block {
            params,
            insts: take(&mut self.code),
            ..Block::empty(labels[&old.label], end, old.end_pos)
        })
    }

    fn target(&mut self, old: &Target, labels: &Labels) -> Option<Target> {
        let pairs = self.old.block(old.label).params.iter().zip(&old.args);
        let args = pairs.map(|(param, &arg)| match self.old.motion(param.var.into()) {
            Motion::Irregular => self.vector(arg, param.ty),
            _ => Some(self.scalar(arg, param.ty)),
        });
        Some(Target { label: labels[&old.label], args: args.collect::<Option<_>>()? })
    }

    fn inst(&mut self, inst: &Inst) -> Option<()> {
        self.pos = inst.pos;
        let result = inst.result().map(|(dest, _)| self.old.motion(dest.into()));
        match (&inst.kind, result) {
            // These two are worked out where they are used.
            (_, Some(Motion::Known(_)))
            | (InstKind::Assign { value: Expr::Compare { .. }, .. }, Some(Motion::Irregular)) => {}
            (_, Some(Motion::Relative(_))) => self.copy(inst)?,
            (&InstKind::Assign { dest, ty, value }, _) => {
                let vector = self.compute(value, ty)?;
                self.names.insert(dest, vector);
            }
            (&InstKind::Load { dest: old, address, alias, .. }, _) => {
                let (dest, address) = (self.vars.fresh_like(old), self.lowest(address));
                self.push(InstKind::Load { dest, cell: Cell::V128, address, alias });
                self.names.insert(old, dest.into());
            }
            (&InstKind::Store { cell, address, value, alias }, _) => {
                let (value, address) = (self.vector(value, cell.ty())?, self.lowest(address));
                self.push(InstKind::Store { cell: Cell::V128, address, value, alias });
            }
            (&InstKind::Check { test, error }, _) if !self.is_guarded(test) => {
                let test = self.shared_test(test)?;
                self.push(InstKind::Check { test, error });
            }
            _ => {}
        }
        Some(())
    }

    /// Runs an instruction for the first of the rounds alone.
    fn copy(&mut self, inst: &Inst) -> Option<()> {
        let (mut copy, (old, mut ty)) = (inst.clone(), inst.result()?);
        // Only an operand that moves needs its type, and no other operator changes that.
        if let InstKind::Assign { value: Expr::Unary { op, .. }, .. } = inst.kind {
            ty = op.operand_ty(ty)?;
        }
        copy.operands_mut(|operand| *operand = self.scalar(*operand, ty));
        let dest = self.vars.fresh_like(old);
        *copy.dest_mut()? = dest;
        self.names.insert(old, dest.into());
        self.push(copy.kind);
        Some(())
    }

    /// The lowest address that an access has in the rounds that are under way.
    fn lowest(&mut self, address: Operand) -> Operand {
        let (first, others) = (self.scalar(address, I64), self.old.width() - 1);
        let offset = if self.old.direction > 0 { 0 } else { -others * self.old.lane_bytes as i64 };
        self.binary(BinaryOp::Add, I64, first, Const(offset))
    }

    fn go_round(&mut self, rounds: Operand, header: Label, rest: Label) -> Option<Terminator> {
        let (direction, width) = (self.old.direction, self.old.width());
        let left = self.binary(BinaryOp::Add, I64, self.round.into(), Const(direction * width));
        let right =
            self.before_loop(|this| this.binary(BinaryOp::Mul, I64, rounds, Const(direction)));
        let mut args = vec![left];
        for position in 0..self.carried.len() {
            args.push(match self.carried[position] {
                Carried { var, next: Next::Step(step), .. } => {
                    self.packed(LaneOp::Add, I64, var.into(), step)?
                }
                Carried { next: Next::Total(total), .. } => self.names[&total],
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

    /// Whether the work on vectors is at most three quarters of what it replaces.
    fn pays(&self, body: &[Block]) -> bool {
        let is_replaced = |inst: &&Inst| match inst.kind {
            InstKind::Assign { dest, .. } => self.old.motion(dest.into()) == Motion::Irregular,
            _ => true,
        };
        let cost = |inst: &Inst| match inst.kind {
            InstKind::Assign { value: Expr::Unary { op: UnaryOp::Splat, .. }, .. } => 2,
            InstKind::Assign { ty, .. } => usize::from(ty == V128),
            _ => 1,
        };
        let before = self.old.width() as usize * self.old.insts().filter(is_replaced).count();
        4 * body.iter().flat_map(|block| &block.insts).map(cost).sum::<usize>() <= 3 * before
    }

    /// Assigns what the old loop would have handed on after the same rounds, and ends as it would.
    fn hand_over(&mut self, label: Label, rounds: Operand, folds: &[Option<Fold>]) -> Block {
        let old = self.old;
        let last = self.binary(BinaryOp::Add, I64, rounds, Const(-1));
        for (position, &Param { ty, .. }) in old.blocks[0].params.iter().enumerate() {
            let dest = old.back.args[position].var().expect("each round changes it");
            let operand = match folds[position] {
                Some(fold) => self.total(fold, ty, old.entry.args[position], self.names[&dest]),
                None => self.after(last, 1, dest.into(), ty),
            };
            self.push(InstKind::Assign { dest, ty, value: Expr::Copy { operand } });
        }
        let [left, right] =
            [old.test.left, old.test.right].map(|it| self.after(last, 1, it, old.test.ty));
        let (then, otherwise) = (old.back.clone(), old.exit.clone());
        let end = Terminator::Branch { test: Test { left, right, ..old.test }, then, otherwise };
        Block { insts: take(&mut self.code), ..Block::empty(label, end, self.pos) }
    }

    /// Folds each lane of `vector` into `start`.
    fn total(&mut self, fold: Fold, ty: Ty, start: Operand, vector: Operand) -> Operand {
        let high = self.on_halves(LaneOp::Highs, vector, vector);
        let mut lanes = [vector, high].map(|it| self.unary(UnaryOp::LowHalf, I64, it)).to_vec();
        if ty == I32 {
            let odd = [lanes[0], lanes[1]].map(|it| self.binary(BinaryOp::Shr, I64, it, Const(32)));
            lanes.extend(odd);
            lanes.iter_mut().for_each(|lane| *lane = self.unary(UnaryOp::Truncate, I32, *lane));
        }
        lanes.into_iter().fold(start, |left, right| match fold {
            Fold::Operator(op) => self.binary(op, ty, left, right),
            Fold::Extremum(cond) => {
                let condition =
                    self.value(I32, Expr::Compare { test: Test { cond, ty, left, right } });
                self.value(ty, Expr::Select { condition, then: left, otherwise: right })
            }
        })
    }
}
