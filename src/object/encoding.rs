//! The bytes of instructions, and so the place of each in a file's code.
//!
//! They are the bytes that nasm gives. `encode` keeps them. `emit-nasm` counts them, for the tables
//! that tell tools about the code, and notes their checksum, which `assemble` compares with nasm's.

mod arithmetic;
mod common;
mod function;
mod opcodes;
mod packed;
mod x87;

pub use function::{Fixup, FixupTarget, Fragment};

use rustc_hash::FxHashMap;

use crate::RelocationKind;
use sic_core::framework::Symbol;
use sic_tac::Bindings;
use sic_x86::{Final, NO_OPS};

/// It takes less time to encode fewer functions than this than to wake another thread.
pub const FUNCTIONS_PER_TASK: usize = 8;

/// What nasm aligns the section of code to, unless it is told more.
pub const CODE_ALIGNMENT: u8 = 16;

/// Brings the functions of each section together, as [`Placed::all`] needs them. Those of the usual
/// section come first.
pub fn sort_by_section(functions: &mut [Final], bindings: &Bindings) {
    functions.sort_by_key(|function| bindings.get(function.symbol).section.map(Symbol::as_str));
}

/// A function at its place in its section.
pub struct Placed<'a> {
    pub fragment: &'a Fragment,
    /// The offset of each block in the section.
    pub blocks: Vec<u64>,
    /// How many bytes of no-ops come before each.
    pub paddings: Vec<u8>,
    /// Its length, with the padding between its blocks.
    pub size: u64,
}

impl<'a> Placed<'a> {
    /// Lays the functions of each section end to end, and aligns their blocks.
    pub fn all(fragments: &'a [Fragment]) -> Vec<Placed<'a>> {
        let (mut section, mut end) = (None, 0u64);
        let place = |fragment: &'a Fragment| {
            if fragment.section != section {
                (section, end) = (fragment.section, 0);
            }
            let mut blocks = Vec::with_capacity(fragment.blocks.len());
            let mut paddings = Vec::with_capacity(fragment.blocks.len());
            for block in &fragment.blocks {
                let start = block.align.map_or(end, |align| end.next_multiple_of(align.into()));
                blocks.push(start);
                paddings.push((start - end) as u8);
                end = start + block.bytes.len() as u64;
            }
            Placed { fragment, size: end - blocks[0], blocks, paddings }
        };
        fragments.iter().map(place).collect()
    }

    /// The bytes of one whole section. Each fixup whose target is in the section is applied. The
    /// others are left to the linker, and their fields hold zeros.
    pub fn code(functions: &[Placed]) -> Vec<u8> {
        let starts: FxHashMap<Symbol, u64> =
            functions.iter().map(|it| (it.fragment.symbol, it.blocks[0])).collect();
        let end = functions.last().map_or(0, |last| last.blocks[0] + last.size);
        let mut code = Vec::with_capacity(end as usize);
        for Placed { fragment, blocks, paddings, .. } in functions {
            for (block, &padding) in fragment.blocks.iter().zip(paddings) {
                let mut left = usize::from(padding);
                while left > 0 {
                    let no_op = NO_OPS[left.min(NO_OPS.len()) - 1];
                    code.extend_from_slice(no_op);
                    left -= no_op.len();
                }
                code.extend_from_slice(&fragment.bytes[block.bytes.clone()]);
            }
            for fixup in &fragment.fixups {
                let target = match fixup.target {
                    FixupTarget::Block(block) => Some(blocks[block]),
                    FixupTarget::Symbol(symbol, RelocationKind::Relative) => {
                        starts.get(&symbol).copied()
                    }
                    FixupTarget::Symbol(..) | FixupTarget::Table(_) | FixupTarget::Float(..) => {
                        None
                    }
                };
                let offset = blocks[fixup.block] + fixup.offset;
                let distance = target.map_or(0, |it| it as i64 + fixup.addend - offset as i64);
                let field = &mut code[offset as usize..][..fixup.bytes];
                field.copy_from_slice(&distance.to_le_bytes()[..fixup.bytes]);
            }
        }
        code
    }

    /// How far from the function's start the first `count` instructions of a block end.
    pub fn offset(&self, block: usize, count: usize) -> u64 {
        let first = self.fragment.blocks[block].first_inst;
        let within = if count == 0 { 0 } else { self.fragment.ends[first + count - 1] };
        self.blocks[block] - self.blocks[0] + u64::from(within)
    }
}
