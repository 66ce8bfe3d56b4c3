//! Edits that many passes make to a function.

use std::collections::BTreeMap;

use crate::{
    Block, Expr, Function, Inst, InstKind, Label, Operand, Param, Point, Target, Terminator, Var,
};
use sic_core::analysis::BlockId;
use sic_core::framework::{Pos, Table};

/// The jumps from one block to another.
pub type Edge = (BlockId, BlockId);

impl Operand {
    /// Becomes what `replacements` holds for it, if anything.
    #[inline]
    pub fn substitute(&mut self, replacements: &Table<Var, Option<Operand>>) {
        *self = self.var().and_then(|var| replacements[var]).unwrap_or(*self);
    }
}

impl Inst {
    /// Uses the known outcome of its [test](Inst::test), and says whether it is still needed.
    pub fn decide(&mut self, holds: bool) -> bool {
        match &mut self.kind {
            InstKind::Assign { value, .. } => {
                *value = Expr::Copy { operand: Operand::Const(holds.into()) };
                true
            }
            _ => !holds,
        }
    }

    /// Drops any promise not to wrap.
    pub fn allow_wrapping(&mut self) {
        if let InstKind::Assign { value: Expr::Binary { op, .. }, .. } = &mut self.kind {
            *op = op.wrapping();
        }
    }
}

impl Terminator {
    /// Turns a branch whose outcome is known into a jump. That may leave blocks unreachable.
    pub fn decide(&mut self, holds: bool) {
        if let Terminator::Branch { then, otherwise, .. } = self {
            let Target { label, args } = if holds { then } else { otherwise };
            *self = Terminator::jump(*label, std::mem::take(args));
        }
    }

    /// Where it leads, if that is certain given the values that `read` knows.
    pub fn certain_target(&self, mut read: impl FnMut(Operand) -> Option<i64>) -> Option<&Target> {
        match self {
            Terminator::Jump { target } => Some(target),
            Terminator::Branch { test, then, otherwise } => {
                let holds = test.cond.holds(test.ty, read(test.left)?, read(test.right)?);
                Some(if holds { then } else { otherwise })
            }
            Terminator::Switch { value, cases, default, .. } => {
                let found = cases.binary_search_by_key(&read(*value)?, |case| case.0);
                Some(found.map_or(default, |position| &cases[position].1))
            }
            Terminator::Return { .. } | Terminator::Unreachable {} => None,
        }
    }

    /// The target at this position among its [targets](Terminator::targets).
    pub fn target(&self, edge: usize) -> &Target {
        match self {
            Terminator::Switch { cases, default, .. } => {
                cases.get(edge).map_or(default, |it| &it.1)
            }
            _ => self.targets().nth(edge).expect("it has that many targets"),
        }
    }

    /// The same, for changing.
    pub fn target_mut(&mut self, edge: usize) -> &mut Target {
        match self {
            Terminator::Switch { cases, default, .. } => {
                cases.get_mut(edge).map_or(default, |it| &mut it.1)
            }
            _ => self.targets_mut().nth(edge).expect("it has that many targets"),
        }
    }

    /// Makes each jump to the block `old` lead to `new`.
    pub fn redirect(&mut self, old: Label, new: Label) {
        self.targets_mut().filter(|target| target.label == old).for_each(|it| it.label = new);
    }

    /// A jump to `label` that passes `args`.
    pub fn jump(label: Label, args: Vec<Operand>) -> Terminator {
        Terminator::Jump { target: Target { label, args } }
    }
}

impl Block {
    /// A block with no parameters and no instructions.
    pub fn empty(label: Label, end: Terminator, end_pos: Pos) -> Block {
        Block { label, params: Vec::new(), insts: Vec::new(), end, end_pos }
    }

    /// Appends `insts`, and passes `value` as a new last argument on each jump to `target`.
    pub fn append_and_pass(&mut self, insts: &mut Vec<Inst>, value: Operand, target: Label) {
        self.insts.append(insts);
        self.end.targets_mut().filter(|it| it.label == target).for_each(|it| it.args.push(value));
    }
}

impl Function {
    /// Removes the blocks that no path from the entry leads to.
    pub fn remove_unreachable_blocks(&mut self) {
        let ids = self.block_ids();
        let mut reached = self.labels.table(false);
        let mut pending = vec![self.blocks[0].label];
        while let Some(label) = pending.pop() {
            if !std::mem::replace(&mut reached[label], true) {
                pending.extend(self.blocks[ids[label]].end.targets().map(|target| target.label));
            }
        }
        self.blocks.retain(|block| reached[block.label]);
    }

    /// Puts each list of `new` blocks before the block at its position.
    pub fn insert_blocks(&mut self, new: Vec<Vec<Block>>) {
        for (new, block) in new.into_iter().zip(std::mem::take(&mut self.blocks)) {
            self.blocks.extend(new);
            self.blocks.push(block);
        }
    }

    /// Removes the instructions at these points.
    pub fn remove_insts(&mut self, points: &[Point]) {
        let mut points = points.to_vec();
        points.sort();
        for neighbours in points.chunk_by(|a, b| a.0 == b.0) {
            let (mut doomed, mut positions) = (neighbours.iter().peekable(), 0..);
            self.blocks[neighbours[0].0].insts.retain(|_| {
                let position = positions.next();
                doomed.next_if(|point| Some(point.1) == position).is_none()
            });
        }
    }

    /// Makes each list of instructions run whenever its edge is taken. If the edge is one of several
    /// from its block, it is split by a new block.
    pub fn insert_on_edges(&mut self, code: BTreeMap<Edge, Vec<Inst>>) {
        if code.is_empty() {
            return;
        }
        let mut new = vec![Vec::new(); self.blocks.len()];
        for ((from, to), insts) in code {
            if matches!(self.blocks[from].end, Terminator::Jump { .. }) {
                self.blocks[from].insts.extend(insts);
                continue;
            }
            let (label, onward) =
                (self.labels.fresh(sic_core::symbol!("edge")), self.blocks[to].label);
            let fresh = |it: &Param| Param { var: self.vars.fresh_like(it.var), ..*it };
            let params: Vec<Param> = self.blocks[to].params.iter().map(fresh).collect();
            let end = Terminator::jump(onward, params.iter().map(|it| it.var.into()).collect());
            self.blocks[from].end.redirect(onward, label);
            new[to].push(Block { label, params, insts, end, end_pos: self.blocks[from].end_pos });
        }
        self.insert_blocks(new);
    }

    /// Removes each block parameter that `keep` refuses, and the arguments that jumps give it.
    pub fn retain_params(&mut self, keep: impl Fn(Var) -> bool) {
        if self.blocks.iter().flat_map(|block| &block.params).all(|param| keep(param.var)) {
            return;
        }
        let mut kept: Table<Label, Vec<bool>> = self.labels.table(Vec::new());
        for block in &mut self.blocks {
            if !block.params.iter().all(|param| keep(param.var)) {
                kept[block.label] = block.params.iter().map(|param| keep(param.var)).collect();
                block.params.retain(|param| keep(param.var));
            }
        }
        for target in self.blocks.iter_mut().flat_map(|block| block.end.targets_mut()) {
            let mut kept = kept[target.label].iter();
            target.args.retain(|_| kept.next() != Some(&false));
        }
    }
}
