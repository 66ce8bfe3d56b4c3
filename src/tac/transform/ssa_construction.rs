//! SSA construction: bringing a function into SSA form, or back into it after code was copied.
//!
//! Where two assignments of one variable meet, the block gets a parameter for it. These blocks are
//! the iterated dominance frontier of the assignments (Cytron and others, "Efficiently Computing
//! Static Single Assignment Form and the Control Dependence Graph", 1991). A walk down the
//! dominator tree then renames each read to the latest assignment above it. Parameters that nothing
//! reads are pruned afterwards.

mod placement;

use placement::needed_params;

use crate::{Function, Label, Operand, Param, Var};
use sic_core::analysis::{Dominators, UndoLog};
use sic_core::framework::Table;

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
