//! Splits live ranges around calls.

use std::mem::take;

use super::{Names, Splitter, name_in, saving_cost};
use crate::analysis::BlockId;
use crate::lang::x86::InstKind::Mov;
use crate::lang::x86::{Effect, Inst, InstKind, Operand, Place, Var};

/// A variable that is live across the call at a position in a block.
pub(super) struct Crossing {
    pub block: BlockId,
    position: usize,
    pub var: Var,
}

impl Splitter<'_> {
    /// Finds the calls that spilled variables are live across, from the end of each block to its
    /// start.
    pub(super) fn crossings(&self) -> Vec<Crossing> {
        let function = &self.function;
        let can_be_split = |var: Var| {
            let is_candidate = self.candidates.node(var.into()).is_some();
            is_candidate && self.is_spilled[var] && self.sizes[var].is_some()
        };
        let mut crossings = Vec::new();
        for block in self.cfg.blocks().filter(|&id| function.blocks[id].makes_calls()) {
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
            gains[self.name(names, block, var)] -= saving_cost(self.candidates.frequencies[block]);
        }
        let innermost = self.innermost.clone();
        self.save_around_calls(crossings, |block, var| {
            Some(name_in(names, innermost[block], var)).filter(|&name| gains[name] > 0.0)
        });
    }

    /// Copies a variable before a call and restores it afterwards, if `choose` gives the name that
    /// it has in the call's block.
    pub(super) fn save_around_calls(
        &mut self,
        crossings: &[Crossing],
        choose: impl Fn(BlockId, Var) -> Option<Var>,
    ) {
        let mut saved_copies = Names::default();
        for in_block in crossings.chunk_by(|a, b| a.block == b.block) {
            let block = in_block[0].block;
            let mut in_block = in_block.iter().rev().peekable();
            let old = take(&mut self.function.blocks[block].insts);
            let (mut insts, mut restores) = (Vec::<Inst>::with_capacity(old.len()), Vec::new());
            for (position, inst) in old.into_iter().enumerate() {
                // The copies stand outside the moves of the arguments and the result, so that the
                // variable may have one of the registers that those take.
                if !matches!(inst.kind, Mov { dest: Operand::Var(_), src: Operand::Reg(_), .. }) {
                    insts.append(&mut restores);
                }
                let mut saves = Vec::new();
                while let Some(&Crossing { var, .. }) =
                    in_block.next_if(|it| it.position == position)
                {
                    if let Some(name) = choose(block, var) {
                        let vars = &mut self.function.vars;
                        let saved =
                            *saved_copies.entry(name).or_insert_with(|| vars.fresh_like(var));
                        saves.push(self.split_move(var, saved, name).at(inst.pos));
                        restores.push(self.split_move(var, name, saved).at(inst.pos));
                    }
                }
                if !saves.is_empty() {
                    let passes = |it: &&Inst| matches!(it.kind, Mov { dest: Operand::Reg(_), .. });
                    let start = insts.len() - insts.iter().rev().take_while(passes).count();
                    insts.splice(start..start, saves);
                }
                insts.push(inst);
            }
            self.function.blocks[block].insts = insts;
        }
    }
}
