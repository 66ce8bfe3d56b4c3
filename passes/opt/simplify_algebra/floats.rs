//! The few identities that are exact for every float. Most are not: `x + 0.0` is not `x` if that is
//! `-0.0`.

use super::copy;
use super::values::Values;
use crate::lang::tac::BinaryOp::{And, FDiv, FMul, Or};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::UnaryOp::{
    Bitcast, F32ToInt, F64ToInt, FNeg, FloatToFloat, SignExtend, ZeroExtend,
};
use crate::lang::tac::{Expr, Ty};

pub fn simplified(ty: Ty, value: Expr, values: &Values) -> Option<Expr> {
    match value {
        Expr::Binary { op: FMul, left, right: Const(bits) } => {
            (ty.float(bits) == 1.0).then_some(copy(left))
        }
        Expr::Binary { op: FDiv, left, right: Const(bits) } => {
            let number = ty.float(bits);
            // As an `f64`, a power of two has no bits but its sign and its exponent.
            let is_power_of_two =
                number.to_bits() << 12 == 0 && (1e-30..1e30).contains(&number.abs());
            let right = Const(ty.float_bits(1.0 / number));
            is_power_of_two.then_some(Expr::Binary { op: FMul, left, right })
        }
        Expr::Unary { op: op @ (Bitcast | FNeg | FloatToFloat), operand } => {
            let Expr::Unary { op: inner, operand } = values.definition(operand)? else {
                return None;
            };
            let cancels = match (op, ty) {
                // A front end hides the origin of an address so.
                (Bitcast, Ty::I64) => values.definition(operand).is_some_and(is_no_address),
                (FloatToFloat, _) => ty == Ty::F32,
                _ => true,
            };
            (inner == op && cancels).then_some(copy(operand))
        }
        _ => None,
    }
}

/// Whether points-to analysis finds no object behind the result, now or after other passes.
fn is_no_address(value: Expr) -> bool {
    matches!(
        value,
        Expr::Unary { op: SignExtend | ZeroExtend | F32ToInt | F64ToInt, .. }
            | Expr::Binary { op: And | Or, right: Const(_), .. }
    )
}
