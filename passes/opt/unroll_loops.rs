//! Loop unrolling: writes out several iterations of a small loop, so that fewer tests run.
//!
//!     for (i = 0; i < 2; i++)          i = 0
//!         s += a[i]              =>    if (i >= 2) goto end; s += a[i]; i++
//!                                      if (i >= 2) goto end; s += a[i]; i++
//!                                      if (i >= 2) goto end; ...
//!
//! If the number of iterations, the *trip count*, is a small constant, the loop is unrolled *fully*:
//! that many iterations are peeled, with their tests. `propagate-constants` then knows the counter
//! in each copy, decides the tests, and finds the loop itself unreachable. An array that the counter
//! indexed now has constant indices, so `promote-objects` may remove it.
//!
//! Any other loop can be unrolled *partially*, so that it runs several iterations for each test. That
//! makes it five times as large and hides its form from other passes, so it is done late, and only
//! where the loop outweighs the code around it. See Appel, "Modern Compiler Implementation",
//! chapter 18.

mod partial;

use crate::analysis::{Dominators, Loops};
use crate::framework::Context;
use crate::lang::tac::{Definitions, InstKind, LoopForest, LoopWeights, ScalarEvolution, Ssa};

/// The greatest trip count of a loop that is unrolled fully.
const MAX_TRIP_COUNT: usize = 16;

#[sic::pass(by_functions, known_as("loop unrolling", "full unrolling", "partial unrolling"))]
pub fn unroll_loops(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions and blocks in all the iterations of a loop that is unrolled fully, once
    /// constants are folded.
    #[default(200)]
    full_size: usize,
    /// The most instructions in a loop that is unrolled partially.
    #[default(20)]
    size: usize,
    /// The unroll factor: how many iterations then become one. With 1, loops are only unrolled fully.
    #[default(4)]
    rounds: u8,
) -> Ssa {
    let cfg = function.cfg();
    if Loops::new(&cfg, &Dominators::new(&cfg)).all().is_empty() {
        return Ssa(function);
    }
    // New preheaders alone would count as a change, and keep a `Repeat` around this pass going.
    let original = function.clone();
    let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(original) };
    let definitions = Definitions::new(&function);
    let weights = LoopWeights::new(&function, &forest);
    let mut copies = vec![Vec::new(); forest.cfg.block_count()];
    for body in forest.small_bodies(&function, full_size.max(size.saturating_add(1))) {
        let header = body[0];
        let mut insts = body.iter().flat_map(|&id| &function.blocks[id].insts);
        // Beside a call or an inner loop, the test of this loop costs nothing.
        if insts.any(|inst| matches!(inst.kind, InstKind::Call { .. }))
            || !forest.is_innermost(&body)
            || weights.is_cold(header)
        {
            continue;
        }
        let evolution = ScalarEvolution::new(&function, &forest, &definitions, &body);
        // If the test is at the top, the last iteration is nothing but that test.
        if let Some(count) =
            evolution.evaluated_trip_count(&function, &body, MAX_TRIP_COUNT + 1, full_size)
        {
            copies[header] = function.peel_iterations(&body, forest.preheader(header), count);
            cx.count("loops fully unrolled", 1);
        } else if rounds > 1
            && body.len() == 1
            && function.blocks[header].insts.len() <= size
            && let Some(chosen) = partial::Loop::at(header, &function, &forest, evolution, &weights)
        {
            copies[header] = chosen.unroll(&mut function, rounds.into());
            cx.count("loops unrolled", 1);
        }
    }
    if copies.iter().all(Vec::is_empty) {
        return Ssa(original);
    }
    function.insert_blocks(copies);
    function.construct_ssa();
    Ssa(function)
}
