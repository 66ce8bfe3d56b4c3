//! Copying the first iterations of a loop, which peeling, rotation and unrolling all do.

use rustc_hash::FxHashMap;

use crate::{Block, Function, Label, Target};
use sic_core::analysis::BlockId;

impl Function {
    /// Copies of the `blocks` that start a loop, for each of its first `rounds`. The `preheader` now
    /// leads to the first copy, and the last leads on into the loop.
    ///
    /// They assign the same variables, so they must be [made single](Self::make_assignments_single).
    pub fn first_rounds(
        &mut self,
        blocks: &[BlockId],
        preheader: BlockId,
        rounds: usize,
    ) -> Vec<Block> {
        let header = self.blocks[blocks[0]].label;
        let (mut copies, mut next_round) = (Vec::new(), header);
        for _ in 0..rounds {
            let originals = blocks.iter().map(|&id| self.blocks[id].label);
            let labels: FxHashMap<Label, Label> =
                originals.map(|it| (it, self.labels.fresh_like(it))).collect();
            for &id in blocks.iter().rev() {
                let mut copy =
                    Block { label: labels[&self.blocks[id].label], ..self.blocks[id].clone() };
                for Target { label, .. } in copy.end.targets_mut() {
                    *label = if *label == header {
                        next_round
                    } else {
                        *labels.get(label).unwrap_or(label)
                    };
                }
                copies.push(copy);
            }
            next_round = labels[&header];
        }
        self.blocks[preheader].end.redirect(header, next_round);
        copies.reverse();
        copies
    }
}
