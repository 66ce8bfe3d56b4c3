//! The floats of the random programs. Which NaN an operator gives is left open, so the bits of none
//! are ever shown.

use sic::lang::tac::Operand::Const;
use sic::lang::tac::{BinaryOp, Cond, Expr, Operand, Test, Ty, UnaryOp};

use super::Generator;

pub const CONDS: [Cond; 10] = {
    use Cond::*;
    [FEq, FNe, FLt, FLe, FGt, FGe, FNotLt, FNotLe, FNotGt, FNotGe]
};

impl Generator<'_> {
    pub(super) fn float_expr(&mut self, ty: Ty, depth: u32) -> Expr {
        use {BinaryOp::*, UnaryOp::*};
        if self.random.below(3) == 0 {
            let ops = [FNeg, FAbs, Sqrt, I32ToFloat, I64ToFloat, FloatToFloat, Bitcast];
            let op = self.random.pick(&ops);
            return Expr::Unary { op, operand: self.operand(op.operand_ty(ty).unwrap(), depth) };
        }
        let (left, right) = (self.operand(ty, depth), self.operand(ty, depth));
        if self.random.below(4) > 0 {
            return Expr::Binary { op: self.random.pick(&[FAdd, FSub, FMul, FDiv]), left, right };
        }
        let test = Test { cond: self.random.pick(&CONDS), ty, left, right };
        let (then, otherwise) = self.random.pick(&[(left, right), (right, left)]);
        Expr::Select { condition: self.temporary(Ty::I32, Expr::Compare { test }), then, otherwise }
    }

    pub(super) fn integer_of_float(&mut self, ty: Ty, depth: u32) -> Expr {
        let op = self.random.pick(&[UnaryOp::F32ToInt, UnaryOp::F64ToInt]);
        let from = op.operand_ty(ty).unwrap();
        let any = self.operand(from, depth);
        let left = self.temporary(from, Expr::Unary { op: UnaryOp::FAbs, operand: any });
        let fits = Test { cond: Cond::FLt, ty: from, left, right: Const(from.float_bits(1e9)) };
        Expr::Unary { op, operand: self.only_if(fits, any) }
    }

    pub(super) fn without_nan(&mut self, ty: Ty, value: Operand) -> Operand {
        self.only_if(Test { cond: Cond::FEq, ty, left: value, right: value }, value)
    }

    /// The bits of a float, as an integer of its width.
    pub(super) fn bits_of(&mut self, ty: Ty, value: Operand) -> (Ty, Operand) {
        let (integer, operand) =
            (UnaryOp::Bitcast.operand_ty(ty).unwrap(), self.without_nan(ty, value));
        (integer, self.temporary(integer, Expr::Unary { op: UnaryOp::Bitcast, operand }))
    }

    fn only_if(&mut self, test: Test, then: Operand) -> Operand {
        let condition = self.temporary(Ty::I32, Expr::Compare { test });
        let otherwise = Const(test.ty.float_bits(-7.5));
        self.temporary(test.ty, Expr::Select { condition, then, otherwise })
    }
}
