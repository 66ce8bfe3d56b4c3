//! Selects instructions for the unary and binary operators.

use super::Selector;
use super::idioms::Narrow;
use super::patterns::{Takes, low_bytes, plain};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{self, BinaryOp as Op, Ty};
use crate::lang::x86::Reg::{Rax, Rcx, Rdx};
use crate::lang::x86::{
    Address, BinaryOp, Cond, FloatOp, InstKind, Operand, ShiftOp, Size, UnaryOp, Var,
};

/// The instruction for `op`, if it has one that can write to memory.
pub fn in_place(op: Op) -> Option<BinaryOp> {
    match op.wrapping() {
        Op::Add => Some(BinaryOp::Add),
        Op::Sub => Some(BinaryOp::Sub),
        Op::And => Some(BinaryOp::And),
        Op::Or => Some(BinaryOp::Or),
        Op::Xor => Some(BinaryOp::Xor),
        _ => None,
    }
}

impl Selector<'_> {
    pub fn unary(&mut self, op: tac::UnaryOp, ty: Ty, dest: Var, operand: tac::Operand) {
        let (size, dest, src) = (Size::from(ty), Operand::Var(dest), self.history.source(operand));
        match op {
            tac::UnaryOp::Neg | tac::UnaryOp::Not => {
                let op = if op == tac::UnaryOp::Neg { UnaryOp::Neg } else { UnaryOp::Not };
                self.mov(size, dest.clone(), src);
                self.emit(InstKind::Unary { op, size, dest });
            }
            tac::UnaryOp::SignExtend | tac::UnaryOp::ZeroExtend => {
                let signed = op == tac::UnaryOp::SignExtend;
                if let Some(tac::Expr::Compare { test }) = self.history.expr(operand)
                    && self.history.is_single_use(operand)
                {
                    return self.truth(size, dest, test);
                }
                // Two extensions in a row become one, except for a zero extension of a sign
                // extension.
                let narrow = self.history.narrow(operand).filter(|narrow| signed || !narrow.signed);
                let Narrow { signed, from, src } =
                    narrow.unwrap_or(Narrow { signed, from: Size::Dword, src });
                self.emit(InstKind::Extend { signed, from, size, dest, src });
            }
            tac::UnaryOp::SignExtend8 | tac::UnaryOp::SignExtend16 => {
                let from = if op == tac::UnaryOp::SignExtend8 { Size::Byte } else { Size::Word };
                let narrow = self.history.extension(tac::Expr::Unary { op, operand });
                let src = narrow.map_or(low_bytes(src, from), |narrow| narrow.src);
                self.emit(InstKind::Extend { signed: true, from, size, dest, src });
            }
            tac::UnaryOp::SwapBytes => {
                self.mov(size, dest.clone(), src);
                self.emit(InstKind::SwapBytes { size, dest });
            }
            tac::UnaryOp::TrailingZeros | tac::UnaryOp::HighestBit => {
                // These instructions wait for the old value of `dest`, so that is made the operand.
                self.mov(size, dest.clone(), src);
                let (highest, src) = (op == tac::UnaryOp::HighestBit, dest.clone());
                self.emit(InstKind::ScanBits { highest, size, dest, src });
            }
            tac::UnaryOp::Truncate => self.mov(size, dest, low_bytes(src, size)),
            _ => self.float_unary(op, ty, dest, src),
        }
    }

    pub fn binary(
        &mut self,
        op: Op,
        size: Size,
        dest: Var,
        mut left: tac::Operand,
        mut right: tac::Operand,
    ) {
        if self.add_with_carry(op, size, dest, [left, right]).is_some() {
            return;
        }
        if op.commutes() && self.rank(right, dest) > self.rank(left, dest) {
            (left, right) = (right, left);
        }
        let integer = |op| move |dest, src| InstKind::Binary { op, size, dest, src };
        if op.wrapping() == Op::Add
            && let Some(address) = self.history.sum(&[left, right], Takes::SingleUse)
            && saves_an_instruction(&address)
        {
            return self.emit(InstKind::Lea { size, dest: dest.into(), src: address.into() });
        }
        if let Some(Narrow { signed, from, src }) =
            self.history.extension(tac::Expr::Binary { op, left, right })
            && self.history.folds
        {
            return self.emit(InstKind::Extend { signed, from, size, dest: dest.into(), src });
        }
        match op {
            Op::Shl => self.shift(ShiftOp::Shl, size, dest, left, right),
            Op::Shr => self.shift(ShiftOp::Shr, size, dest, left, right),
            Op::Sar => self.shift(ShiftOp::Sar, size, dest, left, right),
            Op::RotateLeft => self.shift(ShiftOp::Rol, size, dest, left, right),
            Op::Div | Op::Rem => {
                self.mov(size, Rax, self.history.source(left));
                self.emit(InstKind::SpreadSign { size });
                self.emit(InstKind::Idiv { size, src: self.history.source(right) });
                self.mov(size, dest, if op == Op::Div { Rax } else { Rdx });
            }
            Op::UDiv | Op::URem => {
                self.mov(size, Rax, self.history.source(left));
                self.mov(size, Rdx, Operand::Imm(0));
                self.emit(InstKind::Udiv { size, src: self.history.source(right) });
                self.mov(size, dest, if op == Op::UDiv { Rax } else { Rdx });
            }
            Op::MulHigh | Op::UMulHigh => {
                self.multiply_wide(op, size, [left, right]);
                self.mov(size, dest, Rdx);
            }
            Op::Mul | Op::MulNoWrap => match (left.var(), right) {
                (Some(var), Const(factor)) if self.history.folds && Size::Dword.holds(factor) => {
                    self.multiply(size, dest, var, factor as i32);
                }
                _ => self.two_address(size, dest, [left, right], integer(BinaryOp::Imul)),
            },
            Op::Add | Op::AddNoWrap | Op::Sub | Op::SubNoWrap | Op::And | Op::Or | Op::Xor => {
                let op = in_place(op).expect("these work in place");
                self.two_address(size, dest, [left, right], integer(op));
            }
            Op::AddOverflows | Op::SubOverflows | Op::MulOverflows => {
                let (op, unused) = (op.tested_for_overflow(), self.vars.temporary());
                self.set_overflow(op.expect("these test an operator"), size, unused, [left, right]);
                self.flag(Cond::Overflow, size, dest.into());
            }
            Op::FAdd => self.float_binary(FloatOp::Add, size, dest, [left, right]),
            Op::FSub => self.float_binary(FloatOp::Sub, size, dest, [left, right]),
            Op::FMul => self.float_binary(FloatOp::Mul, size, dest, [left, right]),
            Op::FDiv => self.float_binary(FloatOp::Div, size, dest, [left, right]),
        }
    }

    /// How good `operand` is as the first operand of a two-address instruction, which the result
    /// overwrites. A higher rank is more likely to save a move.
    pub fn rank(&self, operand: tac::Operand, dest: Var) -> u8 {
        match operand.var() {
            None => 0,
            Some(var) if var == dest => 5,
            Some(var) if self.history.flows_to(dest, var) => 4,
            Some(_) if self.history.loaded_from(operand).is_some() => 1,
            Some(_) if self.history.folds && self.history.is_single_use(operand) => 3,
            Some(_) => 2,
        }
    }

    /// Moves `left` to `dest`, and lets `make` give the instruction that combines it with `right`.
    pub fn two_address(
        &mut self,
        size: Size,
        dest: Var,
        [left, right]: [tac::Operand; 2],
        make: impl FnOnce(Operand, Operand) -> InstKind,
    ) {
        let src = self.history.source(right);
        // In `x = y - x`, moving y to x would lose the other operand.
        let would_lose = left != dest.into() && src.places().any(|place| place == dest.into());
        let work = if would_lose { self.vars.temporary() } else { dest };
        self.mov(size, work, self.history.source(left));
        self.emit(make(work.into(), src));
        self.mov(size, dest, work);
    }

    fn shift(&mut self, op: ShiftOp, size: Size, dest: Var, left: tac::Operand, by: tac::Operand) {
        let count = match by {
            Const(count) => Operand::Imm(count.rem_euclid(size.bits().into())),
            _ => {
                self.mov(Size::Dword, Rcx, plain(self.history.count(size, by)));
                Rcx.into()
            }
        };
        self.mov(size, dest, self.history.source(left));
        self.emit(InstKind::Shift { op, size, dest: dest.into(), count });
    }

    /// Multiplies by a constant. `imul` has a latency of three cycles, so up to two instructions of
    /// one cycle each are quicker.
    fn multiply(&mut self, size: Size, dest: Var, var: Var, factor: i32) {
        let (left, own) = (tac::Operand::Var(var), tac::Operand::Var(dest));
        let log = |power: i64| Const(power.trailing_zeros().into());
        let is_power = |value: i64| value > 0 && value.count_ones() == 1;
        let wide = i64::from(factor);
        let odd = wide >> wide.trailing_zeros().min(32);
        if is_power(wide) {
            self.shift(ShiftOp::Shl, size, dest, left, log(wide));
        } else if let (Some(scale), 3..) = (Size::new(odd - 1), odd) {
            let address = Address { index: Some(var.into()), scale, ..Address::at(var, 0) };
            self.emit(InstKind::Lea { size, dest: dest.into(), src: address.into() });
            if odd != wide {
                let count = Operand::Imm(wide.trailing_zeros().into());
                self.emit(InstKind::Shift { op: ShiftOp::Shl, size, dest: dest.into(), count });
            }
        } else if left != own && wide > 0 && (is_power(wide - 1) || is_power(wide + 1)) {
            let (op, power) = if is_power(wide - 1) {
                (BinaryOp::Add, wide - 1)
            } else {
                (BinaryOp::Sub, wide + 1)
            };
            self.shift(ShiftOp::Shl, size, dest, left, log(power));
            self.emit(InstKind::binary(op, size, dest, var));
        } else {
            let src = self.history.source(left);
            self.emit(InstKind::MulImm { size, dest: dest.into(), src, factor });
        }
    }
}

/// Whether `lea` does more with this address than one `add` could.
fn saves_an_instruction(address: &Address) -> bool {
    let is_complex = address.index.is_some() && (address.scale > Size::Byte || address.offset != 0);
    is_complex || address.area.is_some()
}
