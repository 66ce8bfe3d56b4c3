//! The control-flow graph (CFG): which block can follow which.

use std::ops::{Index, IndexMut};

/// A block's position in its function. It indexes the list of blocks, and any list beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    /// A function starts at its first block.
    pub const ENTRY: BlockId = BlockId(0);
}

impl<T> Index<BlockId> for Vec<T> {
    type Output = T;

    fn index(&self, block: BlockId) -> &T {
        &self[block.0 as usize]
    }
}

impl<T> IndexMut<BlockId> for Vec<T> {
    fn index_mut(&mut self, block: BlockId) -> &mut T {
        &mut self[block.0 as usize]
    }
}

/// A list for each block, all in one allocation.
pub(super) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Sorts items into their blocks' lists, keeping their order.
    pub(super) fn new(
        blocks: usize,
        pairs: impl DoubleEndedIterator<Item = (BlockId, T)> + Clone,
    ) -> Self {
        let mut starts = vec![0; blocks + 1];
        let mut items = Vec::with_capacity(pairs.size_hint().0);
        for (block, item) in pairs.clone() {
            starts[block] += 1;
            items.push(item);
        }
        for block in 0..blocks {
            starts[block + 1] += starts[block];
        }
        // Each entry is now its list's end. Filling backwards leaves it at the start.
        for (block, item) in pairs.rev() {
            starts[block] -= 1;
            items[starts[block] as usize] = item;
        }
        Lists { starts, items }
    }

    pub(super) fn of(&self, block: BlockId) -> &[T] {
        let block = block.0 as usize;
        &self.items[self.starts[block] as usize..self.starts[block + 1] as usize]
    }
}

/// The edges between a function's blocks. Two jumps to one block are two edges.
pub struct Cfg {
    successors: Lists<BlockId>,
    predecessors: Lists<BlockId>,
    reverse_postorder: Vec<BlockId>,
    reachable: Vec<bool>,
}

impl Cfg {
    /// The graph of `blocks` blocks, at least one, with these edges.
    pub fn new(blocks: usize, edges: &[(BlockId, BlockId)]) -> Cfg {
        let successors = Lists::new(blocks, edges.iter().copied());
        let predecessors = Lists::new(blocks, edges.iter().map(|&(from, to)| (to, from)));

        let mut order = Vec::with_capacity(blocks);
        let mut reachable = vec![false; blocks];
        reachable[BlockId::ENTRY] = true;
        // Taking the last successor first puts the first one first in the reversed order.
        let mut path = vec![(BlockId::ENTRY, successors.of(BlockId::ENTRY).iter().rev())];
        while let Some((block, rest)) = path.last_mut() {
            match rest.find(|&&next| !reachable[next]) {
                Some(&next) => {
                    reachable[next] = true;
                    path.push((next, successors.of(next).iter().rev()));
                }
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        Cfg { successors, predecessors, reverse_postorder: order, reachable }
    }

    /// How many blocks there are, reachable or not.
    pub fn block_count(&self) -> usize {
        self.reachable.len()
    }

    /// Every block, in the function's order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone + use<> {
        (0..self.block_count() as u32).map(BlockId)
    }

    /// The blocks that `block` can jump to.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.successors.of(block)
    }

    /// The blocks that can jump to `block`, unreachable ones too.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    /// The same, but each once, however many of a switch's cases lead to `block`.
    pub fn distinct_predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.predecessors(block).chunk_by(BlockId::eq).map(|same| same[0])
    }

    /// The reachable blocks, in reverse postorder: each before its successors, except along a back
    /// edge.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    /// Whether some path from the entry leads to `block`.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.reachable[block]
    }
}
