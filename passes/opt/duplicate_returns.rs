//! Tail duplication of returns: returns at once, in place of jumping to a block that only returns.
//!
//!         t = call f(x)              t = call f(x)
//!         goto end(t)      =>        return t
//!     end(result):
//!         return result
//!
//! A call that was followed by such a jump is then plainly a tail call, which `loop-tail-calls` and
//! `mark-tail-calls` look for.

use crate::lang::tac::{Operand, Ssa, Terminator};

#[sic::pass(by_functions, known_as("return duplication"))]
pub fn duplicate_returns(Ssa(mut function): Ssa) -> Ssa {
    let (cfg, ids) = (function.cfg(), function.block_ids());
    let mut changed = false;
    // Later blocks go first, so that a return moves up a whole chain of jumps.
    for &id in cfg.reverse_postorder().iter().rev() {
        let Terminator::Jump { target } = &function.blocks[id].end else { continue };
        let next = &function.blocks[ids[target.label]];
        let (Terminator::Return { value }, []) = (&next.end, &next.insts[..]) else { continue };

        let given = |value: Operand| {
            let position = next.params.iter().position(|param| value == param.var.into());
            position.map_or(value, |position| target.args[position])
        };
        let (value, pos) = (value.map(given), next.end_pos);
        let block = &mut function.blocks[id];
        (block.end, block.end_pos) = (Terminator::Return { value }, pos);
        changed = true;
    }
    if changed {
        function.remove_unreachable_blocks();
    }
    Ssa(function)
}
