//! Places the stack objects in the frame. Objects whose lifetimes do not overlap share their bytes.
//!
//! Scopes nest, so the objects of one timeline form a stack: each lies just above those that are
//! alive when its own life starts.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::lang::tac::{Lifetime, Object, Var};
use crate::lang::x86::{Address, Frame};

pub fn lay_out(objects: &mut [Object], frame: &mut Frame) -> FxHashMap<Var, Address> {
    // Small objects go first, where short offsets reach them.
    objects.sort_by_key(|object| {
        (object.lifetime.map(|it| (it.timeline, it.first, Reverse(it.last))), object.bytes)
    });
    let timeline = |object: &Object| object.lifetime.map(|it| it.timeline);
    let mut addresses = FxHashMap::default();
    for neighbours in objects.chunk_by(|a, b| timeline(a) == timeline(b)) {
        let (bottom, mut highest) = (frame.locals, frame.locals);
        // The objects that may be alive, each with the offset at which it ends.
        let mut stack: Vec<(Option<Lifetime>, u32)> = Vec::new();
        for &Object { name, bytes, align, lifetime } in neighbours {
            while let Some(&(Some(earlier), _)) = stack.last()
                && lifetime.is_some_and(|own| own.is_disjoint(earlier))
            {
                stack.pop();
            }
            frame.locals = stack.last().map_or(bottom, |&(_, end)| end);
            // An object of no size still has an address of its own.
            addresses.insert(name, frame.add_object(bytes.max(1), align));
            stack.push((lifetime, frame.locals));
            highest = highest.max(frame.locals);
        }
        frame.locals = highest;
    }
    addresses
}
