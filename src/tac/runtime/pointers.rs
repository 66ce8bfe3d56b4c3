//! C's rules for comparing and subtracting pointers.

use std::cmp::Ordering;

use super::Memory;
use super::heap::{Kind, Object};
use sic_core::framework::Verdict;
use sic_core::require;

impl Memory {
    /// Fails if a pointer to an object that is gone meets a pointer to any object. A test against
    /// null is let pass, since no pass can change its result.
    pub fn require_alive(&self, left: u64, right: u64) -> Verdict {
        let (Some(left), Some(right)) = (self.heap.nearest(left), self.heap.nearest(right)) else {
            return Ok(());
        };
        for Object { kind, .. } in [left, right] {
            require!(
                *kind != Kind::Freed,
                "it compares or subtracts a pointer to memory that has been freed"
            );
            require!(
                !matches!(kind, Kind::Popped | Kind::OutOfScope),
                "it compares or subtracts a pointer to a local whose lifetime has ended"
            );
        }
        Ok(())
    }

    /// Fails unless two pointers lead to one living object, or both to none.
    pub fn require_same_object(&self, left: u64, right: u64) -> Verdict {
        self.require_alive(left, right)?;
        let [left, right] = [left, right].map(|it| self.heap.nearest(it).map(|it| it.address));
        require!(left == right, "it orders or subtracts pointers to different objects");
        Ok(())
    }

    /// For addresses in two objects, what `left - right` would be if the objects lay side by side.
    /// Here they lie far apart, but on a real stack they are near.
    pub fn distance_if_adjacent(&self, left: u64, right: u64) -> Option<u64> {
        let (ours, theirs) = self.heap.nearest(left).zip(self.heap.nearest(right))?;
        let between_starts = match ours.address.cmp(&theirs.address) {
            Ordering::Equal => return None,
            Ordering::Greater => theirs.bytes.len() as u64,
            Ordering::Less => (ours.bytes.len() as u64).wrapping_neg(),
        };
        let offsets =
            left.wrapping_sub(ours.address).wrapping_sub(right.wrapping_sub(theirs.address));
        Some(between_starts.wrapping_add(offsets))
    }

    /// Whether one pointer is just past the end of an object, and the other at the start of
    /// another.
    pub fn could_touch(&self, left: u64, right: u64) -> bool {
        [(left, right), (right, left)].into_iter().any(|(end, start)| {
            self.heap.nearest(end).zip(self.heap.nearest(start)).is_some_and(|(lower, upper)| {
                lower.address != upper.address
                    && end == lower.address + lower.bytes.len() as u64
                    && start == upper.address
            })
        })
    }
}
