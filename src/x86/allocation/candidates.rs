//! Weighs the variables, and picks those that compete for registers.
//!
//! With n variables live at once, liveness and interference take n² steps, though only a few can
//! win. So where very many overlap, the least used are spilled before either. The overlap is
//! estimated from each variable's first and last mention, as in linear scan (Poletto and Sarkar,
//! "Linear Scan Register Allocation", 1999). Around a loop a variable is live beyond its last
//! mention, so in a large function the true overlap is bounded as well.

use rustc_hash::FxHashSet;

use super::{excess, frequencies};
use crate::{Function, Place, Var};
use sic_core::analysis::{Cfg, Dominators, Loops};

/// How many variables may overlap.
const MAX_OVERLAP: usize = 64;

/// A candidate's position in [`Candidates::all`].
pub type Node = usize;

/// The variables that may get a register.
pub struct Candidates {
    /// In the order of their first mention.
    pub all: Vec<Candidate>,
    /// How many variables were spilled at once.
    pub excluded: usize,
    /// How often each block is taken to run.
    pub frequencies: Vec<f32>,
    /// By the index of a place.
    nodes: Vec<Option<u32>>,
}

/// One of them.
pub struct Candidate {
    pub var: Var,
    /// How many accesses to memory spilling it would cost.
    pub weight: f32,
    first: usize,
    last: usize,
}

impl Candidate {
    fn density(&self) -> f32 {
        self.weight / (1 + self.last - self.first) as f32
    }
}

impl Candidates {
    /// Weighs the variables of a function.
    pub fn new(function: &Function, cfg: &Cfg) -> Candidates {
        let frequencies = frequencies(function, cfg, &Loops::new(cfg, &Dominators::new(cfg)));
        let mut all = mentioned(function, cfg, &frequencies);
        let count = all.len();
        let mut is_kept = thin_out(&all).into_iter();
        all.retain(|_| is_kept.next() == Some(true));
        let weights = all.iter().map(|candidate| (candidate.var, candidate.weight));
        let excess = FxHashSet::from_iter(excess(function, cfg, weights));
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
fn mentioned(function: &Function, cfg: &Cfg, frequencies: &[f32]) -> Vec<Candidate> {
    let mut all: Vec<Candidate> = Vec::new();
    let mut positions = function.vars.table(None);
    let unreachable = cfg.blocks().filter(|&id| !cfg.is_reachable(id));
    let ids = cfg.reverse_postorder().iter().copied().chain(unreachable);
    let insts = ids.flat_map(|id| function.blocks[id].insts.iter().map(move |inst| (id, inst)));
    for (time, (id, inst)) in insts.enumerate() {
        inst.kind.places(|place| {
            let Place::Var(var) = place else { return };
            let position = *positions[var].get_or_insert_with(|| {
                all.push(Candidate { var, weight: 0.0, first: time, last: time });
                all.len() - 1
            });
            all[position].weight += frequencies[id.0 as usize];
            all[position].last = time;
        });
    }
    all
}

/// Whether each variable stays a candidate.
fn thin_out(all: &[Candidate]) -> Vec<bool> {
    let mut is_kept = vec![true; all.len()];
    let mut open: Vec<Node> = Vec::new();
    for (node, candidate) in all.iter().enumerate() {
        open.retain(|&other| all[other].last >= candidate.first);
        open.push(node);
        if open.len() > MAX_OVERLAP {
            let density = |position: &usize| all[open[*position]].density();
            let sparsest = (0..open.len()).min_by(|a, b| density(a).total_cmp(&density(b)));
            is_kept[open.swap_remove(sparsest.expect("some are open"))] = false;
        }
    }
    is_kept
}
