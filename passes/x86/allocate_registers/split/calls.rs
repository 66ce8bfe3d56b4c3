//! Splits live ranges around calls.

use std::mem::take;

use super::{Names, Splitter};
use crate::analysis::BlockId;
use crate::lang::x86::{Effect, InstKind, Place, Var};

/// A variable that is live across the call at a position in a block.
pub(super) struct Crossing {
    block: BlockId,
    position: usize,
    var: Var,
}

impl Splitter<'_> {
    /// Finds the calls that spilled variables are live across, from the end of each block to its
    /// start.
    pub(super) fn crossings(&self) -> Vec<Crossing> {
        let function = &self.function;
        let can_be_split = |var: Var| self.is_spilled[var] && self.sizes[var].is_some();
        let mut crossings = Vec::new();
        for block in self.cfg.blocks() {
            let mut live = self.vars(self.liveness.live_out(block));
            live.retain(|&var| can_be_split(var));
            for (position, inst) in function.blocks[block].insts.iter().enumerate().rev() {
                if matches!(inst.kind, InstKind::Call { .. }) {
                    crossings.extend(live.iter().map(|&var| Crossing { block, position, var }));
                }
                let mut reads = Vec::new();
                inst.kind.effects(function.convention(), |effect| match effect {
                    Effect::Write(Place::Var(var), _) => live.retain(|&other| other != var),
                    Effect::Read(Place::Var(var), _)
                        if can_be_split(var) && !reads.contains(&var) =>
                    {
                        reads.push(var)
                    }
                    _ => {}
                });
                live.retain(|var| !reads.contains(var));
                live.extend(reads);
            }
        }
        crossings
    }

    /// Renames the variables of each block to its loop's copies. Then saves and restores a variable
    /// around calls, if its uses outweigh the two moves that each call adds.
    pub(super) fn split_at_calls(&mut self, crossings: &[Crossing], names: &[Names]) {
        let mut gains = self.function.vars.table(0.0);
        for id in self.cfg.blocks() {
            let mut insts = take(&mut self.function.blocks[id].insts);
            for inst in &mut insts {
                inst.kind.map_places(|place| {
                    let Place::Var(var) = place else { return place };
                    let name = self.name(names, id, var);
                    gains[name] += self.candidates.frequencies[id];
                    name.into()
                });
            }
            self.function.blocks[id].insts = insts;
        }
        for &Crossing { block, var, .. } in crossings {
            gains[self.name(names, block, var)] -= 2.0 * self.candidates.frequencies[block];
        }

        let mut saved_copies = Names::default();
        for in_block in crossings.chunk_by(|a, b| a.block == b.block) {
            let block = in_block[0].block;
            let mut in_block = in_block.iter().rev().peekable();
            let old = take(&mut self.function.blocks[block].insts);
            let mut insts = Vec::with_capacity(old.len());
            for (position, inst) in old.into_iter().enumerate() {
                let mut after = Vec::new();
                while let Some(&Crossing { var, .. }) =
                    in_block.next_if(|it| it.position == position)
                {
                    let name = self.name(names, block, var);
                    if gains[name] > 0.0 {
                        let vars = &mut self.function.vars;
                        let saved =
                            *saved_copies.entry(name).or_insert_with(|| vars.fresh_like(var));
                        insts.push(self.split_move(var, saved, name).at(inst.pos));
                        after.push(self.split_move(var, name, saved).at(inst.pos));
                    }
                }
                insts.push(inst);
                insts.append(&mut after);
            }
            self.function.blocks[block].insts = insts;
        }
    }
}
