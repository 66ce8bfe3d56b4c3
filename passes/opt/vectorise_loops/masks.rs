//! Compares in all lanes at once, and chooses between two vectors with the mask that this gives.

use super::writer::Writer;
use crate::lang::tac::Cond::{Above, Below, Eq, FEq, FGe, FGt, FLe, FLt, FNotGt, FNotLt, Gt, Lt};
use crate::lang::tac::LaneOp::{
    Add, And, AndNot, Equal, Greater, Less, LessOrEqual, Max, Min, Or, Xor,
};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{BinaryOp, Expr, Operand, Test, Ty};

/// All ones in the lanes where a test holds, or if it `is_inverted`, where it does not.
struct Mask {
    bits: Operand,
    is_inverted: bool,
}

impl Writer<'_> {
    /// 1 in the lanes where a test holds, and 0 in the others.
    pub fn truth(&mut self, test: Test) -> Option<Operand> {
        if let Some(&truth) = self.truths.get(&(test, self.part)) {
            return Some(truth);
        }
        let (mask, one) = (self.mask(test)?, self.splat(Const(1), Ty::I32));
        let truth = self.on_halves(if mask.is_inverted { AndNot } else { And }, mask.bits, one);
        self.truths.insert((test, self.part), truth);
        Some(truth)
    }

    /// The test must be one that [`Writer::lane_test`] gives.
    fn mask(&mut self, test: Test) -> Option<Mask> {
        let Test { cond, ty, left, right } = test;
        let op = match cond {
            Eq | FEq => Equal,
            Gt | Above => Greater,
            FLt => Less,
            FLe => LessOrEqual,
            Lt | Below | FGt | FGe => return self.mask(test.swapped()),
            _ => return Some(Mask { is_inverted: true, ..self.mask(test.negated())? }),
        };
        let mut sides = [self.vector(left, ty)?, self.vector(right, ty)?];
        // With their top bits flipped, unsigned numbers compare as signed ones do.
        if cond == Above {
            let top = self.splat(Const(-1 << (8 * self.lane_bytes - 1)), ty);
            sides = sides.map(|side| self.on_halves(Xor, side, top));
        }
        Some(Mask { bits: self.packed(op, ty, sides[0], sides[1])?, is_inverted: false })
    }

    pub fn select(&mut self, ty: Ty, condition: Operand, arms: [Operand; 2]) -> Option<Operand> {
        let (then, otherwise) = (self.vector(arms[0], ty)?, self.vector(arms[1], ty)?);
        match self.old.extremum(condition, arms) {
            Some(FLt) => return self.packed(Min, ty, then, otherwise),
            Some(FGt) => return self.packed(Max, ty, then, otherwise),
            Some(FNotLt) => return self.packed(Max, ty, otherwise, then),
            Some(FNotGt) => return self.packed(Min, ty, otherwise, then),
            _ => {}
        }
        let Mask { bits, is_inverted } = self.mask(self.lane_test(condition)?)?;
        // To add only where a test holds is quicker than to choose, and a total waits less for it.
        if let Some(Expr::Binary { op, left, right }) = self.old.own_definition(arms[0])
            && (op.wrapping(), left) == (BinaryOp::Add, arms[1])
        {
            let more = self.vector(right, ty)?;
            let more = self.on_halves(if is_inverted { AndNot } else { And }, bits, more);
            return self.packed(Add, ty, otherwise, more);
        }
        let (set, clear) = if is_inverted { (otherwise, then) } else { (then, otherwise) };
        let (set, clear) = (self.on_halves(And, set, bits), self.on_halves(AndNot, bits, clear));
        Some(self.on_halves(Or, set, clear))
    }
}
