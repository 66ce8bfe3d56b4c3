//! Selects instructions for arithmetic on numbers of two words, which three-address code spells out.
//!
//!     low = a * b                      mov rax, a
//!     high = a *uhigh b                mul b
//!     sum = x + low            =>      add x, rax
//!     carry = sum <u low               adc y, rdx
//!     upper = y + high + carry
//!
//! One multiplication gives both halves of a product. An unsigned comparison leaves its result in
//! the carry flag, as does the addition that it tests, and `adc` and `sbb` take it from there.

use super::Selector;
use super::patterns::plain;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{self, BinaryOp as Op, Cond, Expr, Test, UnaryOp};
use crate::lang::x86::Reg::{Rax, Rdx};
use crate::lang::x86::{InstKind, Size, Var};

/// Two instructions that compute the halves of one product.
pub struct Product {
    op: Op,
    size: Size,
    factors: [tac::Operand; 2],
    low: Var,
    high: Var,
}

impl Selector<'_> {
    /// Leaves a product in `rdx:rax`. `op` is the operator that gives its upper half.
    pub fn multiply_wide(&mut self, op: Op, size: Size, [left, right]: [tac::Operand; 2]) {
        self.mov(size, Rax, self.history.source(right));
        let src = self.history.source(left);
        self.emit(match op {
            Op::MulHigh => InstKind::MulWide { size, src },
            _ => InstKind::UmulWide { size, src },
        });
    }

    /// The product whose lower half `first` computes, if `second` computes its upper half.
    pub fn whole_product(&self, first: &tac::Inst, second: &tac::Inst) -> Option<Product> {
        let binary = |inst: &tac::Inst| match inst.kind {
            tac::InstKind::Assign { dest, ty, value: Expr::Binary { op, left, right } } => {
                Some((dest, ty, op.wrapping(), [left, right]))
            }
            _ => None,
        };
        let (low, ty, Op::Mul, [a, b]) = binary(first)? else { return None };
        let (high, high_ty, op, factors) = binary(second)?;
        let is_whole = matches!(op, Op::MulHigh | Op::UMulHigh)
            && ty == high_ty
            && (factors == [a, b] || factors == [b, a])
            && !factors.contains(&low.into());
        (is_whole && self.history.folds).then_some(Product {
            op,
            size: ty.into(),
            factors,
            low,
            high,
        })
    }

    pub fn multiply_once(&mut self, Product { op, size, factors, low, high }: Product) {
        self.multiply_wide(op, size, factors);
        self.mov(size, low, Rax);
        self.mov(size, high, Rdx);
    }

    /// Selects `adc` or `sbb`, if `left op right` adds or subtracts the result of `<u`.
    pub fn add_with_carry(
        &mut self,
        op: Op,
        size: Size,
        dest: Var,
        [left, right]: [tac::Operand; 2],
    ) -> Option<()> {
        let op = op.wrapping();
        let (rest, carry) = match op {
            Op::Add if self.carry(right).is_none() => (right, left),
            Op::Add | Op::Sub => (left, right),
            _ => return None,
        };
        let (test, flag) = self.carry(carry)?;
        let (mut terms, inner) = match self.sole_expr(rest) {
            Some(Expr::Binary { op: same, left, right }) if same == op => {
                ([left, right], rest.var())
            }
            _ => ([rest, Const(0)], None),
        };
        if op == Op::Add && self.rank(terms[1], dest) > self.rank(terms[0], dest) {
            terms.reverse();
        }
        // A sum is below one of its terms just when it has carried.
        let is_carry_of_sum = matches!(
            self.history.expr(test.left),
            Some(Expr::Binary { op: Op::Add, left, right }) if [left, right].contains(&test.right)
        );
        let folded = [carry.var(), flag.var(), inner];
        if !(is_carry_of_sum && self.keep_flags_of(test.left.var()?, &folded)) {
            let (left, right) = (plain(test.left), self.history.source(test.right));
            self.emit(InstKind::Cmp { size: test.ty.into(), left, right });
        }
        let adds = op == Op::Add;
        self.two_address(size, dest, terms, |dest, src| InstKind::WithCarry {
            adds,
            size,
            dest,
            src,
        });
        Some(())
    }

    /// The test `a <u b` whose result `value` is, and that result before any extension.
    fn carry(&self, value: tac::Operand) -> Option<(Test, tac::Operand)> {
        let test = match self.sole_expr(value)? {
            Expr::Unary { op: UnaryOp::ZeroExtend | UnaryOp::SignExtend, operand } => {
                return self.carry(operand);
            }
            Expr::Compare { test } if test.cond == Cond::Below => test,
            Expr::Compare { test } if test.cond == Cond::Above => test.swapped(),
            _ => return None,
        };
        test.left.var().map(|_| (test, value))
    }

    fn sole_expr(&self, value: tac::Operand) -> Option<Expr> {
        self.history.expr(value).filter(|_| self.history.is_single_use(value))
    }
}
