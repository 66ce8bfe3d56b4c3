//! The convention of Linux.
//!
//! It is from "System V Application Binary Interface, AMD64 Architecture Processor Supplement",
//! sections 3.2 and 3.5.7.

use super::{Classes, Convention};
use crate::Reg::{
    R8, R9, R12, R13, R14, R15, Rax, Rbp, Rbx, Rcx, Rdi, Rdx, Rsi, Xmm0, Xmm1, Xmm2, Xmm3, Xmm4,
    Xmm5, Xmm6, Xmm7, Xmm15,
};
use crate::{Class, RegSet, Shape, Size};

pub(super) const CONVENTION: Convention = Convention {
    arguments: &[Rdi, Rsi, Rdx, Rcx, R8, R9],
    float_arguments: &[Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7],
    is_positional: false,
    results: &[Rax, Rdx],
    float_results: &[Xmm0, Xmm1],
    has_x87_result: true,
    float_count: Some(Rax),
    classify,
    passes_copies: false,
    callee_saved: RegSet::of(&[Rbx, Rbp, R12, R13, R14, R15]),
    shadow_space: 0,
    uses_seh: false,
    // What Linux gives by default.
    stack_bytes: 8 << 20,
    float_scratch: Xmm15,
};

/// An aggregate of up to 16 bytes is passed in registers. Each eightbyte goes in a vector register
/// if it holds only floats, and otherwise in a general one. An 80-bit float is passed in memory.
fn classify(shape: &Shape) -> Option<Classes> {
    let mut classes = [None; 2];
    for &(offset, cell) in &shape.cells {
        let size = Size::from(cell);
        let class = classes.get_mut(offset as usize / 8)?;
        if !offset.is_multiple_of(size.bytes()) {
            return None;
        }
        if *class != Some(Class::General) {
            *class = Some(size.class());
        }
    }
    (shape.bytes <= 16 && !shape.extended).then_some(classes)
}

/// The layout of C's `va_list`.
///
/// A variadic function stores its argument registers in its register save area: the general ones 8
/// bytes apart, then the vector ones 16 apart. The list's fields `gp_offset` and `fp_offset` say
/// how far each class has been read, and `overflow_arg_area` how far the stack has.
pub mod va_list {
    use crate::Class;

    /// The offset of the field that points at the next argument on the stack.
    pub const OVERFLOW_ARG_AREA: u32 = 8;
    /// The offset of the field that points at the register save area.
    pub const REG_SAVE_AREA: u32 = 16;
    /// The size of the register save area.
    pub const REG_SAVE_AREA_BYTES: u32 = 176;

    // The names that earlier releases had.
    #[doc(hidden)]
    pub use self::{
        OVERFLOW_ARG_AREA as STACK, REG_SAVE_AREA as SAVED, REG_SAVE_AREA_BYTES as SAVED_BYTES,
    };

    /// The part of the register save area that holds one class of registers.
    #[derive(Clone, Copy)]
    pub struct Row {
        /// The offset of `gp_offset` or `fp_offset`, which tells the next register to read.
        pub field: u32,
        pub start: u32,
        pub step: u32,
        pub end: u32,
    }

    /// Where the registers of `class` are saved.
    pub fn row(class: Class) -> Row {
        match class {
            Class::General => Row { field: 0, start: 0, step: 8, end: 48 },
            Class::Vector => Row { field: 4, start: 48, step: 16, end: REG_SAVE_AREA_BYTES },
        }
    }
}
