//! The runtime guards before the vector loop. If one fails, the scalar loop does all the
//! iterations.
//!
//! They test that the trip count is large enough, that no index will leave its bounds, and that the
//! arrays are far enough apart. This is also known as loop versioning.

use std::mem::{replace, take};

use super::shape::Evolution::Affine;
use super::writer::Writer;
use crate::lang::tac::BinaryOp::{Add, And, Mul, Shr, Sub};
use crate::lang::tac::Cond::{Above, AboveEq, Below, BelowEq, Ge, Gt, Le, Lt, Ne};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::Ty::{I32, I64};
use crate::lang::tac::{
    Access, Alias, AliasAnalysis, Block, CountedExit, Expr, InstKind, Operand, Terminator, Test,
    UnaryOp,
};

/// How far a counter may have to go. Within that, no sum of a guard overflows.
const MAX_DISTANCE: i64 = 1 << 31;
const MAX_STEP: u64 = 1 << 16;

/// The most pairs of arrays whose distance is tested.
const MAX_PAIRS: usize = 10;

const VECTOR_BYTES: i64 = 16;

/// A load that straddles two stores must wait until they reach the cache. By the time that the loop
/// has gone this many bytes further, they have.
const SETTLED_BYTES: i64 = 128;

impl Writer<'_> {
    /// Writes the guards, unless one is sure to fail. Gives the vector loop's trip count, in scalar
    /// iterations.
    pub fn guards(&mut self, aliases: &AliasAnalysis) -> Option<Operand> {
        let iterations = self.trip_count()?;
        self.guard_bounds(iterations)?;
        self.guard_dependences(aliases)?;
        Some(iterations)
    }

    fn require(&mut self, test: Test) -> Option<()> {
        if let Some(holds) = test.outcome() {
            return holds.then_some(());
        }
        let next = self.labels.fresh_like(self.next_label);
        let end = Terminator::Branch { test, then: next.into(), otherwise: self.old.entry.clone() };
        let empty = Block::empty(replace(&mut self.next_label, next), end, self.pos);
        self.blocks.push(Block { insts: take(&mut self.early), ..empty });
        Some(())
    }

    fn require_below(&mut self, left: Operand, right: Operand) -> Option<()> {
        self.require(Test { cond: Below, ty: I64, left, right })
    }

    /// The trip count, rounded down to a multiple of the vectorisation factor.
    fn trip_count(&mut self) -> Option<Operand> {
        let old = self.old;
        let CountedExit { test, stride, .. } = old.exit;
        let beyond = match (test.cond, stride.signum()) {
            (Lt | Below | Ne, 1) | (Gt | Above | Ne, -1) => 0,
            (Le | BelowEq, 1) | (Ge | AboveEq, -1) => 1,
            _ => return None,
        };
        let step = Some(stride.unsigned_abs())
            .filter(|it| it.is_power_of_two() && *it <= MAX_STEP)? as i64;
        let (first, limit) = (self.start(test.left), self.start(test.right));
        self.require(Test { left: first, right: limit, ..test })?;

        let (low, high) = if stride > 0 { (first, limit) } else { (limit, first) };
        let distance = self.binary(Sub, test.ty, high, low);
        let distance = self.widened(distance, test.ty);
        // A shorter loop would not repay the cost of the guards.
        let fewest_iterations = match old.interleave {
            1 => (2 * old.width()).min(VECTOR_BYTES * self.parts() as i64),
            _ => old.width(),
        };
        let surplus =
            self.binary(Add, I64, distance, Const(beyond - (fewest_iterations - 1) * step));
        self.require_below(surplus, Const(MAX_DISTANCE))?;

        // The division rounds up, and the iteration in which the test fails counts too.
        let mut iterations = self.binary(Add, I64, distance, Const(beyond + 2 * step - 1));
        if step > 1 {
            iterations = self.binary(Shr, I64, iterations, Const(step.trailing_zeros().into()));
        }
        Some(self.binary(And, I64, iterations, Const(-old.width())))
    }

    /// Whether a guard stands in for the check of this test.
    pub fn is_guarded(&self, Test { cond, ty, left, right }: Test) -> bool {
        let evolutions = [left, right].map(|it| self.old.evolution(it));
        matches!((cond, ty, evolutions), (Below, I32, [Affine(..=-1 | 1..), Affine(0)]))
    }

    /// An index has a constant stride, so it passes its check and does not wrap if that holds at
    /// both ends.
    fn guard_bounds(&mut self, iterations: Operand) -> Option<()> {
        let old = self.old;
        for inst in old.insts() {
            let (index, bias, length) = match inst.kind {
                InstKind::Check { test, .. } if self.is_guarded(test) => {
                    (test.left, 0, Some(test.right))
                }
                InstKind::Assign { value: Expr::Unary { op, operand }, .. } => match op {
                    UnaryOp::ZeroExtend => (operand, 0, None),
                    UnaryOp::SignExtend => (operand, I32.min(), None),
                    _ => continue,
                },
                _ => continue,
            };
            let Affine(stride @ (..=-1 | 1..)) = old.evolution(index) else { continue };
            let first = self.start(index);
            let first = self.binary(Add, I32, first, Const(bias));
            let first = self.widened(first, I32);
            let mut end = Const(1 << 32);
            if let Some(length) = length {
                let length = self.start(length);
                end = self.widened(length, I32);
                self.require_below(first, end)?;
            }
            let steps = self.binary(Add, I64, iterations, Const(-1));
            let distance = self.binary(Mul, I64, steps, Const(stride));
            let last = self.binary(Add, I64, first, distance);
            self.require_below(last, end)?;
        }
        Some(())
    }

    /// The dependence test. Each access now runs for several iterations before the next runs for
    /// any. That is wrong if the later one is ahead by less than a vector.
    fn guard_dependences(&mut self, aliases: &AliasAnalysis) -> Option<()> {
        let old = self.old;
        let accesses: Vec<_> =
            old.insts().filter_map(|it| Some((it.access()?, it.has_effect()))).collect();
        let mut tested = 0;
        for (position, &(later, later_stores)) in accesses.iter().enumerate() {
            let has_stride =
                |it: Access| matches!(old.evolution(it.address), Affine(stride) if stride != 0);
            if later_stores && !has_stride(later) {
                return None;
            }
            for &(earlier, earlier_stores) in &accesses[..position] {
                // The unsafe dependence distances lie strictly between these.
                let (behind, ahead) = match (earlier_stores, later_stores) {
                    (false, false) => continue,
                    // An inner loop runs each of the two after the other.
                    _ if old.blocks.len() > 1 => (-SETTLED_BYTES, SETTLED_BYTES),
                    (false, true) => (0, SETTLED_BYTES),
                    (true, false) => (-SETTLED_BYTES, VECTOR_BYTES),
                    (true, true) => (0, VECTOR_BYTES),
                };
                let [(base, from), (other_base, to)] =
                    [earlier, later].map(|it| old.definitions.base_and_offset(it.address));
                let store_overtakes = earlier_stores || old.blocks.len() > 1;
                if base != other_base && !self.may_meet([earlier, later], store_overtakes, aliases)
                {
                    continue;
                }
                if !(has_stride(earlier) && has_stride(later)) {
                    return None;
                }
                let distance = match base == other_base {
                    true if from == to => continue,
                    true => Const(to.wrapping_sub(from).wrapping_mul(old.direction)),
                    false => {
                        tested += 1;
                        self.distance(earlier.address, later.address)
                    }
                };
                let distance = self.binary(Add, I64, distance, Const(-behind - 1));
                self.require(Test {
                    cond: AboveEq,
                    ty: I64,
                    left: distance,
                    right: Const(ahead - behind - 1),
                })?;
                if tested > MAX_PAIRS {
                    return None;
                }
            }
        }
        Some(())
    }

    /// Whether the accesses may share a byte. A store gives memory a new class, so one that
    /// overtakes a moving access of another class may still destroy what that was to find.
    fn may_meet(
        &self,
        mut pair: [Access; 2],
        store_overtakes: bool,
        aliases: &AliasAnalysis,
    ) -> bool {
        let moves_in_class = |access: &Access| {
            matches!(access.alias, Alias::Class { .. })
                && self.old.evolution(access.address).stride() != Some(0)
        };
        if store_overtakes && pair.iter().all(moves_in_class) {
            pair[1].alias = pair[0].alias;
        }
        aliases.footprint(pair[0]).overlaps(&aliases.footprint(pair[1]))
    }

    /// The dependence distance: how far the second address is ahead of the first, in the loop's
    /// direction.
    fn distance(&mut self, first: Operand, second: Operand) -> Operand {
        let (first, second) = (self.start(first), self.start(second));
        let (low, high) = if self.old.direction > 0 { (first, second) } else { (second, first) };
        self.binary(Sub, I64, high, low)
    }
}
