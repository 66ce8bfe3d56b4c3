//! Scoped tables for a walk of the dominator tree: facts that hold in a block and in all that it
//! dominates, and are undone when the walk leaves those.

use super::{BlockId, Dominators};

/// What to undo as a walk in [`Dominators::preorder`] leaves each block's subtree.
pub struct UndoLog<T> {
    entries: Vec<(BlockId, T)>,
}

impl<T> Default for UndoLog<T> {
    fn default() -> Self {
        UndoLog { entries: Vec::new() }
    }
}

impl<T> UndoLog<T> {
    /// Notes a change made in `block`, where the walk is.
    pub fn push(&mut self, block: BlockId, change: T) {
        self.entries.push((block, change));
    }

    /// Moves on to `block`, and undoes the changes of blocks that do not dominate it, latest first.
    pub fn enter(&mut self, block: BlockId, dominators: &Dominators, mut undo: impl FnMut(T)) {
        while let Some((_, change)) =
            self.entries.pop_if(|(changed_in, _)| !dominators.dominates(*changed_in, block))
        {
            undo(change);
        }
    }
}
