//! Which blocks need a parameter for which variable: the placement of phi functions.
//!
//! More parameters are placed than will be read, and they are pruned afterwards, because asking
//! liveness first would cost variables times blocks. It is asked only about the few variables whose
//! frontiers run on and on, as they do after overlapping paths have been copied.

use crate::{Function, Label, Param};
use sic_core::analysis::{BlockId, Cfg, Dominators, Liveness};
use sic_core::framework::{Numbered, Table};

/// How many parameters a variable may get for each assignment, before we ask where it is live.
const PARAMS_PER_ASSIGNMENT: usize = 8;

/// For each block, its dominance frontier: the blocks where its dominance ends.
///
/// Those that also end the dominance of a loop's header are listed only there, and iteration finds
/// them. Otherwise each of many nested `do` loops would list all those around it.
fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Vec<Vec<BlockId>> {
    let mut frontiers: Vec<Vec<BlockId>> = vec![Vec::new(); cfg.block_count()];
    // For each block, a header above it that is in its frontier.
    let mut headers: Vec<Option<BlockId>> = vec![None; cfg.block_count()];
    for &join in dominators.preorder().iter().rev() {
        let Some(top) = dominators.parent(join) else { continue };
        for &from in cfg.predecessors(join) {
            let (mut block, closes_loop) = (from, dominators.dominates(join, from));
            while block != top && frontiers[block].last() != Some(&join) {
                if let Some(header) = headers[block].filter(|&it| !dominators.dominates(it, top)) {
                    block = header;
                    continue;
                }
                frontiers[block].push(join);
                if closes_loop && block != join {
                    headers[block] = Some(join);
                }
                block = dominators.parent(block).expect("`top` dominates the block");
            }
        }
    }
    frontiers
}

/// The assignments of the variables that have several, each with its block. Those of one variable
/// lie side by side.
fn assignments(function: &Function, cfg: &Cfg) -> Vec<(Param, BlockId)> {
    let mut all: Vec<_> = function.params.iter().map(|&param| (param, BlockId::ENTRY)).collect();
    for (id, block) in cfg.blocks().zip(&function.blocks) {
        let results = block.insts.iter().filter_map(|inst| inst.result());
        all.extend(block.params.iter().map(|&param| (param, id)));
        all.extend(results.map(|(var, ty)| (Param { var, ty }, id)));
    }
    let mut counts = function.vars.table(0u32);
    all.iter().for_each(|(param, _)| counts[param.var] += 1);
    all.retain(|(param, _)| counts[param.var] > 1);
    all.sort_by_key(|(param, _)| param.var.index());
    all
}

/// For each block, the variables whose assignments meet there.
pub fn needed_params(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
) -> Table<Label, Vec<Param>> {
    let mut needed = function.labels.table(Vec::new());
    let mut give = |param: Param, joins: &[BlockId]| {
        joins.iter().for_each(|&join| needed[function.blocks[join].label].push(param));
    };
    let mut walk = FrontierWalk {
        frontiers: frontiers(cfg, dominators),
        dominators,
        is_found: vec![false; cfg.block_count()],
        found: Vec::new(),
    };
    let assignments = assignments(function, cfg);
    let (mut postponed, mut is_postponed) = (Vec::new(), function.vars.table(false));
    for same in assignments.chunk_by(|(a, _), (b, _)| a.var == b.var) {
        let (param, most) = (same[0].0, PARAMS_PER_ASSIGNMENT * same.len());
        let joins = walk.joins(same, |_, count| count <= most);
        if joins.len() <= most {
            give(param, joins);
        } else {
            postponed.push(same);
            is_postponed[param.var] = true;
        }
    }
    if !postponed.is_empty() {
        let accesses = function.accesses_of(|var| is_postponed[var]);
        let liveness = Liveness::new(cfg, function.vars.bound(), accesses);
        for same in postponed {
            let (param, index) = (same[0].0, same[0].0.var.index() as u32);
            let is_live = |join, _| liveness.live_in(join).binary_search(&index).is_ok();
            give(param, walk.joins(same, is_live));
        }
    }
    needed
}

/// Finds the iterated dominance frontier of one variable after another.
struct FrontierWalk<'a> {
    frontiers: Vec<Vec<BlockId>>,
    dominators: &'a Dominators,
    is_found: Vec<bool>,
    found: Vec<BlockId>,
}

impl FrontierWalk<'_> {
    /// The blocks where these assignments meet. The walk takes a block, and goes on from it, only if
    /// that is `wanted`, given how many it has already.
    fn joins(
        &mut self,
        assignments: &[(Param, BlockId)],
        wanted: impl Fn(BlockId, usize) -> bool,
    ) -> &[BlockId] {
        self.found.drain(..).for_each(|block| self.is_found[block] = false);
        let scope = scope_of(assignments, self.dominators);
        let mut pending: Vec<BlockId> = assignments.iter().map(|&(_, block)| block).collect();
        pending.dedup();
        while let Some(block) = pending.pop() {
            for &join in &self.frontiers[block] {
                let is_in_scope = join != scope && self.dominators.dominates(scope, join);
                if is_in_scope && !self.is_found[join] && wanted(join, self.found.len()) {
                    self.is_found[join] = true;
                    self.found.push(join);
                    pending.push(join);
                }
            }
        }
        &self.found
    }
}

/// The nearest block that dominates all these assignments of a variable. The variable is never read
/// before it is assigned, so it is dead except below there. This keeps it out of the loops around.
fn scope_of(assignments: &[(Param, BlockId)], dominators: &Dominators) -> BlockId {
    let mut scope = assignments[0].1;
    for &(_, block) in assignments {
        while !dominators.dominates(scope, block) {
            scope = dominators.parent(scope).expect("the entry dominates every block");
        }
    }
    scope
}
