//! The convention of Linux.
//!
//! It is from "System V Application Binary Interface, AMD64 Architecture Processor Supplement",
//! sections 3.2 and 3.5.7.

use super::{Classes, Convention};
use crate::Reg::*;
use crate::{Class, RegSet, Shape, Size};

pub(super) const CONVENTION: Convention = Convention {
    arguments: &[Rdi, Rsi, Rdx, Rcx, R8, R9],
    float_arguments: &[Xmm0, Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7],
    is_positional: false,
    results: &[Rax, Rdx],
    float_results: &[Xmm0, Xmm1],
    float_count: Some(Rax),
    classify,
    passes_copies: false,
    callee_saved: RegSet::of(&[Rbx, Rbp, R12, R13, R14, R15]),
    shadow_space: 0,
    has_rigid_frames: false,
    // What Linux gives by default.
    stack_bytes: 8 << 20,
    float_scratch: Xmm15,
};

/// Up to 16 bytes travel in registers: each 8 in a vector register if they hold floats alone.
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
    (shape.bytes <= 16).then_some(classes)
}

/// The layout of C's `va_list`.
///
/// A variadic function saves its argument registers in a row: the general ones 8 bytes apart, then
/// the vector ones 16 apart. The list says how far each kind has been read, and the stack too.
pub mod va_list {
    use crate::Class;

    /// The field with the address of the next argument on the stack.
    pub const STACK: u32 = 8;
    /// The field with the address of the saved registers.
    pub const SAVED: u32 = 16;
    /// The size of the saved registers.
    pub const SAVED_BYTES: u32 = 176;

    /// Where one kind of register is saved.
    #[derive(Clone, Copy)]
    pub struct Row {
        /// The field of 4 bytes with the offset of the next one to read.
        pub field: u32,
        pub start: u32,
        pub step: u32,
        pub end: u32,
    }

    /// Where the registers of `class` are saved.
    pub fn row(class: Class) -> Row {
        match class {
            Class::General => Row { field: 0, start: 0, step: 8, end: 48 },
            Class::Vector => Row { field: 4, start: 48, step: 16, end: SAVED_BYTES },
        }
    }
}
