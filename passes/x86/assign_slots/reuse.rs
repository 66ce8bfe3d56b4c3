//! Finds the variables that can reuse the stack slot of a variable that is dead.
//!
//! This is linear scan (Poletto and Sarkar, "Linear Scan Register Allocation", 1999), with an
//! unlimited supply of slots in place of registers. A variable's live interval runs from the first
//! instruction at which it may be live to the last, in the order of the blocks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::analysis::BlockId;
use crate::framework::{Numbered, Table};
use crate::lang::x86::{Function, Operand, Place, Role, Size, Var};

/// Along how many edges a variable's liveness is traced. A variable that is live further than that
/// shares its slot with no other.
const MAX_EDGES: usize = 64;

#[derive(Clone, Copy)]
struct Interval {
    first: u32,
    last: u32,
}

/// For each variable, the earlier one of the same size whose slot it takes, if any.
pub fn earlier_owners(
    function: &Function,
    variables: &[Var],
    sizes: &Table<Var, Size>,
) -> Table<Var, Option<Var>> {
    let intervals = intervals(function, sizes);
    let mut variables = variables.to_vec();
    variables.sort_by_cached_key(|&var| intervals[var].first);
    let mut owners = function.vars.table(None);
    // For each size, when each slot is last used, and the position of its first owner.
    let mut slots: [BinaryHeap<Reverse<(u32, usize)>>; 5] = Default::default();
    for (mut position, &var) in variables.iter().enumerate() {
        let slots = &mut slots[sizes[var].bytes().ilog2() as usize];
        if let Some(&Reverse((last, owner))) = slots.peek()
            && last < intervals[var].first
        {
            slots.pop();
            (owners[var], position) = (Some(variables[owner]), owner);
        }
        slots.push(Reverse((intervals[var].last, position)));
    }
    owners
}

impl Interval {
    fn include(&mut self, time: u32) {
        (self.first, self.last) = (self.first.min(time), self.last.max(time));
    }
}

fn intervals(function: &Function, sizes: &Table<Var, Size>) -> Table<Var, Interval> {
    let cfg = function.cfg();
    let mut intervals = function.vars.table(Interval { first: u32::MAX, last: 0 });
    let mut last_written_in = function.vars.table(None);
    // The upward-exposed reads (those of a value from an earlier block), all the writes, and the
    // interval that each block covers.
    let (mut reads, mut writes, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    let mut now = 0;
    for id in cfg.blocks() {
        let first = now;
        for inst in &function.blocks[id].insts {
            now += 1;
            let mut written = None;
            inst.kind.operands(|operand, role, size| {
                let mut mention = |var: Var, overwrites: bool| {
                    intervals[var].include(now);
                    if overwrites {
                        written = Some(var);
                    } else if last_written_in[var] != Some(id) {
                        reads.push((var, id));
                    }
                };
                match *operand {
                    // A write of part of a variable keeps the rest, and so counts as a read.
                    Operand::Var(var) => mention(var, role == Role::Write && size == sizes[var]),
                    Operand::Mem(_) => operand.places().for_each(|place| {
                        if let Place::Var(var) = place {
                            mention(var, false);
                        }
                    }),
                    _ => {}
                }
            });
            if let Some(var) = written
                && last_written_in[var] != Some(id)
            {
                last_written_in[var] = Some(id);
                writes.push((var, id));
            }
        }
        blocks.push(Interval { first, last: now + 1 });
        now += 2;
    }

    // Most variables are local to one block, and their intervals are now complete. For each other
    // one, walk backwards from its upward-exposed reads until a block writes it.
    let mut writers: Table<Var, Option<Vec<BlockId>>> = function.vars.table(None);
    reads.sort_by_cached_key(|&(var, _)| var.index());
    reads.iter().for_each(|&(var, _)| writers[var] = Some(Vec::new()));
    for (var, id) in writes {
        if let Some(blocks) = &mut writers[var] {
            blocks.push(id);
        }
    }
    let mut live_in: Vec<Option<Var>> = vec![None; cfg.block_count()];
    let mut pending: Vec<BlockId> = Vec::new();
    for same in reads.chunk_by(|a, b| a.0 == b.0) {
        let (var, mut edges) = (same[0].0, 0);
        pending.extend(same.iter().map(|&(_, id)| id));
        while let Some(id) = pending.pop() {
            if live_in[id] == Some(var) {
                continue;
            }
            live_in[id] = Some(var);
            intervals[var].include(blocks[id].first);
            edges += cfg.predecessors(id).len();
            if edges > MAX_EDGES {
                intervals[var] = Interval { first: 0, last: now };
                pending.clear();
                break;
            }
            for &from in cfg.predecessors(id) {
                intervals[var].include(blocks[from].last);
                if writers[var].as_ref().is_none_or(|blocks| blocks.binary_search(&from).is_err()) {
                    pending.push(from);
                }
            }
        }
    }
    intervals
}
