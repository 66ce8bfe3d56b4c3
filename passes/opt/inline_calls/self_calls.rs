//! Recursive inlining: inlines a small recursive function into itself, a few levels deep.
//!
//!     fn f(n):                        fn f(n):
//!         if (n == 0) return              if (n == 0) return
//!         out(n)                =>        out(n)
//!         f(n - 1)                        if (n - 1 == 0) return
//!                                         out(n - 1)
//!                                         f(n - 1 - 1)
//!
//! This does for recursion what unrolling does for a loop. Most calls in a branching recursion
//! reach a base case at once, and then cost far more than the work they do.
//!
//! It also shows that `f(n - 1)` and `f(n - 2)` both call `f(n - 3)`. If those calls are marked
//! pure, `number-values` can drop the second, but only where the first dominates it. So tail
//! duplication gives the paths that meet no base case their own copy of the code (Hwu and others,
//! "The Superblock", 1993).

use crate::analysis::Cfg;
use crate::lang::tac::{Block, Function};

/// The most instructions and blocks that the function may grow to.
const MAX_SIZE: usize = 100;

pub fn inline_into_itself(original: &mut Function, levels: usize) {
    let mut grown: Option<Function> = None;
    for _ in 0..levels {
        let function = grown.as_ref().unwrap_or(original);
        let bodies =
            function.callees().map(|callee| (callee == original.symbol).then_some(&*original));
        let calls = bodies.clone().flatten().count();
        if calls == 0
            || !original.can_be_inlined()
            || function.size() + calls * original.size() > MAX_SIZE
            || original.stack_when_inlined() > function.room_in_recursive_frame()
        {
            break;
        }
        grown = Some(function.with_calls_inlined(bodies));
    }
    if let Some(mut function) = grown {
        if original.has_overlapping_recursion() {
            duplicate_deepest_paths(&mut function);
        }
        *original = function;
    }
}

/// Forms a superblock: the function starts in a copy of itself, and any branch that skips a call
/// leads from there into the original.
fn duplicate_deepest_paths(function: &mut Function) {
    let cfg = function.cfg();
    let Some(calls) = most_calls(function, &cfg) else { return };
    let labels: Vec<_> =
        function.blocks.iter().map(|it| function.labels.fresh_like(it.label)).collect();
    let mut copies = Vec::new();
    for (id, block) in cfg.blocks().zip(&function.blocks) {
        let mut copy = Block { label: labels[id], ..block.clone() };
        let most = cfg.successors(id).iter().map(|&next| calls[next]).max();
        for &next in cfg.successors(id).iter().filter(|&&next| Some(calls[next]) == most) {
            copy.end.redirect(function.blocks[next].label, labels[next]);
        }
        copies.push(copy);
    }
    function.blocks.splice(..0, copies);
    function.remove_unreachable_blocks();
    function.construct_ssa();
}

/// For each block, the most calls on a path from there to a return, unless there is a loop.
fn most_calls(function: &Function, cfg: &Cfg) -> Option<Vec<usize>> {
    let mut calls = vec![None; cfg.block_count()];
    for &id in cfg.reverse_postorder().iter().rev() {
        let mut later = cfg.successors(id).iter().map(|&next| calls[next]);
        let most = later.try_fold(0, |most: usize, count| Some(most.max(count?)))?;
        let own = function.blocks[id].insts.iter().filter(|inst| inst.callee().is_some());
        calls[id] = Some(most + own.count());
    }
    Some(calls.into_iter().map(Option::unwrap_or_default).collect())
}
