//! Aligns the first block of each hot innermost loop, and the entry of each function.
//!
//!     entry:                 entry: align 16
//!         ...                    ...
//!     body:           =>     body: align 32
//!         ...                    ...
//!         jl body                jl body
//!
//! The processor fetches code in aligned blocks of bytes, so a loop that starts on a boundary spans
//! the fewest of them. Run this after `lay-out-blocks`, which decides which block comes first in a
//! loop. The padding is not worth its size for a loop that seldom runs, or that spends its time in a
//! call. See Appel, Modern Compiler Implementation, chapter 21.

use crate::analysis::{BlockId, Dominators, Loops};
use crate::lang::x86::Patched;

const FUNCTION_ALIGNMENT: u8 = 16;
const LOOP_ALIGNMENT: u8 = 32;
/// The least frequency of the header of a loop that is aligned.
const HOT: f32 = 2.0;

#[sic::pass(by_functions, known_as("loop alignment", "code alignment"))]
pub fn align_loops(Patched(mut function): Patched) -> Patched {
    let cfg = function.cfg();
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut wants_alignment = vec![true; loops.all().len()];
    for outer in loops.all().iter().filter_map(|inner| inner.parent) {
        wants_alignment[outer.0 as usize] = false;
    }
    if wants_alignment.contains(&true) {
        let frequencies = function.frequencies(&cfg, &loops);
        for block in cfg.blocks() {
            let Some(id) = loops.innermost(block) else { continue };
            let header = loops[id].header;
            let mostly_calls = function.blocks[block].makes_calls()
                && frequencies[block] > frequencies[header] / 2.0;
            if mostly_calls || frequencies[header] < HOT || frequencies.is_cold(header) {
                wants_alignment[id.0 as usize] = false;
            }
        }
    }
    for block in cfg.blocks() {
        if let Some(id) = loops.innermost(block)
            && wants_alignment[id.0 as usize]
        {
            // Only the loop's first block is aligned.
            wants_alignment[id.0 as usize] = false;
            function.blocks[block].align = Some(LOOP_ALIGNMENT);
        }
    }
    function.blocks[BlockId::ENTRY].align = Some(FUNCTION_ALIGNMENT);
    Patched(function)
}
