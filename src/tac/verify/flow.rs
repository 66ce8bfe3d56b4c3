//! The rules of control flow: jumps lead somewhere, and values exist where they are read.

use crate::{Block, Function, Operand, Var};
use sic_core::analysis::{BlockId, Dominators, Liveness};
use sic_core::framework::{Numbered, Table, Verdict, Violation};
use sic_core::require;

pub(super) fn labels(function: &Function) -> Verdict {
    require!(!function.blocks.is_empty(), "the function has no blocks");
    let entry = &function.blocks[0];
    require!(entry.params.is_empty(), "the first block, `{}`, has parameters", entry.label);

    let mut defined = function.labels.table(None);
    for Block { label, .. } in &function.blocks {
        require!(
            defined.get(*label).is_some(),
            "`{label}` is not from the function's supply of labels"
        );
        require!(defined[*label].replace(*label).is_none(), "two blocks are labelled `{label}`");
    }
    for block in &function.blocks {
        let jumps = block.end.targets().try_for_each(|target| {
            let label = target.label;
            require!(defined.get(label) == Some(&Some(label)), "there is no block `{label}`");
            require!(label != entry.label, "a jump leads to the first block, `{label}`");
            Ok(())
        });
        jumps.map_err(|violation| violation.at(&block.end, block.end_pos))?;
    }
    Ok(())
}

/// What `tac` asks: no variable is live as the function starts.
pub(super) fn assigned_before_use(function: &Function) -> Verdict {
    for block in &function.blocks {
        require!(block.params.is_empty(), "the block `{}` has parameters", block.label);
    }
    let cfg = function.cfg();
    let at_entry = Liveness::at_entry(&cfg, function.vars.bound(), function.accesses());
    let Some(&unassigned) = at_entry.first() else { return Ok(()) };

    // Follow the paths on which it is still unassigned, to find the read.
    let mut seen = vec![false; cfg.block_count()];
    let mut pending = vec![BlockId::ENTRY];
    while let Some(id) = pending.pop() {
        let block = &function.blocks[id];
        let is_it = |var: Var| var.index() == unassigned as usize;
        let write =
            block.insts.iter().position(|inst| inst.result().is_some_and(|(dest, _)| is_it(dest)));
        each_read(block, |var, at| {
            let is_assigned = !is_it(var) || write.is_some_and(|write| write < at);
            require!(is_assigned, "`{var}` may be read before it is assigned");
            Ok(())
        })?;
        if write.is_none() {
            let unseen = |&&next: &&BlockId| !std::mem::replace(&mut seen[next], true);
            pending.extend(cfg.successors(id).iter().filter(unseen));
        }
    }
    unreachable!("a live variable is read on some path")
}

/// What `ssa` asks: each variable has one definition, which dominates its uses.
pub(super) fn single_assignment(function: &Function) -> Verdict {
    let cfg = function.cfg();
    // For each variable, its block and the first instruction there that may read it.
    let mut definitions: Table<Var, Option<(BlockId, usize)>> = function.vars.table(None);
    let mut define = |var: Var, id, from| {
        require!(definitions[var].replace((id, from)).is_none(), "`{var}` is defined twice");
        Ok(())
    };
    for id in cfg.blocks() {
        let block = &function.blocks[id];
        require!(cfg.is_reachable(id), "the block `{}` is unreachable", block.label);
        let params = if id == BlockId::ENTRY { &function.params } else { &block.params };
        params.iter().try_for_each(|param| define(param.var, id, 0))?;
        for (at, inst) in block.insts.iter().enumerate() {
            if let Some((dest, _)) = inst.result() {
                define(dest, id, at + 1).map_err(|violation| violation.at(inst, inst.pos))?;
            }
        }
    }

    let dominators = Dominators::new(&cfg);
    cfg.blocks().try_for_each(|id| {
        each_read(&function.blocks[id], |var, at| {
            let dominates = |(defining_block, from)| {
                if defining_block == id {
                    from <= at
                } else {
                    dominators.dominates(defining_block, id)
                }
            };
            require!(
                definitions[var].is_some_and(dominates),
                "the definition of `{var}` does not dominate this use"
            );
            Ok(())
        })
    })
}

/// Checks each variable that a block reads, given the reader's position in the block.
fn each_read(block: &Block, check: impl Fn(Var, usize) -> Verdict) -> Verdict {
    let visit = |verdict: &mut Verdict, operand: &Operand, at| {
        if let (Ok(()), Some(var)) = (&verdict, operand.var()) {
            *verdict = check(var, at);
        }
    };
    for (at, inst) in block.insts.iter().enumerate() {
        let mut verdict = Ok(());
        inst.operands(|operand| visit(&mut verdict, operand, at));
        verdict.map_err(|violation: Violation| violation.at(inst, inst.pos))?;
    }
    let mut verdict = Ok(());
    block.end.operands(|operand| visit(&mut verdict, operand, block.insts.len()));
    verdict.map_err(|violation| violation.at(&block.end, block.end_pos))
}
