//! The code that copies or clears a known number of bytes.

use std::iter::from_fn;

use super::Reg::{Rax, Rcx, Rdi, Rsi};
use super::{Address, InstKind, Operand, Size, Var};
use sic_core::framework::Supply;

/// Beyond this many bytes, plain moves take longer than a `rep` instruction takes to start.
const MOST_BY_MOVES: u32 = 192;

/// The offsets and sizes of the fewest integers that make up `bytes` bytes, the widest first.
pub fn parts(bytes: u32) -> impl Iterator<Item = (u32, Size)> {
    let mut done = 0;
    from_fn(move || {
        let size = Size::new(1 << (bytes - done).checked_ilog2()?.min(3))?;
        done += size.bytes();
        Some((done - size.bytes(), size))
    })
}

/// Copies between two places that are the same or disjoint. The code may clobber rcx, rsi and rdi.
pub fn copy_bytes(
    dest: Address,
    src: Address,
    bytes: u32,
    vars: &mut Supply<Var>,
) -> Vec<InstKind> {
    if bytes > MOST_BY_MOVES {
        let (dest, src) = (InstKind::lea(Rdi, dest), InstKind::lea(Rsi, src));
        return vec![dest, src, count(bytes), InstKind::CopyBytes {}];
    }
    let copy = |(offset, size)| {
        let part = vars.temporary();
        [InstKind::mov(size, part, src.plus(offset)), InstKind::mov(size, dest.plus(offset), part)]
    };
    parts(bytes).flat_map(copy).collect()
}

/// Writes zeros. The code may clobber rax, rcx and rdi.
pub fn zero_bytes(dest: Address, bytes: u32) -> Vec<InstKind> {
    if bytes > MOST_BY_MOVES {
        let zero = InstKind::mov(Size::Dword, Rax, Operand::Imm(0));
        return vec![InstKind::lea(Rdi, dest), zero, count(bytes), InstKind::FillBytes {}];
    }
    let zero = |(offset, size)| InstKind::mov(size, dest.plus(offset), Operand::Imm(0));
    parts(bytes).map(zero).collect()
}

fn count(bytes: u32) -> InstKind {
    InstKind::mov(Size::Qword, Rcx, Operand::Imm(bytes.into()))
}
