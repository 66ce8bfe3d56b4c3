//! Bypasses the blocks that have no instructions, and end in a jump or in a branch that their
//! arguments decide. This needs no copy and no analysis, so it is cheap enough to do often.
//!
//! A loop's header is never bypassed, and nor is a block whose parameters are read in other blocks.

use crate::{Block, Function, Label, Operand, Target, Terminator, Var};
use sic_core::analysis::Cfg;
use sic_core::framework::Table;

/// The most blocks that one jump bypasses in one run.
const MAX_STEPS: usize = 8;
/// The most arguments that a jump gains by one step. Many jumps may be gaining the same ones.
const MAX_NEW_ARGS: usize = 16;

impl Function {
    /// In SSA form, sends each jump past the empty blocks whose way on is certain.
    pub fn bypass_empty_blocks(&mut self) {
        if !self.blocks.iter().any(may_be_needless) {
            return;
        }
        let (cfg, ids) = (self.cfg(), self.block_ids());
        let params = locate_params(self);
        let can_bypass = bypassable_blocks(self, &cfg, &params);
        let mut changed = false;

        // Later blocks go first, so that one step bypasses a whole chain of jumps.
        for &id in cfg.reverse_postorder().iter().rev() {
            let mut end = std::mem::replace(&mut self.blocks[id].end, Terminator::Unreachable {});
            for target in end.targets_mut() {
                for _ in 0..MAX_STEPS {
                    if !can_bypass[target.label] {
                        break;
                    }
                    match onward(&self.blocks[ids[target.label]], &target.args, &params) {
                        Some(next) => (*target, changed) = (next, true),
                        None => break,
                    }
                }
            }
            if matches!(&end, Terminator::Branch { then, otherwise, .. } if then == otherwise) {
                end.decide(true);
            }
            self.blocks[id].end = end;
        }
        if changed {
            self.remove_unreachable_blocks();
        }
    }
}

/// Whether it is worth looking closer at a block, or at its branch.
fn may_be_needless(block: &Block) -> bool {
    // A parameter may be given any constant.
    let read = |it: Operand| {
        it.constant().or(block.params.iter().any(|param| it == param.var.into()).then_some(0))
    };
    match &block.end {
        Terminator::Branch { then, otherwise, .. } if then == otherwise => true,
        end => {
            block.insts.is_empty()
                && !block.label.is_unlikely()
                && end.certain_target(read).is_some()
        }
    }
}

/// For each block parameter, its block and its position there.
type Params = Table<Var, Option<(Label, usize)>>;

fn locate_params(function: &Function) -> Params {
    let mut params = function.vars.table(None);
    for block in &function.blocks {
        for (position, param) in block.params.iter().enumerate() {
            params[param.var] = Some((block.label, position));
        }
    }
    params
}

fn bypassable_blocks(function: &Function, cfg: &Cfg, params: &Params) -> Table<Label, bool> {
    let mut can_bypass = function.labels.table(false);
    for &id in cfg.reverse_postorder() {
        let block = &function.blocks[id];
        can_bypass[block.label] = block.insts.is_empty() && !block.label.is_unlikely();
        // Only a back edge finds its target already marked.
        block.end.targets().for_each(|target| can_bypass[target.label] = false);
        block.operands(|operand| {
            if let Some((owner, _)) = operand.var().and_then(|var| params[var]) {
                can_bypass[owner] &= owner == block.label;
            }
        });
    }
    can_bypass
}

/// Where an empty block sends a jump that gives it `args`, if that is certain.
fn onward(block: &Block, args: &[Operand], params: &Params) -> Option<Target> {
    let given = |operand: Operand| match operand.var().and_then(|var| params[var]) {
        Some((owner, position)) if owner == block.label => args[position],
        _ => operand,
    };
    let next = block.end.certain_target(|operand| given(operand).constant())?;
    (next.args.len() <= args.len() + MAX_NEW_ARGS)
        .then(|| Target { label: next.label, args: next.args.iter().copied().map(given).collect() })
}
