//! Linear scan register allocation: puts virtual registers in real ones, with no interference
//! graph.
//!
//!     mov a, 1        a                 mov eax, 1
//!     mov b, 2        a b               mov ecx, 2
//!     add b, a        a b       =>      add ecx, eax
//!     mov c, 3          b c             mov eax, 3
//!     add c, b          b c             add eax, ecx
//!
//! The blocks are put in a linear order. A variable's live interval, drawn in the middle above,
//! runs from the first point in that order where it is live to the last. The intervals are visited
//! in the order that they start, and each gets a register whose previous interval has ended. If
//! there is none, the interval with the lowest spill cost for its length is spilled, and its
//! variable stays virtual.
//!
//! This is quicker than graph colouring, and gives worse code: an interval has no holes, and a move
//! disappears only if the register at its other end happens to be free. See Poletto and Sarkar,
//! "Linear Scan Register Allocation", 1999.

mod intervals;

use intervals::{Interval, Intervals};

use crate::framework::{Context, FunctionPass};
use crate::lang::x86::allocation::{self, Assignment, Candidates, Node};
use crate::lang::x86::{Lowered, Place, Reg, RegSet};

#[sic::pass(known_as("linear scan", "linear scan register allocation", "LSRA"))]
pub struct ScanRegisters {
    /// How many registers of each class it may use, from 4 to 14. It takes the caller-saved ones
    /// first.
    #[default(14)]
    pub registers: usize,
}

impl FunctionPass for ScanRegisters {
    const NAME: &str = "scan-registers";
    type Input = Lowered;
    type Output = Lowered;

    fn run(&self, Lowered(mut function): Lowered, cx: &Context) -> Lowered {
        let cfg = function.cfg();
        let candidates = Candidates::new(&function, &cfg);
        let intervals = Intervals::new(&function, &cfg, &candidates);
        let caller_saved = function.convention().caller_saved();
        let choose = |usable| scan(&candidates, &intervals, usable, caller_saved);
        let assignment = candidates.assign(&function, self.registers, choose);
        candidates.sketch(&function, &assignment, &cx.notes);
        candidates.rewrite(&mut function, &assignment);
        assignment.count(cx);
        Lowered(function)
    }

    fn check_options(&self) -> Result<(), String> {
        allocation::check_count(self.registers)
    }
}

/// Assigns the registers. It prefers the `caller_saved` ones, which the prologue need not save.
fn scan(
    candidates: &Candidates,
    intervals: &Intervals,
    usable: RegSet,
    caller_saved: RegSet,
) -> Assignment {
    let all = &intervals.all;
    let mut order: Vec<Node> = (0..all.len()).collect();
    order.sort_by_key(|&node| all[node].start);
    let density =
        |node: Node| candidates.all[node].weight / (1 + all[node].end - all[node].start) as f32;

    let spilled = |node: Node| Place::Var(candidates.all[node].var);
    let mut locations: Vec<Place> = (0..all.len()).map(spilled).collect();
    let mut spills = Vec::new();
    // The last interval that each register was given to.
    let mut holders: [Option<Node>; Reg::COUNT] = [None; Reg::COUNT];
    for node in order {
        let Interval { start, class, ref partners, .. } = all[node];
        let allowed = (usable & class.registers()).iter();
        let allowed = allowed.filter(|&reg| !intervals.is_reserved_during(reg, &all[node]));
        let holder = |reg: Reg| holders[reg as usize].filter(|&holder| all[holder].end >= start);
        let free: RegSet = allowed.clone().filter(|&reg| holder(reg).is_none()).collect();

        let mut hints = partners.iter().filter_map(|&place| {
            match candidates.node(place).map_or(place, |partner| locations[partner]) {
                Place::Reg(reg) => Some(reg),
                _ => None,
            }
        });
        let hint = hints.find(|&reg| free.contains(reg));
        let mut chosen = hint.or((free & caller_saved).iter().next()).or(free.iter().next());
        if chosen.is_none() {
            let active = allowed.filter_map(|reg| Some((reg, holder(reg)?)));
            let cheapest = active.min_by(|a, b| density(a.1).total_cmp(&density(b.1)));
            spills.push(cheapest.map(|(reg, _)| reg));
            if let Some((reg, other)) =
                cheapest.filter(|&(_, other)| density(other) < density(node))
            {
                locations[other] = spilled(other);
                chosen = Some(reg);
            }
        }
        if let Some(reg) = chosen {
            (locations[node], holders[reg as usize]) = (reg.into(), Some(node));
        }
    }
    Assignment { homes: locations, spills }
}
