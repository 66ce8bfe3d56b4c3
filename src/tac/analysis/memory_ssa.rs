//! Memory SSA: treats all of memory as one variable, and gives each state of it a *version*.
//!
//!     store [p], 1            version 1
//!     if c goto join
//!     store [q], 2            version 2
//!     join:                   version 3 = phi(1, 2)
//!     x = load [p]            reads version 3
//!
//! Each write makes a new version from the one before, and a phi merges versions where paths meet.
//! To find the writes between two places, follow those links back from the later place. That skips
//! all the code that writes nothing, so the cost does not depend on the size of the function. See
//! Novillo, "Memory SSA: A Unified Approach for Sparsely Representing Memory Operations", 2007.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::{Footprint, Point};
use sic_core::analysis::{BlockId, Cfg};

/// The most versions that one walk visits. After that it assumes a clobber.
const MAX_STEPS: usize = 512;

/// A state of memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    /// As the function starts.
    Initial,
    /// As this block starts, whose predecessors may end with different versions.
    Phi(BlockId),
    /// After a write, by its block and its number among the writes there.
    Write(BlockId, usize),
}

/// The versions of memory in a function.
pub(super) struct MemorySsa<'a> {
    cfg: &'a Cfg,
    /// For each block, its writes and their positions.
    writes: Vec<Vec<(usize, Footprint)>>,
    /// The version that each block starts with.
    on_entry: Vec<Version>,
}

impl<'a> MemorySsa<'a> {
    /// A placeholder, until the writes are known.
    pub fn empty(cfg: &'a Cfg) -> Self {
        MemorySsa { cfg, writes: Vec::new(), on_entry: Vec::new() }
    }

    pub fn new(cfg: &'a Cfg, writes: Vec<Vec<(usize, Footprint)>>) -> Self {
        let on_entry = vec![Version::Initial; cfg.block_count()];
        let mut ssa = MemorySsa { cfg, writes, on_entry };
        let mut is_done = vec![false; cfg.block_count()];
        for &block in cfg.reverse_postorder() {
            // What comes around a loop is not known yet, so every header gets a phi.
            let predecessors = cfg.predecessors(block).iter();
            let mut given = predecessors.map(|&from| is_done[from].then(|| ssa.on_exit(from)));
            let version = match given.next() {
                None => Version::Initial,
                Some(Some(first)) if given.all(|other| other == Some(first)) => first,
                Some(_) => Version::Phi(block),
            };
            (ssa.on_entry[block], is_done[block]) = (version, true);
        }
        ssa
    }

    /// The version that the instruction at this point finds.
    pub fn before(&self, (block, position): Point) -> Version {
        self.after_writes(block, self.writes[block].partition_point(|write| write.0 < position))
    }

    /// The version that `block` ends with.
    pub fn on_exit(&self, block: BlockId) -> Version {
        self.after_writes(block, self.writes[block].len())
    }

    fn after_writes(&self, block: BlockId, count: usize) -> Version {
        count.checked_sub(1).map_or(self.on_entry[block], |last| Version::Write(block, last))
    }

    /// Whether no write at these positions of `block` overlaps `read`.
    pub fn is_unclobbered_in(&self, read: &Footprint, block: BlockId, at: Range<usize>) -> bool {
        let writes = &self.writes[block];
        let [start, end] = [at.start, at.end].map(|at| writes.partition_point(|it| it.0 < at));
        end - start <= MAX_STEPS && !writes[start..end].iter().any(|it| it.1.overlaps(read))
    }

    /// Whether every path back from `later` comes to `earlier` with no write that overlaps `read`.
    pub fn is_unclobbered(&self, read: &Footprint, earlier: Version, later: Version) -> bool {
        let (mut seen, mut pending, mut next) = (FxHashSet::default(), Vec::new(), Some(later));
        for _ in 0..MAX_STEPS {
            let Some(version) = next.take().or_else(|| pending.pop()) else { return true };
            match version {
                _ if version == earlier => {}
                Version::Initial => return false,
                Version::Write(block, number) => {
                    if self.writes[block][number].1.overlaps(read) {
                        return false;
                    }
                    next = Some(self.after_writes(block, number));
                }
                Version::Phi(block) => {
                    if seen.insert(block) {
                        let predecessors = self.cfg.distinct_predecessors(block);
                        pending.extend(predecessors.map(|from| self.on_exit(from)));
                    }
                }
            }
        }
        false
    }
}
