//! Uses cheaper instructions where `Ranges` shows that values are narrower than their type.

use super::writer::Writer;
use crate::lang::tac::Cond::{Above, AboveEq, Below, BelowEq, Ge, Gt, Le, Lt};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{BinaryOp, Expr, Inst, LaneOp, MemoryType, Operand, Range, Test, Ty, Var};

impl Writer<'_> {
    /// The ranges of the two operands that `result` is computed from, if the loop does that.
    fn operand_ranges(&self, result: Operand) -> Option<[Range; 2]> {
        let defines = |inst: &Inst| inst.result().is_some_and(|(dest, _)| result == dest.into());
        self.old.blocks.iter().find_map(|block| {
            Some(self.ranges.in_block(block.label)[block.insts.iter().position(defines)?])
        })
    }

    /// A product of two numbers of 16 bits, which takes one multiplication instead of two.
    pub fn short_product(&mut self, dest: Var, value: Expr, ty: Ty) -> Option<Operand> {
        let Expr::Binary { op, left, right } = value else { return None };
        if op.wrapping() != BinaryOp::Mul || self.lane_bytes != 4 {
            return None;
        }
        let ranges = self.operand_ranges(dest.into())?;
        if !ranges.iter().all(|it| it.is_within(Range::of_memory_type(MemoryType::I16))) {
            return None;
        }
        let (left, mut right) = (self.vector(left, ty)?, self.vector(right, ty)?);
        // The high halves are multiplied too, so one of them must be zero.
        if ranges.iter().all(|it| it.min < 0) {
            let low_half = self.splat(Const(u16::MAX.into()), Ty::I32);
            right = self.on_halves(LaneOp::And, right, low_half);
        }
        self.packed(LaneOp::MulPairs, ty, left, right)
    }

    /// A test of the bits that the lanes hold, which comes out as `condition` does.
    pub fn lane_test(&self, condition: Operand) -> Option<Test> {
        let test = self.old.test_of(condition);
        if self.is_exact(test.ty) {
            return Some(test);
        }
        if test.ty.is_float() || self.lane_bytes >= test.ty.cell().bytes() {
            return None;
        }
        if !matches!(self.old.own_definition(condition)?, Expr::Compare { .. }) {
            return None;
        }
        let [left, right] = self.operand_ranges(condition)?;
        let count = 1 << (8 * self.lane_bytes);
        let both_within = |range| left.is_within(range) && right.is_within(range);
        let unsigned = Range::new(0, count - 1);
        let cond = match test.cond {
            cond if both_within(Range::new(-count / 2, count / 2 - 1)) => cond,
            Lt if both_within(unsigned) => Below,
            Le if both_within(unsigned) => BelowEq,
            Gt if both_within(unsigned) => Above,
            Ge if both_within(unsigned) => AboveEq,
            Lt | Le | Gt | Ge => return None,
            // As in `c - 'a' <=u 25`, a negative number is above the limit even when it is cut
            // short.
            cond if right.is_within(unsigned)
                && left.is_within(Range::new(right.max + 1 - count, count - 1)) =>
            {
                cond
            }
            _ => return None,
        };
        Some(Test { cond, ..test })
    }
}
