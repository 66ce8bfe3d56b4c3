//! Splits live ranges around loops.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{MAX_LOOP_DEPTH, Names, Splitter};
use crate::analysis::LoopId;
use crate::lang::x86::{Block, InstKind, Place, Var};
use crate::symbol;

impl Splitter<'_> {
    /// Gives each loop with spills its own copies of two kinds of variable: the spilled ones that
    /// it uses, and the ones in registers that it does not use.
    pub(super) fn names_in_loops(&mut self) -> Vec<Names> {
        let mut used_in: FxHashSet<(LoopId, Var)> = FxHashSet::default();
        let mut has_spills = vec![false; self.loops.all().len()];
        for id in self.cfg.blocks() {
            let Some(innermost) = self.innermost[id] else { continue };
            for inst in &self.function.blocks[id].insts {
                inst.kind.places(|place| {
                    let Place::Var(var) = place else { return };
                    has_spills[innermost.0 as usize] |= self.is_spilled[var];
                    let mut around = Some(innermost);
                    while let Some(id) = around.filter(|&id| used_in.insert((id, var))) {
                        around = self.loops[id].parent;
                    }
                });
            }
        }

        let mut names = vec![Names::default(); has_spills.len()];
        for position in (0..names.len()).rev() {
            let id = LoopId(position as u32);
            if self.loops[id].depth > MAX_LOOP_DEPTH {
                continue;
            }
            if let Some(parent) = self.loops[id].parent {
                names[position] = names[parent.0 as usize].clone();
            }
            for var in self.vars(self.liveness.live_in(self.loops[id].header)) {
                if has_spills[position] && self.is_spilled[var] == used_in.contains(&(id, var)) {
                    names[position].insert(var, self.function.vars.fresh_like(var));
                }
            }
        }
        names
    }

    /// Splits each edge whose two ends use different copies of a variable, and puts the moves
    /// between the copies in the new block.
    pub(super) fn split_at_loops(&mut self, names: &[Names]) {
        for from in self.cfg.blocks() {
            let mut edge_blocks = FxHashMap::default();
            for &to in self.cfg.successors(from) {
                let target = self.function.blocks[to].label;
                if self.innermost[from] == self.innermost[to] || edge_blocks.contains_key(&target) {
                    continue;
                }
                let mut kinds = Vec::new();
                for var in self.vars(self.liveness.live_in(to)) {
                    let (dest, src) = (self.name(names, to, var), self.name(names, from, var));
                    if dest != src {
                        kinds.push(self.split_move(var, dest, src));
                    }
                }
                if !kinds.is_empty() {
                    kinds.push(InstKind::jump(target));
                    let (label, pos) = (
                        self.function.labels.fresh(symbol!("split")),
                        self.function.blocks[to].pos(),
                    );
                    self.function.blocks.push(Block::of(label, kinds, pos));
                    edge_blocks.insert(target, label);
                }
            }
            self.function.blocks[from].retarget(|label| edge_blocks.get(&label).copied());
        }
    }
}
