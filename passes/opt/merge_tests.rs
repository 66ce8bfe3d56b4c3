//! Branch merging: makes one branch of the two in `a || b` or `a && b`.
//!
//!     if (c < 48) goto no    =>    t = c - 48
//!     if (c > 57) goto no          if (t >u 9) goto no
//!
//! Two constant bounds on one value become one unsigned comparison, as here (Warren, "Hacker's
//! Delight", chapter 4). Two tests against zero become one test of both values' bits:
//! `a < 0 || b < 0` is `(a | b) < 0`. Any other two tests are both computed only where they guard
//! so little code that `convert-ifs` can then remove the branch altogether.

use crate::analysis::{BlockId, Cfg};
use crate::framework::{Context, FunctionPass, Table};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    BinaryOp, Block, Builder, Cond, Expr, Function, Inst, Label, Ssa, Target, Terminator, Test, Ty,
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
        let (cfg, ids) = (function.cfg(), function.block_ids());
        let mut merged = 0;
        for &id in cfg.reverse_postorder().iter().rev() {
            let Some(pair) = self.pair_at(id, &function, &cfg, &ids) else { continue };
            let mut insts = function.blocks[pair.second].insts.clone();
            let range = outside_range(pair.tests).filter(|_| insts.is_empty());
            let is_free = range.is_some() || shared_bits(pair.tests).is_some();
            if !(is_free || (self.guards && self.guards_little(&pair, &function, &ids))) {
                continue;
            }
            insts.iter_mut().for_each(Inst::allow_wrapping);
            let mut out = Builder::new(&mut function.vars);
            (out.insts, out.pos) = (insts, function.blocks[id].end_pos);
            let test = either(pair.tests, range, &mut out);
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

/// The least and the greatest value, if the tests ask whether one value lies outside them.
fn outside_range([first, second]: [Test; 2]) -> Option<(i64, i64)> {
    let bounds = |low: Test, high: Test| {
        let least = match (low.cond, low.right) {
            (Cond::Lt, Const(bound)) => bound,
            (Cond::Le, Const(bound)) => bound.checked_add(1)?,
            _ => return None,
        };
        let greatest = match (high.cond, high.right) {
            (Cond::Gt, Const(bound)) => bound,
            (Cond::Ge, Const(bound)) => bound.checked_sub(1)?,
            _ => return None,
        };
        (least <= greatest && (low.ty, low.left) == (high.ty, high.left))
            .then_some((least, greatest))
    };
    bounds(first, second).or(bounds(second, first))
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

fn either(tests: [Test; 2], range: Option<(i64, i64)>, out: &mut Builder) -> Test {
    let Test { ty, left, .. } = tests[0];
    if let Some((least, greatest)) = range {
        let left = out.binary(BinaryOp::Sub, ty, left, Const(least));
        let right = Const(ty.wrap(greatest.wrapping_sub(least)));
        Test { cond: Cond::Above, ty, left, right }
    } else if let Some(op) = shared_bits(tests) {
        Test { left: out.binary(op, ty, left, tests[1].left), ..tests[0] }
    } else {
        let [first, second] = tests.map(|test| match test == Test::is_true(test.left) {
            true => test.left,
            false => out.value(Ty::I32, Expr::Compare { test }),
        });
        Test::is_true(out.binary(BinaryOp::Or, Ty::I32, first, second))
    }
}
