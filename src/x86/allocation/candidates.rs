//! Estimates each variable's spill cost, and picks the variables that compete for registers.
//!
//! With n variables live at once, liveness analysis and the interference graph take n² steps,
//! although only a few of the variables can get a register. So where very many live ranges overlap,
//! the least used variables are spilled at once. For the variables of a single block, the overlap
//! is found from each one's first and last occurrence, as in linear scan (Poletto and Sarkar, "Linear
//! Scan Register Allocation", 1999). That would be far off for the others: in an interpreter's loop,
//! most of the code between two occurrences belongs to other cases. So they are counted where blocks
//! start, by a liveness analysis that stops at the limit.

use rustc_hash::FxHashSet;

use crate::{Function, Place, Var};
use sic_core::analysis::{BlockId, Cfg, Dominators, Loops};

/// How many live intervals may overlap.
const MAX_OVERLAP: usize = 64;

/// What is added to every block's frequency, since even code that never runs takes room.
const LEAST_FREQUENCY: f32 = 1.0 / 64.0;

/// A candidate's position in [`Candidates::all`].
pub type Node = usize;

/// The variables that may get a register.
pub struct Candidates {
    /// The candidates, in the order of their first occurrence.
    pub all: Vec<Candidate>,
    /// How many variables are not candidates, and so are spilled.
    pub excluded: usize,
    /// The estimated execution frequency of each block.
    pub frequencies: Vec<f32>,
    /// The node of each register, by its [index](Place::index).
    nodes: Vec<Option<u32>>,
}

/// A variable that may get a register.
pub struct Candidate {
    pub var: Var,
    /// Its spill cost: an estimate of the memory accesses that spilling it would add.
    pub weight: f32,
    /// The block that has all its occurrences, if one does.
    block: Option<BlockId>,
    first: usize,
    last: usize,
}

impl Candidate {
    /// The spill cost for each instruction that its live interval covers.
    fn density(&self) -> f32 {
        self.weight / (1 + self.last - self.first) as f32
    }
}

impl Candidates {
    /// Finds the candidates of a function, with their spill costs.
    pub fn new(function: &Function, cfg: &Cfg) -> Candidates {
        let estimate = function.frequencies(cfg, &Loops::new(cfg, &Dominators::new(cfg)));
        let frequencies: Vec<f32> = cfg.blocks().map(|id| estimate[id] + LEAST_FREQUENCY).collect();
        let mut all = all_variables(function, cfg, &frequencies);
        let count = all.len();
        let mut is_kept = limit_overlap(&all).into_iter();
        all.retain(|_| is_kept.next() == Some(true));
        let weights = all.iter().filter(|it| it.block.is_none()).map(|it| (it.var, it.weight));
        let excess = function.lightest_live_vars(cfg, weights.collect(), MAX_OVERLAP);
        let excess = FxHashSet::from_iter(excess);
        all.retain(|candidate| !excess.contains(&candidate.var));

        let mut nodes = vec![None; function.register_bound()];
        for (node, candidate) in (0..).zip(&all) {
            nodes[index(candidate.var)] = Some(node);
        }
        Candidates { excluded: count - all.len(), all, frequencies, nodes }
    }

    /// The node of a place, if it is a candidate.
    pub fn node(&self, place: Place) -> Option<Node> {
        self.node_at(place.index()?)
    }

    /// The same, by the place's index.
    pub fn node_at(&self, index: usize) -> Option<Node> {
        self.nodes[index].map(|node| node as Node)
    }
}

fn index(var: Var) -> usize {
    Place::Var(var).index().expect("every register has an index")
}

/// Every variable of the function.
fn all_variables(function: &Function, cfg: &Cfg, frequencies: &[f32]) -> Vec<Candidate> {
    let mut all: Vec<Candidate> = Vec::new();
    let mut positions = function.vars.table(None);
    let unreachable = cfg.blocks().filter(|&id| !cfg.is_reachable(id));
    let ids = cfg.reverse_postorder().iter().copied().chain(unreachable);
    let insts = ids.flat_map(|id| function.blocks[id].insts.iter().map(move |inst| (id, inst)));
    for (time, (id, inst)) in insts.enumerate() {
        inst.kind.places(|place| {
            let Place::Var(var) = place else { return };
            let position = *positions[var].get_or_insert_with(|| {
                all.push(Candidate { var, weight: 0.0, block: Some(id), first: time, last: time });
                all.len() - 1
            });
            all[position].weight += frequencies[id.0 as usize];
            all[position].last = time;
            all[position].block.take_if(|block| *block != id);
        });
    }
    all
}

/// Whether each variable stays a candidate. Only those of a single block are counted here.
fn limit_overlap(all: &[Candidate]) -> Vec<bool> {
    let mut is_kept = vec![true; all.len()];
    let mut active: Vec<Node> = Vec::new();
    for (node, candidate) in all.iter().enumerate().filter(|(_, it)| it.block.is_some()) {
        active.retain(|&other| all[other].last >= candidate.first);
        active.push(node);
        if active.len() > MAX_OVERLAP {
            let density = |position: &usize| all[active[*position]].density();
            let sparsest = (0..active.len()).min_by(|a, b| density(a).total_cmp(&density(b)));
            is_kept[active.swap_remove(sparsest.expect("some variables are active"))] = false;
        }
    }
    is_kept
}
