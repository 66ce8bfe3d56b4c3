//! The convention of Windows.
//!
//! It is from Microsoft's "x64 calling convention" and "x64 prolog and epilog".

use super::{Classes, Convention};
use crate::Reg::{
    R8, R9, R12, R13, R14, R15, Rax, Rbp, Rbx, Rcx, Rdi, Rdx, Rsi, Xmm0, Xmm1, Xmm2, Xmm3, Xmm5,
    Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13, Xmm14, Xmm15,
};
use crate::{Class, RegSet, Shape};

pub(super) const CONVENTION: Convention = Convention {
    arguments: &[Rcx, Rdx, R8, R9],
    float_arguments: &[Xmm0, Xmm1, Xmm2, Xmm3],
    is_positional: true,
    results: &[Rax],
    float_results: &[Xmm0],
    has_x87_result: false,
    float_count: None,
    classify,
    passes_copies: true,
    callee_saved: RegSet::of(&[
        Rbx, Rbp, Rsi, Rdi, R12, R13, R14, R15, Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13,
        Xmm14, Xmm15,
    ]),
    shadow_space: 32,
    uses_seh: true,
    // The smallest frame is three times as large as on Linux, and recursion should be able to go as
    // deep as it does there.
    stack_bytes: 24 << 20,
    float_scratch: Xmm5,
};

/// An aggregate of 1, 2, 4 or 8 bytes is passed as an integer of that size, even if it holds
/// floats.
fn classify(shape: &Shape) -> Option<Classes> {
    matches!(shape.bytes, 1 | 2 | 4 | 8).then_some([Some(Class::General), None])
}
