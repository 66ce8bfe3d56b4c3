//! Orders the blocks so that the paths that run most take the fewest jumps.
//!
//! Blocks go in reverse postorder, except that each loop stays in one piece, and cold blocks go
//! last: those that end the program, and detours that only decide whether to, or that make a call in
//! some of a loop's rounds. A loop that tests at its top is turned so that the test comes at the
//! bottom: each round then takes one jump, not two.

mod cold;

use cold::cold_blocks;

use crate::analysis::{BlockId, Cfg, Dominators, LoopId, Loops};
use crate::framework::{Context, FunctionPass};
use crate::lang::x86::Patched;

#[sic::pass]
pub struct LayOutBlocks;

impl FunctionPass for LayOutBlocks {
    const NAME: &str = "lay-out-blocks";
    type Input = Patched;
    type Output = Patched;

    fn run(&self, Patched(mut function): Patched, _: &Context) -> Patched {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let is_cold = cold_blocks(&function, &cfg, &loops);
        let mut order = nested_order(&cfg, &dominators, &loops, &is_cold);
        order.extend(cfg.reverse_postorder().iter().filter(|&&id| is_cold[id]));

        let mut blocks: Vec<_> = function.blocks.into_iter().map(Some).collect();
        function.blocks = order.into_iter().filter_map(|id| blocks[id].take()).collect();
        Patched(function)
    }
}

/// A block, or a whole loop.
#[derive(Clone, Copy)]
enum Part {
    Block(BlockId),
    Loop(LoopId),
}

/// The reachable blocks that are not cold, with those of each loop side by side.
fn nested_order(
    cfg: &Cfg,
    dominators: &Dominators,
    loops: &Loops,
    is_cold: &[bool],
) -> Vec<BlockId> {
    // The parts of each loop, and last those of the function.
    let mut parts = vec![Vec::new(); loops.all().len() + 1];
    let within = |id: Option<LoopId>| id.map_or(loops.all().len(), |id| id.0 as usize);
    for &block in cfg.reverse_postorder() {
        let innermost = loops.innermost(block);
        if let Some(id) = innermost.filter(|&id| loops[id].header == block) {
            parts[within(loops[id].parent)].push(Part::Loop(id));
        }
        if !is_cold[block.0 as usize] {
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
                if is_better_turned(own, cfg, dominators, loops) {
                    own.rotate_left(1);
                }
                pending.extend(own.iter().rev());
            }
        }
    }
    order
}

/// Whether the loop's header can leave it, and its last block, alone, just jumps back there.
fn is_better_turned(parts: &[Part], cfg: &Cfg, dominators: &Dominators, loops: &Loops) -> bool {
    let [Part::Block(header), .., Part::Block(last)] = *parts else { return false };
    let stays = |next: BlockId| {
        let is_deeper = loops.depth(next) > loops.depth(header);
        is_deeper || loops.innermost(next) == loops.innermost(header)
    };
    let leaves = cfg.successors(header).iter().any(|&next| !stays(next));
    let ways_back = cfg.predecessors(header).iter().filter(|&&it| dominators.dominates(header, it));
    leaves && ways_back.count() == 1 && cfg.successors(last) == [header]
}
