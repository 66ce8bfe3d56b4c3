//! Atomic operations: accesses to memory that another thread sees either whole or not at all.

use std::fmt::{self, Display, Formatter};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MemoryType, Ty};

/// An atomic operation on the integer at an address, which is its first argument.
///
/// The last three give what the integer held before. Each of them is also a full fence: the
/// processor completes every earlier load and store before it, and starts no later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum AtomicOp {
    /// `(address)`: a load, before which no later access happens (acquire order).
    Load,
    /// `(address, value)`: a store, after which no earlier access happens (release order).
    Store,
    /// `(address, value)`: stores the value.
    Exchange,
    /// `(address, value)`: adds the value, and wraps around.
    FetchAdd,
    /// `(address, expected, value)`: stores the value only if the integer equals `expected`.
    CompareExchange,
}

impl AtomicOp {
    pub const ALL: [AtomicOp; 5] = [
        AtomicOp::Load,
        AtomicOp::Store,
        AtomicOp::Exchange,
        AtomicOp::FetchAdd,
        AtomicOp::CompareExchange,
    ];

    /// The integers that they work on.
    pub const TYPES: [MemoryType; 4] =
        [MemoryType::U8, MemoryType::U16, MemoryType::I32, MemoryType::I64];

    /// The types of its parameters and of its result, where it works on a `cell`.
    pub fn types(self, cell: MemoryType) -> (Vec<Ty>, Option<Ty>) {
        let ty = cell.ty();
        match self {
            AtomicOp::Load => (vec![Ty::I64], Some(ty)),
            AtomicOp::Store => (vec![Ty::I64, ty], None),
            AtomicOp::Exchange | AtomicOp::FetchAdd => (vec![Ty::I64, ty], Some(ty)),
            AtomicOp::CompareExchange => (vec![Ty::I64, ty, ty], Some(ty)),
        }
    }
}

impl Display for AtomicOp {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            AtomicOp::Load => "load-acquire",
            AtomicOp::Store => "store-release",
            AtomicOp::Exchange => "exchange",
            AtomicOp::FetchAdd => "fetch-add",
            AtomicOp::CompareExchange => "compare-exchange",
        })
    }
}
