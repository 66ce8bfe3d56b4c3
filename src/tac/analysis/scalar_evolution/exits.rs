//! What a loop's tests say about its affine values: how many iterations it has, its *trip count*,
//! and whether a counter can wrap.

use super::ScalarEvolution;
use crate::Cond::{Above, AboveEq, Below, BelowEq, Ge, Gt, Le, Lt};
use crate::{Cond, Counter, Function, Operand, Target, Terminator, Test};
use sic_core::analysis::BlockId;

/// How many dominators of a loop are searched for a test of a counter's start.
const MAX_GUARD_DISTANCE: usize = 8;

/// A branch that every iteration reaches, and that leaves the loop when an affine value passes a
/// limit.
#[derive(Clone)]
pub struct CountedExit {
    /// What holds if the loop goes on. On the left is the affine value, and on the right the limit.
    pub test: Test,
    /// The stride of that value. It is not 0.
    pub stride: i64,
    /// Where the branch leads if the test holds.
    pub stay: Target,
    /// Where it leads otherwise.
    pub leave: Target,
    /// How many iterations reach the branch if no other exit is taken, where that is a constant.
    pub trip_count: Option<u64>,
}

impl CountedExit {
    /// The strict comparison that says that the value is still before the limit, if the test is an
    /// inequality that the value moves towards failing.
    pub fn before_limit(&self) -> Option<Cond> {
        match (self.test.cond, self.stride > 0) {
            (Lt | Le, true) => Some(Lt),
            (Below | BelowEq, true) => Some(Below),
            (Gt | Ge, false) => Some(Gt),
            (Above | AboveEq, false) => Some(Above),
            _ => None,
        }
    }
}

impl ScalarEvolution<'_> {
    /// The branch that ends `block`, if it is a counted exit.
    pub fn counted_exit(&self, function: &Function, block: BlockId) -> Option<CountedExit> {
        let (test, stay, leave) = self.exit(function, block)?;
        let test = [test, test.swapped()].into_iter().find(|it| self.is_invariant(it.right))?;
        let stride = self.constant_stride(test.left).filter(|&stride| stride != 0)?;
        let ends = self.first_constant(test.left).zip(self.first_constant(test.right));
        let trip_count = ends.and_then(|(first, limit)| trip_count(test, first, stride, limit));
        Some(CountedExit { test, stride, stay: stay.clone(), leave: leave.clone(), trip_count })
    }

    /// If each whole iteration runs `block`, and it may leave the loop: the test that holds if the
    /// loop goes on, the jump that stays, and the jump that leaves.
    fn exit<'f>(
        &self,
        function: &'f Function,
        block: BlockId,
    ) -> Option<(Test, &'f Target, &'f Target)> {
        let Terminator::Branch { test, then, otherwise } = &function.blocks[block].end else {
            return None;
        };
        let (forest, own_loop) = (self.forest, self.forest.loops.innermost(self.header)?);
        let stays = |side: usize| {
            forest.enclosing_loops(forest.cfg.successors(block)[side]).any(|it| it == own_loop)
        };
        let exit = match (stays(0), stays(1)) {
            (true, false) => (*test, then, otherwise),
            (false, true) => (test.negated(), otherwise, then),
            _ => return None,
        };
        let mut latches = forest.latches(self.header);
        latches.all(|latch| forest.dominators.dominates(block, latch)).then_some(exit)
    }

    /// Whether the step of a counter never wraps, when that is read as signed or as unsigned.
    ///
    /// A step of 1 wraps only from the greatest value, and a step of -1 only from the least. The
    /// counter never has that value if it does not start with it, and if a test of the next value,
    /// such as `next < n`, ends the loop first.
    pub fn never_wraps(&self, function: &Function, counter: &Counter, is_signed: bool) -> bool {
        let Counter { param, position, op, next, .. } = *counter;
        if is_signed && op != op.wrapping() {
            return true;
        }
        let least = if is_signed { param.ty.min() } else { 0 };
        let (extreme, inequality) = match (self.constant_stride(param.var.into()), is_signed) {
            (Some(1), true) => (!least, Lt),
            (Some(1), false) => (!least, Below),
            (Some(-1), true) => (least, Gt),
            (Some(-1), false) => (least, Above),
            _ => return false,
        };
        let rules_out = |test: Test, value: Operand| {
            let Some(test) = [test, test.swapped()].into_iter().find(|it| it.left == value) else {
                return false;
            };
            test.cond == inequality
                || Test { left: extreme.into(), ..test }.outcome() == Some(false)
        };

        let (forest, start) =
            (self.forest, self.forest.entry_args(function, self.header)[position]);
        let dominators = |from| std::iter::successors(from, |&it| forest.dominators.parent(it));
        let mut guards = dominators(Some(forest.preheader(self.header)))
            .take(MAX_GUARD_DISTANCE)
            .filter_map(|it| function.test_on_entry(it, &forest.cfg, &forest.dominators));
        let starts_well = match start {
            Operand::Const(start) => start != extreme,
            Operand::Var(_) => guards.any(|test| rules_out(test, start)),
        };
        let mut exits = dominators(forest.latches(self.header).next())
            .take_while(|&it| it != forest.preheader(self.header))
            .filter_map(|it| self.exit(function, it));
        starts_well && exits.any(|(test, ..)| rules_out(test, next.into()))
    }
}

/// How many values are tested, from `first` on, up to and including the one that fails the `test`
/// against `limit`. It is `None` if the values would have to wrap to get there.
fn trip_count(Test { cond, ty, .. }: Test, first: i64, stride: i64, limit: i64) -> Option<u64> {
    let fails_after = |steps: u64| {
        !cond.holds(ty, ty.wrap(first.wrapping_add(stride.wrapping_mul(steps as i64))), limit)
    };
    if fails_after(0) {
        return Some(1);
    }
    let number = |value: i64| match cond {
        Below | BelowEq | Above | AboveEq => i128::from(ty.unsigned(value)),
        _ => i128::from(value),
    };
    let steps = u64::try_from((number(limit) - number(first)) / i128::from(stride)).ok()?;
    [steps, steps.checked_add(1)?].into_iter().find(|&it| fails_after(it))?.checked_add(1)
}
