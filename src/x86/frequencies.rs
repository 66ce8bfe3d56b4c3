//! The clues from which the block frequencies of x86 code are estimated.

use crate::{Block, Cond, Function, Inst, InstKind, Operand, Size};
use sic_core::analysis::{Cfg, Clues, Frequencies, Loops};

impl Function {
    /// Estimates how often each of its blocks runs.
    pub fn frequencies(&self, cfg: &Cfg, loops: &Loops) -> Frequencies {
        let clues = cfg.blocks().zip(&self.blocks).map(|(id, block)| {
            let is_dead_end = block.last() == Some(&InstKind::Trap {});
            let successors = cfg.successors(id);
            Clues {
                is_unlikely: block.label.is_unlikely() || block.refills_run(),
                is_dead_end,
                calls: block.makes_calls(),
                returns: successors.is_empty() && !is_dead_end,
                special_case: special_case(block).and_then(|it| successors.get(it).copied()),
            }
        });
        Frequencies::new(cfg, loops, &clues.collect::<Vec<_>>())
    }
}

/// Which of the block's first two successors is for equal operands, a null pointer or a negative
/// number.
fn special_case(block: &Block) -> Option<usize> {
    let (body, [Inst { kind: InstKind::Jcc { cond, .. }, .. }, ..]) =
        block.insts.split_at(block.first_jump())
    else {
        return None;
    };
    let is_with_zero = matches!(
        body.last().map(|inst| &inst.kind),
        Some(InstKind::Test { .. } | InstKind::Cmp { right: Operand::Imm(0), .. })
    );
    let is_truth_value = match body.last().map(|inst| &inst.kind) {
        Some(InstKind::Test { size, left, right }) => left != right || *size < Size::Qword,
        Some(InstKind::Cmp { size, right: Operand::Imm(0), .. }) => *size < Size::Qword,
        _ => false,
    };
    match cond {
        // A pointer is seldom null, but a flag is as often clear as set.
        Cond::Eq | Cond::Ne if is_truth_value => None,
        Cond::Eq | Cond::Sign | Cond::Overflow | Cond::Parity => Some(0),
        Cond::Ne | Cond::NoSign | Cond::NoOverflow | Cond::NoParity => Some(1),
        Cond::Lt | Cond::Le if is_with_zero => Some(0),
        Cond::Ge | Cond::Gt if is_with_zero => Some(1),
        _ => None,
    }
}
