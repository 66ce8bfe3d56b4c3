//! Block frequencies: estimates how often each block runs in one call of its function.
//!
//! A block's frequency is the sum of the frequencies of the edges that lead to it, and an edge's is
//! that of its source times its [probability](super::prediction). Without cycles, one sweep in
//! reverse postorder solves these equations. If a loop comes back to its header with probability
//! `p`, the header runs `1 / (1 - p)` times for each entry. So loops are solved from the inside
//! out, each by a sweep that starts its header at 1. A cycle with two entries has no header, and is
//! approximated by repeating the sweep. See Wu and Larus, "Static Branch Frequency and Program
//! Profile Analysis", 1994.

use super::cfg::Lists;
use super::prediction::{Clues, Edge, loops_around, predict};
use super::{BlockId, Cfg, Loops};

/// The most iterations that are assumed of a loop, even of one with no exit.
const MAX_TRIP_COUNT: f32 = 4096.0;
/// Loops that nest deeper than this are treated like cycles that have no header.
const MAX_DEPTH: u32 = 10;
/// How many times control is followed around a cycle that has no header.
const MAX_SWEEPS: usize = 12;
/// The bounds on a frequency, within which sums and quotients of frequencies are finite.
const RANGE: (f32, f32) = (1e-9, 1e12);

/// The estimated frequency of each block, which indexes it. The entry's is 1.
pub struct Frequencies {
    blocks: Vec<f32>,
    edges: Lists<Edge>,
    is_cold: Vec<bool>,
}

impl Frequencies {
    /// Estimates them, given the clues of each block.
    pub fn new(cfg: &Cfg, loops: &Loops, clues: &[Clues]) -> Frequencies {
        let count = cfg.block_count();
        let edges = Lists::new(count, predict(cfg, loops, clues).into_iter());
        let mut members = vec![Vec::new(); loops.all().len()];
        for &block in cfg.reverse_postorder() {
            let around = loops_around(loops, block).filter(|&id| loops[id].depth <= MAX_DEPTH);
            around.for_each(|id| members[id.0 as usize].push(block));
        }
        let mut solver = Solver {
            edges: &edges,
            trip_counts: vec![None; count],
            arriving: vec![0.0; count],
            frequencies: vec![0.0; count],
        };
        for region in members.iter().filter(|it| !it.is_empty()) {
            let repeats = solver.propagate(region);
            solver.trip_counts[region[0]] = Some(1.0 / (1.0 - repeats).max(1.0 / MAX_TRIP_COUNT));
        }
        solver.propagate(cfg.reverse_postorder());
        // In x86 code, the entry itself may be the header of a loop.
        let scale = solver.trip_counts[BlockId::ENTRY].unwrap_or(1.0);
        let blocks = solver.frequencies.iter().map(|it| (it * scale).clamp(RANGE.0, RANGE.1));

        let mut is_cold = vec![true; count];
        let mut pending = Vec::from_iter((!clues[0].is_unlikely).then_some(BlockId::ENTRY));
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut is_cold[block]) {
                pending.extend(edges.of(block).iter().filter(|it| !it.is_rare).map(|it| it.to));
            }
        }
        Frequencies { blocks: blocks.collect(), edges, is_cold }
    }

    /// Each distinct successor of `from`, with the probability that control goes there next.
    pub fn successors(&self, from: BlockId) -> impl Iterator<Item = (BlockId, f32)> {
        self.edges.of(from).iter().map(|edge| (edge.to, edge.probability))
    }

    /// The probability that `to` runs right after `from`.
    pub fn probability(&self, from: BlockId, to: BlockId) -> f32 {
        self.successors(from).find(|&(next, _)| next == to).map_or(0.0, |(_, it)| it)
    }

    /// How often control goes from `from` to `to`.
    pub fn edge(&self, from: BlockId, to: BlockId) -> f32 {
        self[from] * self.probability(from, to)
    }

    /// Whether every path to `block` passes an unlikely block, or can only end the program. One
    /// case of a large switch has a low frequency too, but is not cold.
    pub fn is_cold(&self, block: BlockId) -> bool {
        self.is_cold[block]
    }
}

