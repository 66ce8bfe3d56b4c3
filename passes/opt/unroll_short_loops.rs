//! Writes out every round of a small loop whose number of rounds is a small constant.
//!
//! The copies go before the loop, tests and all. `propagate-constants` then knows the counter in
//! each, decides the tests, and finds that nothing leads to the loop any more. An array that the
//! counter indexed may become one for `promote-objects`.

use crate::analysis::BlockId;
use crate::framework::{Context, FunctionPass};
use crate::lang::tac::{Counter, Definitions, Function, InstKind, Nest, Operand, Ssa, Terminator};

#[sic::pass]
pub struct UnrollShortLoops {
    /// The most instructions and blocks in all the rounds together.
    #[default(200)]
    size: usize,
    /// The most rounds.
    #[default(16)]
    rounds: usize,
}

impl FunctionPass for UnrollShortLoops {
    const NAME: &str = "unroll-short-loops";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, cx: &Context) -> Ssa {
        let Some(nest) = Nest::with_preheaders(&mut function) else { return Ssa(function) };
        let definitions = Definitions::new(&function);
        let mut copies = vec![Vec::new(); nest.cfg.block_count()];
        for body in nest.small_bodies(&function, self.size) {
            let header = body[0];
            let size: usize = body.iter().map(|&id| function.blocks[id].insts.len() + 1).sum();
            let mut insts = body.iter().flat_map(|&id| &function.blocks[id].insts);
            // Beside a call or an inner loop, the test of this loop costs nothing.
            if insts.any(|inst| matches!(inst.kind, InstKind::Call { .. }))
                || !nest.is_innermost(&body)
            {
                continue;
            }
            let most = self.rounds.min(self.size / size);
            let counters = nest.counters(&function, &definitions, header);
            let mut pairs = body.iter().flat_map(|&id| counters.iter().map(move |it| (id, it)));
            if let Some(rounds) =
                pairs.find_map(|(id, it)| rounds(it, id, &body, most, &function, &nest))
            {
                copies[header] = function.first_rounds(&body, nest.preheader(header), rounds);
                cx.count("loops written out", 1);
            }
        }
        if copies.iter().any(|blocks| !blocks.is_empty()) {
            function.insert_blocks(copies);
            function.make_assignments_single();
        }
        Ssa(function)
    }
}

/// How many rounds start before the test of `counter` in `block` ends the loop, if at `most` end.
fn rounds(
    counter: &Counter,
    block: BlockId,
    body: &[BlockId],
    most: usize,
    function: &Function,
    nest: &Nest,
) -> Option<usize> {
    let mut value = nest.entry_args(function, body[0])[counter.position].constant()?;
    if !nest.latches(body[0]).all(|latch| nest.dominators.dominates(block, latch)) {
        return None;
    }
    for round in 0..=most {
        let next =
            counter.op.wrapping().apply(counter.param.ty, value, counter.step.constant()?)?;
        let target = function.blocks[block].end.certain_target(|operand| match operand {
            Operand::Var(var) if var == counter.param.var => Some(value),
            Operand::Var(var) if var == counter.next => Some(next),
            _ => operand.constant(),
        })?;
        if body.iter().all(|&id| function.blocks[id].label != target.label) {
            return Some(round + 1);
        }
        if matches!(function.blocks[block].end, Terminator::Jump { .. }) {
            break;
        }
        value = next;
    }
    None
}
