//! Loop peeling: copies a loop's first iteration before it, if the loop repeats a load or a check.
//!
//!     loop:                             check p != 0
//!         check p != 0                  s = s + i
//!         s = s + i                     if (done) goto end
//!         if (!done) goto loop    =>    loop:
//!     end:                                  check p != 0
//!                                           s = s + i
//!                                           if (!done) goto loop
//!                                       end:
//!
//! An invariant check cannot simply be hoisted: the loop may not reach it, or may print or fail in
//! another way first. The peeled copy does everything in the original order, and dominates the
//! later iterations. So `number-values` and `decide-tests` then remove the loop's loads, checks and
//! marked calls as redundant (Ardö, Bolz and Fijałkowski, "Loop-Aware Optimizations in PyPy's
//! Tracing JIT", 2012).
//!
//! A loop is also peeled if each iteration loads what the one before has stored. From the second on,
//! a variable then carries that value.
//!
//! Only small loops are peeled, and of nested loops only one in a run, so no block is copied twice.

mod carried;

use carried::Loop;
use rustc_hash::FxHashSet;

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::tac::{
    AliasAnalysis, Definitions, ExternAttributes, Function, Inst, InstKind, LoopForest, Operand,
    Ssa, Var,
};

#[sic::pass(by_functions, known_as("loop peeling"))]
pub fn peel_loops(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions and blocks in a loop that is peeled.
    #[default(80)]
    size: usize,
) -> Ssa {
    if !function.insts().any(may_repeat) {
        return Ssa(function);
    }
    let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(function) };
    let aliases =
        AliasAnalysis::new(&function, &forest.cfg, &forest.dominators, ExternAttributes::of(cx));
    let definitions = Definitions::new(&function);
    let mut is_chosen = vec![false; forest.cfg.block_count()];
    let mut copies = vec![Vec::new(); forest.cfg.block_count()];
    for body in forest.small_bodies(&function, size) {
        if body.iter().any(|&id| is_chosen[id]) {
            continue;
        }
        let (definitions, aliases) = (&definitions, &aliases);
        let carried =
            Loop { function: &function, body: &body, forest: &forest, definitions, aliases }
                .carried_loads();
        if !carried.is_empty() || repeats_itself(&function, &body, &forest, aliases) {
            is_chosen[body[0]] = true;
            let held: Vec<_> = carried.iter().map(|it| it.hold(&mut function, &body)).collect();
            copies[body[0]] = function.peel_iterations(&body, forest.preheader(body[0]), 1);
            carried.iter().zip(held).for_each(|(it, held)| it.forward(held, &mut function, &body));
            cx.count("loops peeled", 1);
            cx.count("stores carried", carried.len());
        }
    }
    if is_chosen.contains(&true) {
        function.insert_blocks(copies);
        function.construct_ssa();
    }
    Ssa(function)
}

fn may_repeat(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Load { .. } | InstKind::Check { .. }) || inst.is_marked_call()
}

/// Whether each whole iteration runs some load, check or marked call that is the same every time.
fn repeats_itself(
    function: &Function,
    body: &[BlockId],
    forest: &LoopForest,
    aliases: &AliasAnalysis,
) -> bool {
    let mut varying: FxHashSet<Var> = FxHashSet::default();
    for &id in body {
        let runs_in_every_iteration =
            forest.latches(body[0]).all(|latch| forest.dominators.dominates(id, latch));
        varying.extend(function.blocks[id].params.iter().map(|param| param.var));
        for inst in &function.blocks[id].insts {
            let mut is_same = true;
            inst.operands(|operand| {
                is_same &= !matches!(operand, Operand::Var(var) if varying.contains(var));
            });
            match inst.kind {
                _ if may_repeat(inst)
                    && is_same
                    && runs_in_every_iteration
                    && aliases.is_unclobbered_in_loop(aliases.read_by(inst), body[0]) =>
                {
                    return true;
                }
                InstKind::Assign { .. } if is_same => {}
                _ => varying.extend(inst.result().map(|(dest, _)| dest)),
            }
        }
    }
    false
}
