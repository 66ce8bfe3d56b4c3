//! Puts a copy of a loop's first round before it, where every round loads or checks the same thing.
//!
//! A check cannot simply move above its loop: the loop may not reach it, or may print or fail in
//! another way first. The copy does everything in the original order, and dominates the later
//! rounds, so `number-values` and `decide-tests` then remove their loads and checks as repeats
//! (Ardö, Bolz and Fijałkowski, "Loop-Aware Optimizations in PyPy's Tracing JIT", 2012).
//!
//! The same goes for a call that `mark-pure-calls` has marked.
//!
//! Only small loops are peeled, and of nested ones only one in a run, so no block is copied twice.

use rustc_hash::FxHashSet;

use crate::analysis::BlockId;
use crate::framework::{Context, FunctionPass};
use crate::lang::tac::{
    ExternAttributes, Function, Inst, InstKind, Nest, Operand, Ssa, Var, Writes,
};

#[sic::pass]
pub struct PeelLoops {
    /// The most instructions and blocks in a loop that is peeled.
    #[default(80)]
    size: usize,
}

impl FunctionPass for PeelLoops {
    const NAME: &str = "peel-loops";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, cx: &Context) -> Ssa {
        if !function.insts().any(may_repeat) {
            return Ssa(function);
        }
        let Some(nest) = Nest::with_preheaders(&mut function) else { return Ssa(function) };
        let writes = Writes::new(&function, &nest.cfg, &nest.dominators, ExternAttributes::of(cx));
        let mut is_chosen = vec![false; nest.cfg.block_count()];
        let mut copies = vec![Vec::new(); nest.cfg.block_count()];
        for body in nest.small_bodies(&function, self.size) {
            if !body.iter().any(|&id| is_chosen[id])
                && repeats_itself(&function, &body, &nest, &writes)
            {
                is_chosen[body[0]] = true;
                copies[body[0]] = function.first_rounds(&body, nest.preheader(body[0]), 1);
                cx.count("loops peeled", 1);
            }
        }
        if is_chosen.contains(&true) {
            function.insert_blocks(copies);
            function.make_assignments_single();
        }
        Ssa(function)
    }
}

fn may_repeat(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Load { .. } | InstKind::Check { .. }) || inst.is_marked_call()
}

/// Whether each whole round runs some load, check or marked call that is the same every time.
fn repeats_itself(function: &Function, body: &[BlockId], nest: &Nest, writes: &Writes) -> bool {
    let mut varying: FxHashSet<Var> = FxHashSet::default();
    for &id in body {
        let is_on_every_way = nest.latches(body[0]).all(|last| nest.dominators.dominates(id, last));
        varying.extend(function.blocks[id].params.iter().map(|param| param.var));
        for inst in &function.blocks[id].insts {
            let mut is_same = true;
            inst.operands(|operand| {
                is_same &= !matches!(operand, Operand::Var(var) if varying.contains(var));
            });
            match inst.kind {
                _ if may_repeat(inst)
                    && is_same
                    && is_on_every_way
                    && writes.spare_in_loop(writes.read_by(inst), body[0]) =>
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
