//! Finds the caller-saved registers that replace callee-saved registers and slots in the copied
//! blocks.

use crate::analysis::{BlockId, Cfg, Liveness};
use crate::lang::x86::{Effect, Function, Inst, InstKind, Operand, Place, Reg, RegSet, Size};

/// A callee-saved register or a slot, and the register that replaces it in the copy.
pub struct Renaming {
    pub location: Place,
    pub reg: Reg,
}

/// What a replacement register holds at some point of the copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Nothing,
    Value(Size),
    /// It depends on the path to that point.
    Unknown,
}

/// A read or write of a callee-saved register or a slot.
struct Use<'a> {
    location: Place,
    size: Size,
    /// The instruction, if it writes there.
    writer: Option<&'a InstKind>,
}

/// Finds a replacement for each callee-saved register and slot of the region, if enough
/// caller-saved registers are free.
pub fn choose(
    function: &Function,
    region: &[BlockId],
    liveness: &Liveness,
) -> Option<Vec<Renaming>> {
    let convention = function.convention();
    let mut busy: RegSet =
        liveness.live_in(BlockId::ENTRY).iter().map(|&it| Reg::ALL[it as usize]).collect();
    let (mut changed, mut uses) = (RegSet::EMPTY, Vec::new());
    for Inst { kind, .. } in region.iter().flat_map(|&id| &function.blocks[id].insts) {
        let (reads, writes) = kind.real_registers(convention);
        (busy, changed) = (busy | reads | writes, changed | writes);
        kind.effects(convention, |effect| match effect {
            Effect::Read(location, size) => uses.push(Use { location, size, writer: None }),
            Effect::Write(location, size) => uses.push(Use { location, size, writer: Some(kind) }),
            _ => {}
        });
    }
    uses.retain(
        |it| !matches!(it.location, Place::Reg(reg) if !function.frame.saved.contains(reg)),
    );

    let mut renamings: Vec<Renaming> = Vec::new();
    for first in &uses {
        if uses.iter().any(|other| clash(first, other)) {
            return None;
        }
        if renamings.iter().any(|known| known.location == first.location) {
            continue;
        }
        let writers =
            uses.iter().filter(|it| it.location == first.location).filter_map(|it| it.writer);
        let reg = match writers.collect::<Vec<_>>()[..] {
            [] => return None,
            // A parameter can stay in the register that it was passed in.
            [&InstKind::Mov { src: Operand::Reg(reg), .. }] if !changed.contains(reg) => reg,
            _ => ((convention.caller_saved() & first.size.class().registers()) - busy)
                .iter()
                .next()?,
        };
        busy |= reg;
        renamings.push(Renaming { location: first.location, reg });
    }
    Some(renamings)
}

/// Whether two uses overlap in the frame without being the same slot and size. No register could
/// replace such a slot.
fn clash(first: &Use, second: &Use) -> bool {
    let (Place::Slot(one), Place::Slot(other)) = (first.location, second.location) else {
        return false;
    };
    let is_inside = (one.offset..one.offset + first.size.bytes()).contains(&other.offset);
    is_inside && (one, first.size) != (other, second.size)
}

/// What the replacement registers hold at the end of each block of the region. This is a forward
/// dataflow analysis.
pub fn contents(
    function: &Function,
    cfg: &Cfg,
    region: &[BlockId],
    renamings: &[Renaming],
) -> Vec<Vec<Content>> {
    let mut at_ends: Vec<Option<Vec<Content>>> = vec![None; region.len()];
    let mut pending = vec![(0, vec![Content::Nothing; renamings.len()])];
    while let Some((position, mut contents)) = pending.pop() {
        for inst in &function.blocks[region[position]].insts {
            inst.kind.effects(function.convention(), |effect| {
                if let Effect::Write(place, size) = effect
                    && let Some(at) = renamings.iter().position(|it| it.location == place)
                {
                    contents[at] = Content::Value(size);
                }
            });
        }
        for (now, before) in contents.iter_mut().zip(at_ends[position].iter().flatten()) {
            if now != before {
                *now = Content::Unknown;
            }
        }
        if at_ends[position].replace(contents.clone()).as_ref() != Some(&contents) {
            let next = cfg.successors(region[position]).iter();
            let next = next.filter_map(|next| region.iter().position(|id| id == next));
            pending.extend(next.map(|position| (position, contents.clone())));
        }
    }
    at_ends.into_iter().map(|it| it.expect("the entry leads to all of the region")).collect()
}
