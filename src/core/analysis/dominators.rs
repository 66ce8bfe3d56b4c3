//! Dominators: A dominates B if every path from the entry to B goes through A.
//!
//! This is the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and Related
//! Problems", 2005). The simpler iterative one is quadratic on a long chain of `else if`.

use std::sync::Arc;

use super::cfg::Lists;
use super::{BlockId, Cfg};

/// The dominator tree of the reachable blocks.
#[derive(Clone)]
pub struct Dominators(Arc<Tree>);

struct Tree {
    parents: Vec<Option<BlockId>>,
    children: Lists<BlockId>,
    preorder: Vec<BlockId>,
    /// The part of `preorder` that each block dominates. Empty for an unreachable block.
    subtrees: Vec<std::ops::Range<u32>>,
}

impl Tree {
    fn new(cfg: &Cfg) -> Tree {
        let parents = immediate_dominators(cfg);
        let edges =
            cfg.reverse_postorder().iter().filter_map(|&block| Some((parents[block]?, block)));
        let children = Lists::new(cfg.block_count(), edges);

        let mut preorder = Vec::with_capacity(cfg.block_count());
        let mut subtrees = vec![0..0; cfg.block_count()];
        let mut pending = Vec::with_capacity(cfg.block_count());
        pending.push(BlockId::ENTRY);
        while let Some(block) = pending.pop() {
            subtrees[block] = preorder.len() as u32..preorder.len() as u32 + 1;
            preorder.push(block);
            pending.extend(children.of(block).iter().rev());
        }
        for &block in preorder.iter().rev() {
            if let Some(parent) = parents[block] {
                subtrees[parent].end = subtrees[parent].end.max(subtrees[block].end);
            }
        }
        Tree { parents, children, preorder, subtrees }
    }
}

impl Dominators {
    /// Finds the dominators of a graph. They are computed once for each graph.
    pub fn new(cfg: &Cfg) -> Dominators {
        cfg.dominators().get_or_init(|| Dominators(Arc::new(Tree::new(cfg)))).clone()
    }

    /// The immediate dominator. The entry and unreachable blocks have none.
    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.0.parents[block]
    }

    /// The blocks that `block` dominates immediately, in reverse postorder.
    #[inline]
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.0.children.of(block)
    }

    /// The reachable blocks, each followed by all that it dominates.
    #[inline]
    pub fn preorder(&self) -> &[BlockId] {
        &self.0.preorder
    }

    /// The position of a reachable block in [`Dominators::preorder`].
    #[inline]
    pub fn rank(&self, block: BlockId) -> u32 {
        self.0.subtrees[block].start
    }

    /// Whether `above` dominates `below`. A reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let below = &self.0.subtrees[below];
        !below.is_empty() && self.0.subtrees[above].contains(&below.start)
    }
}

/// A block in the depth-first tree. Each field but `block` is a position in that tree's preorder.
struct Node {
    block: BlockId,
    /// Its parent at first, its immediate dominator at the end.
    dominator: usize,
    /// The earliest node with a path to this one through later nodes only.
    semidominator: usize,
    /// A shortcut up the tree, and the least semidominator that the shortcut passes.
    ancestor: usize,
    least: usize,
}

fn immediate_dominators(cfg: &Cfg) -> Vec<Option<BlockId>> {
    let mut numbers = vec![None; cfg.block_count()];
    let mut nodes: Vec<Node> = Vec::with_capacity(cfg.block_count());
    let mut pending = Vec::with_capacity(cfg.block_count());
    pending.push((BlockId::ENTRY, 0));
    while let Some((block, parent)) = pending.pop() {
        if numbers[block].is_none() {
            let own = nodes.len();
            numbers[block] = Some(own);
            nodes.push(Node {
                block,
                dominator: parent,
                semidominator: own,
                ancestor: parent,
                least: own,
            });
            pending.extend(cfg.successors(block).iter().map(|&next| (next, own)));
        }
    }

    let mut path = Vec::new();
    for own in (1..nodes.len()).rev() {
        let mut least = own;
        for from in cfg.predecessors(nodes[own].block).iter().filter_map(|&from| numbers[from]) {
            least = least.min(least_semidominator(&mut nodes, from, own, &mut path));
        }
        nodes[own].semidominator = least;
        nodes[own].least = least;
    }

    let mut parents = vec![None; cfg.block_count()];
    for own in 1..nodes.len() {
        let mut dominator = nodes[own].dominator;
        while dominator > nodes[own].semidominator {
            dominator = nodes[dominator].dominator;
        }
        nodes[own].dominator = dominator;
        parents[nodes[own].block] = Some(nodes[dominator].block);
    }
    parents
}

/// The least semidominator from `start` up the tree, among the finished nodes: those after `own`.
fn least_semidominator(
    nodes: &mut [Node],
    start: usize,
    own: usize,
    path: &mut Vec<usize>,
) -> usize {
    let mut node = start;
    while nodes[node].ancestor > own {
        path.push(node);
        node = nodes[node].ancestor;
    }
    // Path compression, so that no later walk is long.
    while let Some(node) = path.pop() {
        let ancestor = nodes[node].ancestor;
        nodes[node].least = nodes[node].least.min(nodes[ancestor].least);
        nodes[node].ancestor = nodes[ancestor].ancestor;
    }
    nodes[start].least
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dominators::simple_fast;
    use petgraph::graph::{DiGraph, NodeIndex};
    use proptest::prelude::{ProptestConfig, prop, prop_assert_eq, proptest};
    use proptest::test_runner::RngSeed;

    use super::{BlockId, Cfg, Dominators};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_tree_is_the_one_that_petgraph_finds(edges in prop::collection::vec((0..12u32, 0..12u32), 1..30)) {
            let ours: Vec<_> = edges.iter().map(|&(from, to)| (BlockId(from), BlockId(to))).collect();
            let cfg = Cfg::new(12, &ours);
            let ours = Dominators::new(&cfg);
            let theirs = simple_fast(&DiGraph::<(), ()>::from_edges(&edges), NodeIndex::new(0));
            for below in cfg.blocks() {
                let above: Vec<_> = theirs.dominators(below.0.into()).into_iter().flatten().collect();
                for block in cfg.blocks() {
                    prop_assert_eq!(ours.dominates(block, below), above.contains(&block.0.into()));
                }
            }
        }
    }
}
