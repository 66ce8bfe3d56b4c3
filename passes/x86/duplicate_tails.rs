//! Tail duplication: replaces a jump to a short block by a copy of that block.
//!
//!     next:   add rdx, 1              next:   add rdx, 1
//!             cmp rdx, rbp                    cmp rdx, rbp
//!             jl body                         jl body
//!             ...              =>             ...
//!     other:  mov eax, 1              other:  mov eax, 1
//!             jmp next                        add rdx, 1
//!                                             cmp rdx, rbp
//!                                             jl body
//!                                             jmp done
//!
//! A jump that is taken ends the run of instructions that the processor fetches at once. Only one
//! predecessor can fall through to a join, and the others take a jump. If the join is itself left by
//! a jump or a return, a copy makes one of those two. Run this after `lay-out-blocks`, which decides
//! which jumps are taken. See Chang, Mahlke and Hwu, "Using Profile Information to Assist Classic
//! Code Optimizations", 1991.

use crate::analysis::{BlockId, Dominators, Loops};
use crate::framework::Context;
use crate::lang::x86::{Block, InstKind, Patched};

/// The most instructions in a copy, with its jumps.
const MAX_LENGTH: usize = 8;

/// How many taken jumps a copy must save in one call of the function, for each of its instructions.
const LEAST_SAVING: f32 = 0.04;

#[sic::pass(by_functions, known_as("tail duplication"))]
pub fn duplicate_tails(Patched(mut function): Patched, cx: &Context) -> Patched {
    let ids = function.block_ids();
    let following = |id: BlockId| BlockId(id.0 + 1);
    // The short block to which `id` takes a jump, if it goes nowhere else.
    let tail_of = |id: BlockId, blocks: &[Block]| {
        let block = &blocks[id.0 as usize];
        let &InstKind::Jmp { target, .. } = block.last()? else { return None };
        let tail = ids[target];
        let is_taken = block.targets().count() == 1 && tail != id && tail != following(id);
        (is_taken && is_short(&blocks[tail.0 as usize])).then_some(tail)
    };
    let all = (0..function.blocks.len() as u32).map(BlockId);
    let jumps: Vec<_> = all.filter_map(|id| Some((id, tail_of(id, &function.blocks)?))).collect();
    if jumps.is_empty() {
        return Patched(function);
    }

    let cfg = function.cfg();
    let frequencies = function.frequencies(&cfg, &Loops::new(&cfg, &Dominators::new(&cfg)));
    let mut copies = Vec::new();
    for (id, tail) in jumps {
        // The original may fall through where the copy must jump, and the other way round.
        let falls_through = |from: BlockId| frequencies.probability(tail, following(from));
        let saving = frequencies[id] * (1.0 - falls_through(tail) + falls_through(id));
        let insts = &function.blocks[tail].insts;
        let leaves = function.blocks[tail].last().is_some_and(InstKind::leaves);
        let epilogue = if leaves { function.frame.pushed().count() } else { 0 };
        if !frequencies.is_cold(id) && saving >= LEAST_SAVING * (insts.len() + epilogue) as f32 {
            copies.push((id, insts.clone()));
        }
    }
    cx.count("tails duplicated", copies.len());
    for (id, mut copy) in copies {
        let insts = &mut function.blocks[id].insts;
        insts.pop();
        insts.append(&mut copy);
    }
    function.drop_unreachable_blocks();
    Patched(function)
}

/// Whether a block is short enough to copy. Jump tables are left to `duplicate-dispatch`.
fn is_short(block: &Block) -> bool {
    block.insts.len() <= MAX_LENGTH
        && !block.makes_calls()
        && !matches!(block.last(), Some(InstKind::JumpTable { .. } | InstKind::Trap {}))
}
