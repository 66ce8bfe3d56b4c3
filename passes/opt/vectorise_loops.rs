//! Loop vectorisation: runs several iterations of a counted loop at once, each in a lane of a
//! vector.
//!
//!     for (; i < n; i++)              if (the guards hold)
//!         a[i] = b[i] + c[i]              for (; i + 4 <= n; i += 4)
//!                               =>            a[i..i+4] = b[i..i+4] + c[i..i+4]
//!                                     for (; i < n; i++)
//!                                         a[i] = b[i] + c[i]
//!
//! The loop's only exit must be a test of a counter at its latch, as `rotate-loops` leaves it. All
//! its arrays must have elements of one size, and be walked with unit stride in one direction. Each
//! loop-carried value must be a counter, or a reduction of integers such as a sum. Floats are never
//! added up in another order.
//!
//! The vector loop goes before the scalar one, which does the iterations that are left over. The
//! scalar loop does them all if a runtime guard finds that the trip count is small, that a check
//! would fail, or that two arrays are so close that one iteration depends on another. All
//! this is much code, so only a loop that outweighs the code around it is vectorised.
//!
//! A loop may hold branches and inner loops, if these are uniform: they go the same way in every
//! iteration. So the sums in a product of matrices are worked out side by side (Nuzman and Zaks,
//! "Outer-Loop Vectorization: Revisited for Short SIMD Architectures", 2008).

mod body;
mod guards;
mod lanes;
mod masks;
mod narrow;
mod parts;
mod reductions;
mod shape;
mod vector_loop;
mod writer;

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use shape::Loop;
use writer::Writer;

use crate::analysis::BlockId;
use crate::framework::{Context, FunctionPass, Supply};
use crate::lang::tac::{
    Alias, AliasAnalysis, Block, Definitions, ExternAttributes, Function, Inst, InstKind, Label,
    LoopForest, LoopWeights, MemoryType, Ranges, Ssa, Terminator, Ty, Var,
};

#[sic::pass(known_as("loop vectorisation", "loop vectorization", "auto-vectorisation", "SIMD"))]
pub struct VectoriseLoops {
    /// The most instructions and blocks in a loop that is looked at.
    #[default(80)]
    size: usize,
}

impl FunctionPass for VectoriseLoops {
    const NAME: &str = "vectorise-loops";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, cx: &Context) -> Ssa {
        if !function.insts().any(|inst| inst.access().is_some()) {
            return Ssa(function);
        }
        let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(function) };
        let new = self.new_loops(&function, &forest, ExternAttributes::of(cx));
        if new.blocks.iter().all(Vec::is_empty) {
            return Ssa(function);
        }
        (function.vars, function.labels) = (new.vars, new.labels);
        let mut remainders = FxHashMap::default();
        for header in forest.headers() {
            if let Some(first) = new.blocks[header].first() {
                function.blocks[forest.preheader(header)].end =
                    Terminator::jump(first.label, Vec::new());
                let label = function.labels.fresh(Label::remainder());
                remainders.insert(function.blocks[header].label, label);
                cx.count("loops vectorised", 1);
            }
        }
        function.insert_blocks(new.blocks);
        for block in &mut function.blocks {
            block.rename_labels(|label| remainders.get(&label).copied().unwrap_or(label));
        }
        function.construct_ssa();
        Ssa(function)
    }
}

/// The blocks that go before each header, and the supplies that their names come from.
struct NewLoops {
    blocks: Vec<Vec<Block>>,
    vars: Supply<Var>,
    labels: Supply<Label>,
}

impl VectoriseLoops {
    fn new_loops(
        &self,
        function: &Function,
        forest: &LoopForest,
        externs: &ExternAttributes,
    ) -> NewLoops {
        let definitions = LazyCell::new(|| Definitions::new(function));
        let aliases = LazyCell::new(|| {
            AliasAnalysis::new(function, &forest.cfg, &forest.dominators, externs)
        });
        let ranges = LazyCell::new(|| Ranges::new(function));
        let weights = LazyCell::new(|| LoopWeights::new(function, forest));
        let reads = LazyCell::new(|| function.use_counts());
        let mut new = NewLoops {
            blocks: vec![Vec::new(); forest.cfg.block_count()],
            vars: function.vars.clone(),
            labels: function.labels.clone(),
        };
        for body in forest.small_bodies(function, self.size) {
            let is_open = |&id: &BlockId| {
                new.blocks[id].is_empty() && function.blocks[id].insts.iter().all(may_be_in_loop)
            };
            if body.iter().all(is_open)
                && let Some(each) = Loop::new(function, forest, &definitions, &body)
                && weights.is_worth_growing(function, &body, each.exit.trip_count)
                && let Some(reductions) = each.reductions()
                && each.only_carried_values_are_live_out(&reads)
                && let Some(writer) = each.lane_sizes().find_map(|bytes| {
                    let (vars, labels) = (new.vars.clone(), new.labels.clone());
                    Writer::new(&each, &ranges, bytes, vars, labels).write(&reductions, &aliases)
                })
            {
                (new.vars, new.labels) = (writer.vars, writer.labels);
                new.blocks[body[0]] = writer.blocks;
            }
        }
        new
    }
}

fn may_be_in_loop(inst: &Inst) -> bool {
    match inst.kind {
        InstKind::Assign { ty, .. } => ty != Ty::V128,
        InstKind::Load { cell, alias, .. } | InstKind::Store { cell, alias, .. } => {
            cell != MemoryType::V128 && alias != Alias::Volatile {}
        }
        _ => matches!(inst.kind, InstKind::Check { .. }),
    }
}
