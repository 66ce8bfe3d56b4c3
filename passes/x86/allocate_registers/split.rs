//! Cuts variables into pieces, so that one can be in a register here and in memory there.
//!
//! It knows what a first colouring has spilled, and cuts only where that hurts.
//!
//! - A loop that uses a spilled variable gets a copy of its own. So does each variable that holds a
//!   register through that loop and is not used in it: its copy will be the first to be spilled.
//! - Where a spilled variable is used more often than it outlives a call, a copy outlives the call
//!   in its stead. The variable itself then needs no callee-saved register; a float has none.
//!
//! A loop that lies deeper than [`MAX_LOOP_DEPTH`] is taken to run no more often than the one around
//! it. A cut there would gain nothing, so it counts as a part of that one.

mod calls;
mod loops;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{BlockId, Cfg, Dominators, Liveness, LoopId, Loops};
use crate::framework::Table;
use crate::lang::x86::allocation::{Assignment, Candidates, MAX_LOOP_DEPTH};
use crate::lang::x86::*;

/// The two ends of each move that joins pieces. To coalesce them would undo the cut.
pub type Cuts = FxHashSet<(Var, Var)>;

/// What a loop calls the variables that it, or a loop around it, has copies of.
type Names = FxHashMap<Var, Var>;

struct Splitter<'a> {
    function: Function,
    cuts: Cuts,
    cfg: &'a Cfg,
    loops: Loops,
    /// For each block, the innermost loop around it that is not too deep.
    innermost: Vec<Option<LoopId>>,
    candidates: &'a Candidates,
    liveness: Liveness,
    /// The size of each variable that has just one.
    sizes: Table<Var, Option<Size>>,
    is_spilled: Table<Var, bool>,
}

/// Cuts up a function, given where the first colouring would put each candidate.
pub fn split(function: &Function, candidates: &Candidates, first: &Assignment) -> (Function, Cuts) {
    let cfg = &function.cfg();
    let mut is_spilled = function.vars.table(false);
    for (candidate, home) in candidates.all.iter().zip(&first.homes) {
        is_spilled[candidate.var] = matches!(home, Place::Var(_));
    }
    let loops = Loops::new(cfg, &Dominators::new(cfg));
    let mut splitter = Splitter {
        function: function.clone(),
        cuts: Cuts::default(),
        cfg,
        innermost: innermost(cfg, &loops),
        loops,
        candidates,
        liveness: function.liveness(cfg, |index| candidates.node_at(index).is_some()),
        sizes: sizes(function),
        is_spilled,
    };
    let crossings = splitter.crossings();
    let names = splitter.names_in_loops();
    splitter.cut_at_calls(&crossings, &names);
    splitter.cut_at_loops(&names);
    (splitter.function, splitter.cuts)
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

fn sizes(function: &Function) -> Table<Var, Option<Size>> {
    let (mut sizes, mut is_seen) = (function.vars.table(None), function.vars.table(false));
    for block in &function.blocks {
        for (position, inst) in block.insts.iter().enumerate() {
            let next = block.insts.get(position + 1).map(|next| &next.kind);
            inst.kind.operands(|operand, role, size| {
                let is_widened =
                    matches!(next, Some(InstKind::Extend { dest, .. }) if dest == operand);
                if let Operand::Var(var) = *operand
                    && role.writes()
                    && !is_widened
                {
                    let is_first = !std::mem::replace(&mut is_seen[var], true);
                    sizes[var] = (is_first || sizes[var] == Some(size)).then_some(size);
                }
            });
        }
    }
    sizes
}

impl Splitter<'_> {
    /// Those of some live variables that can be cut.
    fn vars(&self, live: &[u32]) -> Vec<Var> {
        let nodes = live.iter().filter_map(|&index| self.candidates.node_at(index as usize));
        let vars = nodes.map(|node| self.candidates.all[node].var);
        vars.filter(|&var| self.sizes[var].is_some()).collect()
    }

    fn name(&self, names: &[Names], block: BlockId, var: Var) -> Var {
        let own = self.innermost[block].and_then(|id| names[id.0 as usize].get(&var));
        own.copied().unwrap_or(var)
    }

    /// A move between two pieces of `var`.
    fn join(&mut self, var: Var, dest: Var, src: Var) -> InstKind {
        self.cuts.extend([(dest, src), (src, dest)]);
        InstKind::mov(self.sizes[var].expect("only a variable of one size is cut"), dest, src)
    }
}
