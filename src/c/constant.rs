//! Constant expressions: the lengths of arrays, enumerators, cases and the values of globals.

mod builtins;

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::typed::{Expr, ExprKind};
use super::{
    BinaryOp, Floating, Ident, Integer, Kind, Layouts, LogicalOp, LongDouble, Type, UnaryOp, rules,
};

/// A value that is known before the program runs.
#[derive(Clone, Copy, Debug)]
pub enum Constant<'a> {
    /// An integer, or a pointer that was made of one, as [`Integer::reduce`] gives it.
    Int(i128),
    /// A `float` or a `double`.
    Float(f64),
    LongFloat(LongDouble),
    /// Some bytes past a `Var`, a `Str` or a `Literal`, which may or may not be static.
    Address(&'a Expr, i64),
}

use Constant::{Address, Float, Int, LongFloat};

/// Works out typed expressions, whether or not their conversions are explicit yet.
#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub layouts: &'a Layouts,
    /// The values of variables that may be read.
    pub known: Option<&'a FxHashMap<Ident, Expr>>,
}

impl<'a> Evaluator<'a> {
    /// The value of `expr`, if it is constant and defined.
    pub fn value(self, expr: &'a Expr) -> Option<Constant<'a>> {
        if matches!(expr.ty.kind(), Kind::Array(..) | Kind::Function(_)) {
            return self.address(expr);
        }
        match &expr.kind {
            ExprKind::Int { .. } | ExprKind::Int128 { .. } => expr.as_exact().map(Int),
            ExprKind::LongFloat { significand, top } => {
                Some(LongFloat(LongDouble::from_parts(*significand, *top)))
            }
            ExprKind::Float { bits } if expr.ty.bare() == Type::LONG_DOUBLE => {
                Some(LongFloat(f64::from_bits(*bits).into()))
            }
            ExprKind::Float { bits } => Some(Float(f64::from_bits(*bits))),
            ExprKind::Address { base, offset } => Some(Address(base, *offset)),
            ExprKind::Var { name } => self.value(self.known?.get(name)?),
            ExprKind::AddressOf { place: lvalue } => self.address(lvalue),
            ExprKind::Convert { operand } => self.value_as(operand, expr.ty),
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                Some(Int((!self.truth(operand)?).into()))
            }
            ExprKind::Unary { op, operand } => match (op, self.value_as(operand, expr.ty)?) {
                (UnaryOp::Plus | UnaryOp::Likely | UnaryOp::Unlikely, value) => Some(value),
                (UnaryOp::Negate, Float(value)) => Some(Float(-value)),
                (UnaryOp::Negate, LongFloat(value)) => Some(LongFloat(value.negated())),
                (UnaryOp::Negate, Int(value)) => {
                    Some(Int(integer(expr.ty).reduce(value.wrapping_neg())))
                }
                (_, Int(value)) => Some(Int(integer(expr.ty).reduce(!value))),
                _ => None,
            },
            ExprKind::Binary { op, left, right } => self.binary(*op, left, right),
            ExprKind::Logical { op, left, right } => {
                let first = self.truth(left)?;
                let decides = first == (*op == LogicalOp::Or);
                Some(Int(if decides { first } else { self.truth(right)? }.into()))
            }
            ExprKind::Conditional { cond, then, otherwise } => {
                self.value_as(if self.truth(cond)? { then } else { otherwise }, expr.ty)
            }
            ExprKind::Call { callee, args } => self.builtin(callee, args),
            _ => None,
        }
    }

    /// Whether `expr` is true, if it is constant.
    pub fn truth(self, expr: &'a Expr) -> Option<bool> {
        Some(match self.value(expr)? {
            Int(value) => value != 0,
            Float(value) => value != 0.0,
            LongFloat(value) => !value.is_zero(),
            Address(..) => true,
        })
    }

