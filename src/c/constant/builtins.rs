//! The calls of gcc's built-ins that are constant when their arguments are.

use super::Constant::{self, Address, Float, Int};
use super::{Evaluator, integer};
use crate::typed::{Expr, ExprKind};
use crate::{Integer, Kind, Type};

impl<'a> Evaluator<'a> {
    /// The result of a call, if it is of such a built-in.
    pub(super) fn builtin(self, callee: &'a Expr, args: &'a [Expr]) -> Option<Constant<'a>> {
        let name = match &callee.kind {
            ExprKind::Var { name } => name.text().as_str().strip_prefix("__builtin_")?,
            ExprKind::Convert { operand } => return self.builtin(operand, args),
            _ => return None,
        };
        if let ("type_class", [_, asked_about]) = (name, args) {
            return Some(Int(type_class(asked_about.ty)));
        }
        let params = &callee.ty.callee()?.params;
        let values = args.iter().zip(params).map(|(arg, &param)| self.value_as(arg, param));
        match (name, &values.collect::<Option<Vec<_>>>()?[..]) {
            (_, &[Int(value)]) => of_integer(name, value, integer(params[0])).map(Int),
            (_, &[Float(value)]) => of_float(name, value),
            ("copysign" | "copysignf", &[Float(size), Float(sign)]) => {
                Some(Float(size.copysign(sign)))
            }
            ("strlen", &[text]) => Some(Int(string(text)?.len() as i128)),
            ("strcmp", &[a, b]) => Some(Int(string(a)?.cmp(&string(b)?) as i128)),
            _ => None,
        }
    }
}

/// The number by which gcc knows the kind of a type, after an argument's promotions.
fn type_class(ty: Type) -> i128 {
    match ty.value().kind() {
        Kind::Integer(_) => 1,
        Kind::Floating(_) => 8,
        Kind::Record(tag) => 12 + i128::from(tag.is_union),
        _ => 5,
    }
}

fn of_integer(name: &str, value: i128, ty: Integer) -> Option<i128> {
    let bits = ty.unsigned().reduce(value) as u128;
    let unused_bits = 128 - ty.width();
    let count = match name.trim_end_matches('l') {
        "bswap16" | "bswap32" | "bswap64" | "bswap128" => {
            return Some((bits.swap_bytes() >> unused_bits) as i128);
        }
        "abs" | "labs" | "llabs" => return Some(ty.reduce(value.wrapping_abs())),
        "popcount" => bits.count_ones(),
        "parity" => bits.count_ones() % 2,
        "clz" => bits.leading_zeros() - unused_bits,
        "ctz" => bits.trailing_zeros().min(ty.width()),
        "ffs" if bits == 0 => 0,
        "ffs" => bits.trailing_zeros() + 1,
        "clrsb" => (value ^ value >> 127).leading_zeros().checked_sub(unused_bits + 1)?,
        _ => return None,
    };
    Some(count.into())
}

fn of_float(name: &str, value: f64) -> Option<Constant<'static>> {
    Some(match name {
        "fabs" | "fabsf" => Float(value.abs()),
        "isnan" | "isnanf" => Int(value.is_nan().into()),
        "isfinite" | "finite" | "finitef" => Int(value.is_finite().into()),
        "isinf" | "isinff" | "isinf_sign" => {
            Int(if value.is_infinite() { value.signum() as i128 } else { 0 })
        }
        "signbit" | "signbitf" => Int(value.is_sign_negative().into()),
        _ => return None,
    })
}

/// The bytes before the terminator, if `pointer` points into a string literal.
fn string(pointer: Constant) -> Option<Vec<u8>> {
    let Address(Expr { kind: ExprKind::Str { value }, .. }, offset) = pointer else { return None };
    let bytes = value.to_vec();
    let rest = bytes.get(usize::try_from(offset).ok()?..)?;
    Some(rest[..rest.iter().position(|&byte| byte == 0)?].to_vec())
}
