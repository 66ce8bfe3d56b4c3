//! Branch merging: makes one branch of the two in `a || b` or `a && b`.
//!
//!     if (c < 48) goto no    =>    t = c - 48
//!     if (c > 57) goto no          if (t >u 9) goto no
//!
//! Two comparisons of one value with constants become one, as here, if together they test for an
//! interval (Warren, "Hacker's Delight", chapter 4), or for two constants that differ in one bit.
//! That also goes for comparisons that are joined by `&` or `|`. A longer chain becomes the test of
//! one bit in a mask. Two tests against zero become one test of both values' bits: `a < 0 || b < 0`
//! is `(a | b) < 0`. Any other two tests are both computed only where they guard so little code that
//! `convert-ifs` can then remove the branch altogether.

mod bit_tests;
mod intervals;

use intervals::Interval;

use crate::analysis::{BlockId, Cfg};
use crate::framework::{Context, FunctionPass, Table};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Block, Builder, Cond, Definitions, Expr, Function, Inst, InstKind, Label, Ssa,
    Target, Terminator, Test, Ty,
};

#[sic::pass(known_as("branch merging", "range-test optimisation"))]
pub struct MergeTests {
    /// The most instructions between the two branches, and again behind them.
    #[default(3)]
    size: usize,
    /// Whether to merge those other tests, which pays only if `convert-ifs` follows.
    #[default(true)]
    guards: bool,
}

impl FunctionPass for MergeTests {
    const NAME: &str = "merge-tests";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, cx: &Context) -> Ssa {
        if function.blocks.len() == 1 && function.insts().all(|inst| inst.test().is_none()) {
            return Ssa(function);
        }
        let definitions = Definitions::new(&function);
        let mut merged = merge_truth_values(&mut function, &definitions);
        merged += bit_tests::make(&mut function, &definitions);
        let (cfg, ids) = (function.cfg(), function.block_ids());
        // For each block, the values for which its branch is taken.
        let interval = |block: &Block| Interval::of(block.end.test()?, &definitions);
        let mut intervals: Vec<_> = function.blocks.iter().map(interval).collect();
        for &id in cfg.reverse_postorder().iter().rev() {
            let Some(pair) = self.pair_at(id, &function, &cfg, &ids) else { continue };
            let mut insts = function.blocks[pair.second].insts.clone();
            let on_side = |block: BlockId, test| {
                let is_negated = function.blocks[block].end.test() != Some(test);
                intervals[block].map(|it| if is_negated { it.complement() } else { it })
            };
            let both = on_side(id, pair.tests[0]).zip(on_side(pair.second, pair.tests[1]));
            let both = both.filter(|(it, _)| insts.iter().all(|inst| is_offset(inst, *it)));
            let union = both.and_then(|(first, second)| first.union(second));
            let twins = both.filter(|&(first, second)| differ_in_one_bit(first, second));
            let is_free = union.is_some() || twins.is_some() || shared_bits(pair.tests).is_some();
            if !(is_free || (self.guards && self.guards_little(&pair, &function, &ids))) {
                continue;
            }
            insts.iter_mut().for_each(Inst::allow_wrapping);
            let mut out = Builder::new(&mut function.vars);
            (out.insts, out.pos) = (insts, function.blocks[id].end_pos);
            let test = match (union, twins) {
                (Some(union), _) => union.test(&mut out),
                (_, Some((Interval { value, ty, first, .. }, other))) => {
                    let left = out.binary(BinaryOp::Or, ty, value, Const(first ^ other.first));
                    Test::new(Cond::Eq, ty, left, first | other.first)
                }
                _ => either(pair.tests, &mut out),
            };
            intervals[id] = union;
            let block = &mut function.blocks[id];
            block.insts.append(&mut out.insts);
            block.end = Terminator::Branch { test, then: pair.shared, otherwise: pair.other };
            merged += 1;
        }
        if merged > 0 {
            function.remove_unreachable_blocks();
        }
        cx.count("tests merged", merged);
        Ssa(function)
    }
}

/// Two branches in a row, which lead to `shared` if either test holds, and else to `other`.
struct Pair {
    tests: [Test; 2],
    second: BlockId,
    shared: Target,
    other: Target,
}

/// A branch on integers as it is written, and with its test negated: each time the test, the target
/// if it holds, and the other target.
fn readings(end: &Terminator) -> impl Iterator<Item = (Test, &Target, &Target)> {
    let both = match end {
        Terminator::Branch { test, then, otherwise } if !test.ty.is_float() => {
            Some([(*test, then, otherwise), (test.negated(), otherwise, then)])
        }
        _ => None,
    };
    both.into_iter().flatten()
}

