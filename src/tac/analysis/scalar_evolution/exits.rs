//! What a loop's tests say about its affine values: how many iterations it has, its *trip count*,
//! and whether a counter can wrap.

use rustc_hash::FxHashMap;

use super::ScalarEvolution;
use crate::Cond::{Above, AboveEq, Below, BelowEq, Ge, Gt, Le, Lt};
use crate::{Cond, Counter, Facts, Function, InstKind, Operand, Target, Terminator, Test, Var};
use sic_core::analysis::BlockId;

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

    /// Runs an innermost loop on those of its values that are constants, until they decide an exit.
    /// So the counter need not be affine: it may double, say. Gives the trip count, unless it is
    /// over `iterations`, or the instructions and blocks that do not fold come to more than `size`.
    pub fn evaluated_trip_count(
        &self,
        function: &Function,
        body: &[BlockId],
        iterations: usize,
        mut size: usize,
    ) -> Option<usize> {
        let header = &function.blocks[self.header];
        let latches = self.forest.latches(self.header);
        let jumps = latches.flat_map(|latch| function.blocks[latch].end.targets());
        let jumps: Vec<&Target> = jumps.filter(|it| it.label == header.label).collect();
        let entry_args = self.forest.entry_args(function, self.header);
        let mut args: Vec<Option<i64>> = entry_args.iter().map(|arg| arg.constant()).collect();
        for count in 1..=iterations {
            let params = header.params.iter().zip(&args);
            let mut known: FxHashMap<Var, i64> =
                params.filter_map(|(param, &arg)| Some((param.var, arg?))).collect();
            let read = |known: &FxHashMap<Var, i64>, operand: Operand| {
                operand.constant().or_else(|| known.get(&operand.var()?).copied())
            };
            let mut is_counted = false;
            for &id in body {
                for inst in &function.blocks[id].insts {
                    if let InstKind::Assign { dest, ty, value } = inst.kind
                        && let Some(value) = value.evaluate(ty, |it| read(&known, it))
                    {
                        known.insert(dest, value);
                    } else {
                        size = size.checked_sub(1)?;
                    }
                }
                let stays = self.exit(function, id).and_then(|(test, ..)| {
                    let (left, right) = (read(&known, test.left)?, read(&known, test.right)?);
                    Some(test.cond.holds(test.ty, left, right))
                });
                match stays {
                    Some(false) => return Some(count),
                    Some(true) => is_counted = true,
                    None => size = size.checked_sub(1)?,
                }
            }
            if !is_counted {
                return None;
            }
            for (position, arg) in args.iter_mut().enumerate() {
                let mut given = jumps.iter().map(|jump| read(&known, jump.args[position]));
                *arg = given.next()?.filter(|&first| given.all(|it| it == Some(first)));
            }
        }
        None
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
    pub fn never_wraps(
        &self,
        function: &Function,
        facts: &Facts,
        counter: &Counter,
        is_signed: bool,
    ) -> bool {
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
        let before_loop = facts.on_edge(function, forest.preheader(self.header), 0);
        let starts_well = match start {
            Operand::Const(start) => start != extreme,
            Operand::Var(var) => before_loop.tests_of(var).any(|test| rules_out(test, start)),
        };
        let latch = forest.latches(self.header).next();
        let mut exits = std::iter::successors(latch, |&it| forest.dominators.parent(it))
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
