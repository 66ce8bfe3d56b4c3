//! Loop rotation: moves a loop's test from its top to its bottom, and puts a copy of it before the
//! loop.
//!
//!     while (c)    =>    if (c)
//!         body               do body while (c)
//!
//! Each iteration then ends in one branch, at the latch, and the first test is often decided at
//! compile time. The body now runs whenever the loop is entered, so `reuse-loads` may move its
//! loads out. Muchnick, "Advanced Compiler Design and Implementation", chapter 18, calls this loop
//! inversion. A cold loop is not worth the copy.

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::tac::{Block, Function, LoopForest, LoopWeights, Ssa, Terminator};

#[sic::pass(by_functions, known_as("loop rotation", "loop inversion"))]
pub fn rotate_loops(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions that are copied with a test.
    #[default(12)]
    size: usize,
) -> Ssa {
    let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(function) };
    let weights = LoopWeights::new(&function, &forest);
    let mut new = vec![Vec::new(); forest.cfg.block_count()];
    for header in forest.headers() {
        if function.blocks[header].insts.len() <= size
            && !weights.is_cold(header)
            && let Some(successor) = successor_in_loop(header, &forest)
            && !forest.latches(header).all(|latch| successor_in_loop(latch, &forest).is_some())
        {
            let top = new_header(&mut function, header, successor);
            new[header] = function.peel_iterations(&[header], forest.preheader(header), 1);
            new[header].push(top);
            cx.count("loops rotated", 1);
        }
    }
    if new.iter().any(|blocks| !blocks.is_empty()) {
        function.insert_blocks(new);
        function.construct_ssa();
    }
    Ssa(function)
}

/// Which of the two successors of `block` is in its loop, if the other is an exit.
fn successor_in_loop(block: BlockId, forest: &LoopForest) -> Option<usize> {
    // A loop is entered through its preheader, so no edge from a branch leads into another.
    let stays = |next| forest.loops.innermost(next) == forest.loops.innermost(block);
    match *forest.cfg.successors(block) {
        [first, second] if stays(first) != stays(second) => Some(usize::from(stays(second))),
        _ => None,
    }
}

/// Makes the loop's new header, on the edge from the old one into the body.
fn new_header(function: &mut Function, header: BlockId, successor: usize) -> Block {
    let label = function.labels.fresh(crate::symbol!("iteration"));
    let block = &mut function.blocks[header];
    let target = block.end.targets_mut().nth(successor).expect("the header has two successors");
    let target = std::mem::replace(target, label.into());
    Block::empty(label, Terminator::Jump { target }, block.end_pos)
}
