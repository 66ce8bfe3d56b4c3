//! Dead-store elimination (DSE): removes a store whose value nothing can read.
//!
//!     store [p], 1
//!     store [p + 4], 2      =>      store [p + 4], 2
//!     store [p], x                  store [p], x
//!
//! A search goes forwards from each store, copy or clearing. The write is dead if every path
//! overwrites all its bytes before anything may read them. A return does as well if they are in a
//! stack object. Alias analysis says what may read them, and a call may read anything that has
//! escaped. See Muchnick, "Advanced Compiler Design and Implementation", chapter 18.

use crate::analysis::{BlockId, Cfg, Dominators};
use crate::framework::{Context, Table};
use crate::lang::tac::{
    Alias, AliasAnalysis, Expr, ExternAttributes, Footprint, Function, Inst, InstKind, Point, Ssa,
    Terminator, Var,
};

/// The most blocks and accesses that the search from one store visits.
const MAX_STEPS: usize = 128;

#[sic::pass(by_functions, known_as("DSE", "dead-store elimination"))]
pub fn remove_dead_stores(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    if !function.insts().any(is_plain_write) {
        return Ssa(function);
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let aliases = AliasAnalysis::new(&function, &cfg, &dominators, ExternAttributes::of(cx));
    let events = function.blocks.iter().map(|block| events(&block.insts, &aliases)).collect();
    let search = Search { function: &function, cfg: &cfg, events, varies_in: varies_in(&function) };

    let mut dead: Vec<Point> = Vec::new();
    for block in cfg.blocks() {
        for (number, event) in search.events[block].iter().enumerate() {
            if event.write.is_some_and(|write| search.is_dead(&write, block, number + 1)) {
                dead.push((block, event.position));
            }
        }
    }
    cx.count("stores removed", dead.len());
    function.remove_insts(&dead);
    Ssa(function)
}

/// Whether `inst` is sure to write some bytes, and does nothing else that matters.
fn is_plain_write(inst: &Inst) -> bool {
    match inst.kind {
        InstKind::Store { alias, .. } => alias != Alias::Volatile {},
        InstKind::CopyBytes { .. } | InstKind::ZeroBytes { .. } => true,
        _ => false,
    }
}

/// An instruction that touches memory: what it may read, and what it then surely writes.
struct Event {
    position: usize,
    read: Option<Footprint>,
    write: Option<Footprint>,
}

fn events(insts: &[Inst], aliases: &AliasAnalysis) -> Vec<Event> {
    let event = |(position, inst)| {
        let write = is_plain_write(inst).then(|| aliases.written_by(inst)).flatten();
        let read = aliases.may_read(inst);
        (read.is_some() || write.is_some()).then_some(Event { position, read, write })
    };
    insts.iter().enumerate().filter_map(event).collect()
}

/// For each variable, the block that may give it another value if it runs again.
fn varies_in(function: &Function) -> Table<Var, BlockId> {
    let mut blocks = function.defining_blocks();
    for inst in function.insts() {
        if let InstKind::Assign {
            dest, value: Expr::Object { .. } | Expr::Address { .. }, ..
        } = inst.kind
        {
            blocks[dest] = BlockId::ENTRY;
        }
    }
    blocks
}

struct Search<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    events: Vec<Vec<Event>>,
    varies_in: Table<Var, BlockId>,
}

impl Search<'_> {
    /// Whether nothing reads `write`, from the event number `first` of `block` on.
    fn is_dead(&self, write: &Footprint, block: BlockId, first: usize) -> bool {
        let base_block = write.base().map(|base| self.varies_in[base]);
        let (mut pending, mut seen, mut steps) = (vec![(block, first)], Vec::new(), 0);
        'paths: while let Some((block, first)) = pending.pop() {
            for event in &self.events[block][first..] {
                steps += 1;
                if steps > MAX_STEPS || event.read.is_some_and(|read| read.overlaps(write)) {
                    return false;
                }
                if event.write.is_some_and(|later| later.covers(write)) {
                    continue 'paths;
                }
            }
            // An aggregate result is copied out of the frame after the return.
            if matches!(self.function.blocks[block].end, Terminator::Return { .. })
                && !write.is_private()
                && (!write.is_on_stack() || self.function.passing.result.is_some())
            {
                return false;
            }
            for &next in self.cfg.successors(block) {
                steps += 1;
                // In the next iteration of a loop, the same variable may be another address.
                if steps > MAX_STEPS || Some(next) == base_block {
                    return false;
                }
                if !seen.contains(&next) {
                    seen.push(next);
                    pending.push((next, 0));
                }
            }
        }
        true
    }
}
