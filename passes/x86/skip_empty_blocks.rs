//! Redirects each jump past the blocks that only jump on, and drops the blocks that become
//! unreachable.
//!
//!         jl a                  jl b
//!         ...          =>       ...
//!     a:  jmp b
//!
//! Such blocks held moves that the register allocator removed. A jump to a block that only returns
//! becomes a return itself. See Aho, Lam, Sethi and Ullman, Compilers, chapter 8, on
//! flow-of-control optimisations.

use crate::analysis::BlockId;
use crate::framework::Table;
use crate::lang::x86::{Function, Inst, InstKind, Label, Patched};

#[sic::pass(by_functions, known_as("branch chain elimination", "jump-to-jump elimination"))]
pub fn skip_empty_blocks(Patched(mut function): Patched) -> Patched {
    let ids = function.block_ids();
    let destinations = destinations(&function, &ids);
    for block in &mut function.blocks {
        block.retarget(|target| destinations[target]);
    }

    for position in 0..function.blocks.len() {
        let block = &function.blocks[position];
        if let Some(&InstKind::Jmp { target, .. }) = block.last()
            && block.targets().all(|other| other == target)
        {
            let first_jump = block.first_jump();
            let end = match &function.blocks[ids[target]].insts[..] {
                [only @ Inst { kind: InstKind::Ret { .. }, .. }] => only.clone(),
                _ => block.insts[block.insts.len() - 1].clone(),
            };
            function.blocks[position].insts.splice(first_jump.., [end]);
        }
    }

    function.drop_unreachable_blocks();
    Patched(function)
}

/// For each block that only jumps, the block where its chain of jumps ends. A hint is left for
/// `lay-out-blocks`.
fn destinations(function: &Function, ids: &Table<Label, BlockId>) -> Table<Label, Option<Label>> {
    let mut destinations = function.labels.table(None);
    let mut chain = Vec::new();
    for block in &function.blocks {
        let mut label = block.label;
        while destinations[label].is_none()
            && !label.is_unlikely()
            && let [Inst { kind: InstKind::Jmp { target, .. }, .. }] =
                function.blocks[ids[label]].insts[..]
        {
            // This mark ends the walk if the chain is an endless loop.
            destinations[label] = Some(label);
            chain.push(label);
            label = target;
        }
        let end = destinations[label].unwrap_or(label);
        chain.drain(..).for_each(|label| destinations[label] = Some(end));
    }
    destinations
}
