//! Pictures of a function: its control flow, its variables while they are virtual, and its frame
//! once they are not. `labels` always holds the line of each block's label in the function's text.

mod assignment;
mod frame;
mod variables;

pub(super) use variables::variables;

use super::allocation::Candidates;
use super::{Function, InstKind, Place};
use sic_core::framework::Printer;
use sic_core::framework::view::{Edge, FlowBlock, Notes, Picture};

pub(super) fn draw(function: &Function, labels: &[usize], out: &mut Printer) {
    out.draw(|| Some(flow(function, labels)));
    out.draw(|| {
        // Until calls are spelt out, nothing says which registers they use and clobber.
        if function.insts().any(|inst| is_abstract(&inst.kind)) {
            None
        } else if function.insts().any(|inst| has_variable(&inst.kind)) {
            variables(function, labels, &Candidates::new(function, &function.cfg()), None)
        } else {
            Some(frame::frame(function))
        }
    });
}

/// Shows the registers that were assigned to the variables of `before`, if that assignment is the
/// only difference between it and `after`.
pub(super) fn sketch_allocation(before: &Function, after: &Function, notes: &Notes) {
    if before.insts().any(|inst| has_variable(&inst.kind)) {
        let candidates = Candidates::new(before, &before.cfg());
        if let Some(assignment) = assignment::infer(before, after, &candidates) {
            candidates.sketch(before, &assignment, notes);
        }
    }
}

fn is_abstract(kind: &InstKind) -> bool {
    matches!(kind, InstKind::Invoke(_) | InstKind::TailInvoke(_) | InstKind::Return { .. })
}

fn has_variable(kind: &InstKind) -> bool {
    let mut has = false;
    kind.places(|place| has |= matches!(place, Place::Var(_)));
    has
}

fn flow(function: &Function, labels: &[usize]) -> Picture {
    let ids = function.block_ids();
    let blocks = function.blocks.iter().zip(labels).enumerate().map(|(id, (block, &start))| {
        let mut edges = Vec::new();
        for kind in block.insts[block.first_jump()..].iter().map(|inst| &inst.kind) {
            for (position, &target) in kind.targets().iter().enumerate() {
                let when = match kind {
                    InstKind::Jcc { .. } => kind.mnemonic().concat(),
                    InstKind::JumpTable { .. } => position.to_string(),
                    _ => String::new(),
                };
                edges.push(Edge { to: ids[target].0 as usize, when });
            }
        }
        if block.falls_through() {
            edges.push(Edge { to: id + 1, when: String::new() });
        }
        FlowBlock { lines: [start, start + 1 + block.insts.len()], edges }
    });
    Picture::Flow { blocks: blocks.collect() }
}