impl MergeTests {
    fn is_small(&self, block: &Block) -> bool {
        block.params.is_empty()
            && block.insts.len() <= self.size
            && block.insts.iter().all(Inst::is_cheap)
    }

    fn pair_at(
        &self,
        id: BlockId,
        function: &Function,
        cfg: &Cfg,
        ids: &Table<Label, BlockId>,
    ) -> Option<Pair> {
        readings(&function.blocks[id].end).find_map(|(first, shared, next)| {
            let second = ids[next.label];
            let block = &function.blocks[second];
            if cfg.predecessors(second).len() != 1 || !self.is_small(block) {
                return None;
            }
            let (test, _, other) = readings(&block.end).find(|(_, target, _)| *target == shared)?;
            Some(Pair {
                tests: [first, test],
                second,
                shared: shared.clone(),
                other: other.clone(),
            })
        })
    }

    /// Whether the two paths meet again at once, or after a small block.
    fn guards_little(&self, pair: &Pair, function: &Function, ids: &Table<Label, BlockId>) -> bool {
        let [shared, other] = [&pair.shared, &pair.other].map(|target| {
            let block = &function.blocks[ids[target.label]];
            match &block.end {
                Terminator::Jump { target: next } if self.is_small(block) => {
                    [target.label, next.label]
                }
                _ => [target.label; 2],
            }
        });
        shared.iter().any(|label| other.contains(label))
    }
}

/// Makes one comparison of each `&` or `|` of two that test for an interval, and counts them.
fn merge_truth_values(function: &mut Function, definitions: &Definitions) -> usize {
    let interval = |operand| match definitions.of(operand)? {
        Expr::Compare { test } => Interval::of(test, definitions),
        _ => None,
    };
    let merged = |inst: &Inst| match inst.kind {
        InstKind::Assign {
            dest, value: Expr::Binary { op: BinaryOp::Or, left, right }, ..
        } => Some((dest, interval(left)?.union(interval(right)?)?)),
        InstKind::Assign {
            dest, value: Expr::Binary { op: BinaryOp::And, left, right }, ..
        } => {
            let neither = interval(left)?.complement().union(interval(right)?.complement())?;
            Some((dest, neither.complement()))
        }
        _ => None,
    };
    let (mut out, mut count) = (Builder::new(&mut function.vars), 0);
    for block in &mut function.blocks {
        if block.insts.iter().all(|inst| merged(inst).is_none()) {
            continue;
        }
        for mut inst in block.insts.drain(..) {
            if let Some((dest, interval)) = merged(&inst) {
                out.pos = inst.pos;
                let test = interval.test(&mut out);
                inst = Inst::assign(dest, Ty::I32, Expr::Compare { test }, inst.pos);
                count += 1;
            }
            out.insts.push(inst);
        }
        block.insts.append(&mut out.insts);
    }
    count
}

/// Whether `inst` only shifts the value that `interval` tests, as a part of such a test.
fn is_offset(inst: &Inst, interval: Interval) -> bool {
    let InstKind::Assign { value: Expr::Binary { op, left, right: Const(_) }, .. } = inst.kind
    else {
        return false;
    };
    matches!(op.wrapping(), BinaryOp::Add | BinaryOp::Sub) && left == interval.value
}

/// Whether they test one value for two constants such as `'E'` and `'e'`.
fn differ_in_one_bit(a: Interval, b: Interval) -> bool {
    (a.value, a.span, b.span) == (b.value, 0, 0)
        && a.ty.unsigned(a.first ^ b.first).is_power_of_two()
}

/// The operator that makes one value of two, on which the same test holds if it does on either.
fn shared_bits([first, second]: [Test; 2]) -> Option<BinaryOp> {
    let is_alike = Test { left: first.left, ..second } == first;
    match (first.cond, first.right) {
        (Cond::Lt | Cond::Ne, Const(0)) if is_alike => Some(BinaryOp::Or),
        (Cond::Ge, Const(0)) if is_alike => Some(BinaryOp::And),
        _ => None,
    }
}

fn either(tests: [Test; 2], out: &mut Builder) -> Test {
    let Test { ty, left, .. } = tests[0];
    if let Some(op) = shared_bits(tests) {
        Test { left: out.binary(op, ty, left, tests[1].left), ..tests[0] }
    } else {
        let [first, second] = tests.map(|test| match test == Test::is_true(test.left) {
            true => test.left,
            false => out.value(Ty::I32, Expr::Compare { test }),
        });
        Test::is_true(out.binary(BinaryOp::Or, Ty::I32, first, second))
    }
}
