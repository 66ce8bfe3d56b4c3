//! Register allocation by graph colouring: puts as many virtual registers as it can in real ones.
//!
//!     mov a, edi
//!     mov b, esi
//!     mov t, a         =>     mov eax, edi
//!     add t, b                add eax, esi
//!     mov eax, t
//!
//! Two variables interfere if one is written while the other is live, as `a` and `b` do here. They
//! then need different registers. So allocation is the colouring of a graph whose nodes are the
//! variables and whose edges are the interferences, with a colour for each register. The steps are:
//!
//! 1. Estimate each variable's spill cost from its uses. Those in loops cost far more. Save a
//!    variable around calls if it is live across none but rare ones.
//! 2. Build the interference graph, from liveness.
//! 3. Coalesce: merge two variables that a move joins and that do not interfere, so that the move
//!    disappears.
//! 4. Simplify and select: colour the graph, and spill the variables for which no register is left.
//! 5. If any are spilled, split live ranges around loops and calls, and repeat the steps. The
//!    cheaper of the two results is kept.
//!
//! A spilled variable lives in memory. Here it just stays virtual: `assign-slots` then gives it a
//! stack slot, and `patch-instructions` loads it where an instruction needs a register.
//!
//! See Chaitin, "Register Allocation and Spilling via Graph Coloring", 1982, and Appel, Modern
//! Compiler Implementation, chapter 11.

mod coalesce;
mod colour;
mod split;

use coalesce::Groups;
use graph::Graph;
use split::SplitMoves;

use crate::framework::{Context, FunctionPass};
use crate::lang::x86::allocation::{self, Assignment, Candidates, graph};
use crate::lang::x86::{Function, InstKind, Lowered, Place};

/// What a move between registers costs, if an access to a slot costs 1.
const MOVE_COST: f32 = 0.4;

/// What it costs to push and pop a callee-saved register. That is less than two accesses, because
/// several variables may share the register, and `shrink-wrap` spares some paths the cost.
const SAVE_COST: f32 = 1.0;

/// Spills are left as they are if they take less than this share of all accesses to variables.
const NEGLIGIBLE_SHARE: f32 = 1.0 / 200.0;

#[sic::pass(known_as(
    "register allocation",
    "graph colouring",
    "graph coloring",
    "Chaitin-Briggs",
    "coalescing",
    "live range splitting"
))]
pub struct AllocateRegisters {
    /// How many registers of each class it may use, from 4 to 14. It takes the caller-saved ones
    /// first.
    #[default(14)]
    pub registers: usize,
    /// Whether to split live ranges, so that a variable can be in a register in some places and
    /// spilled in others.
    #[default(true)]
    pub split: bool,
}

impl FunctionPass for AllocateRegisters {
    const NAME: &str = "allocate-registers";
    type Input = Lowered;
    type Output = Lowered;

    fn run(&self, Lowered(mut function): Lowered, cx: &Context) -> Lowered {
        let mut candidates = Candidates::new(&function, &function.cfg());
        let mut split_moves = SplitMoves::default();
        if self.split {
            (function, split_moves) = split::around_rare_calls(function, &candidates);
        }
        if !split_moves.is_empty() {
            candidates = Candidates::new(&function, &function.cfg());
        }
        let mut best = Colouring::new(function, candidates, self, &split_moves);
        if self.split && best.has_costly_spills() {
            let (function, more_moves) =
                split::where_spilled(&best.function, &best.candidates, &best.assignment);
            if !more_moves.is_empty() {
                split_moves.extend(more_moves);
                let candidates = Candidates::new(&function, &function.cfg());
                let second = Colouring::new(function, candidates, self, &split_moves);
                if second.cost() < best.cost() {
                    best = second;
                }
            }
        }
        let Colouring { mut function, candidates, assignment } = best;
        candidates.sketch(&function, &assignment, &cx.notes);
        candidates.rewrite(&mut function, &assignment);
        assignment.count(cx);
        Lowered(function)
    }

    fn check_options(&self) -> Result<(), String> {
        allocation::check_count(self.registers)
    }
}

/// A function, and the registers that one colouring would assign to its variables.
struct Colouring {
    function: Function,
    candidates: Candidates,
    assignment: Assignment,
}

impl Colouring {
    fn new(
        function: Function,
        candidates: Candidates,
        options: &AllocateRegisters,
        split_moves: &SplitMoves,
    ) -> Colouring {
        let graph = Graph::new(&function, &function.cfg(), &candidates);
        let var = |node: usize| candidates.all[node].var;
        let groups = Groups::new(&graph, |a, b| !split_moves.contains(&(var(a), var(b))));
        let convention = function.convention();
        let save_cost = if options.split { SAVE_COST } else { 0.0 };
        let choose =
            |usable| colour::assign(&candidates, &graph, &groups, usable, convention, save_cost);
        let assignment = candidates.assign(&function, options.registers, choose);
        Colouring { function, candidates, assignment }
    }

    /// Whether its spills cost enough to be worth the time of a second colouring.
    fn has_costly_spills(&self) -> bool {
        let all = self.candidates.all.iter().zip(&self.assignment.homes);
        let spilled = all.filter(|(_, location)| matches!(location, Place::Var(_)));
        let cost: f32 = spilled.map(|(candidate, _)| candidate.weight).sum();
        let total: f32 = self.candidates.all.iter().map(|candidate| candidate.weight).sum();
        cost >= SAVE_COST.max(NEGLIGIBLE_SHARE * total)
    }

    /// The estimated cost of its spills and remaining moves, in one call of the function.
    fn cost(&self) -> f32 {
        let location = |place| self.candidates.location(&self.assignment, place);
        let cost_of = |kind: &InstKind| {
            let mut cost = 0.0;
            if let InstKind::Mov { dest, src, .. } = kind
                && let Some((dest, src)) = dest.place().zip(src.place())
            {
                if location(dest) == location(src) {
                    return 0.0;
                }
                cost += MOVE_COST;
            }
            kind.places(|place| {
                let is_spilled = matches!(location(place), Place::Var(_));
                if is_spilled {
                    cost += 1.0;
                }
            });
            cost
        };
        let blocks = self.function.blocks.iter().zip(&self.candidates.frequencies);
        let costs = blocks.map(|(block, frequency)| {
            frequency * block.insts.iter().map(|inst| cost_of(&inst.kind)).sum::<f32>()
        });
        costs.sum()
    }
}
