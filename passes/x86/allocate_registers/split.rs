//! Live range splitting: divides a variable into several, joined by moves, so that its value can be
//! in a register in one place and in memory in another.
//!
//! A variable that is live across a call needs a callee-saved register, which the function must push
//! and pop each time it runs. If the calls are rare, it is cheaper to save the variable around each.
//! That much is decided before any colouring. The rest waits until a first colouring has shown what
//! is spilled:
//!
//! - A loop that uses a spilled variable gets its own copy of that variable. It also gets a copy of
//!   each variable that holds a register throughout the loop without being used in it. Such a copy
//!   is cheap to spill, which frees its register.
//! - If a spilled variable is used more often than it is live across a call, it is copied before
//!   each call and restored afterwards. Only the copy is then live across the call, so the variable
//!   can have a caller-saved register. System V has no other kind for floats.
//!
//! A loop that is nested deeper than [`MAX_LOOP_DEPTH`] is assumed to run no more often than the
//! loop around it. Splitting there would gain nothing, so it counts as a part of that loop.
//!
//! See Cooper and Simpson, "Live Range Splitting in a Graph Coloring Register Allocator", 1998.

mod calls;
mod loops;

use rustc_hash::{FxHashMap, FxHashSet};

use super::SAVE_COST;
use crate::analysis::{BlockId, Cfg, Dominators, Liveness, LoopId, Loops};
use crate::framework::Table;
use crate::lang::x86::allocation::{Assignment, Candidates, sizes};
use crate::lang::x86::{Block, Function, InstKind, Place, Size, Var};

const MAX_LOOP_DEPTH: u32 = 10;

/// A call is rare below this frequency. The other side of one ordinary branch is not.
const RARE: f32 = 0.25;

/// What an instruction costs for its size alone, even if it never runs.
const SIZE_COST: f32 = 0.1;

/// The two ends of each move that splitting has added. Coalescing them would undo the split.
pub type SplitMoves = FxHashSet<(Var, Var)>;

/// For one loop, the copy that replaces each variable within it. The copy may belong to an
/// enclosing loop.
type Names = FxHashMap<Var, Var>;

struct Splitter<'a> {
    function: Function,
    split_moves: SplitMoves,
    cfg: &'a Cfg,
    loops: Loops,
    /// For each block, the innermost loop around it that is not too deep.
    innermost: Vec<Option<LoopId>>,
    candidates: &'a Candidates,
    liveness: Liveness,
    /// The size of each variable that is always written at one size. No other can be split.
    sizes: Table<Var, Option<Size>>,
    is_spilled: Table<Var, bool>,
}

/// Saves around calls each variable for which that costs less than a callee-saved register.
pub fn around_rare_calls(function: Function, candidates: &Candidates) -> (Function, SplitMoves) {
    let blocks = function.blocks.iter().zip(candidates.frequencies.iter().copied());
    let returns = |block: &Block| block.last() != Some(&InstKind::Trap {});
    let calls = blocks.filter(|&(block, _)| returns(block) && block.makes_calls()).map(|it| it.1);
    let (rare, usual): (Vec<f32>, Vec<f32>) = calls.partition(|&frequency| frequency < RARE);
    // A function that makes several calls as a rule needs its callee-saved registers anyway.
    if rare.is_empty() || usual.iter().sum::<f32>() >= 2.0 {
        return (function, SplitMoves::default());
    }
    let cfg = &function.cfg();
    let all = function.vars.table(true);
    let mut splitter = Splitter::new(function, cfg, candidates, all);
    let crossings = splitter.crossings();
    let mut costs = splitter.function.vars.table(0.0);
    for crossing in &crossings {
        let frequency = candidates.frequencies[crossing.block];
        costs[crossing.var] += if frequency < RARE { saving_cost(frequency) } else { SAVE_COST };
    }
    splitter.save_around_calls(&crossings, |_, var| (costs[var] < SAVE_COST).then_some(var));
    (splitter.function, splitter.split_moves)
}

/// What it costs to save and restore a variable in a block of this frequency.
fn saving_cost(frequency: f32) -> f32 {
    2.0 * (frequency + SIZE_COST)
}

/// Splits the live ranges of a function, given the assignment that the first colouring found.
pub fn where_spilled(
    function: &Function,
    candidates: &Candidates,
    first: &Assignment,
) -> (Function, SplitMoves) {
    let cfg = &function.cfg();
    let mut is_spilled = function.vars.table(false);
    for (candidate, location) in candidates.all.iter().zip(&first.homes) {
        is_spilled[candidate.var] = matches!(location, Place::Var(_));
    }
    let mut splitter = Splitter::new(function.clone(), cfg, candidates, is_spilled);
    let crossings = splitter.crossings();
    let names = splitter.names_in_loops();
    splitter.split_at_calls(&crossings, &names);
    splitter.split_at_loops(&names);
    (splitter.function, splitter.split_moves)
}

/// The copy of `var` that a loop uses, or else `var` itself.
fn name_in(names: &[Names], within: Option<LoopId>, var: Var) -> Var {
    within.and_then(|id| names[id.0 as usize].get(&var)).copied().unwrap_or(var)
}

fn innermost(cfg: &Cfg, loops: &Loops) -> Vec<Option<LoopId>> {
    // For each loop, the one that it counts as. Outer loops come last, so they are known first.
    let mut counts_as: Vec<LoopId> = (0..loops.all().len() as u32).map(LoopId).collect();
    for (position, own) in loops.all().iter().enumerate().rev() {
        if let Some(parent) = own.parent.filter(|_| own.depth > MAX_LOOP_DEPTH) {
            counts_as[position] = counts_as[parent.0 as usize];
        }
    }
    cfg.blocks().map(|block| loops.innermost(block).map(|id| counts_as[id.0 as usize])).collect()
}

impl<'a> Splitter<'a> {
    fn new(
        function: Function,
        cfg: &'a Cfg,
        candidates: &'a Candidates,
        is_spilled: Table<Var, bool>,
    ) -> Self {
        let loops = Loops::new(cfg, &Dominators::new(cfg));
        Splitter {
            split_moves: SplitMoves::default(),
            cfg,
            innermost: innermost(cfg, &loops),
            loops,
            candidates,
            liveness: function.liveness(cfg, |index| candidates.node_at(index).is_some()),
            sizes: sizes(&function),
            is_spilled,
            function,
        }
    }

    /// The variables among `live` that can be split.
    fn vars(&self, live: &[u32]) -> Vec<Var> {
        let nodes = live.iter().filter_map(|&index| self.candidates.node_at(index as usize));
        let vars = nodes.map(|node| self.candidates.all[node].var);
        vars.filter(|&var| self.sizes[var].is_some()).collect()
    }

    /// The copy of `var` that `block` uses, or else `var` itself.
    fn name(&self, names: &[Names], block: BlockId, var: Var) -> Var {
        name_in(names, self.innermost[block], var)
    }

    /// A move between two copies of `var`, which must not be coalesced.
    fn split_move(&mut self, var: Var, dest: Var, src: Var) -> InstKind {
        self.split_moves.extend([(dest, src), (src, dest)]);
        InstKind::mov(self.sizes[var].expect("only a variable of one size is split"), dest, src)
    }
}