impl std::ops::Index<BlockId> for Frequencies {
    type Output = f32;

    fn index(&self, block: BlockId) -> &f32 {
        &self.blocks[block]
    }
}

struct Solver<'a> {
    edges: &'a Lists<Edge>,
    /// For the header of each loop that is solved, how often it runs for each entry.
    trip_counts: Vec<Option<f32>>,
    /// What has reached each block, and has not yet been passed on.
    arriving: Vec<f32>,
    frequencies: Vec<f32>,
}

impl Solver<'_> {
    /// Runs the first block of `region` once, and follows control through the others, which are in
    /// reverse postorder. Returns the probability of coming back to the first.
    fn propagate(&mut self, region: &[BlockId]) -> f32 {
        let (first, rest) = (region[0], &region[1..]);
        for &block in region {
            (self.arriving[block], self.frequencies[block]) = (0.0, 0.0);
        }
        self.run(first, 1.0);
        let mut circling = 0.0;
        for _ in 0..MAX_SWEEPS {
            for &block in rest {
                let runs = self.arriving[block] * self.trip_counts[block].unwrap_or(1.0);
                self.arriving[block] = 0.0;
                self.run(block, runs.min(RANGE.1));
            }
            circling = 0.0;
            for &block in rest {
                // A trip count already accounts for what came along the loop's back edges.
                if self.trip_counts[block].is_some() {
                    self.arriving[block] = 0.0;
                }
                circling += self.arriving[block];
            }
            if circling == 0.0 {
                break;
            }
        }
        // What is still circling is assumed to go the same way as the rest.
        self.arriving[first] / (1.0 - circling).max(1.0 / MAX_TRIP_COUNT)
    }

    fn run(&mut self, block: BlockId, runs: f32) {
        self.frequencies[block] += runs;
        for edge in self.edges.of(block) {
            self.arriving[edge.to] += runs * edge.probability;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Dominators;
    use super::{BlockId, Cfg, Clues, Frequencies, Loops};

    fn estimate(blocks: usize, edges: &[(u32, u32)], unlikely: &[usize]) -> Frequencies {
        let edges: Vec<_> = edges.iter().map(|&(from, to)| (BlockId(from), BlockId(to))).collect();
        let cfg = Cfg::new(blocks, &edges);
        let clues = |id| Clues { is_unlikely: unlikely.contains(&id), ..Clues::default() };
        let clues: Vec<_> = (0..blocks).map(clues).collect();
        Frequencies::new(&cfg, &Loops::new(&cfg, &Dominators::new(&cfg)), &clues)
    }

    fn rounded<const N: usize>(edges: &[(u32, u32)]) -> [f32; N] {
        let frequencies = estimate(N, edges, &[]);
        std::array::from_fn(|id| frequencies[BlockId(id as u32)].round())
    }

    #[test]
    fn nested_loops_multiply() {
        let edges = [(0, 1), (1, 2), (2, 2), (2, 3), (3, 1), (3, 4)];
        assert_eq!(rounded(&edges), [1.0, 8.0, 64.0, 8.0, 1.0]);
    }

    #[test]
    fn a_cycle_with_two_entries_is_left_as_often_as_it_is_entered() {
        let edges = [(0, 1), (0, 2), (1, 2), (2, 1), (2, 3)];
        assert_eq!(rounded(&edges), [1.0, 1.0, 2.0, 1.0]);
    }

    #[test]
    fn only_what_lies_behind_a_hint_is_cold() {
        let frequencies = estimate(5, &[(0, 1), (0, 3), (1, 2), (2, 3), (3, 4)], &[1]);
        let cold = [0, 1, 2, 3, 4].map(|id| frequencies.is_cold(BlockId(id)));
        assert_eq!(cold, [false, true, true, false, false]);
        assert!(frequencies[BlockId(2)] < 0.05);
    }

    #[test]
    fn what_follows_a_loop_is_not_cold_for_an_unlikely_exit() {
        let frequencies = estimate(3, &[(0, 1), (1, 1), (1, 2)], &[2]);
        assert!(!frequencies.is_cold(BlockId(2)));
        assert_eq!(frequencies[BlockId(2)].round(), 1.0);
    }
}
