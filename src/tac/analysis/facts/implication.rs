//! Whether the tests that are known to hold decide another one. There are three arguments.
//!
//! - **The same operands.** Two integers can be ordered in just five ways: they are equal, or the
//!   first is less or greater as a signed number and less or greater as an unsigned one. So all
//!   that is known of a pair is a set of five bits, which each test narrows.
//! - **Constant bounds.** Tests against constants narrow an interval: `x < 5` implies `x < 10`.
//! - **Contradiction.** If `x & 15 == 3` holds, `x` is not 4, since 4 would fail that test.

use super::Known;
use crate::{BinaryOp, Cond, Expr, Operand, Range, Terminator, Test, Ty, Var};

impl Known<'_> {
    /// Whether `test` holds, if that is certain.
    pub fn outcome(self, test: Test) -> Option<bool> {
        let test = if test.left.var().is_some() { test } else { test.swapped() };
        let Test { cond, ty, left, right } = test;
        let Operand::Var(var) = left else { return test.outcome() };
        if left == right && !ty.is_float() {
            return Some(cond.holds(ty, 0, 0));
        }
        self.by_ordering(var, test).or_else(|| {
            let constant = right.constant().filter(|_| !ty.is_float())?;
            Range::outcome(cond, self.range(var, ty), Range::new(constant, constant)).or_else(
                || {
                    let is_equality = matches!(cond, Cond::Eq | Cond::Ne);
                    (is_equality && self.excludes(var, constant)).then_some(cond == Cond::Ne)
                },
            )
        })
    }

    /// The value of `operand`, if it is a constant or has been found equal to one.
    pub fn constant(self, operand: Operand) -> Option<i64> {
        let Operand::Var(var) = operand else { return operand.constant() };
        self.tests_of(var).filter(|it| it.cond == Cond::Eq).find_map(|it| it.right.constant())
    }

    /// The position of the target that `end` leads to, if that is certain. `read` says what stands
    /// for each of its operands here.
    pub fn certain_edge(
        self,
        end: &Terminator,
        read: impl Fn(Operand) -> Option<Operand>,
    ) -> Option<usize> {
        match *end {
            Terminator::Jump { .. } => Some(0),
            Terminator::Branch { test, .. } => {
                let test = Test { left: read(test.left)?, right: read(test.right)?, ..test };
                self.outcome(test).map(|holds| usize::from(!holds))
            }
            Terminator::Switch { value, ref cases, .. } => {
                let value = self.constant(read(value)?)?;
                Some(cases.binary_search_by_key(&value, |case| case.0).unwrap_or(cases.len()))
            }
            Terminator::Return { .. } | Terminator::Unreachable {} => None,
        }
    }

    fn by_ordering(self, var: Var, test: Test) -> Option<bool> {
        let same_pair = self.tests_of(var).filter(|fact| fact.right == test.right);
        let possible = same_pair.map(orderings_that_satisfy).reduce(|a, b| a & b)?;
        match possible & orderings_that_satisfy(test) {
            0 => Some(false),
            satisfying if satisfying == possible => Some(true),
            _ => None,
        }
    }

    fn range(self, var: Var, ty: Ty) -> Range {
        let definition = self.definition(var.into());
        match definition.and_then(|it| it.evaluate(ty, |it| self.constant(it))) {
            Some(value) => Range::new(value, value),
            None => self.narrowed(var, ty, Range::full(ty), |other| Range::of(ty, other)),
        }
    }

    /// The part of `range` in which `var` passes the tests that hold. `range_of` gives the range of
    /// what it is compared with.
    pub(crate) fn narrowed(
        self,
        var: Var,
        ty: Ty,
        range: Range,
        range_of: impl Fn(Operand) -> Range,
    ) -> Range {
        // The tests come nearest first, and are applied in the order in which the program made them.
        // If one cannot hold, the code never runs, and any range will do.
        let tests: Vec<Test> = self.related_tests(var).filter(|test| test.ty == ty).collect();
        tests.into_iter().rfold(range, |range, Test { cond, left, right, .. }| {
            match (self.definition(left), cond, right) {
                _ if left == var.into() => range.narrowed(cond, range_of(right)).unwrap_or(range),
                (
                    Some(Expr::Binary { op: BinaryOp::And, right: Operand::Const(mask), .. }),
                    Cond::Eq,
                    Operand::Const(0),
                ) => Range { low_zeros: mask.trailing_ones(), ..range },
                _ => range,
            }
        })
    }

    /// Whether something that is known would be false if `var` were `value`.
    fn excludes(self, var: Var, value: i64) -> bool {
        let read = |it: Operand| if it == var.into() { Some(value) } else { it.constant() };
        let holds = |Test { cond, ty, left, right }| {
            let left = read(left).or_else(|| self.definition(left)?.evaluate(ty, read))?;
            Some(cond.holds(ty, left, read(right)?))
        };
        let is_address =
            matches!(self.definition(var.into()), Some(Expr::Address { .. } | Expr::Object { .. }));
        (is_address && value == 0) || self.related_tests(var).any(|it| holds(it) == Some(false))
    }
}

/// One pair of values for each possible ordering: equal, or less or greater as signed and as
/// unsigned.
const ORDERINGS: [(i64, i64); 5] = [(0, 0), (0, 1), (1, 0), (-1, 0), (0, -1)];

/// The same for floats: equal, less, greater, and unordered by a NaN on either side.
const FLOAT_ORDERINGS: [(f64, f64); 5] =
    [(0., 0.), (0., 1.), (1., 0.), (f64::NAN, 0.), (0., f64::NAN)];

/// The orderings in which a test holds, one bit for each.
fn orderings_that_satisfy(Test { cond, ty, .. }: Test) -> u8 {
    let bits = |(left, right)| (ty.float_bits(left), ty.float_bits(right));
    let pairs = if ty.is_float() { FLOAT_ORDERINGS.map(bits) } else { ORDERINGS };
    pairs.iter().fold(0, |set, &(left, right)| set << 1 | u8::from(cond.holds(ty, left, right)))
}
