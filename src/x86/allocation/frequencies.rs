//! Guesses how often each block runs, for one call of its function.
//!
//! A loop is taken to run eight times, and each way out of a branch to be as likely as any other,
//! except that it is rare to leave a loop or to end the program (after Wu and Larus, "Static Branch
//! Frequency and Program Profile Analysis", 1994).

use crate::{Function, InstKind};
use sic_core::analysis::{BlockId, Cfg, Loops};

/// How many times a loop is taken to run.
const LOOP_FACTOR: f32 = 8.0;

/// Deeper loops weigh no more, so that weights stay finite.
pub const MAX_LOOP_DEPTH: u32 = 10;

/// However many branches lead to a block, it is taken to run in this share of its loop's rounds.
const LEAST_SHARE: f32 = 1.0 / 4.0;

/// How often a block runs that ends the program.
const NEVER: f32 = 1.0 / 1024.0;

/// How often each block is taken to run.
pub fn frequencies(function: &Function, cfg: &Cfg, loops: &Loops) -> Vec<f32> {
    let ends_program = |id: BlockId| function.blocks[id].last() == Some(&InstKind::Trap {});
    let header = |id: BlockId| loops.innermost(id).map(|it| loops[it].header);
    // The share of the rounds of its loop in which each block runs, and each loop is entered.
    let mut shares = vec![0.0f32; cfg.block_count()];
    let mut frequencies = vec![NEVER; cfg.block_count()];
    shares[BlockId::ENTRY] = 1.0;
    for &id in cfg.reverse_postorder().iter().filter(|&&id| !ends_program(id)) {
        let share = shares[id].clamp(LEAST_SHARE, 1.0);
        let rounds = |header: Option<BlockId>| header.map_or(1.0, |it| frequencies[it]);
        let (frequency, share) = match loops.innermost(id).filter(|_| header(id) == Some(id)) {
            Some(own) => {
                let factor = if loops[own].depth > MAX_LOOP_DEPTH { 1.0 } else { LOOP_FACTOR };
                (rounds(loops[own].parent.map(|it| loops[it].header)) * share * factor, 1.0)
            }
            None => (rounds(header(id)) * share, share),
        };
        frequencies[id] = frequency;

        let leaves =
            |next: BlockId| header(next) != header(id) && loops.depth(next) <= loops.depth(id);
        let onward = cfg.successors(id).iter().filter(|&&next| !ends_program(next));
        let ways = onward.clone().filter(|&&next| !leaves(next)).count();
        for &next in onward.filter(|&&next| header(id) != Some(next)) {
            // A loop is left as often as it is entered.
            let entered = header(id).filter(|_| leaves(next)).map(|header| shares[header]);
            shares[next] += entered.unwrap_or(share / ways as f32);
        }
    }
    frequencies
}
