//! SSA construction: bringing a function into SSA form, or back into it after code was copied.
//!
//! Where two assignments of one variable meet, the block gets a parameter for it. These blocks are
//! the iterated dominance frontier of the assignments (Cytron and others, "Efficiently Computing
//! Static Single Assignment Form and the Control Dependence Graph", 1991). A walk down the
//! dominator tree then renames each read to the latest assignment above it.
//!
//! Parameters that nothing reads are pruned afterwards. Asking liveness first would cost variables
//! times blocks.

use crate::{Function, Label, Operand, Param, Var};
use sic_core::analysis::{BlockId, Cfg, Dominators, UndoLog};
use sic_core::framework::{Numbered, Table};

impl Function {
    /// Gives each assignment a variable of its own, and drops unreachable blocks.
    ///
    /// A block's parameter counts as an assignment. Some assignment must precede each read.
    pub fn construct_ssa(&mut self) {
        self.remove_unreachable_blocks();
        let cfg = self.cfg();
        let mut dominators = Dominators::new(&cfg);
        let mut params = needed_params(self, &cfg, &dominators);
        if self.split_wide_joins(&params, &cfg, &dominators) {
            let cfg = self.cfg();
            dominators = Dominators::new(&cfg);
            params = needed_params(self, &cfg, &dominators);
        }
        add_params(self, &params);
        rename(self, &dominators);
        let needed = self.needed_vars(|_| true);
        self.retain_params(|var| needed[var]);
    }
}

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
fn needed_params(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
) -> Table<Label, Vec<Param>> {
    let mut needed = function.labels.table(Vec::new());
    let frontiers = frontiers(cfg, dominators);
    let mut pending = Vec::new();
    for same in assignments(function, cfg).chunk_by(|(a, _), (b, _)| a.var == b.var) {
        // The variable is never read before it is assigned, so it is dead except below the block
        // that dominates all its assignments. This keeps it out of the loops around its scope.
        let (param, mut scope) = same[0];
        for &(_, block) in same {
            while !dominators.dominates(scope, block) {
                scope = dominators.parent(scope).expect("the entry dominates every block");
            }
        }
        pending.extend(same.iter().map(|&(_, block)| block));
        pending.dedup();
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                let params = &mut needed[function.blocks[join].label];
                let is_in_scope = join != scope && dominators.dominates(scope, join);
                if is_in_scope && params.last() != Some(&param) {
                    params.push(param);
                    pending.push(join);
                }
            }
        }
    }
    needed
}

/// Gives the blocks `params`, and makes each jump pass the variables that these stand for.
///
/// They go first, so that a parameter which a block already has for the same variable wins.
fn add_params(function: &mut Function, params: &Table<Label, Vec<Param>>) {
    for block in &mut function.blocks {
        block.params.splice(..0, params[block.label].iter().copied());
        for target in block.end.targets_mut() {
            target.args.splice(..0, params[target.label].iter().map(|param| param.var.into()));
        }
    }
}

fn rename(function: &mut Function, dominators: &Dominators) {
    // Only the argument of a parameter that will be pruned can read the initial value.
    let mut latest = function.vars.table(Operand::Const(0));
    let mut is_taken = function.vars.table(false);
    for param in &function.params {
        (latest[param.var], is_taken[param.var]) = (param.var.into(), true);
    }
    let read = |operand: &mut Operand, latest: &Table<Var, Operand>| {
        if let Operand::Var(var) = *operand {
            *operand = latest[var];
        }
    };

    let mut log = UndoLog::default();
    for &id in dominators.preorder() {
        log.enter(id, dominators, |(var, earlier)| latest[var] = earlier);
        let mut write = |var: &mut Var, latest: &mut Table<Var, Operand>| {
            let original = *var;
            // The first assignment keeps the name.
            if std::mem::replace(&mut is_taken[original], true) {
                *var = function.vars.fresh_like(original);
            }
            log.push(id, (original, latest[original]));
            latest[original] = Operand::Var(*var);
        };
        let block = &mut function.blocks[id];
        block.params.iter_mut().for_each(|param| write(&mut param.var, &mut latest));
        for inst in &mut block.insts {
            inst.operands_mut(|operand| read(operand, &latest));
            if let Some(dest) = inst.dest_mut() {
                write(dest, &mut latest);
            }
        }
        block.end.operands_mut(|operand| read(operand, &latest));
    }
}
