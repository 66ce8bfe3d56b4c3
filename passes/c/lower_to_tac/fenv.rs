//! Floating-point arithmetic under `#pragma STDC FENV_ACCESS ON`.
//!
//! There an operation reads the rounding mode and sets exception flags, so it must run just where it
//! is written, each time, even if its result is known or unused. `tac` has no such operations, but it
//! treats volatile memory in just that way. So each operand and each result passes through it:
//!
//! ```text
//!                  store [slot], a volatile;  x = load [slot] volatile
//! c = a / b   =>   store [slot], b volatile;  y = load [slot] volatile
//!                  z = x / y
//!                  store [slot], z volatile;  c = load [slot] volatile
//! ```
//!
//! So does the address of each callee, whose own operations then stay inside its call. The function
//! is never inlined either. All this holds in the whole of a function that has the pragma in force
//! anywhere, which C allows.

use super::Lowering;
use crate::lang::tac::{Alias, BinaryOp, Callee, Cond, Operand, Test, Ty, UnaryOp};
use crate::symbol;

impl Lowering<'_, '_> {
    /// Makes all that follows respect the floating-point environment.
    pub fn access_fenv(&mut self) {
        self.fenv_cell = Some(self.code.object(symbol!("fenv"), 8, 8));
    }

    /// The same value, of which the optimiser knows nothing before this point.
    fn fenced(&mut self, value: Operand, ty: Ty) -> Operand {
        let Some(name) = self.fenv_cell else { return value };
        let (cell, alias) = (ty.cell(), Alias::Volatile {});
        let address = self.code.object_address(name);
        self.code.store(cell, address, value, alias);
        self.code.load(cell, address, alias)
    }

    /// The result of an operation, if the operation must not be moved.
    pub fn fenced_unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Option<Operand> {
        let from = self.fenv_cell.and(op.operand_ty(ty))?;
        let is_exact = matches!(op, UnaryOp::FNeg | UnaryOp::FAbs | UnaryOp::Bitcast);
        ((from.is_float() || ty.is_float()) && !is_exact).then(|| {
            let operand = self.fenced(operand, from);
            let result = self.code.unary(op, ty, operand);
            self.fenced(result, ty)
        })
    }

    /// The same for two operands.
    pub fn fenced_binary(
        &mut self,
        op: BinaryOp,
        ty: Ty,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        (self.fenv_cell.is_some() && ty.is_float()).then(|| {
            let [left, right] = operands.map(|operand| self.fenced(operand, ty));
            let result = self.code.binary(op, ty, left, right);
            self.fenced(result, ty)
        })
    }

    /// A comparison as the source has it. `<`, `<=`, `>` and `>=` must raise `FE_INVALID` for a NaN,
    /// and `tac`'s do not. Infinity times 0 does, and infinity times 1 raises nothing.
    pub fn fenced_test(&mut self, test: Test) -> Test {
        let ty = test.ty;
        if self.fenv_cell.is_none() || !ty.is_float() {
            return test;
        }
        let [left, right] = [test.left, test.right].map(|operand| self.fenced(operand, ty));
        if !matches!(test.cond, Cond::FEq | Cond::FNe) {
            let [first, second] = [left, right]
                .map(|it| self.truth(Test { cond: Cond::FEq, ty, left: it, right: it }));
            let is_ordered = self.binary(BinaryOp::And, Ty::I32, first, second);
            let factor = self.unary(UnaryOp::I32ToFloat, ty, is_ordered);
            self.binary(BinaryOp::FMul, ty, Operand::Const(ty.float_bits(f64::INFINITY)), factor);
        }
        Test { left, right, ..test }
    }

    pub fn fenced_callee(&mut self, callee: Callee) -> Callee {
        let address = match callee {
            _ if self.fenv_cell.is_none() => return callee,
            // The back end must see which function this is.
            Callee::Direct { symbol } if self.symbols.returns_twice(symbol) => return callee,
            Callee::Direct { symbol } => self.code.value(Ty::I64, self.symbols.address_of(symbol)),
            Callee::Indirect { address } => address,
            Callee::Intrinsic { .. } => return callee,
        };
        Callee::Indirect { address: self.fenced(address, Ty::I64) }
    }
}
