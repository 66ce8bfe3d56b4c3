//! Full unrolling: writes out every iteration of a small loop whose trip count is a small constant.
//!
//!     for (i = 0; i < 2; i++)          i = 0
//!         s += a[i]              =>    if (i >= 2) goto end; s += a[i]; i++
//!                                      if (i >= 2) goto end; s += a[i]; i++
//!                                      if (i >= 2) goto end; ...
//!
//! The trip count is the number of iterations. That many are peeled, with their tests.
//! `propagate-constants` then knows the counter in each copy, decides the tests, and finds the loop
//! itself unreachable. An array that the counter indexed now has constant indices, so
//! `promote-objects` may remove it. See Appel, "Modern Compiler Implementation", chapter 18.

use crate::analysis::{Dominators, Loops};
use crate::framework::Context;
use crate::lang::tac::{Definitions, InstKind, LoopForest, LoopWeights, ScalarEvolution, Ssa};

#[sic::pass(by_functions, known_as("full unrolling", "complete unrolling"))]
pub fn unroll_short_loops(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions and blocks in all the iterations together, once constants are folded.
    #[default(200)]
    size: usize,
    /// The greatest trip count.
    #[default(16)]
    rounds: usize,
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
    for body in forest.small_bodies(&function, size) {
        let header = body[0];
        let mut insts = body.iter().flat_map(|&id| &function.blocks[id].insts);
        // Beside a call or an inner loop, the test of this loop costs nothing.
        if insts.any(|inst| matches!(inst.kind, InstKind::Call { .. }))
            || !forest.is_innermost(&body)
        {
            continue;
        }
        let evolution = ScalarEvolution::new(&function, &forest, &definitions, &body);
        // If the test is at the top, the last iteration is nothing but that test.
        if let Some(iterations) =
            evolution.evaluated_trip_count(&function, &body, rounds.saturating_add(1), size)
            && !weights.is_cold(header)
        {
            copies[header] = function.peel_iterations(&body, forest.preheader(header), iterations);
            cx.count("loops written out", 1);
        }
    }
    if copies.iter().all(Vec::is_empty) {
        return Ssa(original);
    }
    function.insert_blocks(copies);
    function.construct_ssa();
    Ssa(function)
}
