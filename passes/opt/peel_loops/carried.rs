//! Loop-carried store forwarding: passes what one iteration stores to the next, which would load
//! it.
//!
//!     loop:                         t = a[i]; held = t + x; a[i + 1] = held; i = i + 1
//!         t = a[i]                  loop:
//!         a[i + 1] = t + x    =>        t = held
//!         i = i + 1                     held = t + x; a[i + 1] = held; i = i + 1
//!
//! On the left, each iteration waits for the last one's store to come back from memory. On the
//! right a variable carries the value. Only the first iteration has no store before it, and that is
//! the one that is peeled. See Callahan, Carr and Kennedy, "Improving Register Allocation for
//! Subscripted Variables", 1990.

use rustc_hash::FxHashMap;

use crate::analysis::BlockId;
use crate::lang::tac::{
    Access, Alias, AliasAnalysis, Definitions, Expr, Function, Inst, InstKind, LoopForest, Operand,
    ScalarEvolution, Var,
};

/// How many operators deep two addresses are compared.
const MAX_DEPTH: u32 = 5;

/// A load, by the variable that it defines, and the stores of which one gives it its value.
pub struct Carried {
    load: Var,
    stores: Vec<Inst>,
}

pub struct Loop<'a> {
    pub function: &'a Function,
    pub body: &'a [BlockId],
    pub forest: &'a LoopForest,
    pub definitions: &'a Definitions,
    pub aliases: &'a AliasAnalysis<'a>,
}

impl Loop<'_> {
    fn insts(&self) -> impl Iterator<Item = &Inst> + Clone {
        self.body.iter().flat_map(|&id| &self.function.blocks[id].insts)
    }

    /// The loads that always read what the iteration before has stored.
    pub fn carried_loads(&self) -> Vec<Carried> {
        if !self.forest.is_innermost(self.body) || !self.insts().any(is_plain_store) {
            return Vec::new();
        }
        let evolution =
            ScalarEvolution::new(self.function, self.forest, self.definitions, self.body);
        let loads = self.insts().filter(|inst| !inst.has_effect());
        loads.filter_map(|load| self.carried(load, &evolution)).collect()
    }

    fn carried(&self, load: &Inst, evolution: &ScalarEvolution) -> Option<Carried> {
        let read = load.access()?;
        let feeds = |inst: &&Inst| {
            is_plain_store(inst)
                && inst.access().is_some_and(|Access { cell, address, .. }| {
                    cell.ty() == read.cell.ty()
                        && cell.bytes() == read.cell.bytes()
                        && self.becomes(read.address, address, evolution, MAX_DEPTH)
                })
        };
        let stores: Vec<Inst> = self.insts().filter(feeds).cloned().collect();
        if stores.is_empty() || !self.is_stored_on_each_path(load, &stores) {
            return None;
        }
        // Nothing else may write what this iteration is to load, or what the next one is.
        let addresses = stores.iter().chain([load]).filter_map(|it| Some(it.access()?.address));
        let place = |address| self.aliases.footprint(Access { address, ..read });
        let others = self.insts().filter(|inst| !stores.contains(inst));
        let writes = others.filter_map(|inst| self.aliases.written_by(inst));
        let is_clobbered =
            addresses.map(place).any(|place| writes.clone().any(|it| it.overlaps(&place)));
        (!is_clobbered).then_some(Carried { load: load.result()?.0, stores })
    }

    /// Whether `value` will be, in the next iteration, what `other` is in this one.
    fn becomes(
        &self,
        value: Operand,
        other: Operand,
        evolution: &ScalarEvolution,
        depth: u32,
    ) -> bool {
        let [(base, offset), (other_base, other_offset)] =
            [value, other].map(|it| self.definitions.base_and_offset(it));
        if let Some(stride) = evolution.constant_stride(base).filter(|_| base == other_base) {
            return offset.checked_add(stride) == Some(other_offset);
        } else if offset != other_offset || depth == 0 {
            return false;
        }
        let becomes = |value, other| self.becomes(value, other, evolution, depth - 1);
        match (self.definitions.of(base), self.definitions.of(other_base)) {
            (Some(Expr::Unary { op, operand }), Some(Expr::Unary { op: same, operand: other })) => {
                op == same && becomes(operand, other)
            }
            (
                Some(Expr::Binary { op, left, right }),
                Some(Expr::Binary { op: same, left: other_left, right: other_right }),
            ) => op == same && becomes(left, other_left) && becomes(right, other_right),
            _ => false,
        }
    }

    /// Whether each whole iteration runs one of the `stores`, and none does so before `load`.
    fn is_stored_on_each_path(&self, load: &Inst, stores: &[Inst]) -> bool {
        // For the end of each block, whether some path there has stored, and whether all have.
        let mut after: FxHashMap<BlockId, (bool, bool)> = FxHashMap::default();
        for &id in self.body {
            let (mut some, mut all) = (false, id != self.body[0]);
            for from in self.forest.cfg.predecessors(id).iter().filter(|_| id != self.body[0]) {
                let Some(&(some_there, all_there)) = after.get(from) else { return false };
                (some, all) = (some || some_there, all && all_there);
            }
            for inst in &self.function.blocks[id].insts {
                if inst == load && some {
                    return false;
                } else if stores.contains(inst) {
                    (some, all) = (true, true);
                }
            }
            after.insert(id, (some, all));
        }
        self.forest.latches(self.body[0]).all(|latch| after[&latch].1)
    }
}

fn is_plain_store(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Store { alias: Alias::Any {} | Alias::Class { .. }, .. })
}

impl Carried {
    /// Makes each store also assign a new variable, and gives that.
    pub fn hold(&self, function: &mut Function, body: &[BlockId]) -> Var {
        let held = function.vars.fresh(crate::symbol!("held"));
        for &id in body {
            for inst in std::mem::take(&mut function.blocks[id].insts) {
                let insts = &mut function.blocks[id].insts;
                if let InstKind::Store { cell, value: operand, .. } = inst.kind
                    && self.stores.contains(&inst)
                {
                    insts.push(Inst::assign(held, cell.ty(), Expr::Copy { operand }, inst.pos));
                }
                insts.push(inst);
            }
        }
        held
    }

    /// Replaces the load by the variable `held`.
    pub fn forward(&self, held: Var, function: &mut Function, body: &[BlockId]) {
        for &id in body {
            for inst in &mut function.blocks[id].insts {
                if let InstKind::Load { dest, cell, .. } = inst.kind
                    && dest == self.load
                {
                    *inst = Inst::assign(dest, cell.ty(), cell.kept(held.into()), inst.pos);
                }
            }
        }
    }
}
