//! Puts as many virtual registers as it can in real ones, by colouring a graph.
//!
//! Two variables interfere if one is written while the other is live; then they need different
//! registers (Chaitin, "Register Allocation and Spilling via Graph Coloring", 1982). The steps are:
//!
//! 1. Weigh each variable by its uses, those in loops far more.
//! 2. Build the graph of interference, from liveness.
//! 3. Coalesce: merge variables that a move joins and that do not interfere, so the move vanishes.
//! 4. Colour the graph, and spill the variables for which no register is left.
//! 5. If any are spilled, split them around loops and calls, and go through the steps again. The
//!    cheaper of the two results stays.
//!
//! A spilled variable just stays virtual. `assign-slots` then gives it a slot, and
//! `patch-instructions` loads it where an instruction needs a register.

mod coalesce;
mod colour;
mod split;

use coalesce::Groups;
use graph::Graph;
use split::Cuts;

use crate::framework::{Context, FunctionPass};
use crate::lang::x86::allocation::{self, Assignment, Candidates, graph};
use crate::lang::x86::{Function, InstKind, Lowered, Place};

/// What a move between registers costs, if an access to a slot costs 1.
const MOVE_COST: f32 = 0.4;

#[sic::pass]
pub struct AllocateRegisters {
    /// How many registers of each kind it may use, from 4 to 14. It takes the caller-saved ones first.
    #[default(14)]
    pub registers: usize,
    /// Whether a variable may be in a register in some places, and spilled in others.
    #[default(true)]
    pub split: bool,
}

impl FunctionPass for AllocateRegisters {
    const NAME: &str = "allocate-registers";
    type Input = Lowered;
    type Output = Lowered;

    fn run(&self, Lowered(function): Lowered, cx: &Context) -> Lowered {
        let mut best = Colouring::new(function, self.registers, &Cuts::default());
        if self.split && !best.assignment.spills.is_empty() {
            let (pieces, cuts) = split::split(&best.function, &best.candidates, &best.assignment);
            if !cuts.is_empty() {
                let second = Colouring::new(pieces, self.registers, &cuts);
                best = std::cmp::min_by(best, second, |a, b| a.cost().total_cmp(&b.cost()));
            }
        }
        let Colouring { mut function, candidates, assignment } = best;
        candidates.sketch(&function, &assignment, &cx.notes);
        candidates.rehouse(&mut function, &assignment);
        assignment.count(cx);
        Lowered(function)
    }

    fn check_options(&self) -> Result<(), String> {
        allocation::check_count(self.registers)
    }
}

/// A function, and the homes that its variables would get.
struct Colouring {
    function: Function,
    candidates: Candidates,
    assignment: Assignment,
}

impl Colouring {
    fn new(function: Function, registers: usize, cuts: &Cuts) -> Colouring {
        let cfg = function.cfg();
        let candidates = Candidates::new(&function, &cfg);
        let graph = Graph::new(&function, &cfg, &candidates);
        let var = |node: usize| candidates.all[node].var;
        let groups = Groups::new(&graph, |a, b| !cuts.contains(&(var(a), var(b))));
        let convention = function.convention();
        let choose = |usable| colour::assign(&candidates, &graph, &groups, usable, convention);
        let assignment = candidates.assign(&function, registers, choose);
        Colouring { function, candidates, assignment }
    }

    /// What its slots and its moves would cost in one call.
    fn cost(&self) -> f32 {
        let home = |place| self.candidates.home(&self.assignment, place);
        let cost_of = |kind: &InstKind| {
            let mut cost = 0.0;
            if let InstKind::Mov { dest, src, .. } = kind
                && let Some((dest, src)) = dest.place().zip(src.place())
            {
                if home(dest) == home(src) {
                    return 0.0;
                }
                cost += MOVE_COST;
            }
            kind.places(|place| cost += f32::from(matches!(home(place), Place::Var(_))));
            cost
        };
        let blocks = self.function.blocks.iter().zip(&self.candidates.frequencies);
        let costs = blocks.map(|(block, frequency)| {
            frequency * block.insts.iter().map(|inst| cost_of(&inst.kind)).sum::<f32>()
        });
        costs.sum()
    }
}
