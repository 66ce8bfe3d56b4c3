//! The intrinsics that work on the stack.
//!
//! A stack object has a size that is known when its function is compiled. Memory of any other size
//! is allocated as the function runs, by lowering the stack pointer. It is freed when the function
//! returns, or earlier by putting the stack pointer back:
//!
//!     mark = call @save-stack()
//!     p = call @allocate-stack(n)
//!     ...
//!     call @restore-stack(mark)

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Function, Inst, Intrinsic, Ty};
use sic_core::framework::Symbol;

/// What an [`Intrinsic::Stack`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum StackOp {
    /// `(bytes)`: gives the address of new memory, which is aligned to 16 bytes.
    Allocate,
    /// `()`: gives a mark for a `Restore` in the same call of the function.
    Save,
    /// `(mark)`: frees all that was allocated since the `Save` that gave the mark.
    Restore,
    /// `(address)`: does nothing. But the function keeps a frame of its own until it returns, and
    /// an object at that address stays in memory, where any call may read or write it.
    KeepFrame,
    /// `()`: gives the frame pointer. Once the function is inlined, that is its caller's.
    FrameAddress,
    /// `()`: gives the address that this frame returns to.
    ReturnAddress,
}

impl StackOp {
    /// Every one.
    pub const ALL: [StackOp; 6] = {
        use StackOp::{Allocate, FrameAddress, KeepFrame, Restore, ReturnAddress, Save};
        [Allocate, Save, Restore, KeepFrame, FrameAddress, ReturnAddress]
    };

    /// The [symbol](Intrinsic::symbol) of its intrinsic.
    pub fn symbol(self) -> Symbol {
        Intrinsic::Stack { op: self }.symbol()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            StackOp::Allocate => "allocate-stack",
            StackOp::Save => "save-stack",
            StackOp::Restore => "restore-stack",
            StackOp::KeepFrame => "keep-frame",
            StackOp::FrameAddress => "frame-address",
            StackOp::ReturnAddress => "return-address",
        }
    }

    pub(super) fn types(self) -> (Vec<Ty>, Option<Ty>) {
        match self {
            StackOp::Allocate => (vec![Ty::I64], Some(Ty::I64)),
            StackOp::Restore | StackOp::KeepFrame => (vec![Ty::I64], None),
            StackOp::Save | StackOp::FrameAddress | StackOp::ReturnAddress => {
                (Vec::new(), Some(Ty::I64))
            }
        }
    }
}

impl Function {
    /// Whether each of its calls must have a frame to itself. If it were inlined into a loop, or
    /// its recursion became one, what it allocates would pile up.
    pub fn needs_own_frame(&self) -> bool {
        self.insts().filter_map(Inst::intrinsic).any(|intrinsic| {
            matches!(intrinsic, Intrinsic::Stack { op: StackOp::Allocate | StackOp::KeepFrame })
        })
    }
}