    fn value_as(self, expr: &'a Expr, ty: Type) -> Option<Constant<'a>> {
        if ty.bare() == Type::BOOL {
            return Some(Int(self.truth(expr)?.into()));
        }
        match (self.value(expr)?, ty.kind()) {
            (value, Kind::Floating(Floating::LongDouble)) => widened(value, expr.ty).map(LongFloat),
            (LongFloat(value), Kind::Floating(to)) => Some(Float(value.narrowed(to))),
            (LongFloat(value), Kind::Integer(to)) => Some(Int(value.to_integer(to))),
            (Int(value), Kind::Integer(_) | Kind::Pointer(_)) => {
                Some(Int(integer(ty).reduce(value)))
            }
            (Int(value), Kind::Floating(to)) => {
                let is_negative = value < 0 && integer(expr.ty).is_signed();
                let size = if is_negative { value.unsigned_abs() } else { value as u128 };
                let size = if to == Floating::Float { (size as f32).into() } else { size as f64 };
                Some(Float(if is_negative { -size } else { size }))
            }
            (Float(value), Kind::Floating(to)) => Some(Float(to.round(value))),
            (Float(value), Kind::Integer(Integer::UInt128)) => Some(Int(value as u128 as i128)),
            (Float(value), Kind::Integer(to)) => {
                let greatest = i128::MAX >> (127 + u32::from(to.is_signed()) - to.width());
                let least = if to.is_signed() { -greatest - 1 } else { 0 };
                Some(Int((value as i128).clamp(least, greatest)))
            }
            (address @ Address(..), Kind::Integer(_) | Kind::Pointer(_)) => {
                (integer(ty).bytes() == 8).then_some(address)
            }
            _ => None,
        }
    }

    fn address(self, lvalue: &'a Expr) -> Option<Constant<'a>> {
        match &lvalue.kind {
            ExprKind::Var { .. } | ExprKind::Str { .. } | ExprKind::Literal { .. } => {
                Some(Address(lvalue, 0))
            }
            ExprKind::Deref { pointer } => self.value(pointer),
            ExprKind::Field { base, index } => {
                let (_, spot) = self.layouts.part(base.ty, (*index).into())?;
                moved(self.address(base)?, spot.offset as i64)
            }
            _ => None,
        }
    }

    fn binary(self, op: BinaryOp, left: &'a Expr, right: &'a Expr) -> Option<Constant<'a>> {
        let typing = rules::binary(op, left.ty, right.ty)?;
        let (a, b) = (self.value_as(left, typing.left)?, self.value_as(right, typing.right)?);
        let ty = integer(typing.left);
        if op.is_comparison() {
            let order = match (a, b) {
                (Int(a), Int(b)) if ty.is_signed() => Some(a.cmp(&b)),
                (Int(a), Int(b)) => Some((a as u128).cmp(&(b as u128))),
                (Float(a), Float(b)) => a.partial_cmp(&b),
                (LongFloat(a), LongFloat(b)) => a.partial_cmp(&b),
                (Address(a, i), Address(b, j)) if a.kind == b.kind => Some(i.cmp(&j)),
                (Address(..), Int(0)) => Some(Ordering::Greater),
                (Int(0), Address(..)) => Some(Ordering::Less),
                _ => return None,
            };
            return Some(Int(holds(op, order).into()));
        }
        let stride =
            typing.left.target().map_or(Some(1), |target| self.layouts.stride(target))? as i64;
        match (op, a, b) {
            (_, Float(a), Float(b)) => Some(Float(floats(op, a, b, typing.left.as_floating()?))),
            (_, LongFloat(a), LongFloat(b)) => Some(LongFloat(a.combined(op, b))),
            (BinaryOp::Sub, Address(a, i), Address(b, j)) if a.kind == b.kind => {
                let count = i.wrapping_sub(j).checked_div(stride)?;
                Some(Int(integer(typing.result).reduce(count.into())))
            }
            (_, Int(a), Int(b)) if typing.right.is_pointer() => {
                ((a - b) as i64).checked_div(stride).map(|count| Int(count.into()))
            }
            (_, Int(a), Int(b)) if !typing.left.is_pointer() => integers(op, a, b, ty).map(Int),
            (BinaryOp::Add, base, Int(count)) => moved(base, (count as i64).wrapping_mul(stride)),
            (BinaryOp::Sub, base, Int(count)) => moved(base, (count as i64).wrapping_mul(-stride)),
            _ => None,
        }
    }
}

/// The integer type that holds the values of an integer or a pointer.
fn integer(ty: Type) -> Integer {
    ty.as_integer().unwrap_or(Integer::ULong)
}

/// A number of type `ty` as a `long double`.
fn widened(number: Constant, ty: Type) -> Option<LongDouble> {
    match number {
        Int(value) => Some(LongDouble::from_integer(value, integer(ty))),
        Float(value) => Some(value.into()),
        LongFloat(value) => Some(value),
        Address(..) => None,
    }
}

fn moved(pointer: Constant, bytes: i64) -> Option<Constant> {
    match pointer {
        Int(address) => Some(Int(Integer::ULong.reduce(address + i128::from(bytes)))),
        Address(base, offset) => Some(Address(base, offset.wrapping_add(bytes))),
        Float(_) | LongFloat(_) => None,
    }
}

fn holds(comparison: BinaryOp, order: Option<Ordering>) -> bool {
    order.map_or(comparison == BinaryOp::Ne, |order| match comparison {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Ne => order.is_ne(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        _ => order.is_ge(),
    })
}

fn integers(op: BinaryOp, a: i128, b: i128, ty: Integer) -> Option<i128> {
    let count = u32::try_from(b).ok().filter(|&count| count < ty.width());
    let exact = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div if !ty.is_signed() => (a as u128).checked_div(b as u128)? as i128,
        BinaryOp::Rem if !ty.is_signed() => (a as u128).checked_rem(b as u128)? as i128,
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft => a << count?,
        _ if !ty.is_signed() => (a as u128 >> count?) as i128,
        _ => a >> count?,
    };
    Some(ty.reduce(exact))
}

/// A `double` has over twice the digits of a `float`, so rounding twice does no harm.
fn floats(op: BinaryOp, a: f64, b: f64, ty: Floating) -> f64 {
    let value = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        _ => a / b,
    };
    // The sign of a NaN would otherwise depend on the machine that compiles.
    if value.is_nan() { f64::NAN } else { ty.round(value) }
}
