//! What the operators mean. Each works out the result in 64 bits, and then wraps it to its type.

use super::Value;
use crate::{BinaryOp, Type, UnaryOp};

/// The range of an operator's operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Integer {
    Byte,
    Int,
    Long,
}

impl Integer {
    /// A `bool` compares as a `byte` does, and a reference as a `long`.
    pub fn of(ty: Type) -> Integer {
        match ty {
            Type::Byte | Type::Bool => Integer::Byte,
            Type::Int => Integer::Int,
            _ => Integer::Long,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Integer::Byte => 8,
            Integer::Int => 32,
            Integer::Long => 64,
        }
    }

    #[inline]
    pub fn wrap(self, value: i64) -> Value {
        match self {
            Integer::Byte => (value as u8).into(),
            Integer::Int => (value as i32).into(),
            Integer::Long => value,
        }
    }
}

pub fn unary(op: UnaryOp, range: Integer, operand: Value) -> Value {
    match op {
        UnaryOp::Negate => range.wrap(operand.wrapping_neg()),
        UnaryOp::Complement => range.wrap(!operand),
        UnaryOp::Not => (operand == 0).into(),
    }
}

/// The result, or the name of a runtime error.
#[inline]
pub fn binary(
    op: BinaryOp,
    range: Integer,
    left: Value,
    right: Value,
) -> Result<Value, &'static str> {
    let count = || right.rem_euclid(range.bits().into());
    Ok(match op {
        BinaryOp::Add => range.wrap(left.wrapping_add(right)),
        BinaryOp::Subtract => range.wrap(left.wrapping_sub(right)),
        BinaryOp::Multiply => range.wrap(left.wrapping_mul(right)),
        BinaryOp::Divide => quotient(range, left, right)?,
        BinaryOp::Remainder => left - quotient(range, left, right)? * right,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::ShiftLeft => range.wrap(left << count()),
        BinaryOp::ShiftRight => left >> count(),
        BinaryOp::Equal => (left == right).into(),
        BinaryOp::NotEqual => (left != right).into(),
        BinaryOp::Less => (left < right).into(),
        BinaryOp::LessEqual => (left <= right).into(),
        BinaryOp::Greater => (left > right).into(),
        BinaryOp::GreaterEqual => (left >= right).into(),
    })
}

fn quotient(range: Integer, left: Value, right: Value) -> Result<Value, &'static str> {
    if right == 0 {
        return Err("division by zero");
    }
    left.checked_div(right).filter(|&exact| range.wrap(exact) == exact).ok_or("division overflow")
}
