//! Switch lowering: turns a switch into a binary search, except for parts that are worth a table.
//!
//!     switch (x)               if (x < 500)
//!         case 1: A                if (x == 1) A
//!         case 20: B     =>        else if (x == 20) B
//!         case 500: C          else
//!         case 600: D              if (x == 500) C
//!                                  else if (x == 600) D
//!
//! A dense range of cases becomes a load from a table if it only chooses a constant. Otherwise it
//! stays a switch, for which the back end makes a jump table. A few cases are compared one by one,
//! and consecutive cases that lead to the same block share one range test. See Bernstein, "Producing
//! Good Code for the Case Statement", 1985.

mod lookup_tables;

use std::cmp::Reverse;
use std::mem::take;

use crate::framework::{Context, Module, Pos, Supply};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Block, Builder, Cond, Function, Inst, Label, Operand, Ssa, Target, Terminator, Test,
    Ty, Var, is_dense,
};

/// The most comparisons that are made one after another.
const MAX_CHAIN: usize = 3;

#[sic::pass(known_as("switch lowering", "switch conversion", "switch to lookup table"))]
pub fn lower_switches(mut module: Module<Ssa>, cx: &mut Context) -> Module<Ssa> {
    module.functions.iter_mut().for_each(|Ssa(function)| split_into_dense_parts(function));
    lookup_tables::make(&mut module, cx);
    module
}

fn split_into_dense_parts(function: &mut Function) {
    let mut has_lowered = false;
    for mut block in take(&mut function.blocks) {
        let mut new = Vec::new();
        if let Terminator::Switch { value, ty, mut cases, default } = block.end.clone() {
            cases.retain(|(_, target)| *target != default);
            let Function { vars, labels, .. } = function;
            let mut search =
                Search { value, ty, default, pos: block.end_pos, vars, labels, blocks: &mut new };
            let target = search.among(&cases);
            block.end = Terminator::Jump { target };
            has_lowered = true;
        }
        function.blocks.push(block);
        function.blocks.extend(new.into_iter().rev());
    }
    if has_lowered {
        function.remove_unreachable_blocks();
    }
}

type Case = (i64, Target);

struct Search<'a> {
    value: Operand,
    ty: Ty,
    default: Target,
    pos: Pos,
    vars: &'a mut Supply<Var>,
    labels: &'a mut Supply<Label>,
    blocks: &'a mut Vec<Block>,
}

impl Search<'_> {
    /// Makes the blocks that choose among `cases`, and gives the first of them.
    fn among(&mut self, cases: &[Case]) -> Target {
        let (value, ty, default) = (self.value, self.ty, self.default.clone());
        let runs: Vec<&[Case]> = cases.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1).collect();
        if runs.len() <= MAX_CHAIN {
            return runs.into_iter().rfold(default, |otherwise, run| self.compare(run, otherwise));
        }
        if is_dense(cases) {
            return self.block(
                Vec::new(),
                Terminator::Switch { value, ty, cases: cases.to_vec(), default },
            );
        }
        // The widest gap near the middle most likely lies between two dense parts.
        let gap = |&at: &usize| {
            (cases[at].0.abs_diff(cases[at - 1].0), Reverse(at.abs_diff(cases.len() / 2)))
        };
        let middle =
            (cases.len() / 4..=cases.len() * 3 / 4).max_by_key(gap).expect("there are four cases");
        let (otherwise, then) = (self.among(&cases[middle..]), self.among(&cases[..middle]));
        let test = Test { cond: Cond::Lt, ty, left: value, right: Const(cases[middle].0) };
        self.block(Vec::new(), Terminator::Branch { test, then, otherwise })
    }

    /// Tests for a run of neighbouring cases.
    fn compare(&mut self, run: &[Case], otherwise: Target) -> Target {
        let (ty, (first, then), mut out) = (self.ty, run[0].clone(), Builder::new(self.vars));
        out.pos = self.pos;
        let test = match run.len() as i64 {
            1 => Test { cond: Cond::Eq, ty, left: self.value, right: Const(first) },
            count => {
                let left = out.binary(BinaryOp::Sub, ty, self.value, Const(first));
                Test { cond: Cond::Below, ty, left, right: Const(count) }
            }
        };
        let insts = out.insts;
        self.block(insts, Terminator::Branch { test, then, otherwise })
    }

    fn block(&mut self, insts: Vec<Inst>, end: Terminator) -> Target {
        let label = self.labels.fresh(crate::symbol!("search"));
        self.blocks.push(Block { insts, ..Block::empty(label, end, self.pos) });
        label.into()
    }
}
