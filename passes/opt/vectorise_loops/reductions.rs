//! Finds the totals that each lane can keep for itself, to be combined after the loop.

use super::motion::{Loop, Motion};
use crate::lang::tac::BinaryOp::{Add, And, Or, Sub, Xor};
use crate::lang::tac::Cond::{Eq, Ne};
use crate::lang::tac::{BinaryOp, Cond, Expr, InstKind, Operand, Param};

/// How two parts of a total are combined. Their order does not matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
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
    /// For each parameter of the header, its fold, or nothing if it is a counter.
    pub fn folds(&self) -> Option<Vec<Option<Fold>>> {
        let fold = |(position, param): (usize, &Param)| match self.motion(param.var.into()) {
            Motion::Irregular => self.reduction(position).map(Some),
            _ => Some(None),
        };
        self.blocks[0].params.iter().enumerate().map(fold).collect()
    }

    /// How the header's parameter at `position` is built up, if the loop does nothing else with it.
    fn reduction(&self, position: usize) -> Option<Fold> {
        let [block] = self.blocks[..] else { return None };
        let Param { var, ty } = block.params[position];
        if ty.is_float() {
            return None;
        }
        let mut tainted = Tainted { totals: vec![var.into()], comparisons: Vec::new() };
        let mut folds = Vec::new();
        for inst in &block.insts {
            let mut is_tainted = false;
            inst.operands(|&operand| is_tainted |= tainted.has(operand));
            match inst.kind {
                _ if !is_tainted => {}
                InstKind::Assign { dest, value: Expr::Compare { .. }, .. } => {
                    tainted.comparisons.push(dest.into());
                }
                InstKind::Assign { dest, value, .. } => {
                    let only_chooses = matches!(value, Expr::Select { condition, then, otherwise }
                        if tainted.extends(then, condition) && tainted.extends(otherwise, condition));
                    if !only_chooses {
                        folds.push(self.fold(value, &tainted)?);
                    }
                    tainted.totals.push(dest.into());
                }
                _ => return None,
            }
        }
        let is_kept_apart = self.back.args.iter().enumerate().all(|(at, &arg)| {
            if at == position { tainted.totals.contains(&arg) } else { !tainted.has(arg) }
        });
        folds.dedup();
        (is_kept_apart && folds.len() == 1).then(|| folds[0])
    }

    fn fold(&self, value: Expr, tainted: &Tainted) -> Option<Fold> {
        match value {
            Expr::Binary { op, left, right } => match op.wrapping() {
                Sub if tainted.extends(left, right) => Some(Fold::Operator(Add)),
                op @ (Add | And | Or | Xor) if tainted.joins(left, right) => {
                    Some(Fold::Operator(op))
                }
                _ => None,
            },
            Expr::Select { condition, then, otherwise } if tainted.joins(then, otherwise) => {
                let cond = self.extremum(condition, [then, otherwise])?;
                (!matches!(cond, Eq | Ne)).then_some(Fold::Extremum(cond))
            }
            _ => None,
        }
    }
}
