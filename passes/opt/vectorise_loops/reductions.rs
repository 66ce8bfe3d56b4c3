//! Finds the reductions: totals such as `sum += a[i]`, which each lane can keep for itself.
//!
//! The lanes' totals are combined after the loop. That reorders the operations, so they must be
//! associative and commutative.

use super::shape::{Evolution, Loop};
use crate::lang::tac::BinaryOp::{Add, And, Or, Sub, Xor};
use crate::lang::tac::Cond::{Eq, Ne};
use crate::lang::tac::{BinaryOp, Cond, Expr, InstKind, Operand, Param};

/// How two parts of a total are combined. Their order does not matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Reduction {
    Operator(BinaryOp),
    /// `a cond b ? a : b`.
    Extremum(Cond),
}

/// What depends on the total so far.
struct Tainted {
    /// The total, with more folded into it.
    totals: Vec<Operand>,
    /// Comparisons with those, which may serve only to choose an extremum.
    comparisons: Vec<Operand>,
}

impl Tainted {
    fn has(&self, operand: Operand) -> bool {
        self.totals.contains(&operand) || self.comparisons.contains(&operand)
    }

    /// Whether the first is a total, and the second does not depend on one.
    fn extends(&self, total: Operand, more: Operand) -> bool {
        self.totals.contains(&total) && !self.has(more)
    }

    fn joins(&self, left: Operand, right: Operand) -> bool {
        self.extends(left, right) || self.extends(right, left)
    }
}

impl Loop<'_> {
    /// For each parameter of the header, its reduction, or nothing if it is a counter.
    pub fn reductions(&self) -> Option<Vec<Option<Reduction>>> {
        let reduction = |(position, param): (usize, &Param)| match self.evolution(param.var.into())
        {
            Evolution::Varying => self.reduction(position).map(Some),
            _ => Some(None),
        };
        self.blocks[0].params.iter().enumerate().map(reduction).collect()
    }

    /// How the header's parameter at `position` is built up, if the loop does nothing else with it.
    fn reduction(&self, position: usize) -> Option<Reduction> {
        let [block] = self.blocks[..] else { return None };
        let Param { var, ty } = block.params[position];
        if ty.is_float() {
            return None;
        }
        let mut tainted = Tainted { totals: vec![var.into()], comparisons: Vec::new() };
        let mut reductions = Vec::new();
        for inst in &block.insts {
            let mut is_tainted = false;
            inst.operands(|&operand| is_tainted |= tainted.has(operand));
            match inst.kind {
                _ if !is_tainted => {}
                InstKind::Assign { dest, value: Expr::Compare { .. }, .. } => {
                    tainted.comparisons.push(dest.into());
                }
                InstKind::Assign { dest, value, .. } => {
                    let only_chooses = match value {
                        Expr::Select { condition, then, otherwise } => {
                            tainted.extends(then, condition)
                                && tainted.extends(otherwise, condition)
                        }
                        _ => false,
                    };
                    if !only_chooses {
                        reductions.push(self.reduction_step(value, &tainted)?);
                    }
                    tainted.totals.push(dest.into());
                }
                _ => return None,
            }
        }
        let is_kept_apart = self.exit.stay.args.iter().enumerate().all(|(at, &arg)| {
            if at == position { tainted.totals.contains(&arg) } else { !tainted.has(arg) }
        });
        reductions.dedup();
        (is_kept_apart && reductions.len() == 1).then(|| reductions[0])
    }

    fn reduction_step(&self, value: Expr, tainted: &Tainted) -> Option<Reduction> {
        match value {
            Expr::Binary { op, left, right } => match op.wrapping() {
                Sub if tainted.extends(left, right) => Some(Reduction::Operator(Add)),
                op @ (Add | And | Or | Xor) if tainted.joins(left, right) => {
                    Some(Reduction::Operator(op))
                }
                _ => None,
            },
            Expr::Select { condition, then, otherwise } if tainted.joins(then, otherwise) => {
                let cond = self.extremum(condition, [then, otherwise])?;
                (!matches!(cond, Eq | Ne)).then_some(Reduction::Extremum(cond))
            }
            _ => None,
        }
    }
}
