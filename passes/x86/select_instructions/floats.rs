//! Selects the scalar instructions of SSE2 for floating-point numbers.

use super::Selector;
use super::patterns::plain;
use crate::lang::tac::Cond::{FEq, FGt, FLe, FLt, FNe, FNotGt, FNotLe, FNotLt};
use crate::lang::tac::{self, Test, Ty, UnaryOp as Op};
use crate::lang::x86::{Cond, FloatOp, InstKind, Operand, Size, Var};

impl Selector<'_> {
    pub fn float_unary(&mut self, op: Op, ty: Ty, dest: Operand, src: Operand) {
        let size = Size::from(ty);
        let from = op.operand_ty(ty).expect("`tac-bare` is well typed").into();
        let sign_bit = ty.min();
        let (op, mask) = match op {
            Op::FNeg => (FloatOp::Xor, sign_bit),
            Op::FAbs => (FloatOp::And, !sign_bit),
            Op::Sqrt => return self.emit(InstKind::Sqrt { size, dest, src }),
            Op::Bitcast => return self.emit(InstKind::Bitcast { from, size, dest, src }),
            _ => return self.emit(InstKind::Convert { from, size, dest, src }),
        };
        self.mov(size, dest.clone(), src);
        self.emit(InstKind::Float { op, size, dest, src: Operand::Imm(mask) });
    }

    pub fn float_binary(&mut self, op: FloatOp, size: Size, dest: Var, both: [tac::Operand; 2]) {
        self.two_address(size, dest, both, |dest, src| InstKind::Float { op, size, dest, src });
    }

    /// A comparison with NaN sets the flags for both "below" and "equal", and the parity flag. So
    /// "less" is tested as "greater" with the operands swapped, and "equal" also tests the parity.
    pub fn compare_floats(&mut self, Test { mut cond, ty, mut left, mut right }: Test) -> Cond {
        if matches!(cond, FLt | FLe | FNotLt | FNotLe) {
            (cond, left, right) = (cond.swapped(), right, left);
        }
        let (left, right) = (plain(left), self.history.source(right));
        self.emit(InstKind::Cmp { size: ty.into(), left, right });
        if !matches!(cond, FEq | FNe) {
            return cond.into();
        }
        let [left, right] = [Cond::Eq, Cond::NoParity].map(|cond| {
            let holds = self.vars.temporary();
            self.emit(InstKind::Set { cond, dest: holds.into() });
            holds.into()
        });
        self.emit(InstKind::Test { size: Size::Byte, left, right });
        if cond == FEq { Cond::Ne } else { Cond::Eq }
    }

    /// There is no `cmov` for floats, so all but a minimum or maximum is chosen as an integer.
    pub fn choose_float(
        &mut self,
        size: Size,
        dest: Var,
        condition: tac::Operand,
        arms: [tac::Operand; 2],
    ) {
        let test = self.history.underlying(Test::is_true(condition));
        if let Some((op, both)) = extremum(test, arms).filter(|_| size == test.ty.into()) {
            return self.float_binary(op, size, dest, both);
        }
        let integer = size.integer();
        let arms = arms.map(|arm| match plain(arm) {
            constant @ Operand::Imm(_) => constant,
            src => {
                let bits = self.vars.temporary();
                self.emit(InstKind::Bitcast { from: size, size: integer, dest: bits.into(), src });
                bits.into()
            }
        });
        let chosen = self.vars.temporary();
        self.choose(integer, chosen, condition, arms);
        self.emit(InstKind::Bitcast { from: integer, size, dest: dest.into(), src: chosen.into() });
    }
}

/// The instruction and its operands, if the choice is `a < b ? a : b` or `a > b ? a : b`.
fn extremum(
    test: Test,
    [then, otherwise]: [tac::Operand; 2],
) -> Option<(FloatOp, [tac::Operand; 2])> {
    let (cond, arms) = match test.cond {
        FNotLt | FNotGt => (test.cond.negated(), [otherwise, then]),
        cond => (cond, [then, otherwise]),
    };
    let cond = match [test.left, test.right] {
        compared if compared == arms => cond,
        [left, right] if [right, left] == arms => cond.swapped(),
        _ => return None,
    };
    match cond {
        FLt => Some((FloatOp::Min, arms)),
        FGt => Some((FloatOp::Max, arms)),
        _ => None,
    }
}
