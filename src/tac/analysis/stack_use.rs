//! An estimate of the stack that a function's body needs wherever it is inlined.
//!
//! A call gives its frame back when it returns. An inlined body holds its share of the caller's
//! frame throughout, even on paths that never reach it, and a recursion multiplies that by its
//! depth.

use crate::{
    ExternAttributes, Function, Inst, InstKind, Operand, Passing, PointsTo, Root, Terminator, Usage,
};
use sic_core::analysis::BlockId;
use sic_core::framework::Numbered;

/// How many bytes of objects a recursive function may come to have by inlining.
const RECURSIVE_FRAME_BYTES: usize = 32;

/// The largest object that is expected to become variables, if it is used only by its fields.
const PROMOTED_BYTES: u32 = 64;

/// About how many values fit in registers: at all, across a call (the callee-saved ones), and as a
/// call's arguments.
const REGISTERS: usize = 16;
const CALLEE_SAVED_REGISTERS: usize = 6;
const ARGUMENT_REGISTERS: usize = 8;

impl Function {
    /// In SSA form, how many bytes inlining may add to its frame if it is recursive: a few, or a
    /// small part of what its objects take already.
    pub fn room_in_recursive_frame(&self) -> usize {
        let own = self.unpromoted_bytes();
        RECURSIVE_FRAME_BYTES.saturating_sub(own).max(own / 8)
    }

    /// In SSA form, the bytes of its objects, its spilled values and its calls' stack arguments.
    pub fn stack_when_inlined(&self) -> usize {
        let arguments = self.insts().map(stack_arguments).max().unwrap_or(0);
        self.unpromoted_bytes() + 8 * self.spills() + arguments
    }

    fn unpromoted_bytes(&self) -> usize {
        if self.objects.is_empty() {
            return 0;
        }
        // An aggregate is returned by its address, but once inlined that is only a copy.
        let mut body = self.clone();
        for block in &mut body.blocks {
            if let Terminator::Return { value } = &mut block.end {
                *value = None;
            }
        }
        let points_to = PointsTo::new(&body, &body.cfg(), &ExternAttributes::default());
        let unpromoted = self.objects.iter().filter(|object| {
            object.bytes > PROMOTED_BYTES
                || points_to.usage(Root::Local(object.name)) > Usage::Fields
        });
        unpromoted.map(|object| object.bytes as usize).sum()
    }

    /// The most values that are live at once with no register for them.
    fn spills(&self) -> usize {
        let cfg = self.cfg();
        let (liveness, mut most) = (self.liveness(&cfg), 0);
        // For each variable, the block in which the backward walk has it as live.
        let mut live_in = vec![None; self.vars.bound()];
        for id in cfg.blocks() {
            let mut live = liveness.live_out(id).len();
            liveness.live_out(id).iter().for_each(|&index| live_in[index as usize] = Some(id));
            let read = |operand: &Operand, live_in: &mut [Option<BlockId>]| {
                usize::from(
                    operand.var().is_some_and(|it| live_in[it.index()].replace(id) != Some(id)),
                )
            };
            self.blocks[id].end.operands(|it| live += read(it, &mut live_in));
            for inst in self.blocks[id].insts.iter().rev() {
                if let Some((dest, _)) = inst.result() {
                    live -= usize::from(live_in[dest.index()].take() == Some(id));
                }
                let is_call = matches!(inst.kind, InstKind::Call { .. });
                let registers = if is_call { CALLEE_SAVED_REGISTERS } else { REGISTERS };
                most = most.max(live.saturating_sub(registers));
                inst.operands(|it| live += read(it, &mut live_in));
            }
        }
        most
    }
}

/// The bytes that a call passes in memory.
fn stack_arguments(inst: &Inst) -> usize {
    let InstKind::Call { args, passing, .. } = &inst.kind else { return 0 };
    let aggregates = Passing::of(passing).shapes.iter().flatten().map(|it| it.bytes as usize);
    8 * args.len().saturating_sub(ARGUMENT_REGISTERS)
        + aggregates.filter(|&bytes| bytes > 16).sum::<usize>()
}
