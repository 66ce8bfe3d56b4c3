//! Puts virtual registers in real ones by linear scan, which needs no graph.
//!
//! The blocks are put in a row, and a variable counts as live from the first point in that row where
//! it is to the last. These intervals are taken in the order that they start. Each gets a register
//! whose last interval has ended; with none left, the one that is used least for its length is
//! spilled (Poletto and Sarkar, "Linear Scan Register Allocation", 1999).
//!
//! That is quicker than colouring, and worse: an interval has no holes, and a move vanishes only
//! if the register at its other end happens to be free. As there, a spilled variable stays virtual.

mod intervals;

use intervals::{Interval, Intervals};

use crate::framework::{Context, FunctionPass};
use crate::lang::x86::allocation::{self, Assignment, Candidates, Node};
use crate::lang::x86::{Lowered, Place, Reg, RegSet};

#[sic::pass]
pub struct ScanRegisters {
    /// How many registers of each kind it may use, from 4 to 14. It takes the caller-saved ones first.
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
        let cheap = function.convention().caller_saved();
        let choose = |usable| scan(&candidates, &intervals, usable, cheap);
        let assignment = candidates.assign(&function, self.registers, choose);
        candidates.sketch(&function, &assignment, &cx.notes);
        candidates.rehouse(&mut function, &assignment);
        assignment.count(cx);
        Lowered(function)
    }

    fn check_options(&self) -> Result<(), String> {
        allocation::check_count(self.registers)
    }
}

/// `cheap` are the registers that the prologue need not save.
fn scan(
    candidates: &Candidates,
    intervals: &Intervals,
    usable: RegSet,
    cheap: RegSet,
) -> Assignment {
    let all = &intervals.all;
    let mut order: Vec<Node> = (0..all.len()).collect();
    order.sort_by_key(|&node| all[node].start);
    let density =
        |node: Node| candidates.all[node].weight / (1 + all[node].end - all[node].start) as f32;

    let virtual_home = |node: Node| Place::Var(candidates.all[node].var);
    let mut homes: Vec<Place> = (0..all.len()).map(virtual_home).collect();
    let mut spills = Vec::new();
    // The last interval that each register was given to.
    let mut holders: [Option<Node>; Reg::COUNT] = [None; Reg::COUNT];
    for node in order {
        let Interval { start, class, ref partners, .. } = all[node];
        let fitting = (usable & class.registers()).iter();
        let fitting = fitting.filter(|&reg| !intervals.is_named_during(reg, &all[node]));
        let holder = |reg: Reg| holders[reg as usize].filter(|&holder| all[holder].end >= start);
        let free: RegSet = fitting.clone().filter(|&reg| holder(reg).is_none()).collect();

        let mut wishes = partners.iter().filter_map(|&place| {
            match candidates.node(place).map_or(place, |partner| homes[partner]) {
                Place::Reg(reg) => Some(reg),
                _ => None,
            }
        });
        let wish = wishes.find(|&reg| free.contains(reg));
        let mut chosen = wish.or((free & cheap).iter().next()).or(free.iter().next());
        if chosen.is_none() {
            let rivals = fitting.filter_map(|reg| Some((reg, holder(reg)?)));
            let weakest = rivals.min_by(|a, b| density(a.1).total_cmp(&density(b.1)));
            spills.push(weakest.map(|(reg, _)| reg));
            if let Some((reg, rival)) = weakest.filter(|&(_, rival)| density(rival) < density(node))
            {
                homes[rival] = virtual_home(rival);
                chosen = Some(reg);
            }
        }
        if let Some(reg) = chosen {
            (homes[node], holders[reg as usize]) = (reg.into(), Some(node));
        }
    }
    Assignment { homes, spills }
}
