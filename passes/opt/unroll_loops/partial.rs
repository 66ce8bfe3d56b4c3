//! Partial unrolling: runs several iterations of a small counted loop for each test.
//!
//!     do                       while (i < n - 3)
//!         s += a[i++]              s += a[i++]; s += a[i++]
//!     while (i < n)      =>        s += a[i++]; s += a[i++]
//!                              while (i < n)
//!                                  s += a[i++]
//!
//! The loop must be one block that ends by comparing its counter with a limit, as `rotate-loops`
//! leaves it. The unrolled loop goes before it, and runs for as long as the counter is so far from
//! the limit that the tests between the copies would all pass. The old loop stays as the remainder
//! loop.

use crate::analysis::BlockId;
use crate::lang::tac::{
    BinaryOp, Block, Builder, Cond, CountedExit, Function, Inst, InstKind, Label, LoopForest,
    LoopWeights, MemoryType, ScalarEvolution, Target, Terminator, Test,
};

/// The greatest stride. A few of them must not add up to more than any type holds.
const MAX_STRIDE: u64 = 1 << 16;

/// Whether it takes so long that the loop's own test does not matter.
fn is_slow(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Assign { .. }) && !inst.is_cheap()
}

fn accesses_vector(inst: &Inst) -> bool {
    inst.access().is_some_and(|access| access.cell == MemoryType::V128)
}

/// A loop that is worth unrolling.
pub struct Loop<'a> {
    header: BlockId,
    preheader: BlockId,
    evolution: ScalarEvolution<'a>,
    exit: CountedExit,
    before_limit: Cond,
}

impl<'a> Loop<'a> {
    /// The loop whose only block is `header`, if it has the right form and outweighs the code
    /// around it.
    pub fn at(
        header: BlockId,
        function: &Function,
        forest: &LoopForest,
        evolution: ScalarEvolution<'a>,
        weights: &LoopWeights,
    ) -> Option<Self> {
        let insts = &function.blocks[header].insts;
        let exit = evolution.counted_exit(function, header)?;
        let before_limit =
            exit.before_limit().filter(|_| exit.stride.unsigned_abs() < MAX_STRIDE)?;
        // A loop that works on vectors was found to be worth it when it was vectorised.
        let pays = !insts.iter().any(is_slow)
            && (insts.iter().any(accesses_vector)
                || weights.is_worth_growing(function, &[header], exit.trip_count));
        let preheader = forest.preheader(header);
        pays.then_some(Loop { header, preheader, evolution, exit, before_limit })
    }

    /// Makes the blocks that go between the preheader and the loop.
    pub fn unroll(&self, function: &mut Function, iterations: usize) -> Vec<Block> {
        let CountedExit { test, stride, stay: ref back, .. } = self.exit;
        let entry = function.blocks[self.preheader].end.targets().next().cloned();
        let entry = entry.expect("a preheader jumps");
        let mut blocks = function.peel_iterations(&[self.header], self.preheader, iterations);
        let to = |label: Label, jump: &Target| Target { label, args: jump.args.clone() };
        let [enough, rest] = ["enough", "rest"].map(|text| function.labels.fresh(text.into()));
        let (first, pos) = (blocks[0].label, blocks[0].end_pos);

        // The new loop's limit is nearer. If working that out wraps, the old loop does everything.
        let mut out = Builder::new(&mut function.vars);
        let [tested, limit] =
            [test.left, test.right].map(|it| self.evolution.after(0, it, &mut out));
        let skipped = (iterations as i64 - 1) * stride;
        let near = out.binary(BinaryOp::Sub, test.ty, limit, skipped.into());
        // This is the value that an iteration before the first would have tested.
        let start = out.binary(BinaryOp::Sub, test.ty, tested, stride.into());
        let preheader = &mut function.blocks[self.preheader];
        preheader.insts.append(&mut out.insts);
        preheader.end = Terminator::Branch {
            test: Test::new(self.before_limit, test.ty, near, limit),
            then: enough.into(),
            otherwise: entry.clone(),
        };
        let guard = Terminator::Branch {
            test: Test { left: start, right: near, ..test },
            then: to(first, &entry),
            otherwise: entry,
        };

        for iteration in 1..iterations {
            blocks[iteration - 1].end =
                Terminator::Jump { target: to(blocks[iteration].label, back) };
        }
        let test = Test { right: near, ..test };
        let again = Terminator::Branch { test, then: to(first, back), otherwise: rest.into() };
        let old_end = std::mem::replace(&mut blocks[iterations - 1].end, again);
        blocks.insert(0, Block::empty(enough, guard, pos));
        blocks.push(Block::empty(rest, old_end, pos));
        blocks
    }
}
