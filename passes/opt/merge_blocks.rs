//! Control-flow simplification: bypasses empty blocks, and joins blocks that follow in a straight
//! line.
//!
//!         a = x + 1                 a = x + 1
//!         goto empty                b = a
//!     empty:              =>        return b
//!         goto next(a)
//!     next(b):
//!         return b
//!
//! A block is joined to its only predecessor if that has no other successor, and its parameters
//! become copies. A branch to a block that is nothing but `unreachable` is never taken, and becomes
//! a jump. Most passes leave such blocks behind. This is the algorithm Clean of Cooper and Torczon,
//! "Engineering a Compiler", chapter 10.

use std::mem::{replace, take};

use crate::lang::tac::{Block, Expr, Function, Inst, Ssa, Terminator};

#[sic::pass(
    by_functions,
    known_as("CFG simplification", "simplifycfg", "block merging", "straightening")
)]
pub fn merge_blocks(Ssa(mut function): Ssa) -> Ssa {
    function.bypass_empty_blocks();
    remove_impossible_branches(&mut function);
    let mut entries = function.labels.table(0u32);
    for target in function.blocks.iter().flat_map(|block| block.end.targets()) {
        entries[target.label] += 1;
    }
    let can_merge =
        |end: &_| matches!(end, Terminator::Jump { target } if entries[target.label] == 1);
    if !function.blocks.iter().any(|block| can_merge(&block.end)) {
        return Ssa(function);
    }
    let (cfg, ids) = (function.cfg(), function.block_ids());
    let mut is_merged = function.labels.table(false);
    // In this order the first block of a chain takes in the rest, so nothing moves twice.
    for &id in cfg.reverse_postorder() {
        while let Terminator::Jump { target } = &mut function.blocks[id].end
            && entries[target.label] == 1
        {
            let (label, args) = (target.label, take(&mut target.args));
            is_merged[label] = true;
            let both = [id, ids[label]].map(|block| block.0 as usize);
            let [first, second] =
                function.blocks.get_disjoint_mut(both).expect("a loop has a second predecessor");
            for (param, operand) in second.params.iter().zip(args) {
                let copy = Expr::Copy { operand };
                first.insts.push(Inst::assign(param.var, param.ty, copy, first.end_pos));
            }
            first.insts.append(&mut second.insts);
            first.end = replace(&mut second.end, Terminator::Unreachable {});
            first.end_pos = second.end_pos;
        }
    }
    function.blocks.retain(|block| !is_merged[block.label]);
    Ssa(function)
}

fn remove_impossible_branches(function: &mut Function) {
    let is_impossible =
        |it: &Block| it.insts.is_empty() && matches!(it.end, Terminator::Unreachable {});
    if !function.blocks.iter().any(is_impossible) {
        return;
    }
    let mut impossible = function.labels.table(false);
    function.blocks.iter().for_each(|block| impossible[block.label] = is_impossible(block));
    for block in &mut function.blocks {
        if let Terminator::Branch { then, otherwise, .. } = &block.end
            && (impossible[then.label] || impossible[otherwise.label])
        {
            block.end.decide(impossible[otherwise.label]);
        }
    }
    function.remove_unreachable_blocks();
}
