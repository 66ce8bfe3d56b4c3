//! x86-64, from instructions over virtual registers down to what an assembler takes.
//!
//! Seven languages share one [`Function`]. Each keeps the rules of the one before it, takes away a
//! convenience that the processor does not have, and adds a promise.
//!
//! Most of the crate describes the instructions ([`InstKind`]), stack frames ([`Frame`]) and
//! calling conventions ([`Convention`]). [`allocation`] holds what register allocators share. The
//! simulator is apart, behind the feature `simulator`: `machine` runs x86 code, and `assembly`
//! reads assembly text for it.

// The macros name the framework as `::sic`, as a plugin does.
extern crate sic_core as sic;

pub mod allocation;
#[cfg(feature = "simulator")]
pub mod assembly;
mod bytes;
mod cond;
mod convention;
mod distances;
mod effects;
mod former_names;
mod frame;
mod frequencies;
mod function;
mod inst;
mod length;
mod liveness;
#[cfg(feature = "simulator")]
pub mod machine;
mod operand;
mod packed;
mod pictures;
mod print;
mod register;
mod routine;
mod size;
pub mod statistics;
mod unwind;
mod verify;
mod x87;

pub use bytes::{copy_bytes, parts, zero_bytes};
pub use cond::Cond;
pub use convention::{
    Abi, Classes, Convention, PROBE, Piece, Placer, Route, SCRATCH, SECOND_SCRATCH, va_list,
};
pub use distances::Distances;
pub use effects::{Effect, Role};
pub use frame::{Area, BY_VALUE_BYTES, Frame, FrameObject, PAGE_BYTES, STACK_ALIGNMENT, Slot};
pub use function::{Block, Function, Param};
pub use inst::{
    Arg, BinaryOp, Callee, FloatOp, Inst, InstKind, Invocation, LOCK_PREFIX, LockedOp, Reach,
    ShiftOp, UnaryOp,
};
pub use length::{NO_OPS, REX_W};
pub use operand::{Address, FLOAT_BYTES, MAX_SYMBOL_OFFSET, Operand, Place};
pub use packed::predicate;
pub use print::float_text;
pub use register::{Class, Reg, RegSet};
use sic_core::framework::{Module, Registry};
pub use size::Size;
pub use unwind::{UnwindChange, UnwindState};
use verify::Stage;
pub use x87::X87Op;

pub use sic_tac::{Label, LaneOp, PackedOp, Shape, Var};

sic_core::function_language! {
    /// x86 instructions over virtual registers, with calls, returns and parameters still abstract.
    ///
    /// - Symbols and a function's labels are unique, and all that are used are declared.
    /// - A block ends with a `Return`, a `TailInvoke`, a `Trap`, a `JumpTable`, or a `Jmp` after
    ///   any number of `Jcc`. These stand nowhere else. No jump leads to a function's first block.
    /// - An operand may be of any form, but nothing writes to an `Imm`, an instruction has at most
    ///   one `Mem`, and an `Imm` fits its size as a signed number.
    /// - A register, real or virtual, is written on every path to each read of it, and no call
    ///   destroys it on the way. Writing 4 bytes or fewer leaves the rest undefined, even in a real
    ///   register: only `Extend` widens a value.
    /// - A register holds either floats or integers. The real ones for floats are xmm0 to xmm15.
    /// - A vector has the size `oword`, and lives where floats do. Only `Mov`, `Packed` and `Bitcast`
    ///   work on one. The source of a `Packed` is no `Mem`, and if it is a slot it is aligned to 16.
    /// - Flags are read in the block that sets them. After a multiplication only `Overflow` is set.
    /// - An `Invoke` passes virtual registers and immediates, of the sizes that its callee takes.
    /// - A `TailInvoke` stands only in a function that is not variadic. Neither side has
    ///   aggregates, and its arguments on the stack fit where the function's own are. The frame's
    ///   objects end before the callee starts.
    /// - The frame holds only objects, in its `Local` area. There are no slots, and no callee-saved
    ///   register is written but rsi and rdi.
    /// - Nothing names `rsp`, `r11` or `xmm15` (on Windows `xmm5`), nor `r10` in a function with an
    ///   address whose base or index is not a real register. Later passes need them.
    /// - A frame that asks for a frame pointer may be reached through any of its areas. If it is
    ///   also dynamic, a `Mov` may write `rsp`, and must keep that a multiple of 16 bytes below
    ///   where the prologue left it.
    /// - All functions have one `abi`.
    pub struct Selected(Function);
    name: "x86-selected", verify: verify::at(Stage::Selected),
}

