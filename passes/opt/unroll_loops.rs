//! Runs several rounds of a tight counted loop for each test.
//!
//! The loop is one block that ends by comparing its counter with a limit, as `rotate-loops` leaves
//! it. A new loop goes before it, whose body is several copies. That one runs for as long as the
//! counter is so far from the limit that the tests between the copies would all pass. The old loop
//! does what is left.

use crate::analysis::BlockId;
use crate::framework::{Context, FunctionPass};
use crate::lang::tac::Cond::{Above, AboveEq, Below, BelowEq, Ge, Gt, Le, Lt};
use crate::lang::tac::{
    BinaryOp, Block, Builder, Cond, Definitions, Function, Inst, InstKind, Nest, Operand, Ssa,
    Target, Terminator, Test,
};

#[sic::pass]
pub struct UnrollLoops {
    /// The most instructions in a loop that is unrolled.
    #[default(20)]
    size: usize,
    /// How many rounds become one.
    #[default(4)]
    rounds: u8,
}

impl FunctionPass for UnrollLoops {
    const NAME: &str = "unroll-loops";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, cx: &Context) -> Ssa {
        let Some(nest) = Nest::with_preheaders(&mut function) else { return Ssa(function) };
        let definitions = Definitions::new(&function);
        let mut new = vec![Vec::new(); nest.cfg.block_count()];
        for header in nest.headers().filter(|_| self.rounds > 1) {
            let insts = &function.blocks[header].insts;
            if insts.len() <= self.size
                && !insts.iter().any(is_slow)
                && let Some(counted) = Counted::at(header, &function, &nest, &definitions)
            {
                new[header] = counted.unroll(
                    &mut function,
                    header,
                    nest.preheader(header),
                    self.rounds.into(),
                );
                cx.count("loops unrolled", 1);
            }
        }
        if new.iter().any(|blocks| !blocks.is_empty()) {
            function.insert_blocks(new);
            function.make_assignments_single();
        }
        Ssa(function)
    }
}

/// Whether it takes so long that the loop's own test does not matter.
fn is_slow(inst: &Inst) -> bool {
    match inst.kind {
        InstKind::Assign { .. } => !inst.is_cheap(),
        _ => matches!(inst.kind, InstKind::Call { .. }),
    }
}

struct Counted {
    /// What holds of the counter's next value and the limit, if the loop goes on.
    test: Test,
    /// What holds of a value that lies before the limit.
    before: Cond,
    start: Operand,
    step: i64,
    entry: Target,
    back: Target,
}

impl Counted {
    fn at(
        header: BlockId,
        function: &Function,
        nest: &Nest,
        definitions: &Definitions,
    ) -> Option<Counted> {
        let Block { label, end: Terminator::Branch { test, then, otherwise }, .. } =
            &function.blocks[header]
        else {
            return None;
        };
        let (test, back) =
            if then.label == *label { (*test, then) } else { (test.negated(), otherwise) };
        if back.label != *label || nest.cfg.predecessors(header).len() != 2 {
            return None;
        }
        nest.counters(function, definitions, header).into_iter().find_map(|counter| {
            let test = [test, test.swapped()].into_iter().find(|test| {
                test.left == counter.next.into() && nest.is_invariant(test.right, header)
            })?;
            let step = counter.step.constant().filter(|step| step.unsigned_abs() < 1 << 16)?;
            let step = if counter.op.wrapping() == BinaryOp::Sub { -step } else { step };
            let before = match (test.cond, step.signum()) {
                (Lt | Le, 1) => Lt,
                (Below | BelowEq, 1) => Below,
                (Gt | Ge, -1) => Gt,
                (Above | AboveEq, -1) => Above,
                _ => return None,
            };
            let args = nest.entry_args(function, header).to_vec();
            let (start, entry) = (args[counter.position], Target { label: *label, args });
            Some(Counted { test, before, start, step, entry, back: back.clone() })
        })
    }

    /// Makes the blocks that go between the `preheader` and the loop.
    fn unroll(
        self,
        function: &mut Function,
        header: BlockId,
        preheader: BlockId,
        rounds: usize,
    ) -> Vec<Block> {
        let mut blocks = function.first_rounds(&[header], preheader, rounds);
        let to = |label, jump: &Target| Target { label, args: jump.args.clone() };
        let [enough, rest] = ["enough", "rest"].map(|text| function.labels.fresh(text.into()));
        let (first, pos) = (blocks[0].label, blocks[0].end_pos);

        // The new loop's limit is nearer. If working that out wraps, the old loop does everything.
        let Test { ty, right: limit, .. } = self.test;
        let mut out = Builder::new(&mut function.vars);
        let near =
            out.binary(BinaryOp::Sub, ty, limit, Operand::Const((rounds as i64 - 1) * self.step));
        function.blocks[preheader].insts.append(&mut out.insts);
        let test = Test { cond: self.before, ty, left: near, right: limit };
        function.blocks[preheader].end =
            Terminator::Branch { test, then: enough.into(), otherwise: self.entry.clone() };
        let test = Test { left: self.start, right: near, ..self.test };
        let guard =
            Terminator::Branch { test, then: to(first, &self.entry), otherwise: self.entry };

        for round in 1..rounds {
            blocks[round - 1].end =
                Terminator::Jump { target: to(blocks[round].label, &self.back) };
        }
        let test = Test { right: near, ..self.test };
        let again =
            Terminator::Branch { test, then: to(first, &self.back), otherwise: rest.into() };
        let old_end = std::mem::replace(&mut blocks[rounds - 1].end, again);
        blocks.insert(0, Block::empty(enough, guard, pos));
        blocks.push(Block::empty(rest, old_end, pos));
        blocks
    }
}
