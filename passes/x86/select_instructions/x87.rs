//! Selects instructions of the x87 for the intrinsics on 80-bit floats.
//!
//!                                          fld tword [a]
//!     call @sub.f80(a, b, c)      =>       fld tword [b]
//!                                          fsubp st1, st0
//!                                          fstp tword [c]

use super::Selector;
use super::patterns::plain;
use crate::lang::tac::{self, ExtendedOp};
use crate::lang::x86::{BinaryOp, Cond, InstKind, Size, X87Op};

impl Selector<'_> {
    pub fn extended(&mut self, op: ExtendedOp, result: Option<tac::Param>, args: &[tac::Arg]) {
        match op {
            ExtendedOp::Add => self.compute_extended(X87Op::Add, args),
            ExtendedOp::Sub => self.compute_extended(X87Op::Sub, args),
            ExtendedOp::Mul => self.compute_extended(X87Op::Mul, args),
            ExtendedOp::Div => self.compute_extended(X87Op::Div, args),
            ExtendedOp::Neg => self.compute_extended(X87Op::Negate, args),
            ExtendedOp::Abs => self.compute_extended(X87Op::Abs, args),
            // A NaN sets the flags for "below", so "less" is "greater" with the operands swapped.
            ExtendedOp::Eq => self.compare_extended(Cond::Eq, [args[0], args[1]], result),
            ExtendedOp::Gt => self.compare_extended(Cond::Above, [args[0], args[1]], result),
            ExtendedOp::Ge => self.compare_extended(Cond::AboveEq, [args[0], args[1]], result),
            ExtendedOp::Lt => self.compare_extended(Cond::Above, [args[1], args[0]], result),
            ExtendedOp::Le => self.compare_extended(Cond::AboveEq, [args[1], args[0]], result),
            ExtendedOp::FromI64 => self.widen_to_extended(X87Op::LoadQword, args[0], args[1]),
            ExtendedOp::FromF64 => self.widen_to_extended(X87Op::LoadDouble, args[0], args[1]),
            ExtendedOp::ToI32 => self.narrow_extended(X87Op::StoreDword, args[0], result),
            ExtendedOp::ToI64 => self.narrow_extended(X87Op::StoreQword, args[0], result),
            ExtendedOp::ToF32 => self.narrow_extended(X87Op::StoreSingle, args[0], result),
            ExtendedOp::ToF64 => self.narrow_extended(X87Op::StoreDouble, args[0], result),
        }
    }

    /// Loads or stores what `pointer` points at.
    fn x87_through(&mut self, op: X87Op, pointer: tac::Arg) {
        let address = self.address(pointer.value);
        self.emit(op.at(address));
    }

    fn compute_extended(&mut self, op: X87Op, args: &[tac::Arg]) {
        let (&dest, operands) = args.split_last().expect("the last argument takes the result");
        operands.iter().for_each(|&operand| self.x87_through(X87Op::Load, operand));
        self.emit(op.alone());
        self.x87_through(X87Op::Store, dest);
    }

    fn compare_extended(
        &mut self,
        cond: Cond,
        [left, right]: [tac::Arg; 2],
        result: Option<tac::Param>,
    ) {
        self.x87_through(X87Op::Load, right);
        self.x87_through(X87Op::Load, left);
        self.emit(X87Op::Compare.alone());
        self.emit(X87Op::Pop.alone());
        let Some(tac::Param { var, .. }) = result else { return };
        self.flag(cond, Size::Dword, var.into());
        // A NaN sets the flag for "equal" too, and is told apart by the parity flag.
        if cond == Cond::Eq {
            let is_ordered = self.vars.temporary();
            self.flag(Cond::NoParity, Size::Dword, is_ordered.into());
            self.emit(InstKind::binary(BinaryOp::And, Size::Dword, var, is_ordered));
        }
    }

    /// The x87 cannot read other registers, so the number waits where the result will be.
    fn widen_to_extended(&mut self, load: X87Op, number: tac::Arg, dest: tac::Arg) {
        let dest = self.address(dest.value);
        self.mov(number.ty.into(), dest, plain(number.value));
        self.emit(load.at(dest));
        self.emit(X87Op::Store.at(dest));
    }

    /// Nor can it write other registers, so the result goes by way of the frame.
    fn narrow_extended(&mut self, store: X87Op, src: tac::Arg, result: Option<tac::Param>) {
        let scratch = *self.x87_scratch.get_or_insert_with(|| self.frame.add_object(8, 8));
        self.x87_through(X87Op::Load, src);
        self.emit(store.at(scratch));
        if let Some(tac::Param { var, ty }) = result {
            self.mov(ty.into(), var, scratch);
        }
    }
}