sic_core::function_language! {
    /// x86 over virtual registers, with the calling convention spelt out.
    ///
    /// The rules of `x86-selected` hold, except that the frame may be in use, and:
    ///
    /// - `Call`, `TailJump` and `Ret` replace `Invoke`, `TailInvoke` and `Return`. Each lists just
    ///   the registers that hold its arguments or result.
    /// - A function starts with its arguments in rdi, rsi, rdx, rcx, r8 and r9, and the others in
    ///   `Incoming` slots, 8 bytes apart. It passes its own in `Outgoing` slots, or in `Incoming`
    ///   ones to a `TailJump`. A result is in rax. Floats are passed in xmm0 to xmm7, and
    ///   aggregates and variadic arguments as System V specifies. No `VaStart` or `VaArg` is left.
    /// - A call destroys the caller-saved registers: all but rbx, rbp and r12 to r15. The frame
    ///   lists as `saved` each callee-saved register that the function writes. Nothing names rbp if
    ///   it is the frame pointer.
    /// - Each slot lies inside its area, and the frame's `outgoing` has room for every call.
    /// - An indirect `TailJump` finds its target in a caller-saved register, on Windows in rax.
    /// - With the `abi` `Microsoft`, argument N of the first four is in the Nth of rcx, rdx, r8 and
    ///   r9, or of xmm0 to xmm3. The others start at offset 32, above the shadow space, which
    ///   `outgoing` includes at every `Call`. rsi, rdi and xmm6 to xmm15 are callee-saved too.
    pub struct Lowered(Function);
    name: "x86-lowered", verify: verify::at(Stage::Lowered),
}

sic_core::function_language! {
    /// x86 in which every value has a real register or a slot.
    ///
    /// The rules of `x86-lowered` hold, and there are no virtual registers.
    pub struct Slotted(Function);
    name: "x86-slotted", verify: verify::at(Stage::Slotted),
}

sic_core::function_language! {
    /// x86 whose frames keep `rsp` a multiple of 16 at every call.
    ///
    /// The rules of `x86-slotted` hold. In a function with a `Call`, these add up to a multiple of
    /// 16: 8 for the return address, 8 for the frame pointer if there is one, 8 for each saved
    /// register, and the frame's `locals`, `padding` and `outgoing`. If the frame `aligns_locals`,
    /// so do all of them but the last two. On Windows every frame that is not empty is aligned so,
    /// and saved vector registers take 16 bytes each, at a multiple of 16.
    pub struct Aligned(Function);
    name: "x86-aligned", verify: verify::at(Stage::Aligned),
}

sic_core::function_language! {
    /// x86 whose every instruction the processor can encode.
    ///
    /// The rules of `x86-aligned` hold, except that the scratch registers are free to use, and:
    ///
    /// - An instruction has at most one operand in memory, a `Slot` or a `Mem`.
    /// - The base and index of an address are registers.
    /// - `Extend`, `Lea`, `Cmov` and the multiplications write to a register. So do the
    ///   instructions for floats and vectors, except for a `Mov` from one. The source of a
    ///   `Bitcast` and the left operand of a `Cmp` of floats are registers too.
    /// - An `Imm` is the last operand of `Mov`, `Binary`, `Shift`, `Cmp`, `Test` or `Push`, and
    ///   fits in 32 bits unless it is moved to a register. A float's `Imm` may stand wherever a
    ///   `Mem` is read.
    pub struct Patched(Function);
    name: "x86-patched", verify: verify::at(Stage::Patched),
}

sic_core::function_language! {
    /// x86 whose functions have prologues and epilogues.
    ///
    /// The rules of `x86-patched` hold, except that a block may fall through to the next, and:
    ///
    /// - `rsp` changes only by `Push`, `Pop`, `ProbeLoop`, adding an `Imm`, and subtracting one of
    ///   at most 4096. All paths to a block move it equally far.
    /// - In a dynamic frame it also changes by `Mov`, and each epilogue starts with a `Lea` that
    ///   puts it back.
    /// - On Windows it falls only in the first block: by pushes, and then in one step of any size.
    ///   A step of 4096 or more follows a `Probe`.
    /// - The whole frame is allocated wherever a slot is used, a saved register is changed or a
    ///   call is made, and none of it at a `Ret` or `TailJump`.
    /// - If the frame says `zero_extends`, a write of 4 bytes to a register clears the other 4.
    pub struct Framed(Function);
    name: "x86-framed", verify: verify::at(Stage::Framed),
}

sic_core::function_language! {
    /// x86 that is ready for an assembler.
    ///
    /// The rules of `x86-framed` hold. Every `Jmp` and `Jcc` states its reach, and the target of a
    /// `Short` one is sure to be within it, if slots are addressed as the frame lays them out: from
    /// rbp in a function with a frame pointer.
    pub struct Final(Function);
    name: "x86-final", verify: verify::at(Stage::Final),
}

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_core::sources!();

/// Adds the seven languages.
pub fn register(registry: Registry) -> Registry {
    registry
        .with_language::<Module<Selected>>()
        .with_language::<Module<Lowered>>()
        .with_language::<Module<Slotted>>()
        .with_language::<Module<Aligned>>()
        .with_language::<Module<Patched>>()
        .with_language::<Module<Framed>>()
        .with_language::<Module<Final>>()
}
