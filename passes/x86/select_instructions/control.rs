//! Selects instructions for comparisons, and for what depends on them: conditional moves, branches
//! and switches.

use super::Selector;
use super::idioms::Narrow;
use super::patterns::plain;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{self, Expr, Target, Terminator, Test};
use crate::lang::x86::Operand::Imm;
use crate::lang::x86::{BinaryOp, Cond, InstKind, Label, Operand, Reg, Size, Var};
use crate::symbol;

impl Selector<'_> {
    /// Sets the flags, and returns the condition under which `test` holds.
    fn compare(&mut self, test: Test) -> Cond {
        let test = self.history.underlying(test);
        if test.cond.is_float() {
            return self.compare_floats(test);
        }
        if let Some(cond) = self.test_overflow(test) {
            return cond;
        }
        let Test { mut cond, ty, mut left, mut right } = test;
        let size = Size::from(ty);
        if left.var().is_none() {
            (cond, left, right) = (cond.swapped(), right, left);
        }
        // These need only the zero flag, which earlier arithmetic may have set.
        match (Cond::from(cond), right) {
            (Cond::Above, Const(0)) => cond = tac::Cond::Ne,
            (Cond::BelowEq, Const(0)) => cond = tac::Cond::Eq,
            _ => {}
        }
        if let (tac::Cond::Eq | tac::Cond::Ne, Const(0)) = (cond, right)
            && let Some((size, bits, position)) = self.history.single_bit(size, left)
        {
            self.test_bit(size, bits, position);
            return if cond == tac::Cond::Ne { Cond::Below } else { Cond::AboveEq };
        }
        if let (Some([left, right]), Const(0)) = (self.history.conjunction(left), right) {
            // A mask within 7 bits sets the flags alike, whatever the size of the test.
            let (size, left) = match (self.history.narrow(left), right) {
                (Some(Narrow { src, .. }), Const(0..=127)) => (Size::Byte, src),
                _ => (size, self.history.source(left)),
            };
            self.emit(InstKind::Test { size, left, right: plain(right) });
            return cond.into();
        }
        if let (Some(Narrow { signed, from, src }), Const(value)) =
            (self.history.narrow(left), right)
            && if signed { from.holds(value) } else { (0..1 << from.bits()).contains(&value) }
        {
            self.emit(InstKind::Cmp { size: from, left: src, right: Imm(from.wrap(value)) });
            // Neither side of an unsigned comparison is negative, whatever its top bit.
            return match (Cond::from(cond), signed) {
                (Cond::Lt, false) => Cond::Below,
                (Cond::Le, false) => Cond::BelowEq,
                (Cond::Gt, false) => Cond::Above,
                (Cond::Ge, false) => Cond::AboveEq,
                (cond, _) => cond,
            };
        }
        let left = match left {
            Const(_) => self.temporary(size, plain(left)).into(),
            _ => self.history.source(left),
        };
        let right = if left.is_in_memory() { plain(right) } else { self.history.source(right) };
        self.emit(InstKind::Cmp { size, left, right });
        cond.into()
    }

    /// Copies one of the `bits` to the carry flag.
    fn test_bit(&mut self, size: Size, bits: tac::Operand, position: Var) {
        let mut position = Operand::Var(position);
        if size == Size::Qword {
            let (dest, src) = (Operand::Var(self.vars.temporary()), position);
            position = dest.clone();
            self.emit(InstKind::Extend { signed: false, from: Size::Dword, size, dest, src });
        }
        self.emit(InstKind::TestBit { size, bits: plain(bits), position });
    }

    /// Makes `dest` 1 if the test holds, else 0.
    pub fn truth(&mut self, size: Size, dest: Operand, test: Test) {
        let cond = self.compare(test);
        self.flag(cond, size, dest);
    }

    /// Makes `dest` 1 if the flags meet `cond`, else 0.
    pub fn flag(&mut self, cond: Cond, size: Size, dest: Operand) {
        self.emit(InstKind::Set { cond, dest: dest.clone() });
        let src = dest.clone();
        self.emit(InstKind::Extend { signed: false, from: Size::Byte, size, dest, src });
    }

    /// Chooses between two integers with no branch.
    pub fn choose(&mut self, size: Size, dest: Var, condition: tac::Operand, arms: [Operand; 2]) {
        if let Some((op, [first, second])) = self.two_comparisons(condition) {
            // A `cmov` for each comparison is shorter than making numbers of both.
            let (inner, [then, otherwise]) = (self.vars.temporary(), arms.clone());
            self.choose(size, inner, second, arms);
            let is_or = op == tac::BinaryOp::Or;
            let arms = if is_or { [then, inner.into()] } else { [inner.into(), otherwise] };
            return self.choose(size, dest, first, arms);
        }
        let (dest, [mut then, mut otherwise]) = (Operand::Var(dest), arms);
        let mut cond = self.compare(Test::is_true(condition));
        // The first move must not overwrite the other value. It is also the place for a constant,
        // since `cmov` takes none.
        if then == dest || (then.is_imm() && otherwise != dest) {
            (cond, then, otherwise) = (cond.negated(), otherwise, then);
        }
        self.mov(size, dest.clone(), otherwise);
        self.emit(InstKind::Cmov { cond, size, dest, src: then });
    }

    /// The operator and operands of `condition`, if it is the `&` or `|` of two comparisons, and
    /// nothing else needs any of the three.
    fn two_comparisons(
        &self,
        condition: tac::Operand,
    ) -> Option<(tac::BinaryOp, [tac::Operand; 2])> {
        let sole = |value| self.history.expr(value).filter(|_| self.history.is_single_use(value));
        let Expr::Binary { op, left, right } = sole(condition)? else { return None };
        let compares = |value| matches!(sole(value), Some(Expr::Compare { .. }));
        (matches!(op, tac::BinaryOp::And | tac::BinaryOp::Or) && compares(left) && compares(right))
            .then_some((op, [left, right]))
    }

    pub fn terminator(&mut self, end: &Terminator) {
        match *end {
            Terminator::Jump { ref target } => self.emit(InstKind::jump(target.label)),
            Terminator::Branch { test, ref then, ref otherwise } => {
                let cond = self.compare(test);
                self.branch(cond, then.label, otherwise.label);
            }
            Terminator::Switch { value, ty, ref cases, ref default } => {
                let value = self.temporary(ty.into(), self.history.source(value));
                if tac::is_dense(cases) {
                    self.jump_table(ty.into(), value, cases, default.label)
                } else {
                    self.compare_each(ty.into(), value, cases, default.label)
                }
            }
            Terminator::Return { value } => self.leave(value),
            Terminator::Unreachable {} => self.emit(InstKind::Trap {}),
        }
    }

    pub fn branch(&mut self, cond: Cond, then: Label, otherwise: Label) {
        self.emit(InstKind::jump_if(cond, then));
        self.emit(InstKind::jump(otherwise));
    }

    /// Jumps to `target` if `value` and `constant` compare as `cond` says, and otherwise continues
    /// in a new block.
    fn leave_if(&mut self, cond: Cond, size: Size, value: Var, constant: i64, target: Label) {
        let next = self.labels.fresh(symbol!("switch"));
        self.emit(InstKind::Cmp { size, left: value.into(), right: Imm(constant) });
        self.branch(cond, target, next);
        self.open(next);
    }

    fn compare_each(&mut self, size: Size, value: Var, cases: &[(i64, Target)], default: Label) {
        for (constant, target) in cases {
            self.leave_if(Cond::Eq, size, value, *constant, target.label);
        }
        self.emit(InstKind::jump(default));
    }

    fn jump_table(&mut self, size: Size, value: Var, cases: &[(i64, Target)], default: Label) {
        // A few more entries cost less than a subtraction.
        let start = if (0..4).contains(&cases[0].0) { 0 } else { cases[0].0 };
        let last = cases[cases.len() - 1].0 - start;
        let mut targets = vec![default; last as usize + 1];
        cases.iter().for_each(|(constant, it)| targets[(constant - start) as usize] = it.label);
        if start != 0 {
            self.emit(InstKind::binary(BinaryOp::Sub, size, value, Imm(start)));
        }
        // One unsigned comparison checks both bounds, because a value below the start has wrapped
        // around to a very large one.
        if !self.is_unreachable[default] {
            self.leave_if(Cond::Above, size, value, last, default);
        }
        let (index, src) = (Operand::Reg(Reg::Rax), value.into());
        let (from, dest) = (size, index.clone());
        self.emit(match from {
            Size::Qword => InstKind::Mov { size, dest, src },
            _ => InstKind::Extend { signed: false, from, size: Size::Qword, dest, src },
        });
        self.emit(InstKind::JumpTable { index, targets });
    }
}
