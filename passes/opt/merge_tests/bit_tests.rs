//! Tests whether a value is one of several constants by looking at one bit of a mask.
//!
//!     if (c == 9) goto yes           if (c >u 32) goto no
//!     if (c == 13) goto yes    =>    if ((0x100002200 >> c) & 1) goto yes
//!     if (c == 32) goto yes
//!
//! The constants must lie within 64 of each other. They come from a chain of branches, as here, or
//! from a switch whose cases all lead to one place, which then needs no indirect jump.

use super::intervals::Interval;
use super::{is_offset, readings};
use crate::analysis::BlockId;
use crate::framework::Table;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Block, Builder, Cond, Definitions, Function, Inst, Label, Target, Terminator, Test,
    Ty, UnaryOp,
};

/// The fewest separate intervals for which a bit test is quicker than comparisons.
const MIN_INTERVALS: u32 = 3;

/// A choice between `yes`, for the values in any of the intervals, and `no`.
struct Choice {
    members: Vec<Interval>,
    yes: Target,
    no: Target,
    /// The later blocks of the chain.
    blocks: Vec<BlockId>,
}

/// Makes the bit tests, and counts them.
pub fn make(function: &mut Function, definitions: &Definitions) -> usize {
    let (ids, mut entries) = (function.block_ids(), function.labels.table(0));
    for target in function.blocks.iter().flat_map(|block| block.end.targets()) {
        entries[target.label] += 1;
    }
    let (mut is_replaced, mut new) = (vec![false; function.blocks.len()], Vec::new());
    for id in (0..function.blocks.len() as u32).map(BlockId) {
        if is_replaced[id] {
            continue;
        }
        let end = &function.blocks[id].end;
        let chains =
            readings(end).filter_map(|it| chain(it, function, definitions, &ids, &entries));
        let with_mask = |choice: Choice| mask(&choice.members).map(|mask| (choice, mask));
        let best = of_switch(end).into_iter().chain(chains).find_map(with_mask);
        let Some((choice, mask)) = best else { continue };
        choice.blocks.iter().for_each(|&block| is_replaced[block] = true);
        // Two branches now lead there.
        entries[choice.no.label] += 1;
        new.push(write(function, id, choice, mask));
    }
    let count = new.len();
    if count > 0 {
        function.blocks.append(&mut new);
        function.remove_unreachable_blocks();
    }
    count
}

fn of_switch(end: &Terminator) -> Option<Choice> {
    let Terminator::Switch { value, ty, ref cases, ref default } = *end else { return None };
    let (_, yes) = cases.first()?;
    cases.iter().all(|(_, target)| target == yes).then(|| Choice {
        members: cases.iter().map(|&(first, _)| Interval { value, ty, first, span: 0 }).collect(),
        yes: yes.clone(),
        no: default.clone(),
        blocks: Vec::new(),
    })
}

/// The branches that follow this one, test the same value, and lead to the same place.
fn chain<'a>(
    (test, yes, mut no): (Test, &Target, &'a Target),
    function: &'a Function,
    definitions: &Definitions,
    ids: &Table<Label, BlockId>,
    entries: &Table<Label, u32>,
) -> Option<Choice> {
    let first = Interval::of(test, definitions).filter(|it| it.span < 64)?;
    let (mut members, mut blocks) = (vec![first], Vec::new());
    while entries[no.label] == 1
        && let block = &function.blocks[ids[no.label]]
        && block.params.is_empty()
        && let Some((test, _, next)) = readings(&block.end).find(|(_, target, _)| *target == yes)
        // A bit test that was made earlier cannot be joined.
        && entries.get(next.label).is_some()
        && let Some(member) = Interval::of(test, definitions).filter(|it| it.value == first.value)
        && block.insts.iter().all(|inst| is_offset(inst, first))
        && members.len() < 64
    {
        members.push(member);
        if bounds(&members).is_none() {
            members.pop();
            break;
        }
        blocks.push(ids[no.label]);
        no = next;
    }
    (!blocks.is_empty()).then(|| Choice { members, yes: yes.clone(), no: no.clone(), blocks })
}

/// An interval of at most 64 values that holds all the members. It starts at 0 if it can, which
/// saves a subtraction.
fn bounds(members: &[Interval]) -> Option<Interval> {
    let least = members.iter().map(|it| it.first).min()?;
    let greatest = members.iter().map(|it| it.last()).max()?;
    let first = if least >= 0 && greatest < 64 { 0 } else { least };
    let span = greatest.abs_diff(first);
    (span < 64 && members.iter().all(|it| it.first <= it.last())).then_some(Interval {
        first,
        span,
        ..members[0]
    })
}

/// The bounds, and a bit for each value within them, if a bit test pays.
fn mask(members: &[Interval]) -> Option<(Interval, u64)> {
    let bounds = bounds(members)?;
    let bits = |it: &Interval| u64::MAX >> (63 - it.span) << (it.first - bounds.first);
    let mask = members.iter().map(bits).fold(0, |a, b| a | b);
    let starts_of_intervals = mask & !(mask << 1);
    (starts_of_intervals.count_ones() >= MIN_INTERVALS).then_some((bounds, mask))
}

/// Ends the block `id` with the test of the bounds, and gives a new block that tests the bit.
fn write(
    function: &mut Function,
    id: BlockId,
    Choice { yes, no, blocks, .. }: Choice,
    (Interval { value, ty, first, span }, mask): (Interval, u64),
) -> Block {
    let (label, pos) = (function.labels.fresh(crate::symbol!("bit")), function.blocks[id].end_pos);
    let mut out = Builder::new(&mut function.vars);
    // What the chain computed on the way may be read after it.
    blocks.iter().for_each(|&block| out.insts.append(&mut function.blocks[block].insts));
    out.insts.iter_mut().for_each(Inst::allow_wrapping);
    out.pos = pos;
    let index = if first == 0 { value } else { out.binary(BinaryOp::Sub, ty, value, Const(first)) };
    let block = &mut function.blocks[id];
    block.insts.append(&mut out.insts);
    let test = Test::new(Cond::BelowEq, ty, index, span as i64);
    block.end = Terminator::Branch { test, then: label.into(), otherwise: no.clone() };

    let count = match ty {
        Ty::I64 => out.unary(UnaryOp::Truncate, Ty::I32, index),
        _ => index,
    };
    let shifted = out.binary(BinaryOp::Shr, Ty::I64, Const(mask as i64), count);
    let bit = out.binary(BinaryOp::And, Ty::I64, shifted, Const(1));
    let test = Test::new(Cond::Ne, Ty::I64, bit, 0);
    let end = Terminator::Branch { test, then: yes, otherwise: no };
    Block { insts: out.insts, ..Block::empty(label, end, pos) }
}
