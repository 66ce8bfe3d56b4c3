//! Algebraic identities, such as `x * 1 = x`, which need not know how an operand was computed.

use super::{binary, copy};
use crate::lang::tac::BinaryOp::{
    Add, AddNoWrap, And, Div, FDiv, FMul, Mul, Or, Rem, Sar, Shl, Shr, Sub, SubNoWrap, UDiv, Xor,
};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{BinaryOp, Expr, Operand, Ty, UnaryOp};

/// The identities of integers.
pub fn identity(op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Option<Expr> {
    let negation = |operand| Expr::Unary { op: UnaryOp::Neg, operand };
    Some(match (op.wrapping(), left, right) {
        (_, Const(_), Operand::Var(_)) if op.commutes() => binary(op, right, left),
        (Add | Sub | Or | Xor | Shl | Shr | Sar, _, Const(0)) => copy(left),
        (Mul | Div | UDiv, _, Const(1)) | (And, _, Const(-1)) => copy(left),
        (Mul | And, _, Const(0)) | (Or, _, Const(-1)) => copy(right),
        (Rem, _, Const(1 | -1)) => copy(Const(0)),
        (Mul | Div, _, Const(-1)) => negation(left),
        (Sub, Const(0), _) => negation(right),
        (Sub, _, Const(value)) if op == SubNoWrap && value != ty.min() => {
            binary(AddNoWrap, left, Const(-value))
        }
        (Sub, _, Const(value)) => binary(Add, left, Const(ty.wrap(value.wrapping_neg()))),
        (Sub | Xor, ..) if left == right => copy(Const(0)),
        (And | Or, ..) if left == right => copy(left),
        _ => return None,
    })
}

/// The few rules that are exact for every float.
pub fn float_identity(op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Option<Expr> {
    let Const(bits) = right else {
        return (op.commutes() && left.constant().is_some()).then_some(binary(op, right, left));
    };
    let number = ty.float(bits);
    // As an `f64`, a power of two has no bits but its sign and its exponent.
    let is_power_of_two = number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs());
    match op {
        FMul if number == 1.0 => Some(copy(left)),
        FDiv if is_power_of_two => Some(binary(FMul, left, Const(ty.float_bits(1.0 / number)))),
        _ => None,
    }
}
