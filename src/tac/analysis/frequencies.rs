//! Hints about branches, and the clues from which block frequencies are estimated.
//!
//! A hint is a name: jumps to a block whose label is called `unlikely` are rare. So a hint changes
//! no meaning, needs no place of its own in a dump, is copied along with its block, and is still
//! there in x86 code. A pass need only avoid sending a branch past such a block.

use crate::{Block, Cond, Function, InstKind, Label, Operand, Terminator};
use sic_core::analysis::{Cfg, Clues, Frequencies, Loops};
use sic_core::framework::Symbol;

impl Label {
    /// The text of the label of a block that is seldom jumped to.
    pub fn unlikely() -> Symbol {
        sic_core::symbol!("unlikely")
    }

    /// Whether its block is seldom jumped to. If that is the entry, the function is seldom called.
    pub fn is_unlikely(self) -> bool {
        self.0.text == Label::unlikely()
    }
}

impl Function {
    /// Estimates how often each of its blocks runs.
    pub fn frequencies(&self, cfg: &Cfg, loops: &Loops) -> Frequencies {
        let clues = cfg.blocks().zip(&self.blocks).map(|(id, block)| Clues {
            is_unlikely: block.label.is_unlikely(),
            is_dead_end: matches!(block.end, Terminator::Unreachable {}),
            calls: block.insts.iter().any(|inst| matches!(inst.kind, InstKind::Call { .. })),
            returns: matches!(block.end, Terminator::Return { .. }),
            special_case: special_case(block).map(|position| cfg.successors(id)[position]),
        });
        Frequencies::new(cfg, loops, &clues.collect::<Vec<_>>())
    }
}

/// Which of the block's two successors is for equal operands, or for a negative one.
fn special_case(block: &Block) -> Option<usize> {
    let Terminator::Branch { test, .. } = block.end else { return None };
    match (test.cond, test.right) {
        (Cond::Eq | Cond::FEq, _) | (Cond::Lt | Cond::Le, Operand::Const(0)) => Some(0),
        (Cond::Ne | Cond::FNe, _) | (Cond::Ge | Cond::Gt, Operand::Const(0)) => Some(1),
        _ => None,
    }
}
