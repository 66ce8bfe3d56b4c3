//! Recognises idioms that take several operators in three-address code but one x86 instruction:
//! extensions of 1 or 2 bytes, and tests of one bit.

use super::History;
use crate::lang::tac::Operand::{Const, Var};
use crate::lang::tac::{self, BinaryOp, Expr, MemoryType, UnaryOp};
use crate::lang::x86::{Operand, Size};

/// The low bytes of an operand, to be extended.
pub struct Narrow {
    pub signed: bool,
    pub from: Size,
    pub src: Operand,
}

impl Narrow {
    /// The operand that `expr` extends, if it does nothing else.
    pub fn of(expr: Expr) -> Option<Narrow> {
        let (signed, from, src) = match expr {
            Expr::Unary { op: UnaryOp::SignExtend8, operand } => (true, Size::Byte, operand),
            Expr::Unary { op: UnaryOp::SignExtend16, operand } => (true, Size::Word, operand),
            Expr::Binary { op: BinaryOp::And, left, right: Const(0xFF) } => {
                (false, Size::Byte, left)
            }
            Expr::Binary { op: BinaryOp::And, left, right: Const(0xFFFF) } => {
                (false, Size::Word, left)
            }
            _ => return None,
        };
        Some(Narrow { signed, from, src: src.var()?.into() })
    }
}

impl History<'_> {
    /// The 1 or 2 bytes that `operand` is extended from, if it has no other use.
    pub fn narrow(&self, operand: tac::Operand) -> Option<Narrow> {
        if let Some((cell, address)) = self.sole_load(operand).filter(|(cell, _)| cell.bytes() < 4)
        {
            let (signed, src) =
                (matches!(cell, MemoryType::I8 | MemoryType::I16), self.address(address)?.into());
            return Some(Narrow { signed, from: cell.into(), src });
        }
        self.extension(self.expr(operand).filter(|_| self.is_single_use(operand))?)
    }

    /// The bytes that `expr` extends, in memory if they are loaded for this use alone. The low bytes
    /// of a wider value come first there.
    pub fn extension(&self, expr: Expr) -> Option<Narrow> {
        let narrow = Narrow::of(expr)?;
        let Operand::Var(var) = narrow.src else { return Some(narrow) };
        let load = self.sole_load(Var(var)).filter(|&(cell, _)| Size::from(cell) >= narrow.from);
        match load.and_then(|(_, address)| self.address(address)) {
            Some(address) => Some(Narrow { src: address.into(), ..narrow }),
            None => Some(narrow),
        }
    }

    /// A value with the same low `size` bytes, before any extension from those.
    pub fn unextended(&self, value: tac::Operand, size: Size) -> tac::Operand {
        match self.expr(value).and_then(Narrow::of) {
            Some(Narrow { from, src: Operand::Var(var), .. })
                if from >= size && self.is_single_use(value) =>
            {
                Var(var)
            }
            _ => value,
        }
    }

    /// Recognises `(bits >> n) & 1` and `bits & (1 << n)`, for a variable `n`. Returns the size of
    /// `bits`, and those two.
    pub fn single_bit(
        &self,
        size: Size,
        value: tac::Operand,
    ) -> Option<(Size, tac::Operand, tac::Var)> {
        let [left, right] = self.conjunction(value)?;
        let sole = |operand| self.expr(operand).filter(|_| self.is_single_use(operand));
        [(left, right), (right, left)].into_iter().find_map(|(shifted, other)| {
            let (size, shift) = match sole(shifted)? {
                Expr::Unary { op: UnaryOp::Truncate, operand } if other == Const(1) => {
                    (Size::Qword, sole(operand)?)
                }
                shift => (size, shift),
            };
            let Expr::Binary { op, left, right: Var(position) } = shift else { return None };
            match (op, left, other) {
                (BinaryOp::Shr | BinaryOp::Sar, bits, Const(1)) => Some((size, bits, position)),
                (BinaryOp::Shl, Const(1), bits @ Var(_)) => Some((size, bits, position)),
                _ => None,
            }
        })
    }

    /// The count of a shift, without a mask that the processor applies anyway.
    pub fn count(&self, size: Size, count: tac::Operand) -> tac::Operand {
        let needed = i64::from(size.bits() - 1);
        // Only the low half of a wider count is read.
        let wide = match self.expr(count) {
            Some(Expr::Unary { op: UnaryOp::Truncate, operand }) => operand,
            _ => count,
        };
        match self.expr(wide) {
            Some(Expr::Binary { op: BinaryOp::And, left: left @ Var(_), right: Const(mask) })
                if mask & needed == needed =>
            {
                left
            }
            _ => count,
        }
    }
}
