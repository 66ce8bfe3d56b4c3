//! Strings blocks into traces: paths along which each block is the likely successor of the last.
//!
//! A trace ends before a join that other blocks still have to reach, unless those are much less
//! frequent. The next trace starts at the earliest block in reverse postorder that a jump already
//! leads to, but a loop is finished before what follows it. See Fisher, "Trace Scheduling", 1981.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::analysis::{BlockId, Cfg, Frequencies, Loops};

/// A block that is put out of line takes two jumps, and saves the other path only one. So a trace
/// goes on to a join only if it gets there this many times as often as all that it skips.
const SKIP_RATIO: f32 = 3.0;

/// The reachable blocks, trace by trace. Each comes after at least one of its predecessors.
pub fn trace_order(cfg: &Cfg, loops: &Loops, frequencies: &Frequencies) -> Vec<BlockId> {
    let mut ranks = vec![0; cfg.block_count()];
    cfg.reverse_postorder().iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
    let forward = |from: BlockId| {
        let (ranks, edges) = (&ranks, frequencies.successors(from));
        let edges = edges.filter(move |&(to, _)| ranks[to] > ranks[from]);
        edges.map(move |(to, probability)| (to, f64::from(probability * frequencies[from])))
    };
    // For each block, how often it is entered by forward edges from blocks that have no place yet.
    let mut awaited = vec![0.0; cfg.block_count()];
    for (to, frequency) in cfg.reverse_postorder().iter().flat_map(|&id| forward(id)) {
        awaited[to] += frequency;
    }

    let (mut order, mut is_placed) = (Vec::new(), vec![false; cfg.block_count()]);
    let priority =
        |id: BlockId| (!frequencies.is_cold(id), loops.depth(id), Reverse(ranks[id]), id);
    let mut starts = BinaryHeap::from([priority(BlockId::ENTRY)]);
    while let Some((.., start)) = starts.pop() {
        let mut next = Some(start).filter(|&id| !is_placed[id]);
        while let Some(block) = next {
            is_placed[block] = true;
            order.push(block);
            for (to, frequency) in forward(block) {
                awaited[to] -= frequency;
                starts.push(priority(to));
            }
            let is_latch = cfg.successors(block).iter().any(|&to| ranks[to] <= ranks[block]);
            let can_follow = |&(to, frequency): &(BlockId, f64)| {
                !is_placed[to]
                    && frequencies.is_cold(to) == frequencies.is_cold(block)
                    && (is_latch || loops.depth(to) >= loops.depth(block))
                    && frequency > f64::from(SKIP_RATIO) * awaited[to]
            };
            let candidates = forward(block).filter(can_follow);
            // Of two that are equally likely, the earlier one is taken.
            next = candidates
                .max_by(|a, b| a.1.total_cmp(&b.1).then(ranks[b.0].cmp(&ranks[a.0])))
                .map(|(to, _)| to);
        }
    }
    order
}
