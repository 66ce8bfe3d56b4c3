//! Local register allocation: keeps the temporaries of each block in registers, with no liveness
//! analysis of variables.
//!
//!     mov t, x               mov eax, x
//!     add t, y        =>     add eax, y
//!     mov z, t               mov z, eax
//!
//! It works like a compiler that generates code while it walks an expression tree. A register is
//! pinned (reserved) when a value is computed, and released after that value's last use. When no
//! register is free, or an instruction needs a particular one, the oldest value is spilled: it
//! moves to its virtual register, to which `assign-slots` gives a stack slot.
//!
//! A variable that occurs in several blocks, like `x`, `y` and `z` above, never gets a register.
//! That makes this the quickest of the allocators, and its code the slowest. See Cooper and
//! Torczon, Engineering a Compiler, chapter 13.

use crate::framework::{Context, FunctionPass, Table};
use crate::lang::x86::{
    Convention, Function, Inst, InstKind, Lowered, Operand, Place, Reg, RegSet, Role,
    SECOND_SCRATCH, Size, Var, allocation,
};

#[sic::pass(known_as("local register allocation"))]
pub struct PinRegisters {
    /// How many registers of each class it may use, from 4 to 14. It takes the caller-saved ones
    /// first.
    #[default(14)]
    pub registers: usize,
}

impl FunctionPass for PinRegisters {
    const NAME: &str = "pin-registers";
    type Input = Lowered;
    type Output = Lowered;

    fn run(&self, Lowered(mut function): Lowered, cx: &Context) -> Lowered {
        let convention = function.convention();
        let mut pinner = Pinner {
            convention,
            // Some addresses will have their base or index in a slot, and `patch-instructions`
            // needs the second scratch register for those.
            usable: allocation::usable(&function, self.registers) - SECOND_SCRATCH,
            used: RegSet::EMPTY,
            occurrences_left: local_occurrences(&function),
            pins: Vec::new(),
            insts: Vec::new(),
            cx,
        };
        cx.count(allocation::SPILLS, 0);
        let mut demands = demands(&function, pinner.usable).into_iter();
        for block in &mut function.blocks {
            for (mut inst, demand) in block.insts.drain(..).zip(&mut demands) {
                pinner.inst(&mut inst, demand);
                if !inst.kind.is_self_move() {
                    pinner.insts.push(inst);
                }
            }
            block.insts.append(&mut pinner.insts);
        }
        function.frame.saved |= pinner.used & convention.callee_saved;
        Lowered(function)
    }

    fn check_options(&self) -> Result<(), String> {
        allocation::check_count(self.registers)
    }
}

/// How often each variable occurs, if all its occurrences are in one block.
fn local_occurrences(function: &Function) -> Table<Var, Option<u32>> {
    let (mut counts, mut blocks) = (function.vars.table(Some(0)), function.vars.table(None));
    for block in &function.blocks {
        for inst in &block.insts {
            inst.kind.places(|place| {
                let Place::Var(var) = place else { return };
                let is_local = *blocks[var].get_or_insert(block.label) == block.label;
                counts[var] = counts[var].filter(|_| is_local).map(|count| count + 1);
            });
        }
    }
    counts
}

/// For each instruction of the function, those of the `usable` registers that no variable may occupy
/// there: the ones that it overwrites, and the ones that are live after it.
fn demands(function: &Function, usable: RegSet) -> Vec<RegSet> {
    let convention = function.convention();
    let mut accesses = Vec::with_capacity(function.blocks.iter().map(|it| it.insts.len()).sum());
    function.insts().for_each(|inst| accesses.push(inst.kind.real_registers(convention)));
    let mut demands = vec![RegSet::EMPTY; accesses.len()];
    let mut live_in = function.labels.table(RegSet::EMPTY);
    // This is liveness analysis by iteration to a fixed point. A real register is seldom live from
    // one block to the next, so the second iteration is nearly always the last.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        let (mut end, mut live) = (accesses.len(), RegSet::EMPTY);
        for block in function.blocks.iter().rev() {
            let below = if block.falls_through() { live } else { RegSet::EMPTY };
            live = block.targets().fold(below, |live, target| live | live_in[target]);
            let insts = end - block.insts.len()..end;
            end = insts.start;
            for (demand, &(reads, writes)) in
                demands[insts.clone()].iter_mut().zip(&accesses[insts]).rev()
            {
                *demand = (live | writes) & usable;
                live = (live - writes) | (reads & usable);
            }
            has_changed |= std::mem::replace(&mut live_in[block.label], live) != live;
        }
    }
    demands
}

