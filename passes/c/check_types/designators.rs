//! Designators, which choose the part of an object that an item of its initialiser is for.
//!
//! With gcc's ranges, several parts have one value, which is evaluated once:
//!
//!     int a[3] = {[0 ... 2] = f()};    =>    a := {[0] = t = f(), [1] = t, [2] = t};
//!
//! A later item may replace any of them. So at first all hold just `t`, and when the initialiser
//! ends, the first that is left becomes the assignment.

use std::ops::RangeInclusive;

use super::drafts::Draft;
use super::initialisers::Path;
use super::{Checked, Checker, Evaluation};
use crate::framework::Span;
use crate::lang::c::jumping::Designator;
use crate::lang::c::typed::{Expr, ExprKind, Init};
use crate::lang::c::{Evaluator, Type};

/// A range, with the position in the path of the array that it is in.
type Range = (usize, RangeInclusive<u64>);
pub type Ranges = Vec<Range>;

/// The most values that the ranges of one item may stand for. Each takes memory while sic runs.
const MOST_REPEATS: u64 = 1 << 22;

impl Checker<'_> {
    /// The path to the last part that `designators` choose, and the ranges among them.
    pub(super) fn designated(
        &mut self,
        root: Type,
        designators: Vec<Designator>,
    ) -> Checked<(Path, Ranges)> {
        let (mut path, mut ranges, mut ty) = (Path::new(), Ranges::new(), root);
        for designator in designators {
            let span = match designator {
                Designator::Member { name, span } => {
                    path.extend(self.path_to(ty, name, span)?);
                    span
                }
                Designator::Index { index } => {
                    let (span, (first, last)) = (index.span, self.bounds(index)?);
                    let (first, last) =
                        (self.position(ty, first, span)?, self.position(ty, last, span)?);
                    self.require(first <= last, span, "this range is empty")?;
                    ranges.extend((first < last).then_some((path.len(), first..=last)));
                    path.push((ty, last));
                    span
                }
            };
            ty = self.part_at(root, &path, span)?;
        }
        Ok((path, ranges))
    }

    fn position(&mut self, array: Type, index: i128, span: Span) -> Checked<u64> {
        let position = u64::try_from(index).ok().filter(|_| array.element().is_some());
        position.ok_or_else(|| self.fail(span, format!("`{array}` has no element {index}")))
    }

    /// Puts `part` into `draft`, at `path` or at each path that the `ranges` make of it.
    pub(super) fn put(
        &mut self,
        mut part: Draft,
        draft: &mut Draft,
        path: &mut Path,
        ranges: &[Range],
        span: Span,
    ) -> Checked<()> {
        if ranges.is_empty() {
            *draft.at(path) = part;
            return Ok(());
        }
        let lengths =
            ranges.iter().map(|(_, range)| (range.end() - range.start()).saturating_add(1));
        if lengths.fold(part.item_count(), u64::saturating_mul) > MOST_REPEATS {
            return Err(
                self.fail(span, format!("a range may stand for at most {MOST_REPEATS} values"))
            );
        }
        self.share(&mut part);
        fill(draft, path, ranges, &part);
        Ok(())
    }

    /// Puts a variable in the place of each value in `draft` that is not a constant.
    fn share(&mut self, draft: &mut Draft) {
        match draft {
            _ if self.evaluation == Evaluation::BeforeRunning => {}
            Draft::Open(parts) => parts.values_mut().for_each(|part| self.share(part)),
            Draft::Done(init) => for_each_value(init, &mut |value| {
                let is_shared = matches!(&value.kind, ExprKind::Var { name } if self.repeated.contains_key(name));
                if !is_shared && !self.is_copyable(value) {
                    let local = self.additions.local(value.ty.value(), value.span);
                    if let ExprKind::Var { name } = local.kind {
                        self.repeated.insert(name, std::mem::replace(value, local));
                    }
                }
            }),
        }
    }

    fn is_copyable(&self, value: &Expr) -> bool {
        let evaluator = Evaluator { layouts: &self.layouts, known: None };
        matches!(value.kind, ExprKind::Str { .. })
            || (value.ty.is_arithmetic() && evaluator.value(value).is_some())
    }

    /// Turns the first use of each such variable into an assignment of its value.
    pub(super) fn assign_shared(&mut self, init: &mut Init) {
        if self.repeated.is_empty() {
            return;
        }
        for_each_value(init, &mut |value| {
            if let ExprKind::Var { name } = value.kind
                && let Some(shared) = self.repeated.remove(&name)
            {
                *value = value.take().assigned(shared);
            }
        });
    }
}

fn fill(draft: &mut Draft, path: &mut Path, ranges: &[Range], part: &Draft) {
    let Some(((position, range), inner)) = ranges.split_first() else {
        *draft.at(path) = part.clone();
        return;
    };
    for index in range.clone() {
        path[*position].1 = index;
        fill(draft, path, inner, part);
    }
}

fn for_each_value(init: &mut Init, visit: &mut impl FnMut(&mut Expr)) {
    match init {
        Init::Whole { value } => visit(value),
        Init::Parts { parts } => {
            parts.iter_mut().for_each(|part| for_each_value(&mut part.init, visit))
        }
    }
}
