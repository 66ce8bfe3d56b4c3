//! Liveness: a variable is live where some path leads to a read of it with no write on the way.
//!
//! Each variable is followed backwards from the blocks that read it (Appel, "Modern Compiler
//! Implementation", section 17.4). That costs as much as the answer is large, where a bit set
//! for each block would cost blocks times variables. Variables are plain numbers here.

use super::cfg::Lists;
use super::{BlockId, Cfg};

/// Collects the uses and definitions of a block, in their order.
pub struct Accesses {
    block: BlockId,
    last_written_in: Vec<Option<BlockId>>,
    /// The upward-exposed uses: reads of a value from an earlier block.
    reads: Vec<(u32, BlockId)>,
    writes: Vec<(u32, BlockId)>,
}

impl Accesses {
    /// The block reads `variable`.
    #[inline]
    pub fn read(&mut self, variable: usize) {
        if self.last_written_in[variable] != Some(self.block) {
            self.reads.push((variable as u32, self.block));
        }
    }

    /// The block writes `variable`.
    #[inline]
    pub fn write(&mut self, variable: usize) {
        self.last_written_in[variable] = Some(self.block);
        self.writes.push((variable as u32, self.block));
    }

    fn of(cfg: &Cfg, variables: usize, mut describe: impl FnMut(BlockId, &mut Accesses)) -> Self {
        let mut accesses = Accesses {
            block: BlockId::ENTRY,
            last_written_in: vec![None; variables],
            reads: Vec::with_capacity(variables),
            writes: Vec::with_capacity(variables),
        };
        for &block in cfg.reverse_postorder() {
            accesses.block = block;
            describe(block, &mut accesses);
        }
        accesses
    }

    /// Follows each variable in turn, and reports each start and end of a block where it is live.
    /// `at_start` answers whether to go on to the block's predecessors.
    fn follow(
        self,
        cfg: &Cfg,
        mut at_start: impl FnMut(BlockId, u32) -> bool,
        mut at_end: impl FnMut(BlockId, u32),
    ) {
        let Accesses { mut reads, mut writes, last_written_in, .. } = self;
        // Most variables never leave their block, and their writes need not be sorted.
        let mut is_exposed = vec![false; last_written_in.len()];
        reads.iter().for_each(|&(variable, _)| is_exposed[variable as usize] = true);
        writes.retain(|&(variable, _)| is_exposed[variable as usize]);
        reads.sort_unstable_by_key(|&(variable, block)| {
            u64::from(variable) << 32 | u64::from(block.0)
        });
        writes.sort_unstable_by_key(|&(variable, _)| variable);

        // A mark holds the variable that set it last, so none is ever cleared.
        let unmarked = vec![u32::MAX; cfg.block_count()];
        let (mut writer, mut marked_in, mut marked_out) =
            (unmarked.clone(), unmarked.clone(), unmarked);
        let mut writes = writes.into_iter().peekable();
        let mut pending = Vec::new();

        for (variable, block) in reads {
            while let Some((written, block)) = writes.next_if(|&(written, _)| written <= variable) {
                writer[block] = written;
            }
            pending.push(block);
            while let Some(block) = pending.pop() {
                let is_new = std::mem::replace(&mut marked_in[block], variable) != variable;
                if !is_new || !at_start(block, variable) {
                    continue;
                }
                for &from in cfg.predecessors(block) {
                    if cfg.is_reachable(from) && marked_out[from] != variable {
                        marked_out[from] = variable;
                        at_end(from, variable);
                        if writer[from] != variable {
                            pending.push(from);
                        }
                    }
                }
            }
        }
    }
}

/// The variables that are live at each end of each reachable block, in rising order.
pub struct Liveness {
    live_in: Lists<u32>,
    live_out: Lists<u32>,
}

impl Liveness {
    /// Solves liveness for variables below `variables`. `describe` is asked about each block.
    pub fn new(
        cfg: &Cfg,
        variables: usize,
        describe: impl FnMut(BlockId, &mut Accesses),
    ) -> Liveness {
        let (mut live_in, mut live_out) = (Vec::new(), Vec::new());
        let at_start = |block, variable| {
            live_in.push((block, variable));
            true
        };
        let at_end = |block, variable| live_out.push((block, variable));
        Accesses::of(cfg, variables, describe).follow(cfg, at_start, at_end);
        Liveness {
            live_in: Lists::new(cfg.block_count(), live_in.iter().copied()),
            live_out: Lists::new(cfg.block_count(), live_out.iter().copied()),
        }
    }

    /// Only what is live as the function starts, which takes no memory for the other blocks.
    pub fn at_entry(
        cfg: &Cfg,
        variables: usize,
        describe: impl FnMut(BlockId, &mut Accesses),
    ) -> Vec<u32> {
        let mut live = Vec::new();
        let at_start = |block, variable| {
            live.extend((block == BlockId::ENTRY).then_some(variable));
            true
        };
        Accesses::of(cfg, variables, describe).follow(cfg, at_start, |_, _| {});
        live
    }

    /// Says for each variable whether to leave it out, so that at most `most` are live as any block
    /// starts. Lower numbers have the first claim. This takes at most `most` steps for an edge.
    pub fn excess(
        cfg: &Cfg,
        variables: usize,
        most: usize,
        describe: impl FnMut(BlockId, &mut Accesses),
    ) -> Vec<bool> {
        let (mut counts, mut is_excess) = (vec![0; cfg.block_count()], vec![false; variables]);
        let at_start = |block: BlockId, variable: u32| {
            let is_excess = &mut is_excess[variable as usize];
            *is_excess |= counts[block] == most;
            counts[block] += usize::from(!*is_excess);
            !*is_excess
        };
        Accesses::of(cfg, variables, describe).follow(cfg, at_start, |_, _| {});
        is_excess
    }

    /// The live-in set: what is live as `block` starts.
    #[inline]
    pub fn live_in(&self, block: BlockId) -> &[u32] {
        self.live_in.of(block)
    }

    /// The live-out set: what is live as `block` ends.
    #[inline]
    pub fn live_out(&self, block: BlockId) -> &[u32] {
        self.live_out.of(block)
    }
}

#[cfg(test)]
mod tests {
    use super::{BlockId, Cfg, Liveness};

    #[test]
    fn a_variable_is_live_around_the_loop_that_reads_it_and_not_before_its_write() {
        let edges = [(0, 1), (1, 2), (2, 1), (1, 3)];
        let cfg = Cfg::new(4, &edges.map(|(from, to)| (BlockId(from), BlockId(to))));
        let liveness = Liveness::new(&cfg, 2, |block, accesses| match block.0 {
            0 => accesses.write(0),
            1 => accesses.write(1),
            2 => accesses.read(0),
            _ => accesses.read(1),
        });
        let live_in: Vec<_> = cfg.blocks().map(|block| liveness.live_in(block)).collect();
        assert_eq!(live_in, [&[][..], &[0], &[0], &[1]]);
        assert_eq!(liveness.live_out(BlockId(1)), [0, 1]);
    }
}