struct Pinner<'a> {
    convention: &'static Convention,
    usable: RegSet,
    used: RegSet,
    occurrences_left: Table<Var, Option<u32>>,
    /// The oldest comes first.
    pins: Vec<Pin>,
    insts: Vec<Inst>,
    cx: &'a Context,
}

/// A variable that is in a register for now.
#[derive(Clone, Copy)]
struct Pin {
    var: Var,
    reg: Reg,
    size: Size,
}

impl Pinner<'_> {
    /// Emits the spills that must come before `inst`, and puts registers in place of its variables.
    fn inst(&mut self, inst: &mut Inst, demand: RegSet) {
        let mut result = None;
        inst.kind.operands(|operand, role, size| {
            operand.visit_places(|place| {
                if let Place::Var(var) = place
                    && let Some(count) = &mut self.occurrences_left[var]
                {
                    *count -= 1;
                }
            });
            if let Operand::Var(var) = *operand
                && role.writes()
            {
                result = Some((var, role, size));
            }
        });
        let is_needed = |this: &Self, pin: &Pin| this.occurrences_left[pin.var] != Some(0);
        while let Some(position) =
            self.pins.iter().position(|pin| demand.contains(pin.reg) && is_needed(self, pin))
        {
            self.spill(position, inst);
        }
        if let Some((var, role, size)) = result {
            self.pin_result(inst, var, role, size, demand);
        }
        if self.pins.is_empty() {
            return;
        }
        inst.kind.map_places(|place| {
            let Place::Var(var) = place else { return place };
            self.pins.iter().find(|pin| pin.var == var).map_or(place, |pin| pin.reg.into())
        });
        self.pins.retain(|pin| self.occurrences_left[pin.var] != Some(0));
    }

    /// Finds a register for the variable that `inst` writes, if that starts a new value.
    fn pin_result(&mut self, inst: &Inst, var: Var, role: Role, size: Size, demand: RegSet) {
        if let Some(pin) = self.pins.iter_mut().find(|pin| pin.var == var) {
            pin.size = size;
            return;
        }
        if self.occurrences_left[var].is_none() || role != Role::Write {
            return;
        }
        let (mut occurrences, mut hints) = (0, RegSet::EMPTY);
        inst.kind.places(|place| match place {
            Place::Var(other) if other == var => occurrences += 1,
            Place::Var(other) => hints |= self.registers(|pin| pin.var == other),
            Place::Reg(reg) => hints |= reg,
            Place::Slot(_) => {}
        });
        if occurrences > 1 {
            return;
        }

        let allowed = (self.usable & size.class().registers()) - demand;
        let mut free = allowed - self.registers(|pin| self.occurrences_left[pin.var] != Some(0));
        if free.is_empty() {
            let Some(oldest) = self.pins.iter().position(|pin| allowed.contains(pin.reg)) else {
                return allocation::count_spill(self.cx, None);
            };
            free |= self.spill(oldest, inst);
        }
        // Prefer an operand's register, which makes a move disappear, and then a caller-saved one,
        // which the prologue need not push.
        let choices = [free & hints, free & self.convention.caller_saved(), free];
        let reg = choices.iter().find_map(|regs| regs.iter().next()).expect("one is free");
        self.used |= reg;
        self.pins.push(Pin { var, reg, size });
    }

    fn registers(&self, wanted: impl Fn(&Pin) -> bool) -> RegSet {
        self.pins.iter().filter(|pin| wanted(pin)).map(|pin| pin.reg).collect()
    }

    /// Moves a value to memory before `inst`, and returns the register that this frees.
    fn spill(&mut self, position: usize, inst: &Inst) -> Reg {
        let Pin { var, reg, size } = self.pins.remove(position);
        self.insts.push(InstKind::mov(size, var, reg).at(inst.pos));
        allocation::count_spill(self.cx, Some(reg));
        reg
    }
}
