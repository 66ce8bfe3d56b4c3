//! The intrinsics on floats of extended precision, which have 80 bits.
//!
//!     call @add.f80(a, b, sum)
//!     n: i64 = call @to-i64.f80(sum)
//!
//! No variable can hold such a float. It lies in 10 bytes of memory, and an operation is given its
//! address. If the result is such a float too, the last argument is the address to put it at, as
//! for a call that returns an aggregate.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ty;

/// An operation on 80-bit floats. A comparison gives 0 or 1, and never holds of a NaN. A conversion
/// to an integer rounds towards zero, and the integer must be able to hold the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ExtendedOp {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
    Abs,
    Eq,
    Lt,
    Le,
    Gt,
    Ge,
    FromI64,
    FromF64,
    ToI32,
    ToI64,
    ToF32,
    ToF64,
}

impl ExtendedOp {
    /// Every one.
    pub const ALL: [ExtendedOp; 17] = {
        use ExtendedOp::*;
        [
            Add, Sub, Mul, Div, Neg, Abs, Eq, Lt, Le, Gt, Ge, FromI64, FromF64, ToI32, ToI64,
            ToF32, ToF64,
        ]
    };

    /// What it is written as, before `.f80`.
    pub fn name(self) -> &'static str {
        [
            "add", "sub", "mul", "div", "neg", "abs", "eq", "lt", "le", "gt", "ge", "from-i64",
            "from-f64", "to-i32", "to-i64", "to-f32", "to-f64",
        ][self as usize]
    }

    /// The types of its parameters, and of its result.
    pub fn types(self) -> (Vec<Ty>, Option<Ty>) {
        use ExtendedOp::*;
        const ADDRESS: Ty = Ty::I64;
        match self {
            Add | Sub | Mul | Div => (vec![ADDRESS; 3], None),
            Neg | Abs => (vec![ADDRESS; 2], None),
            Eq | Lt | Le | Gt | Ge => (vec![ADDRESS; 2], Some(Ty::I32)),
            FromI64 => (vec![Ty::I64, ADDRESS], None),
            FromF64 => (vec![Ty::F64, ADDRESS], None),
            ToI32 => (vec![ADDRESS], Some(Ty::I32)),
            ToI64 => (vec![ADDRESS], Some(Ty::I64)),
            ToF32 => (vec![ADDRESS], Some(Ty::F32)),
            ToF64 => (vec![ADDRESS], Some(Ty::F64)),
        }
    }
}
