//! What every register allocator needs: the registers that it may use, the weights of the
//! variables, and the rewriting of a function once each has its home.

mod candidates;
mod excess;
mod frequencies;
pub mod graph;

pub use candidates::{Candidate, Candidates, Node};
pub use excess::excess;
pub use frequencies::{MAX_LOOP_DEPTH, frequencies};

use super::{Class, Function, Operand, Place, Reg, RegSet, SCRATCH, SECOND_SCRATCH, pictures};
use sic_core::framework::Context;
use sic_core::framework::view::Notes;

/// The counter of `--stats` that holds all spills.
pub const SPILLS: &str = "spills";

/// Checks the `registers` option of an allocator.
pub fn check_count(registers: usize) -> Result<(), String> {
    match registers {
        4..=14 => Ok(()),
        other => Err(format!("`registers` must be from 4 to 14, not {other}")),
    }
}

/// The first `count` registers of each kind. Those that need no saving come first, and the second
/// scratch register last.
pub fn usable(function: &Function, count: usize) -> RegSet {
    let convention = function.convention();
    let caller_saved = convention.caller_saved() & Class::General.registers();
    let mut callee_saved = convention.callee_saved & Class::General.registers();
    if function.frame.frame_pointer {
        callee_saved = callee_saved - Reg::Rbp;
    }
    let cheap = (caller_saved - SCRATCH - SECOND_SCRATCH).iter();
    let general = cheap.chain(callee_saved.iter()).chain([SECOND_SCRATCH]).take(count);
    let vector = Class::Vector.registers() - convention.float_scratch;
    general.chain(vector.iter().take(count)).collect()
}

/// Counts a value that goes to the stack, and the register that it has lost, if it has lost one.
pub fn count_spill(cx: &Context, lost: Option<Reg>) {
    cx.count(SPILLS, 1);
    match lost {
        Some(reg) => cx.count(format_args!("{SPILLS} from {reg}"), 1),
        None => cx.count(format_args!("{SPILLS} from no register"), 1),
    }
}

/// What an allocator has decided.
#[derive(Default)]
pub struct Assignment {
    /// Where each candidate lives: in a real register, or still in a virtual one.
    pub homes: Vec<Place>,
    /// For each spill, the register that went to another value.
    pub spills: Vec<Option<Reg>>,
}

impl Assignment {
    /// Counts its spills for `--stats`.
    pub fn count(&self, cx: &Context) {
        cx.count(SPILLS, 0);
        self.spills.iter().for_each(|&lost| count_spill(cx, lost));
    }
}

impl Candidates {
    /// Lets `choose` find homes for the candidates, among `registers` registers of each kind.
    pub fn assign(
        &self,
        function: &Function,
        registers: usize,
        choose: impl Fn(RegSet) -> Assignment,
    ) -> Assignment {
        let usable = usable(function, registers);
        let mut chosen = choose(usable);
        if usable.contains(SECOND_SCRATCH) && spills_address(function, |it| self.home(&chosen, it))
        {
            chosen = choose(usable - SECOND_SCRATCH);
        }
        chosen.spills.extend(std::iter::repeat_n(None, self.excluded));
        chosen
    }

    /// Where what was in `place` now lives.
    pub fn home(&self, assignment: &Assignment, place: Place) -> Place {
        self.node(place).map_or(place, |node| assignment.homes[node])
    }

    /// Shows `sic explore` the homes that the candidates are about to move to.
    pub fn sketch(&self, function: &Function, assignment: &Assignment, notes: &Notes) {
        notes.sketch(function.name, |out| {
            let labels = function.list(out);
            out.draw(|| pictures::variables(function, &labels, self, Some(assignment)));
        });
    }

    /// Moves the candidates to their homes, and drops the moves that then go nowhere.
    pub fn rehouse(&self, function: &mut Function, assignment: &Assignment) {
        for block in &mut function.blocks {
            block.insts.retain_mut(|inst| {
                inst.kind.map_places(|place| self.home(assignment, place));
                !inst.kind.is_self_move()
            });
        }
        for &home in &assignment.homes {
            if let Place::Reg(reg) = home {
                function.frame.saved |= function.convention().callee_saved & reg;
            }
        }
    }
}

/// Whether some address would have a base or index in memory, and so need the second scratch.
fn spills_address(function: &Function, home: impl Fn(Place) -> Place) -> bool {
    let mut spills = false;
    for inst in function.insts() {
        inst.kind.operands(|operand, _, _| {
            if let Operand::Mem(address) = operand {
                spills |= address.places().any(|place| !matches!(home(place), Place::Reg(_)));
            }
        });
    }
    spills
}
