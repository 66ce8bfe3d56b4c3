//! Tracks which earlier instructions can be folded into the current one.
//!
//! This is not SSA form, so a variable may be assigned again. Folding an instruction into a later
//! one is correct only while its operands, and any memory that it loads, are unchanged.

use rustc_hash::FxHashMap;

use crate::framework::Table;
use crate::lang::tac::{Expr, Function, Inst, InstKind, Operand, Var};
use crate::lang::x86::Address;

/// The definitions and side effects that selection has passed so far. Time counts instructions.
pub struct History<'a> {
    /// Whether anything is folded at all.
    pub folds: bool,
    vars: Table<Var, Facts<'a>>,
    use_counts: Table<Var, u32>,
    /// Where each stack object lies.
    objects: FxHashMap<Var, Address>,
    now: u32,
    block_start: u32,
    last_effect: u32,
}

#[derive(Clone, Copy, Default)]
struct Facts<'a> {
    writes: u32,
    /// What computes it, if that is the address of a symbol or a stack object.
    address: Option<&'a Expr>,
    /// The first few variables that it is copied to.
    copies: [Option<Var>; 3],
    last_write: Option<(u32, &'a Inst)>,
}

impl<'a> History<'a> {
    pub fn new(function: &'a Function, objects: FxHashMap<Var, Address>, folds: bool) -> Self {
        let mut vars = function.vars.table(Facts::default());
        function.params.iter().for_each(|param| vars[param.var].writes += 1);
        for block in &function.blocks {
            block.insts.iter().filter_map(Inst::result).for_each(|(it, _)| vars[it].writes += 1);
        }
        for inst in function.insts() {
            match inst.kind {
                InstKind::Assign {
                    dest,
                    value: ref value @ (Expr::Address { .. } | Expr::Object { .. }),
                    ..
                } => vars[dest].address = Some(value),
                InstKind::Assign {
                    dest, value: Expr::Copy { operand: Operand::Var(var) }, ..
                } => {
                    if let Some(free) = vars[var].copies.iter_mut().find(|it| it.is_none()) {
                        *free = Some(dest);
                    }
                }
                _ => {}
            }
        }
        History {
            folds,
            vars,
            use_counts: function.use_counts(),
            objects,
            now: 0,
            block_start: 0,
            last_effect: 0,
        }
    }

    pub fn object(&self, name: Var) -> Address {
        self.objects[&name]
    }

    /// The symbol or stack object whose address `operand` holds wherever it is read.
    pub fn fixed_address(&self, operand: Operand) -> Option<Address> {
        let var = operand.var().filter(|&var| self.folds && self.is_written_once(var))?;
        match *self.vars[var].address? {
            Expr::Address { symbol } => Some(Address::of(symbol)),
            Expr::Object { name } => Some(self.object(name)),
            _ => None,
        }
    }

    pub fn start_block(&mut self) {
        self.block_start = self.now;
    }

    /// Moves past an instruction.
    pub fn record(&mut self, inst: &'a Inst) {
        self.now += 1;
        if let Some((dest, _)) = inst.result() {
            self.vars[dest].last_write = Some((self.now, inst));
        }
        if inst.has_effect() {
            self.last_effect = self.now;
        }
    }

    /// Whether `dest` is copied to `var`, as the result of `sum + x` is copied to `sum` in a loop.
    pub fn flows_to(&self, dest: Var, var: Var) -> bool {
        let copies = |of: Var| self.vars[of].copies.into_iter().flatten();
        self.folds && copies(dest).any(|copy| copy == var || copies(copy).any(|it| it == var))
    }

    pub fn is_written_once(&self, var: Var) -> bool {
        self.vars[var].writes == 1
    }

    /// Whether `operand` is a variable that just one instruction writes and just one reads.
    pub fn is_single_use(&self, operand: Operand) -> bool {
        operand.var().is_some_and(|var| self.is_written_once(var) && self.use_counts[var] == 1)
    }

    /// The instruction of this block that gave `operand` its value, if running it now would give
    /// the same.
    pub fn definition(&self, operand: Operand) -> Option<&'a InstKind> {
        let (time, inst) = self.vars[operand.var()?].last_write?;
        let mut is_fresh = self.folds && time > self.block_start;
        is_fresh &= matches!(inst.kind, InstKind::Assign { .. }) || time > self.last_effect;
        if is_fresh {
            inst.operands(|operand| {
                let written = operand.var().and_then(|var| self.vars[var].last_write);
                is_fresh &= written.is_none_or(|(written, _)| written < time);
            });
        }
        is_fresh.then_some(&inst.kind)
    }

    /// The same, if it is a computation. To the processor, all arithmetic wraps.
    pub fn expr(&self, operand: Operand) -> Option<Expr> {
        match *self.definition(operand)? {
            InstKind::Assign { value: Expr::Binary { op, left, right }, .. } => {
                Some(Expr::Binary { op: op.wrapping(), left, right })
            }
            InstKind::Assign { value, .. } => Some(value),
            _ => None,
        }
    }
}
