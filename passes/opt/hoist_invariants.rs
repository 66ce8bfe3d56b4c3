//! Loop-invariant code motion (LICM): moves what is the same in every iteration out of its loop.
//!
//!     loop:                  t = a * b
//!         t = a * b    =>    loop:
//!         s = s + t              s = s + t
//!
//! An instruction is invariant if all its operands are defined outside the loop. It moves to the
//! preheader, the one block from which the loop is entered.
//!
//! The loop might never have reached the instruction, so only those that can be speculated move:
//! they cannot trap and have no side effect. A division stays even when its check is gone, because
//! a branch inside the loop may be what made it safe. Loads and checks are left to `reuse-loads`
//! and `peel-loops`. See Appel, "Modern Compiler Implementation", chapter 18.

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::tac::{Inst, LoopForest, Ssa};

/// The most loops that one instruction leaves in one run.
const MAX_LEVELS: usize = 4;

#[sic::pass(by_functions, known_as("LICM", "loop-invariant code motion", "hoisting"))]
pub fn hoist_invariants(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    let Some(mut forest) = LoopForest::with_preheaders(&mut function) else {
        return Ssa(function);
    };
    for id in forest.cfg.reverse_postorder().to_vec() {
        let headers: Vec<BlockId> = forest
            .enclosing_loops(id)
            .take(MAX_LEVELS)
            .map(|each| forest.loops[each].header)
            .collect();
        for mut inst in std::mem::take(&mut function.blocks[id].insts) {
            let outermost = headers.iter().take_while(|&&it| can_hoist(&inst, it, &forest)).last();
            let new_block = outermost.map_or(id, |&header| forest.preheader(header));
            if let Some((dest, _)) = inst.result().filter(|_| new_block != id) {
                forest.defining_blocks[dest] = new_block;
                inst.allow_wrapping();
                cx.count("invariants hoisted", 1);
            }
            function.blocks[new_block].insts.push(inst);
        }
    }
    Ssa(function)
}

fn can_hoist(inst: &Inst, header: BlockId, forest: &LoopForest) -> bool {
    let mut can_hoist = inst.can_be_speculated();
    inst.operands(|&operand| can_hoist &= forest.is_invariant(operand, header));
    can_hoist
}
