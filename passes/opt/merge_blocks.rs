//! Block merging: joins a block to its only predecessor, if that has no other successor.
//!
//!         a = x + 1                 a = x + 1
//!         goto next(a)    =>        b = a
//!     next(b):                      return b
//!         return b
//!
//! The parameters of the second block become copies. Muchnick, "Advanced Compiler Design and
//! Implementation", chapter 18, calls this straightening.

use std::mem::{replace, take};

use crate::lang::tac::{Expr, Inst, Ssa, Terminator};

#[sic::pass(by_functions, known_as("block merging", "straightening"))]
pub fn merge_blocks(Ssa(mut function): Ssa) -> Ssa {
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
