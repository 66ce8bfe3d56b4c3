//! The loop-nesting forest of a function, with what loop optimisations ask of each loop.
//!
//! A loop is entered at its *header*. A *latch* is a block that jumps back to the header. The
//! *preheader* is the only other block that jumps to the header, and it has no other successor, so
//! code that must run once before the loop can go there.

use crate::{
    BinaryOp, Block, Definitions, Expr, Function, Operand, Param, Target, Terminator, Var,
};
use sic_core::analysis::{BlockId, Cfg, Dominators, LoopId, Loops};
use sic_core::framework::Table;

/// The loops of a function in SSA form.
pub struct LoopForest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// The block that defines each variable.
    pub defining_blocks: Table<Var, BlockId>,
}

/// A basic induction variable: a header's parameter to which each iteration adds the same amount.
#[derive(Clone, Copy)]
pub struct Counter {
    pub param: Param,
    /// Its position among the header's parameters.
    pub position: usize,
    /// `Add` or `Sub`, or one of their forms that do not wrap.
    pub op: BinaryOp,
    pub step: Operand,
    /// The variable that holds its value for the next iteration.
    pub next: Var,
}

impl LoopForest {
    /// Finds the loops, if there are any. Each gets a preheader if it has none: a block that is its
    /// only entry, and has no other successor.
    pub fn with_preheaders(function: &mut Function) -> Option<LoopForest> {
        let forest = LoopForest::new(function)?;
        let mut new = vec![Vec::new(); forest.cfg.block_count()];
        for header in forest.loops.all().iter().map(|each| each.header) {
            let entries = forest.cfg.distinct_predecessors(header);
            let entries: Vec<_> =
                entries.filter(|&from| !forest.dominators.dominates(header, from)).collect();
            let has_preheader = entries.len() == 1
                && matches!(function.blocks[entries[0]].end, Terminator::Jump { .. });
            if !has_preheader {
                new[header].push(preheader(function, header, &entries));
            }
        }
        if new.iter().all(Vec::is_empty) {
            return Some(forest);
        }
        function.insert_blocks(new);
        LoopForest::new(function)
    }

    fn new(function: &Function) -> Option<LoopForest> {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        if loops.all().is_empty() {
            return None;
        }
        let defining_blocks = function.defining_blocks();
        Some(LoopForest { cfg, dominators, loops, defining_blocks })
    }

    /// The header of each loop, inner ones first.
    pub fn headers(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.loops.all().iter().map(|each| each.header)
    }

    /// The preheader of the loop at `header`.
    pub fn preheader(&self, header: BlockId) -> BlockId {
        self.dominators.parent(header).expect("no jump leads to the entry")
    }

    /// What the parameters of `header` start as.
    pub fn entry_args<'a>(&self, function: &'a Function, header: BlockId) -> &'a [Operand] {
        &function.blocks[self.preheader(header)]
            .end
            .targets()
            .next()
            .expect("a preheader jumps")
            .args
    }

    /// The latches: the blocks that jump back to `header`.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        self.cfg
            .distinct_predecessors(header)
            .filter(move |&from| self.dominators.dominates(header, from))
    }

    /// The latch of the loop at `header`, if it has just one.
    pub fn only_latch(&self, header: BlockId) -> Option<BlockId> {
        let mut latches = self.latches(header);
        match (latches.next(), latches.next()) {
            (Some(latch), None) => Some(latch),
            _ => None,
        }
    }

    /// The loops that hold `block`, from the innermost out.
    pub fn enclosing_loops(&self, block: BlockId) -> impl Iterator<Item = LoopId> + Clone {
        std::iter::successors(self.loops.innermost(block), |&inner| self.loops[inner].parent)
    }

    /// Whether an operand that is read in the loop at `header` is loop-invariant, because it is
    /// defined before the loop.
    pub fn is_invariant(&self, operand: Operand, header: BlockId) -> bool {
        operand
            .var()
            .is_none_or(|var| !self.dominators.dominates(header, self.defining_blocks[var]))
    }

    /// For each loop of at most `size` instructions and blocks, its blocks in reverse postorder.
    /// The first is its header. Inner loops come first.
    pub fn small_bodies(&self, function: &Function, size: usize) -> Vec<Vec<BlockId>> {
        let mut bodies = vec![(0, Vec::new()); self.loops.all().len()];
        for &id in self.cfg.reverse_postorder() {
            // A loop with more levels than this inside it is too large anyway.
            for each in self.enclosing_loops(id).take(size.saturating_add(1)) {
                let (own_size, body) = &mut bodies[each.0 as usize];
                *own_size += function.blocks[id].insts.len() + 1;
                body.push(id);
            }
        }
        bodies.into_iter().filter(|(own_size, _)| *own_size <= size).map(|(_, body)| body).collect()
    }

    /// Whether the loop with these blocks has no other inside it.
    pub fn is_innermost(&self, body: &[BlockId]) -> bool {
        body.iter().all(|&id| self.loops.innermost(id) == self.loops.innermost(body[0]))
    }

    /// The counters of the loop at `header`.
    pub fn counters(
        &self,
        function: &Function,
        definitions: &Definitions,
        header: BlockId,
    ) -> Vec<Counter> {
        let Block { label, ref params, .. } = function.blocks[header];
        let ends = self.latches(header).flat_map(|latch| function.blocks[latch].end.targets());
        let jumps: Vec<&Target> = ends.filter(|target| target.label == label).collect();
        let counter = |(position, &param): (usize, &Param)| {
            let next = jumps[0].args[position];
            let Expr::Binary { op, left, right } = definitions.of(next)? else { return None };
            let step = match op.wrapping() {
                BinaryOp::Add | BinaryOp::Sub if left == param.var.into() => right,
                BinaryOp::Add if right == param.var.into() => left,
                _ => return None,
            };
            (self.is_invariant(step, header)
                && jumps.iter().all(|jump| jump.args[position] == next))
            .then_some(Counter { param, position, op, step, next: next.var()? })
        };
        params.iter().enumerate().filter_map(counter).collect()
    }
}

/// Makes a block that jumps to `header`, and leads the jumps from `entries` through it.
fn preheader(function: &mut Function, header: BlockId, entries: &[BlockId]) -> Block {
    let label = function.labels.fresh(sic_core::symbol!("before_loop"));
    let Block { label: header_label, end_pos, .. } = function.blocks[header];
    entries.iter().for_each(|&from| function.blocks[from].end.redirect(header_label, label));
    // A single entry's arguments move to the preheader, where `entry_args` finds them as they are.
    if let [only] = *entries
        && let mut jumps = function.blocks[only].end.targets_mut().filter(|it| it.label == label)
        && let (Some(jump), None) = (jumps.next(), jumps.next())
    {
        return Block::empty(
            label,
            Terminator::jump(header_label, std::mem::take(&mut jump.args)),
            end_pos,
        );
    }
    let mut params = function.blocks[header].params.clone();
    params.iter_mut().for_each(|param| param.var = function.vars.fresh_like(param.var));
    let end = Terminator::jump(header_label, params.iter().map(|param| param.var.into()).collect());
    Block { params, ..Block::empty(label, end, end_pos) }
}
