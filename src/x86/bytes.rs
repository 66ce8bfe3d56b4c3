//! The code that copies or clears a known number of bytes.

use std::iter::from_fn;

use super::Reg::{Rax, Rcx, Rdi, Rsi};
use super::{Address, InstKind, Operand, Size, Var};
use sic_core::framework::Supply;

/// Beyond this many bytes, plain moves take longer than a `rep` instruction takes to start.
const MOST_BY_MOVES: u32 = 256;

/// Up to this many bytes are moved as integers. They were probably written so, and a processor
/// cannot forward two pending stores to one wide load.
const MOST_BY_INTEGERS: u32 = 16;

/// The offsets and sizes of the fewest integers that make up `bytes` bytes, the widest first.
pub fn parts(bytes: u32) -> impl Iterator<Item = (u32, Size)> {
    let mut done = 0;
    from_fn(move || {
        let size = Size::new(1 << (bytes - done).checked_ilog2()?.min(3))?;
        done += size.bytes();
        Some((done - size.bytes(), size))
    })
}

/// The same as [`parts`], but with vectors for as much of a long stretch as they cover.
fn wide_parts(bytes: u32) -> impl Iterator<Item = (u32, Size)> {
    let by_vectors = if bytes > MOST_BY_INTEGERS { bytes - bytes % 16 } else { 0 };
    let vectors = (0..by_vectors).step_by(16).map(|offset| (offset, Size::Oword));
    vectors.chain(parts(bytes - by_vectors).map(move |(offset, size)| (by_vectors + offset, size)))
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
    wide_parts(bytes).flat_map(copy).collect()
}

/// Writes zeros. The code may clobber rax, rcx and rdi.
pub fn zero_bytes(dest: Address, bytes: u32, vars: &mut Supply<Var>) -> Vec<InstKind> {
    if bytes > MOST_BY_MOVES {
        let zero = InstKind::mov(Size::Dword, Rax, Operand::Imm(0));
        return vec![InstKind::lea(Rdi, dest), zero, count(bytes), InstKind::FillBytes {}];
    }
    let vector = (bytes > MOST_BY_INTEGERS).then(|| vars.temporary());
    let zero = |(offset, size)| {
        let zero = vector.filter(|_| size == Size::Oword).map_or(Operand::Imm(0), Operand::Var);
        InstKind::mov(size, dest.plus(offset), zero)
    };
    let clear = vector.map(|vector| InstKind::mov(Size::Oword, vector, Operand::Imm(0)));
    clear.into_iter().chain(wide_parts(bytes).map(zero)).collect()
}

fn count(bytes: u32) -> InstKind {
    InstKind::mov(Size::Qword, Rcx, Operand::Imm(bytes.into()))
}
