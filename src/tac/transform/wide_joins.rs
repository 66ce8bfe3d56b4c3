//! Keeps SSA form small where a block has very many predecessors and very many parameters.
//!
//! A loop with n variables and n `break`s would need n arguments on each of n jumps. But jumps that
//! lie near each other agree on most of them. So they first join a few at a time, in a tree of
//! empty blocks, and each of those needs parameters only for the variables on which its own jumps
//! differ.

use crate::{Block, Function, Label, Param, Terminator};
use sic_core::analysis::{BlockId, Cfg, Dominators};
use sic_core::framework::Table;

/// The most new arguments that the jumps to one block may need, all together.
const MAX_ARGUMENTS: usize = 4096;
/// How many jumps meet in each block of a tree.
const FAN_IN: usize = 8;

impl Function {
    /// Puts a tree before each block that is too wide for its new `params`, and says if any was.
    pub(crate) fn split_wide_joins(
        &mut self,
        params: &Table<Label, Vec<Param>>,
        cfg: &Cfg,
        dominators: &Dominators,
    ) -> bool {
        for join in cfg.blocks() {
            let count = params[self.blocks[join].label].len();
            if count > FAN_IN && count * cfg.predecessors(join).len() > MAX_ARGUMENTS {
                let mut sources: Vec<BlockId> = cfg.distinct_predecessors(join).collect();
                sources.sort_by_key(|&from| dominators.rank(from));
                // Back edges stay apart from the others, so that a loop keeps its header.
                let (back, forward) =
                    sources.into_iter().partition(|&it| dominators.dominates(join, it));
                self.gather(back, join);
                self.gather(forward, join);
            }
        }
        self.blocks.len() > cfg.block_count()
    }

    /// Leads the jumps from `sources` to `join` through a tree.
    fn gather(&mut self, mut sources: Vec<BlockId>, join: BlockId) {
        let Block { label, end_pos, .. } = self.blocks[join];
        while sources.len() > FAN_IN {
            for group in std::mem::take(&mut sources).chunks(FAN_IN) {
                let (own, mut params) =
                    (self.labels.fresh_like(label), self.blocks[join].params.clone());
                params.iter_mut().for_each(|param| param.var = self.vars.fresh_like(param.var));
                group.iter().for_each(|&from| self.blocks[from].end.redirect(label, own));
                let end = Terminator::jump(label, params.iter().map(|it| it.var.into()).collect());
                sources.push(BlockId(self.blocks.len() as u32));
                self.blocks.push(Block { params, ..Block::empty(own, end, end_pos) });
            }
        }
    }
}
