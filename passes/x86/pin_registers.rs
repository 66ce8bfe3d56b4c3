//! Puts the values of expressions in registers by pinning, which needs no live ranges.
//!
//! It works as a compiler does that walks a tree. A register is pinned as a value is computed, and
//! released once that value has been used. When none is free, or an instruction needs that very
//! register, the value that has waited longest is spilled: it moves to its virtual register, for
//! which `assign-slots` finds a slot.
//!
//! A tree ends where its block does, so a variable that several blocks mention never gets a
//! register. That makes this the quickest of the allocators, and its code the slowest.

use crate::framework::{Context, FunctionPass, Table};
use crate::lang::x86::*;

#[sic::pass]
pub struct PinRegisters {
    /// How many registers of each kind it may use, from 4 to 14. It takes the caller-saved ones first.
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
            // Addresses with a part in a slot are sure to be left, and they need this one.
            usable: allocation::usable(&function, self.registers) - SECOND_SCRATCH,
            used: RegSet::EMPTY,
            mentions_left: local_mentions(&function),
            pins: Vec::new(),
            insts: Vec::new(),
            cx,
        };
        cx.count(allocation::SPILLS, 0);
        let cfg = function.cfg();
        let liveness = function.liveness(&cfg, |index| index < Reg::COUNT);
        for id in cfg.blocks() {
            let insts = &mut function.blocks[id].insts;
            let live_out = liveness.live_out(id).iter().map(|&index| Reg::ALL[index as usize]);
            let demands = demands(insts, live_out.collect(), convention);
            insts.drain(..).zip(demands).for_each(|(inst, demand)| pinner.inst(inst, demand));
            insts.append(&mut pinner.insts);
        }
        function.frame.saved |= pinner.used & convention.callee_saved;
        Lowered(function)
    }

    fn check_options(&self) -> Result<(), String> {
        allocation::check_count(self.registers)
    }
}

/// How often each variable is mentioned, if that is all in one block.
fn local_mentions(function: &Function) -> Table<Var, Option<u32>> {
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

/// For each instruction, the real registers that it overwrites, or that the code needs after it.
fn demands(insts: &[Inst], mut live: RegSet, convention: &Convention) -> Vec<RegSet> {
    let mut demands = vec![RegSet::EMPTY; insts.len()];
    for (inst, demand) in insts.iter().zip(&mut demands).rev() {
        let (reads, writes) = inst.kind.real_registers(convention);
        *demand = live | writes;
        live = (live - writes) | reads;
    }
    demands
}

struct Pinner<'a> {
    convention: &'static Convention,
    usable: RegSet,
    used: RegSet,
    mentions_left: Table<Var, Option<u32>>,
    /// The oldest comes first.
    pins: Vec<Pin>,
    insts: Vec<Inst>,
    cx: &'a Context,
}

#[derive(Clone, Copy)]
struct Pin {
    var: Var,
    reg: Reg,
    size: Size,
}

impl Pinner<'_> {
    fn inst(&mut self, mut inst: Inst, demand: RegSet) {
        inst.kind.places(|place| {
            if let Place::Var(var) = place {
                self.mentions_left[var] = self.mentions_left[var].map(|count| count - 1);
            }
        });
        let is_needed = |this: &Self, pin: &Pin| this.mentions_left[pin.var] != Some(0);
        while let Some(position) =
            self.pins.iter().position(|pin| demand.contains(pin.reg) && is_needed(self, pin))
        {
            self.spill(position, &inst);
        }
        self.pin_result(&inst, demand);

        inst.kind.map_places(|place| {
            let pin = self.pins.iter().find(|pin| place == pin.var.into());
            pin.map_or(place, |pin| pin.reg.into())
        });
        self.pins.retain(|pin| self.mentions_left[pin.var] != Some(0));
        if !inst.kind.is_self_move() {
            self.insts.push(inst);
        }
    }

    /// Finds a register for the variable that `inst` writes, if that starts a new value.
    fn pin_result(&mut self, inst: &Inst, demand: RegSet) {
        let mut result = None;
        inst.kind.operands(|operand, role, size| match *operand {
            Operand::Var(var) if role.writes() => result = Some((var, role, size)),
            _ => {}
        });
        let Some((var, role, size)) = result else { return };
        if let Some(pin) = self.pins.iter_mut().find(|pin| pin.var == var) {
            pin.size = size;
            return;
        }
        let (mut mentions, mut wishes) = (0, RegSet::EMPTY);
        inst.kind.places(|place| match place {
            Place::Var(other) if other == var => mentions += 1,
            Place::Reg(reg) => wishes |= reg,
            _ => wishes |= self.registers(|pin| place == pin.var.into()),
        });
        if self.mentions_left[var].is_none() || role != Role::Write || mentions > 1 {
            return;
        }

        let fitting = (self.usable & size.class().registers()) - demand;
        let mut free = fitting - self.registers(|pin| self.mentions_left[pin.var] != Some(0));
        if free.is_empty() {
            let Some(oldest) = self.pins.iter().position(|pin| fitting.contains(pin.reg)) else {
                return allocation::count_spill(self.cx, None);
            };
            free |= self.spill(oldest, inst);
        }
        // An operand's register makes a move vanish, and a caller-saved one costs no push.
        let choices = [free & wishes, free & self.convention.caller_saved(), free];
        let reg = choices.iter().find_map(|regs| regs.iter().next()).expect("one is free");
        self.used |= reg;
        self.pins.push(Pin { var, reg, size });
    }

    fn registers(&self, wanted: impl Fn(&Pin) -> bool) -> RegSet {
        self.pins.iter().filter(|pin| wanted(pin)).map(|pin| pin.reg).collect()
    }

    /// Moves a value to memory before `inst`, and returns the register that it leaves.
    fn spill(&mut self, position: usize, inst: &Inst) -> Reg {
        let Pin { var, reg, size } = self.pins.remove(position);
        self.insts.push(InstKind::mov(size, var, reg).at(inst.pos));
        allocation::count_spill(self.cx, Some(reg));
        reg
    }
}
