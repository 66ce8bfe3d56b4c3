//! Finds the code of each scope, from the positions that instructions have in the source.

use std::ops::Range;

use super::Code;
use sic_core::framework::Pos;
use sic_tac::debug::Scope;

/// For each scope, the pieces of code that lie in it or in a scope inside it, as offsets from the
/// start of the function.
pub(super) fn pieces(scopes: &[Scope], code: Code) -> Vec<Vec<Range<u64>>> {
    let mut by_start: Vec<usize> = (0..scopes.len()).collect();
    by_start.sort_by_key(|&scope| scopes[scope].span.start);
    // Scopes nest, so the innermost one that holds a position is the last to start before it, or
    // one around that.
    let innermost = |pos: Pos| {
        let started = by_start.partition_point(|&scope| scopes[scope].span.start <= pos);
        let last = by_start[..started].last().copied();
        let holds =
            |&scope: &usize| (scopes[scope].span.start..scopes[scope].span.end).contains(&pos);
        std::iter::successors(last, |&scope| parent(scopes, scope)).find(holds)
    };

    let mut pieces = vec![Vec::new(); scopes.len()];
    let (mut current, size) = (0, code.placed.size);
    for (block, insts) in code.function.blocks.iter().map(|block| &block.insts).enumerate() {
        for (executed, inst) in insts.iter().enumerate() {
            // An instruction with no position in the function stays with the one before it.
            let next = innermost(inst.pos).unwrap_or(current);
            let offset = code.placed.offset(block, executed);
            // Climb from both scopes to the one around both. A scope comes after its parent.
            let (mut left, mut entered) = (current, next);
            while left != entered {
                if left > entered {
                    pieces[left]
                        .last_mut()
                        .into_iter()
                        .for_each(|it: &mut Range<u64>| it.end = offset);
                    left = parent(scopes, left).unwrap_or(0);
                } else {
                    pieces[entered].push(offset..size);
                    entered = parent(scopes, entered).unwrap_or(0);
                }
            }
            current = next;
        }
    }
    pieces.iter_mut().for_each(|pieces| pieces.retain(|piece| !piece.is_empty()));
    pieces
}

/// The scope around the one at this position, unless that is the whole function.
pub(super) fn parent(scopes: &[Scope], scope: usize) -> Option<usize> {
    Some(scopes[scope].parent).filter(|&parent| parent < scope)
}
