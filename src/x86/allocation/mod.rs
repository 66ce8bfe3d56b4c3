//! What register allocators share: the three built-in ones, and any that a student writes.
//!
//! No file here decides which variable gets which register; that is the job of a pass. An allocator
//! can take its steps from here, in this order:
//!
//! 1. [`Candidates::new`] finds the variables and their spill costs, from block frequencies.
//! 2. [`graph::Graph::new`] builds the interference graph, if the allocator needs one.
//! 3. [`Candidates::assign`] calls the allocator with the [`usable`] registers, and the allocator
//!    returns an [`Assignment`].
//! 4. [`Candidates::rewrite`] replaces each variable by its assigned register.
//!
//! [`Assignment::count`] and [`Candidates::sketch`] report the result to `--stats` and to
//! `sic explore`, and [`prove`] checks it. See Appel, Modern Compiler Implementation, chapter 11.

mod candidates;
mod checker;
pub mod graph;

pub use candidates::{Candidate, Candidates, Node};
pub use checker::prove;

use super::{
    Class, Function, InstKind, Operand, Place, Reg, RegSet, SCRATCH, SECOND_SCRATCH, Size, Var,
    pictures,
};
use sic_core::framework::view::Notes;
use sic_core::framework::{Context, Table};

/// The counter of `--stats` that holds all spills.
pub const SPILLS: &str = "spills";

/// Checks the `registers` option of an allocator.
pub fn check_count(registers: usize) -> Result<(), String> {
    match registers {
        4..=14 => Ok(()),
        other => Err(format!("`registers` must be from 4 to 14, not {other}")),
    }
}

/// The allocatable registers: the first `count` of each register class. The caller-saved ones come
/// first, because the prologue need not save them, and the second scratch register comes last.
pub fn usable(function: &Function, count: usize) -> RegSet {
    let convention = function.convention();
    let caller_saved = convention.caller_saved() & Class::General.registers();
    let mut callee_saved = convention.callee_saved & Class::General.registers();
    if function.frame.frame_pointer {
        callee_saved = callee_saved - Reg::Rbp;
    }
    let without_saving = (caller_saved - SCRATCH - SECOND_SCRATCH).iter();
    let general = without_saving.chain(callee_saved.iter()).chain([SECOND_SCRATCH]).take(count);
    let vector = Class::Vector.registers() - convention.float_scratch;
    general.chain(vector.iter().take(count)).collect()
}

/// The size of each variable that is always written at one size.
pub fn sizes(function: &Function) -> Table<Var, Option<Size>> {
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
                    if !is_seen[var] {
                        is_seen[var] = true;
                        sizes[var] = Some(size);
                    } else if sizes[var] != Some(size) {
                        sizes[var] = None;
                    }
                }
            });
        }
    }
    sizes
}

/// Counts one spill for `--stats`. `lost` is the register that went to another value instead, if
/// there was one.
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
    /// The location of each candidate: its assigned register, or a virtual register if it is
    /// spilled. Siek's Essentials of Compilation calls this a variable's home.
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
    /// Calls `choose` to assign registers to the candidates, with `registers` registers of each
    /// class. If it spills a part of an address, `patch-instructions` will need the second scratch
    /// register, so `choose` runs again without that one.
    pub fn assign(
        &self,
        function: &Function,
        registers: usize,
        choose: impl Fn(RegSet) -> Assignment,
    ) -> Assignment {
        let usable = usable(function, registers);
        let mut chosen = choose(usable);
        if usable.contains(SECOND_SCRATCH)
            && spills_address(function, |it| self.location(&chosen, it))
        {
            chosen = choose(usable - SECOND_SCRATCH);
        }
        chosen.spills.extend(std::iter::repeat_n(None, self.excluded));
        chosen
    }

    /// The location that `assignment` gives to `place`. A place that is not a candidate stays as it
    /// is.
    pub fn location(&self, assignment: &Assignment, place: Place) -> Place {
        self.node(place).map_or(place, |node| assignment.homes[node])
    }

    /// Records the assignment for `sic explore`. Call this before [`rewrite`](Self::rewrite).
    pub fn sketch(&self, function: &Function, assignment: &Assignment, notes: &Notes) {
        notes.sketch(function.name, |out| {
            let labels = function.list(out);
            out.draw(|| pictures::variables(function, &labels, self, Some(assignment)));
        });
    }

    /// Replaces each candidate by its location, deletes the moves from a location to itself, and
    /// notes in the frame which callee-saved registers are now used.
    pub fn rewrite(&self, function: &mut Function, assignment: &Assignment) {
        for block in &mut function.blocks {
            block.insts.retain_mut(|inst| {
                inst.kind.map_places(|place| self.location(assignment, place));
                !inst.kind.is_self_move()
            });
        }
        for &location in &assignment.homes {
            if let Place::Reg(reg) = location {
                function.frame.saved |= function.convention().callee_saved & reg;
            }
        }
    }
}

/// Whether some address would have a base or index in memory, and so need the second scratch.
fn spills_address(function: &Function, location: impl Fn(Place) -> Place) -> bool {
    let mut spills = false;
    for inst in function.insts() {
        inst.kind.operands(|operand, _, _| {
            if let Operand::Mem(address) = operand {
                spills |= address.places().any(|place| !matches!(location(place), Place::Reg(_)));
            }
        });
    }
    spills
}
