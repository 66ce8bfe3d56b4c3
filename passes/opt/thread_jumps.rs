//! Jump threading: sends a jump past a branch whose outcome is known for that jump.
//!
//!         goto test(0)                            call f()
//!     test(c):                          =>        goto no
//!         call f()
//!         if c != 0 goto yes else no
//!
//! Where paths join, what was known on each is lost. So the jump gets its own copy of the blocks
//! from the join to the branch, and in the copy the branch is a jump. The outcome may follow from a
//! constant argument, as here, or from a branch that was passed earlier. That is how an inlined
//! `return false` comes to go straight to the caller's `else`. Jumps that take the same path share
//! one copy, and a block with no instructions needs none.
//!
//! The copies assign the same variables as the originals, so the program plainly computes what it
//! did. SSA form is then repaired once, for the variables that now have several assignments.
//!
//! A copy of a loop's header would be a second entry, and the loop optimisations would no longer
//! see a loop. Only a state machine is worth that: a case that sets the next state then jumps to
//! that state's case, and not to the switch. See Mueller and Whalley, "Avoiding Conditional Branches
//! by Code Replication", 1995.

mod paths;

use paths::{Exit, Search, Step};
use rustc_hash::FxHashMap;

use crate::analysis::Dominators;
use crate::framework::Context;
use crate::lang::tac::{Block, ExternAttributes, Facts, Function, Label, Ssa, Terminator};

/// A function may grow by half its size in one run, and by this much more.
const FREE_GROWTH: usize = 200;

#[sic::pass(by_functions, known_as("jump threading", "DFA jump threading"))]
pub fn thread_jumps(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions that are copied for one jump.
    #[default(8)]
    size: usize,
    /// Whether the shape of loops may change, which should wait until they have been optimised.
    #[default(false)]
    loops: bool,
) -> Ssa {
    function.bypass_empty_blocks();
    if size == 0 || function.blocks.len() < 3 {
        return Ssa(function);
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let facts = Facts::new(&function, &cfg, &dominators, ExternAttributes::of(cx));
    let paths = Search::new(&function, &cfg, &facts, size, loops).all_paths();
    if paths.is_empty() {
        return Ssa(function);
    }

    let mut copies = Copies {
        labels: FxHashMap::default(),
        before: vec![Vec::new(); cfg.block_count()],
        budget: function.size() / 2 + FREE_GROWTH,
    };
    let threads: Vec<_> = paths
        .iter()
        .filter_map(|(from, edge, path)| Some((*from, *edge, copies.of(path, &mut function)?)))
        .collect();
    cx.count("jumps threaded", threads.len());
    for (from, edge, label) in threads {
        function.blocks[from].end.target_mut(edge).label = label;
    }
    function.insert_blocks(copies.before);
    function.construct_ssa();
    Ssa(function)
}

struct Copies {
    /// The copy for each step, given the copy that follows it.
    labels: FxHashMap<(Step, Option<Label>), Label>,
    /// The copies of each block, which will lie before it.
    before: Vec<Vec<Block>>,
    /// How many more instructions may be copied.
    budget: usize,
}

impl Copies {
    /// Copies a path from its end backwards, so that paths which end alike share that part. Gives
    /// the label of the first copy.
    fn of(&mut self, path: &[Step], function: &mut Function) -> Option<Label> {
        let mut next = None;
        for &step in path.iter().rev() {
            if let Some(&shared) = self.labels.get(&(step, next)) {
                next = Some(shared);
                continue;
            }
            let original = &function.blocks[step.block];
            self.budget = self.budget.checked_sub(original.insts.len() + 1)?;
            let label = function.labels.fresh_like(original.label);
            self.before[step.block].push(copy(original, label, step.exit, next));
            self.labels.insert((step, next), label);
            next = Some(label);
        }
        next
    }
}

/// A copy of a block that leaves by `exit`, for the copy `next` if there is one.
fn copy(original: &Block, label: Label, exit: Exit, next: Option<Label>) -> Block {
    let mut copy = Block { label, ..original.clone() };
    match (exit, &mut copy.end) {
        (Exit::Always(edge) | Exit::Sometimes(edge), end) => {
            let target = end.target_mut(edge);
            target.label = next.unwrap_or(target.label);
            if exit == Exit::Always(edge) {
                *end = Terminator::Jump { target: target.clone() };
            }
        }
        (Exit::Tests(direct), Terminator::Branch { test, .. }) => *test = direct,
        (Exit::Tests(_), _) => unreachable!("only a branch has a test"),
    }
    copy
}
