//! Computes values, and keeps track of the bits in them that come from unwritten memory.

use super::{Machine, Outcome};
use crate::runtime::Bits;
use crate::{BinaryOp, Cond, Expr, Operand, Test, Ty, UnaryOp, Var};
use sic_core::framework::{Numbered, Violation};

const UNKNOWN: Bits = Bits { value: 0, undefined: u64::MAX };

impl Machine<'_, '_> {
    #[inline]
    pub(super) fn read(&self, operand: Operand) -> Bits {
        match operand {
            Operand::Var(var) => self.values[self.frame.base + var.index()],
            Operand::Const(value) => Bits::known(value as u64),
        }
    }

    #[inline]
    pub(super) fn write(&mut self, var: Var, ty: Ty, bits: Bits) {
        self.values[self.frame.base + var.index()] = bits.map(|bits| ty.wrap(bits));
    }

    /// The value of an operand on which `what` depends.
    #[inline]
    pub(super) fn need(&self, operand: Operand, what: &str) -> Outcome<i64> {
        needed(self.read(operand), what)
    }

    #[inline]
    pub(super) fn address(&self, operand: Operand) -> Outcome<u64> {
        Ok(self.need(operand, "an address")? as u64)
    }

    #[inline]
    pub(super) fn holds(&self, test: &Test) -> Outcome<bool> {
        Ok(needed(self.compare(test), "a branch")? != 0)
    }

    #[inline]
    fn compare(&self, test: &Test) -> Bits {
        let (left, right) = (self.read(test.left), self.read(test.right));
        let undefined = left.undefined | right.undefined;
        let differing = (left.value ^ right.value) & !undefined;
        let is_settled = match test.cond {
            _ if undefined == 0 => true,
            Cond::Eq | Cond::Ne => differing != 0,
            // The highest bit that differs decides the order.
            Cond::Below | Cond::BelowEq | Cond::Above | Cond::AboveEq => differing > undefined,
            _ => false,
        };
        // One object may or may not start where another ends, so both must be tried.
        let touch = self.host.varies_addresses && self.memory.could_touch(left.value, right.value);
        let right = if touch { left } else { right };
        let holds = test.cond.holds(test.ty, left.value as i64, right.value as i64);
        Bits { value: holds.into(), undefined: (!is_settled).into() }
    }

    #[inline]
    pub(super) fn evaluate(&self, expr: &Expr, ty: Ty) -> Outcome<Bits> {
        Ok(match *expr {
            Expr::Copy { operand } => self.read(operand),
            Expr::Unary { op, operand } => unary(op, ty, self.read(operand))?,
            Expr::Binary { op, left, right }
                if self.host.varies_addresses && op.wrapping() == BinaryOp::Sub =>
            {
                let (left, right) = (self.read(left), self.read(right));
                match self.memory.distance_if_adjacent(left.value, right.value) {
                    Some(distance) => Bits::known(distance),
                    None => binary(op, ty, left, right)?,
                }
            }
            Expr::Binary { op, left, right } => binary(op, ty, self.read(left), self.read(right))?,
            Expr::Packed { .. } => unreachable!("vectors are computed elsewhere"),
            Expr::Compare { ref test } => self.compare(test),
            Expr::Select { condition, then, otherwise } => match self.read(condition) {
                Bits { value: 0, undefined: 0 } => self.read(otherwise),
                Bits { value, undefined } if value & !undefined != 0 => self.read(then),
                _ => UNKNOWN,
            },
            Expr::Address { symbol } | Expr::Outside { symbol } => {
                Bits::known(self.memory.address(symbol)?)
            }
            Expr::Object { name } => self.read(name.into()),
        })
    }
}

#[inline]
fn needed(bits: Bits, what: &str) -> Outcome<i64> {
    match bits.undefined {
        0 => Ok(bits.value as i64),
        _ => Err(Violation::new(format!(
            "{what} depends on a variable or memory that nothing has written"
        ))
        .into()),
    }
}

fn unary(op: UnaryOp, ty: Ty, operand: Bits) -> Outcome<Bits> {
    use UnaryOp::*;
    let value = operand.value as i64;
    match (op, op.apply(ty, value)) {
        (_, Some(result)) if operand.undefined == 0 => Ok(Bits::known(result as u64)),
        (TrailingZeros | HighestBit, None) if operand.undefined == 0 => {
            Err(Violation::new(format!("it asks for the `{op}` of 0, which has no bit set")).into())
        }
        (_, None) if operand.undefined == 0 => {
            let number = op.operand_ty(ty).unwrap_or(ty).float(value);
            Err(Violation::new(format!("it converts {number:?} to an {ty}, which cannot hold it"))
                .into())
        }
        (Not, _) => Ok(Bits { value: !operand.value, ..operand }),
        (
            SignExtend | ZeroExtend | Truncate | SignExtend8 | SignExtend16 | Bitcast | LowHalf
            | SwapBytes,
            _,
        ) => Ok(operand.map(|bits| op.apply(ty, bits).unwrap_or(bits))),
        _ => Ok(UNKNOWN),
    }
}

#[inline]
fn binary(op: BinaryOp, ty: Ty, left: Bits, right: Bits) -> Outcome<Bits> {
    use BinaryOp::*;
    let (a, b, either) = (left.value as i64, right.value as i64, left.undefined | right.undefined);
    if either == 0 {
        return Ok(Bits::known(op.apply(ty, a, b).ok_or_else(|| no_result(op, ty, a, b))? as u64));
    }
    let undefined = match op.wrapping() {
        // A bit that is known to be 0 settles an `And`, and a 1 an `Or`.
        And => either & (left.value | left.undefined) & (right.value | right.undefined),
        Or => either & (!left.value | left.undefined) & (!right.value | right.undefined),
        Xor => either,
        Shl | Shr | Sar | RotateLeft if right.undefined == 0 => {
            op.apply(ty, left.undefined as i64, b).unwrap_or(-1) as u64
        }
        // Carries only go up.
        Add | Sub | Mul => u64::MAX << either.trailing_zeros(),
        Div | Rem | UDiv | URem => needed(right, "a divisor").map(|_| u64::MAX)?,
        _ => u64::MAX,
    };
    Ok(Bits { value: op.wrapping().apply(ty, a, b).unwrap_or(0) as u64, undefined })
}

#[cold]
fn no_result(op: BinaryOp, ty: Ty, left: i64, right: i64) -> Violation {
    Violation::new(match op.divides() {
        true => format!("it divides {left} by {right}, and no check stopped it"),
        false => format!("{left} {} {right} overflows a signed {ty}", op.wrapping()),
    })
}
