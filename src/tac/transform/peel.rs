//! Copying the first iterations of a loop, which peeling, rotation and unrolling all do.

use rustc_hash::FxHashMap;

use crate::{Block, Function, Label, Target};
use sic_core::analysis::BlockId;

impl Function {
    /// Peels `iterations` iterations: gives that many copies of the `blocks` that start a loop. The
    /// `preheader` now leads to the first copy, and the last leads on into the loop.
    ///
    /// They assign the same variables, so the function must be [put back into SSA
    /// form](Self::construct_ssa).
    pub fn peel_iterations(
        &mut self,
        blocks: &[BlockId],
        preheader: BlockId,
        iterations: usize,
    ) -> Vec<Block> {
        let header = self.blocks[blocks[0]].label;
        let (mut copies, mut next_iteration) = (Vec::new(), header);
        for _ in 0..iterations {
            let originals = blocks.iter().map(|&id| self.blocks[id].label);
            let labels: FxHashMap<Label, Label> =
                originals.map(|it| (it, self.labels.fresh_like(it))).collect();
            for &id in blocks.iter().rev() {
                let mut copy =
                    Block { label: labels[&self.blocks[id].label], ..self.blocks[id].clone() };
                for Target { label, .. } in copy.end.targets_mut() {
                    *label = if *label == header {
                        next_iteration
                    } else {
                        *labels.get(label).unwrap_or(label)
                    };
                }
                copies.push(copy);
            }
            next_iteration = labels[&header];
        }
        self.blocks[preheader].end.redirect(header, next_iteration);
        copies.reverse();
        copies
    }
}
