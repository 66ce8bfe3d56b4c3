//! Which loops are worth making larger in order to make them faster.
//!
//! Unrolling or vectorising a loop multiplies its code, and saves a part of its time. That pays
//! only if its time is much of the whole. The *weight* of some blocks is the number of instructions
//! that they are estimated to run. A loop is worth growing if it outweighs the code around it: the
//! blocks that lie directly in the enclosing loop, or in no loop if there is none. So the inner
//! loop of a sieve is, and a short copying loop in one branch of a decoder's main loop is not.

use crate::{Function, Label, LoopForest};
use sic_core::analysis::{BlockId, Frequencies, LoopId};
use sic_core::framework::Symbol;

/// The trip count that is assumed of a counted loop whose limit is not a constant.
const USUAL_TRIP_COUNT: u64 = 32;

impl Label {
    /// The text of the label of a remainder loop: one that does the few iterations which a
    /// vectorised copy of it leaves over.
    pub fn remainder() -> Symbol {
        sic_core::symbol!("remainder")
    }
}

/// The weights of the loops of a function.
pub struct LoopWeights<'a> {
    forest: &'a LoopForest,
    frequencies: Frequencies,
    /// The weight of the blocks that are in no loop, and then of those directly in each loop.
    own_weights: Vec<f32>,
}

impl<'a> LoopWeights<'a> {
    /// Weighs the loops of `function`.
    pub fn new(function: &Function, forest: &'a LoopForest) -> Self {
        let frequencies = function.frequencies(&forest.cfg, &forest.loops);
        let own_weights = vec![0.0; forest.loops.all().len() + 1];
        let mut this = LoopWeights { forest, frequencies, own_weights };
        for &id in forest.cfg.reverse_postorder() {
            this.own_weights[position(forest.loops.innermost(id))] += this.weight(function, id);
        }
        this
    }

    fn weight(&self, function: &Function, block: BlockId) -> f32 {
        self.frequencies[block] * (function.blocks[block].insts.len() + 1) as f32
    }

    /// Whether the loop at `header` is seldom entered at all.
    pub fn is_cold(&self, header: BlockId) -> bool {
        self.frequencies.is_cold(header)
    }

    /// Whether the counted loop with this `body` is worth growing.
    pub fn is_worth_growing(
        &self,
        function: &Function,
        body: &[BlockId],
        trip_count: Option<u64>,
    ) -> bool {
        let (header, preheader) = (body[0], self.forest.preheader(body[0]));
        let estimate: f32 = body.iter().map(|&id| self.weight(function, id)).sum();
        let iterations =
            self.frequencies[preheader] * trip_count.unwrap_or(USUAL_TRIP_COUNT) as f32;
        let weight = estimate / self.frequencies[header] * iterations;
        !self.is_cold(header)
            && function.blocks[header].label.0.text != Label::remainder()
            && weight >= self.own_weights[position(self.forest.loops.innermost(preheader))]
    }
}

fn position(innermost: Option<LoopId>) -> usize {
    innermost.map_or(0, |id| id.0 as usize + 1)
}
