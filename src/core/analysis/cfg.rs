//! The control-flow graph (CFG): which block can follow which.
//!
//! Nearly every pass asks for the graph, and few change it. So recent graphs are kept, and one is
//! given out again when the edges are the same. No pass has to say which analyses it preserves.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::{Dominators, Loops};

/// How many graphs a thread keeps.
const CACHE_SLOTS: usize = 512;
/// Of the graphs with more edges than this, only the latest is kept.
const MAX_SMALL_EDGES: usize = 1000;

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
        let mut items = Vec::with_capacity(pairs.size_hint().1.unwrap_or(0));
        items.extend(pairs.clone().map(|(block, item)| {
            starts[block] += 1;
            item
        }));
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

    #[inline]
    pub(super) fn of(&self, block: BlockId) -> &[T] {
        let block = block.0 as usize;
        &self.items[self.starts[block] as usize..self.starts[block + 1] as usize]
    }
}

/// The edges between a function's blocks. Two jumps to one block are two edges.
#[derive(Clone)]
pub struct Cfg(Arc<Graph>);

struct Graph {
    edges: Vec<(BlockId, BlockId)>,
    successors: Lists<BlockId>,
    predecessors: Lists<BlockId>,
    reverse_postorder: Vec<BlockId>,
    reachable: Vec<bool>,
    dominators: OnceLock<Dominators>,
    loops: OnceLock<Loops>,
}

thread_local! {
    /// Recent graphs, each in the slot that the hash of its edges chooses.
    static CACHE: RefCell<[Option<Cfg>; CACHE_SLOTS]> =
        const { RefCell::new([const { None }; CACHE_SLOTS]) };
}

impl Graph {
    fn new(blocks: usize, edges: &[(BlockId, BlockId)]) -> Graph {
        let successors = Lists::new(blocks, edges.iter().copied());
        let predecessors = Lists::new(blocks, edges.iter().map(|&(from, to)| (to, from)));

        let mut order = Vec::with_capacity(blocks);
        let mut reachable = vec![false; blocks];
        reachable[BlockId::ENTRY] = true;
        // Taking the last successor first puts the first one first in the reversed order.
        let mut path = Vec::with_capacity(blocks);
        path.push((BlockId::ENTRY, successors.of(BlockId::ENTRY).iter().rev()));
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
        let (edges, (dominators, loops)) = (edges.to_vec(), Default::default());
        let reverse_postorder = order;
        Graph { edges, successors, predecessors, reverse_postorder, reachable, dominators, loops }
    }
}

impl Cfg {
    /// The graph of `blocks` blocks, at least one, with these edges.
    pub fn new(blocks: usize, edges: &[(BlockId, BlockId)]) -> Cfg {
        let hash = if edges.len() > MAX_SMALL_EDGES { 0 } else { FxBuildHasher.hash_one(edges) };
        CACHE.with_borrow_mut(|cache| {
            let slot = &mut cache[hash as usize % CACHE_SLOTS];
            slot.take_if(|cfg| cfg.block_count() != blocks || cfg.0.edges != edges);
            slot.get_or_insert_with(|| Cfg(Arc::new(Graph::new(blocks, edges)))).clone()
        })
    }

    /// Where the graph keeps its loops, once they have been found.
    pub(super) fn loops(&self) -> &OnceLock<Loops> {
        &self.0.loops
    }

    /// Where the graph keeps its dominators, once they have been found.
    pub(super) fn dominators(&self) -> &OnceLock<Dominators> {
        &self.0.dominators
    }

    /// How many blocks there are, reachable or not.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.0.reachable.len()
    }

    /// Every block, in the function's order.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + Clone + use<> {
        (0..self.block_count() as u32).map(BlockId)
    }

    /// The blocks that `block` can jump to.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.0.successors.of(block)
    }

    /// The blocks that can jump to `block`, unreachable ones too.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.0.predecessors.of(block)
    }

    /// The same, but each once, however many of a switch's cases lead to `block`.
    pub fn distinct_predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.predecessors(block).chunk_by(BlockId::eq).map(|same| same[0])
    }

    /// The reachable blocks, in reverse postorder: each before its successors, except along a back
    /// edge.
    #[inline]
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.0.reverse_postorder
    }

    /// Whether some path from the entry leads to `block`.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.0.reachable[block]
    }
}

#[cfg(test)]
mod tests {
    use super::{BlockId, Cfg, Dominators};

    #[test]
    fn a_graph_is_reused_only_for_the_same_blocks_and_edges() {
        let graph = |blocks, edges: [(u32, u32); 2]| {
            Cfg::new(blocks, &edges.map(|(from, to)| (BlockId(from), BlockId(to))))
        };
        let parent_of_2 = |cfg: &Cfg| Dominators::new(cfg).parent(BlockId(2));
        let chain = graph(3, [(0, 1), (1, 2)]);
        assert_eq!(parent_of_2(&chain), Some(BlockId(1)));
        assert!(graph(3, [(0, 1), (1, 2)]).dominators().get().is_some());
        assert_eq!(graph(4, [(0, 1), (1, 2)]).block_count(), 4);
        assert_eq!(parent_of_2(&graph(4, [(0, 1), (0, 2)])), Some(BlockId(0)));
        assert_eq!(parent_of_2(&chain), Some(BlockId(1)));
    }

    #[test]
    fn graphs_that_compete_for_the_cache_keep_their_own_edges() {
        for last in (1..600).chain(1..600) {
            let cfg = Cfg::new(600, &[(BlockId::ENTRY, BlockId(last))]);
            assert_eq!(cfg.successors(BlockId::ENTRY), [BlockId(last)]);
        }
    }
}
