//! Matches addressing modes, memory operands and comparisons against the instructions that came
//! before.

use super::History;
use crate::lang::tac::Operand::{Const, Var};
use crate::lang::tac::{self, BinaryOp, Cond, Expr, InstKind, MemoryType, Test};
use crate::lang::x86::{Address, MAX_SYMBOL_OFFSET, Operand, Size};

/// How many nested additions an addressing mode may absorb.
const MAX_DEPTH: u32 = 2;

/// The largest offsets that are folded in. They leave room for the frame, and for copying bytes.
const MAX_OFFSET: u32 = 1 << 28;
const MAX_FROM_SYMBOL: u32 = MAX_SYMBOL_OFFSET / 2;

/// Which instructions may be folded into an address.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// Any, because a memory access computes its address at no cost.
    Any,
    /// Only those whose result has no other use.
    SingleUse,
}

/// The operand itself, with nothing folded into it.
pub fn plain(operand: tac::Operand) -> Operand {
    match operand {
        Var(var) => Operand::Var(var),
        Const(value) => Operand::Imm(value),
    }
}

/// The operand for reading only its low bytes. Those come first in memory.
pub fn low_bytes(operand: Operand, size: Size) -> Operand {
    match operand {
        Operand::Imm(value) => Operand::Imm(size.wrap(value)),
        other => other,
    }
}

impl History<'_> {
    /// An operand to read: the memory itself, if the value is loaded for this use alone.
    pub fn source(&self, operand: tac::Operand) -> Operand {
        let memory = self.loaded_from(operand).and_then(|address| self.address(address));
        memory.map_or(plain(operand), Operand::from)
    }

    /// Where the value was loaded from, if it was at its full size and for this use alone.
    pub fn loaded_from(&self, operand: tac::Operand) -> Option<tac::Operand> {
        self.sole_load(operand).filter(|(cell, _)| cell.bytes() >= 4).map(|(_, address)| address)
    }

    /// The memory type and address of the load that gave the value, if only this use reads it.
    pub fn sole_load(&self, operand: tac::Operand) -> Option<(MemoryType, tac::Operand)> {
        let InstKind::Load { cell, address, .. } = *self.definition(operand)? else { return None };
        self.is_single_use(operand).then_some((cell, address))
    }

    /// The address that `pointer` holds, unless it is a constant.
    pub fn address(&self, pointer: tac::Operand) -> Option<Address> {
        let var = pointer.var()?;
        let folded = self.symbolic(pointer).or_else(|| self.sum(&[pointer], Takes::Any));
        Some(folded.unwrap_or(Address::at(var, 0)))
    }

    /// `symbol + offset`, if that is what `pointer` holds.
    fn symbolic(&self, pointer: tac::Operand) -> Option<Address> {
        let (start, offset) = match self.expr(pointer) {
            Some(Expr::Binary { op: BinaryOp::Add, left, right: Const(offset) }) => (left, offset),
            _ => (pointer, 0),
        };
        let start = self.fixed_address(start).filter(|start| start.symbol.is_some())?;
        let is_near = offset.unsigned_abs() <= MAX_FROM_SYMBOL.into();
        is_near.then_some(Address { offset: offset as i32, ..start })
    }

    /// The sum of `terms` as an address, with as much folded into it as fits.
    pub fn sum(&self, terms: &[tac::Operand], takes: Takes) -> Option<Address> {
        (0..=MAX_DEPTH).rev().find_map(|depth| {
            let add = |address, &term| self.add(address, term, depth, takes);
            let address = terms.iter().try_fold(Address::default(), add)?;
            let has_start = address.area.is_some() || address.places().next().is_some();
            (has_start && address.offset.unsigned_abs() <= MAX_OFFSET).then_some(address)
        })
    }

    fn add(&self, to: Address, term: tac::Operand, depth: u32, takes: Takes) -> Option<Address> {
        let var = match term {
            Var(var) => var,
            Const(value) => {
                return Some(Address {
                    offset: to.offset.checked_add(value.try_into().ok()?)?,
                    ..to
                });
            }
        };
        // The frame takes the place of the base, so an earlier base becomes the index.
        if let Some(Address { area: area @ Some(_), offset, .. }) = self.fixed_address(term)
            && to.area.is_none()
            && to.places().count() < 2
        {
            let (index, offset) = (to.index.or(to.base), to.offset.checked_add(offset)?);
            return Some(Address { area, base: None, index, offset, ..to });
        }
        let expr = self.expr(term).filter(|_| takes == Takes::Any || self.is_single_use(term));
        // Do not fold the increment of a pointer. That would keep the old `p` live after `p + 1`,
        // so that the two could not share a register.
        let is_step = |left: tac::Operand| left.var().is_some_and(|old| self.flows_to(var, old));
        if let Some(Expr::Binary { op, left, right }) = expr
            && !is_step(left)
        {
            let terms = match (op, right) {
                (BinaryOp::Add, _) => Some([left, right]),
                (BinaryOp::Sub, Const(value)) => Some([left, Const(value.wrapping_neg())]),
                _ => None,
            };
            if let (Some(terms), 1..) = (terms, depth) {
                return terms.into_iter().try_fold(to, |to, it| self.add(to, it, depth - 1, takes));
            }
            if let (Some(scale), Var(index), None) = (scale_of(op, right), left, to.index) {
                return Some(Address { index: Some(index.into()), scale, ..to });
            }
        }
        match to {
            Address { base: None, area: None, .. } => {
                Some(Address { base: Some(var.into()), ..to })
            }
            Address { index: None, .. } => Some(Address { index: Some(var.into()), ..to }),
            _ => None,
        }
    }

    /// The comparison that `test` amounts to, if it only compares the result of an earlier one with
    /// 0. Otherwise it is `test` itself.
    pub fn underlying(&self, test: Test) -> Test {
        match (test.cond, self.expr(test.left), test.right) {
            (Cond::Ne, Some(Expr::Compare { test }), Const(0)) => test,
            (Cond::Eq, Some(Expr::Compare { test }), Const(0)) => test.negated(),
            _ => test,
        }
    }

    /// The two operands, if `operand` is their bitwise and, computed for this use alone.
    pub fn conjunction(&self, operand: tac::Operand) -> Option<[tac::Operand; 2]> {
        match self.expr(operand).filter(|_| self.is_single_use(operand))? {
            Expr::Binary { op: BinaryOp::And, left: left @ Var(_), right } => Some([left, right]),
            _ => None,
        }
    }
}

/// The scale of an index that is shifted or multiplied by `right`.
fn scale_of(op: BinaryOp, right: tac::Operand) -> Option<Size> {
    match (op, right) {
        (BinaryOp::Shl, Const(count @ 1..=3)) => Size::new(1 << count),
        (BinaryOp::Mul, Const(factor)) => Size::new(factor),
        _ => None,
    }
}
