//! Runs several rounds of a counted loop at once, each in a lane of a vector.
//!
//! The loop must end in its only way out, a test of a counter, as `rotate-loops` leaves it. All its
//! arrays have elements of one size, and it steps through them one by one, in one direction. What
//! it hands from round to round is a counter, or a reduction of integers such as a sum. Floats are
//! never added up in another order.
//!
//! A new loop goes before the old one, which does the rounds that are left over. The old one does
//! them all if a guard finds that they are few, that a check would fail, or that two arrays are so
//! close that the order of the rounds matters.
//!
//! A loop may hold branches and inner loops, if these go the same way in every round. So the sums
//! in a product of matrices are worked out side by side (Nuzman and Zaks, "Outer-Loop
//! Vectorization: Revisited for Short SIMD Architectures", 2008).

mod body;
mod guards;
mod lanes;
mod masks;
mod motion;
mod narrow;
mod parts;
mod reductions;
mod rounds;
mod writer;

use std::cell::LazyCell;

use motion::Loop;
use writer::Writer;

use crate::analysis::BlockId;
use crate::framework::{Context, FunctionPass, Supply};
use crate::lang::tac::{
    Alias, Block, Definitions, ExternAttributes, Function, Inst, InstKind, Label, MemoryType, Nest,
    Ranges, Ssa, Terminator, Ty, Var, Writes,
};

#[sic::pass]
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
        let Some(nest) = Nest::with_preheaders(&mut function) else { return Ssa(function) };
        let new = self.new_loops(&function, &nest, ExternAttributes::of(cx));
        if new.blocks.iter().all(Vec::is_empty) {
            return Ssa(function);
        }
        for header in nest.headers() {
            if let Some(first) = new.blocks[header].first() {
                function.blocks[nest.preheader(header)].end =
                    Terminator::jump(first.label, Vec::new());
                cx.count("loops vectorised", 1);
            }
        }
        (function.vars, function.labels) = (new.vars, new.labels);
        function.insert_blocks(new.blocks);
        function.make_assignments_single();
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
    fn new_loops(&self, function: &Function, nest: &Nest, externs: &ExternAttributes) -> NewLoops {
        let definitions = LazyCell::new(|| Definitions::new(function));
        let writes = LazyCell::new(|| Writes::new(function, &nest.cfg, &nest.dominators, externs));
        let ranges = LazyCell::new(|| Ranges::new(function));
        let reads = LazyCell::new(|| function.use_counts());
        let mut new = NewLoops {
            blocks: vec![Vec::new(); nest.cfg.block_count()],
            vars: function.vars.clone(),
            labels: function.labels.clone(),
        };
        for body in nest.small_bodies(function, self.size) {
            let is_open = |&id: &BlockId| {
                new.blocks[id].is_empty() && function.blocks[id].insts.iter().all(may_be_in_loop)
            };
            if body.iter().all(is_open)
                && let Some(each) = Loop::new(function, nest, &definitions, &body)
                && let Some(folds) = each.folds()
                && each.keeps_its_values(&reads)
                && let Some(writer) = each.lane_sizes().find_map(|bytes| {
                    let (vars, labels) = (new.vars.clone(), new.labels.clone());
                    Writer::new(&each, &ranges, bytes, vars, labels).write(&folds, &writes)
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
