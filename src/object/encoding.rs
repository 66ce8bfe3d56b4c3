//! The bytes of instructions, and so the place of each in a file's code.
//!
//! They are the bytes that nasm gives. `encode` keeps them. `emit-nasm` counts them, for the tables
//! that tell tools about the code, and notes their checksum, which `assemble` holds nasm to.

mod function;
mod opcodes;
mod packed;

pub use function::{Fragment, Gap, Referent};

use rustc_hash::FxHashMap;

use sic_core::framework::Symbol;
use sic_x86::{NO_OPS, Standing};

/// Fewer functions are encoded sooner than another thread wakes.
pub const FUNCTIONS_PER_TASK: usize = 8;

/// What nasm aligns the section of code to, unless it is told more.
pub const CODE_ALIGNMENT: u8 = 16;

/// A function at its place in the section of code.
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
    /// Lays functions end to end, and aligns their blocks.
    pub fn all(fragments: &'a [Fragment]) -> Vec<Placed<'a>> {
        let mut end = 0u64;
        let place = |fragment: &'a Fragment| {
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

    /// The bytes of the whole section. Each gap that leads to a place in it is filled, and the
    /// others, which are left to the linker, hold zeros.
    pub fn code(functions: &[Placed]) -> Vec<u8> {
        let starts: FxHashMap<Symbol, u64> =
            functions.iter().map(|it| (it.fragment.symbol, it.blocks[0])).collect();
        let mut code = Vec::new();
        for Placed { fragment, blocks, paddings, .. } in functions {
            for (block, &padding) in fragment.blocks.iter().zip(paddings) {
                for left in (1..=usize::from(padding)).rev().step_by(NO_OPS.len()) {
                    code.extend(NO_OPS[left.min(NO_OPS.len()) - 1]);
                }
                code.extend_from_slice(&fragment.bytes[block.bytes.clone()]);
            }
            for gap in &fragment.gaps {
                let target = match gap.referent {
                    Referent::Block(block) => Some(blocks[block]),
                    Referent::Symbol(symbol, _) => starts.get(&symbol).copied(),
                    Referent::Table(_) | Referent::Float(..) => None,
                };
                let offset = blocks[gap.block] + gap.offset;
                let distance = target.map_or(0, |it| it as i64 + gap.addend - offset as i64);
                let field = &mut code[offset as usize..][..gap.bytes];
                field.copy_from_slice(&distance.to_le_bytes()[..gap.bytes]);
            }
        }
        code
    }

    /// How far from the function's start the first `done` instructions of a block end.
    pub fn offset(&self, block: usize, done: usize) -> u64 {
        let first = self.fragment.blocks[block].first_inst;
        let within = if done == 0 { 0 } else { self.fragment.ends[first + done - 1] };
        self.blocks[block] - self.blocks[0] + u64::from(within)
    }

    /// Each offset from the function's start at which its frame changes, and how that then stands.
    pub fn frames(&self) -> impl Iterator<Item = (u64, &'a Standing)> {
        let changes = self.fragment.frame_changes.iter();
        changes.map(|change| (self.offset(change.block, change.done), &change.standing))
    }
}
