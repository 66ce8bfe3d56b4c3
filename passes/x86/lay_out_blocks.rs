//! Orders the basic blocks so that the paths that run most often take the fewest jumps.
//!
//!     entry:  jmp test               entry:  jmp test
//!     test:   cmp ecx, 10            body:   add ecx, 1
//!             jl body                        jmp test
//!             jmp done        =>     test:   cmp ecx, 10
//!     body:   add ecx, 1                     jl body
//!             jmp test                       jmp done
//!     done:   ret                    done:   ret
//!
//! `remove-jumps` later deletes each jump to the next block.
//!
//! Each block is followed by its likeliest successor, if it can be, and the blocks of each loop stay
//! together. Cold blocks, which are expected to run rarely, go last. A loop with its test at the top
//! is rotated to put the test at the bottom, as above, so that an iteration takes one jump rather
//! than two. See Pettis and Hansen, "Profile Guided Code Positioning", 1990; this pass estimates the
//! frequencies that they measure.

mod traces;

use traces::trace_order;

use crate::analysis::{BlockId, Cfg, Dominators, LoopId, Loops};
use crate::lang::x86::{Function, Inst, InstKind, Patched};

#[sic::pass(
    by_functions,
    known_as("block placement", "basic block reordering", "code positioning")
)]
pub fn lay_out_blocks(Patched(mut function): Patched) -> Patched {
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let frequencies = function.frequencies(&cfg, &loops);
    let traces = trace_order(&cfg, &loops, &frequencies);

    // An arm that a loop's trace has skipped would otherwise come between the loop and its exit.
    let (mut is_aside, mut is_seen) =
        (vec![false; cfg.block_count()], vec![false; cfg.block_count()]);
    for &id in &traces {
        is_seen[id] = true;
        let is_skipped = matches!(*cfg.successors(id), [join] if is_seen[join]
            && loops.depth(id) > 0
            && !dominators.dominates(join, id));
        is_aside[id] = id != BlockId::ENTRY && (is_skipped || frequencies.is_cold(id));
    }
    let mut order = nested_order(&cfg, &dominators, &loops, &traces, &is_aside);
    order.extend(traces.iter().filter(|&&id| is_aside[id]));

    let mut blocks: Vec<_> = function.blocks.into_iter().map(Some).collect();
    function.blocks = order.into_iter().filter_map(|id| blocks[id].take()).collect();
    drop_hints(&mut function);
    Patched(function)
}

/// Bypasses the blocks that only say that a jump is unlikely, since they have now done their work.
fn drop_hints(function: &mut Function) {
    let mut onward = function.labels.table(None);
    let mut has_hints = false;
    for block in function.blocks.iter().filter(|block| block.label.is_unlikely()) {
        if let [Inst { kind: InstKind::Jmp { target, .. }, .. }] = block.insts[..] {
            (onward[block.label], has_hints) = (Some(target), true);
        }
    }
    if has_hints {
        function.blocks.iter_mut().for_each(|block| block.retarget(|label| onward[label]));
        function.drop_unreachable_blocks();
    }
}

/// A block, or a whole loop.
#[derive(Clone, Copy)]
enum Part {
    Block(BlockId),
    Loop(LoopId),
}

/// The blocks of `traces` that are not set aside, with those of each loop side by side.
fn nested_order(
    cfg: &Cfg,
    dominators: &Dominators,
    loops: &Loops,
    traces: &[BlockId],
    is_aside: &[bool],
) -> Vec<BlockId> {
    // The parts of each loop, and last those of the function.
    let mut parts = vec![Vec::new(); loops.all().len() + 1];
    let within = |id: Option<LoopId>| id.map_or(loops.all().len(), |id| id.0 as usize);
    for &block in traces {
        let innermost = loops.innermost(block);
        if let Some(id) = innermost.filter(|&id| loops[id].header == block) {
            parts[within(loops[id].parent)].push(Part::Loop(id));
        }
        if !is_aside[block.0 as usize] {
            parts[within(innermost)].push(Part::Block(block));
        }
    }

    let mut order = Vec::with_capacity(cfg.block_count());
    let mut pending: Vec<Part> = parts[within(None)].iter().rev().copied().collect();
    while let Some(part) = pending.pop() {
        match part {
            Part::Block(block) => order.push(block),
            Part::Loop(id) => {
                let own = &mut parts[within(Some(id))];
                if should_rotate(own, cfg, dominators, loops) {
                    own.rotate_left(1);
                }
                pending.extend(own.iter().rev());
            }
        }
    }
    order
}

/// Whether the loop's header can exit the loop, and its only back edge is an unconditional jump
/// from its last block.
fn should_rotate(parts: &[Part], cfg: &Cfg, dominators: &Dominators, loops: &Loops) -> bool {
    let [Part::Block(header), .., Part::Block(last)] = *parts else { return false };
    let stays = |next: BlockId| {
        let is_deeper = loops.depth(next) > loops.depth(header);
        is_deeper || loops.innermost(next) == loops.innermost(header)
    };
    let leaves = cfg.successors(header).iter().any(|&next| !stays(next));
    let back_edges =
        cfg.predecessors(header).iter().filter(|&&it| dominators.dominates(header, it));
    leaves && back_edges.count() == 1 && cfg.successors(last) == [header]
}
