//! Static branch prediction: guesses how likely each edge of a control-flow graph is to be taken.
//!
//! Every successor of a block starts with the weight 1. Each heuristic that speaks against one
//! multiplies its weight by a factor, and the weights are then scaled to add up to 1. The
//! heuristics are those of Ball and Larus, "Branch Prediction for Free", 1993.

use super::{BlockId, Cfg, LoopId, Loops};

/// Against a block from which every path ends the program.
const DEAD_END: f32 = 1.0 / 2000.0;
/// Against a block that the program says is unlikely.
const HINT: f32 = 1.0 / 50.0;
/// Against leaving a loop, which gives it eight iterations. A loop's exits share this.
const LOOP_EXIT: f32 = 1.0 / 7.0;
/// However many exits a loop has, each gets at least one part in this many.
const MAX_SHARERS: u32 = 4;
/// Against an arm that makes a call, an arm that returns, and a comparison that seldom holds.
const WEAK_CLUE: f32 = 1.0 / 2.0;

/// What the heuristics need to know of a block. Each language finds this in its own way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clues {
    /// The program says that jumps to it are rare.
    pub is_unlikely: bool,
    /// It has no successor, and yet does not return.
    pub is_dead_end: bool,
    pub calls: bool,
    pub returns: bool,
    /// The successor that it goes to if two values are equal, or if one is negative.
    pub special_case: Option<BlockId>,
}

/// An edge, with the probability that its source takes it.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub to: BlockId,
    pub probability: f32,
    /// Whether a hint or a dead end speaks against it.
    pub is_rare: bool,
}

/// The loops that hold `block`, from the inside out.
pub(super) fn loops_around(loops: &Loops, block: BlockId) -> impl Iterator<Item = LoopId> {
    std::iter::successors(loops.innermost(block), |&id| loops[id].parent)
}

/// The edges from each block, with one edge for all the jumps to the same successor.
pub(super) fn predict(cfg: &Cfg, loops: &Loops, clues: &[Clues]) -> Vec<(BlockId, Edge)> {
    let is_doomed = doomed_blocks(cfg, clues);
    let clues = |id: BlockId| clues[id.0 as usize];
    // A successor's innermost loop is the block's own, one around it, or one that starts there.
    let left_loops = |from: BlockId, to: BlockId| {
        let mut shared_depth = loops.depth(to);
        if loops.innermost(to) != loops.innermost(from) {
            let enters = loops.innermost(to).is_some_and(|id| loops[id].header == to);
            let is_back_edge = || loops_around(loops, from).any(|id| loops[id].header == to);
            shared_depth -= u32::from(enters && !is_back_edge());
        }
        loops_around(loops, from).take_while(move |&id| loops[id].depth > shared_depth)
    };
    let mut usual_exits = vec![0; loops.all().len()];
    for &from in cfg.reverse_postorder().iter().filter(|&&id| loops.innermost(id).is_some()) {
        for &to in cfg.successors(from) {
            if !is_doomed[to] && !clues(to).is_unlikely {
                left_loops(from, to).for_each(|id| usual_exits[id.0 as usize] += 1);
            }
        }
    }

    let weigh = |from: BlockId, to: BlockId| {
        let exits = left_loops(from, to).next().map(|id| usual_exits[id.0 as usize]);
        let is_arm = cfg.successors(from).len() == 2 && cfg.predecessors(to).len() == 1;
        let leaves = |&next: &BlockId| left_loops(from, next).next().is_some();
        let is_exiting = || cfg.successors(from).iter().take(2).any(leaves);
        let weak_clues = [
            is_arm && clues(to).calls,
            is_arm && clues(to).returns,
            clues(from).special_case == Some(to),
        ];
        let (probability, is_rare) = match exits {
            // If every way out of a loop is unlikely, one of them is taken all the same.
            Some(0) if clues(to).is_unlikely && !is_doomed[to] => (HINT, false),
            _ if is_doomed[to] => (DEAD_END, true),
            _ if clues(to).is_unlikely => (HINT / exits.map_or(1.0, |_| MAX_SHARERS as f32), true),
            Some(exits) => (LOOP_EXIT / exits.clamp(1, MAX_SHARERS) as f32, false),
            // The weak heuristics do not apply to a loop's test.
            None if is_exiting() => (1.0, false),
            None => (weak_clues.iter().filter(|&&it| it).map(|_| WEAK_CLUE).product(), false),
        };
        Edge { to, probability, is_rare }
    };
    let mut edges: Vec<(BlockId, Edge)> = Vec::with_capacity(2 * cfg.block_count());
    let mut last_source = vec![None; cfg.block_count()];
    for &from in cfg.reverse_postorder() {
        let start = edges.len();
        for &to in cfg.successors(from) {
            if last_source[to].replace(from) != Some(from) {
                edges.push((from, weigh(from, to)));
            }
        }
        let total: f32 = edges[start..].iter().map(|(_, edge)| edge.probability).sum();
        edges[start..].iter_mut().for_each(|(_, edge)| edge.probability /= total);
    }
    edges
}

/// For each block, whether every path from it comes to a dead end without passing through a loop.
fn doomed_blocks(cfg: &Cfg, clues: &[Clues]) -> Vec<bool> {
    let mut is_doomed: Vec<bool> = clues.iter().map(|it| it.is_dead_end).collect();
    for &id in cfg.reverse_postorder().iter().rev() {
        let successors = cfg.successors(id);
        is_doomed[id] |= !successors.is_empty() && successors.iter().all(|&next| is_doomed[next]);
    }
    is_doomed
}
