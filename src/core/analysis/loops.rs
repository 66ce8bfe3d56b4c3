//! Natural loops, and how they nest.
//!
//! A back edge is one to a block that dominates its source. Its natural loop is that block, the
//! header, and all that reach the edge without passing the header. A cycle with two entries is
//! irreducible, and is not a loop here. See Appel, "Modern Compiler Implementation", chapter 18.

use std::sync::Arc;

use super::{BlockId, Cfg, Dominators};

/// A loop's position in [`Loops::all`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(pub u32);

/// One loop.
#[derive(Debug)]
pub struct Loop {
    /// The only block that is entered from outside.
    pub header: BlockId,
    /// The loop around it.
    pub parent: Option<LoopId>,
    /// How many loops hold its header, itself included.
    pub depth: u32,
}

/// The loops of a function.
#[derive(Clone)]
pub struct Loops(Arc<Forest>);

struct Forest {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
}

impl Forest {
    fn new(cfg: &Cfg, dominators: &Dominators) -> Forest {
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost: Vec<Option<LoopId>> = vec![None; cfg.block_count()];
        let mut pending = Vec::new();
        // For each loop, a union-find link to one around it, or to itself while none is known.
        let mut outer: Vec<LoopId> = Vec::new();

        for &header in dominators.preorder().iter().rev() {
            let closes_loop = |&from: &BlockId| dominators.dominates(header, from);
            pending.extend(cfg.predecessors(header).iter().copied().filter(closes_loop));
            if pending.is_empty() {
                continue;
            }
            let own = LoopId(loops.len() as u32);
            loops.push(Loop { header, parent: None, depth: 1 });
            outer.push(own);
            innermost[header] = Some(own);

            while let Some(block) = pending.pop() {
                let entered_at = match innermost[block].map(|inner| outermost(&mut outer, inner)) {
                    Some(inner) if inner == own => continue,
                    // An inner loop was found earlier, and is skipped whole.
                    Some(inner) => {
                        outer[inner.0 as usize] = own;
                        loops[inner.0 as usize].parent = Some(own);
                        loops[inner.0 as usize].header
                    }
                    None => {
                        innermost[block] = Some(own);
                        block
                    }
                };
                pending.extend(
                    cfg.predecessors(entered_at).iter().filter(|&&from| cfg.is_reachable(from)),
                );
            }
        }
        for inner in (0..loops.len()).rev() {
            if let Some(parent) = loops[inner].parent {
                loops[inner].depth = loops[parent.0 as usize].depth + 1;
            }
        }
        Forest { loops, innermost }
    }
}

impl Loops {
    /// Finds the loops of a graph. They are computed once for each graph.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        cfg.loops().get_or_init(|| Loops(Arc::new(Forest::new(cfg, dominators)))).clone()
    }

    /// Every loop, inner ones before those around them.
    pub fn all(&self) -> &[Loop] {
        &self.0.loops
    }

    /// The smallest loop that holds `block`.
    #[inline]
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.0.innermost[block]
    }

    /// How many loops hold `block`.
    #[inline]
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.0.loops[id.0 as usize]
    }
}

fn outermost(outer: &mut [LoopId], mut id: LoopId) -> LoopId {
    while outer[id.0 as usize] != id {
        let next = outer[id.0 as usize];
        outer[id.0 as usize] = outer[next.0 as usize];
        id = next;
    }
    id
}

#[cfg(test)]
mod tests {
    use super::{BlockId, Cfg, Dominators, Loops};

    #[test]
    fn depth_counts_the_loops_around_a_block() {
        let edges = [(0, 1), (1, 2), (2, 3), (3, 2), (3, 4), (4, 4), (4, 1), (1, 5), (6, 3)];
        let cfg = Cfg::new(7, &edges.map(|(from, to)| (BlockId(from), BlockId(to))));
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let depths: Vec<u32> = cfg.blocks().map(|block| loops.depth(block)).collect();
        assert_eq!(depths, [0, 1, 2, 2, 2, 0, 0]);
    }
}
