//! The instructions of the x87, the older floating-point unit, which alone has 80-bit floats.
//!
//!     fld tword [a]         ; st0 = a
//!     fld tword [b]         ; st0 = b, st1 = a
//!     fsubp                 ; st0 = a - b
//!     fstp tword [c]        ; the stack is empty again
//!
//! Its eight registers form a stack, whose top is `st0`. No allocator knows of them: each operation
//! loads its operands from memory, and leaves the stack empty. Only a function's result stays on
//! it, from just before the return to just after the call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, InstKind, Size};

/// What an x87 instruction does with the top of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum X87Op {
    /// These three push a number from memory: an 80-bit float, a `double`, a 64-bit integer.
    Load,
    LoadDouble,
    LoadQword,
    /// These three pop a float to memory, rounded to 80, 32 or 64 bits.
    Store,
    StoreSingle,
    StoreDouble,
    /// These two pop a float, and store its whole part as an integer. They came with SSE3.
    StoreDword,
    StoreQword,
    /// These four pop the right operand and then the left, and push the result.
    Add,
    Sub,
    Mul,
    Div,
    Negate,
    Abs,
    /// Pops a float, and sets the flags as `Cmp` would for that one and the next.
    Compare,
    Pop,
}

use X87Op::{
    Abs, Add, Compare, Div, Load, LoadDouble, LoadQword, Mul, Negate, Pop, Store, StoreDouble,
    StoreDword, StoreQword, StoreSingle, Sub,
};

impl X87Op {
    /// Every one.
    pub const ALL: [X87Op; 16] = [
        Load,
        LoadDouble,
        LoadQword,
        Store,
        StoreSingle,
        StoreDouble,
        StoreDword,
        StoreQword,
        Add,
        Sub,
        Mul,
        Div,
        Negate,
        Abs,
        Compare,
        Pop,
    ];

    /// The instruction that does this with the memory at `address`.
    pub fn at(self, address: Address) -> InstKind {
        InstKind::X87 { op: self, memory: Some(address.into()) }
    }

    /// The instruction that does this on the stack alone.
    pub fn alone(self) -> InstKind {
        InstKind::X87 { op: self, memory: None }
    }

    /// Whether it reads memory.
    pub fn loads(self) -> bool {
        matches!(self, Load | LoadDouble | LoadQword)
    }

    /// Whether it has an operand in memory.
    pub fn has_memory(self) -> bool {
        !matches!(self, Add | Sub | Mul | Div | Negate | Abs | Compare | Pop)
    }

    /// The size of that operand. No `Size` has 10 bytes, so an 80-bit float counts as its first 8.
    pub fn size(self) -> Size {
        if matches!(self, StoreSingle | StoreDword) { Size::Dword } else { Size::Qword }
    }

    /// How assembly spells it, all but an address.
    pub fn spelling(self) -> &'static str {
        match self {
            Load => "fld tword",
            LoadDouble => "fld qword",
            LoadQword => "fild qword",
            Store => "fstp tword",
            StoreSingle => "fstp dword",
            StoreDouble => "fstp qword",
            StoreDword => "fisttp dword",
            StoreQword => "fisttp qword",
            Add => "faddp st1, st0",
            Sub => "fsubp st1, st0",
            Mul => "fmulp st1, st0",
            Div => "fdivp st1, st0",
            Negate => "fchs",
            Abs => "fabs",
            Compare => "fucomip st0, st1",
            Pop => "fstp st0",
        }
    }
}
