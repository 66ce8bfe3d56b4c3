//! The rules of control flow: blocks end properly, and jumps lead somewhere.

use super::{Stage, each_inst};
use crate::{Block, Distances, Function, InstKind, Reach};
use sic_core::framework::Verdict;
use sic_core::require;

const MAX_ALIGNMENT: u8 = 64;

pub(super) fn blocks(function: &Function, stage: Stage) -> Verdict {
    require!(!function.blocks.is_empty(), "the function has no blocks");
    let mut defined = function.labels.table(None);
    for Block { label, align, .. } in &function.blocks {
        require!(
            defined.get(*label).is_some(),
            "`{label}` is not from the function's supply of labels"
        );
        require!(defined[*label].replace(*label).is_none(), "two blocks are labelled `{label}`");
        require!(
            align.is_none_or(|align| align.is_power_of_two() && align <= MAX_ALIGNMENT),
            "the alignment of `{label}` is not a power of two up to {MAX_ALIGNMENT}"
        );
    }

    let entry = function.blocks[0].label;
    for (position, block) in function.blocks.iter().enumerate() {
        let (mut has_branched, mut has_ended) = (false, false);
        each_inst(&block.insts, |kind| {
            require!(!has_ended, "an instruction follows the end of the block `{}`", block.label);
            has_ended = kind.ends_block();
            let is_jump = kind.target().is_some();
            require!(!has_branched || is_jump, "only a jump may follow a conditional jump");
            has_branched = is_jump;
            if let InstKind::JumpTable { targets, .. } = kind {
                require!(!targets.is_empty(), "the table has no targets");
            }
            for &label in kind.targets() {
                require!(defined.get(label) == Some(&Some(label)), "there is no block `{label}`");
                require!(label != entry, "a jump leads to the first block, `{label}`");
            }
            Ok(())
        })?;
        let may_fall = stage >= Stage::Framed && position + 1 < function.blocks.len();
        require!(has_ended || may_fall, "control runs off the end of the block `{}`", block.label);
    }
    Ok(())
}

pub(super) fn reaches(function: &Function) -> Verdict {
    let mut are_short = Distances::new(function).shorten().into_iter();
    each_inst(function.insts(), |kind| {
        if let InstKind::Jmp { reach, .. } | InstKind::Jcc { reach, .. } = *kind {
            let may_be_short = are_short.next() == Some(true);
            require!(reach.is_some(), "the jump does not state its reach");
            require!(may_be_short || reach == Some(Reach::Near), "the jump may be too short");
        }
        Ok(())
    })
}
