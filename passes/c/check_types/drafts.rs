//! An initialiser while it is being read, when later items may still replace parts of it.
//!
//! With gcc's `[0 ... 9] = f()`, several parts have one value, which is evaluated once. Each gets a
//! variable in its place. The first of them that is left at the end also assigns that variable.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::initialisers::length_of;
use super::{Checker, Evaluation};
use crate::lang::c::typed::{Expr, ExprKind, Init, Part};
use crate::lang::c::{Evaluator, Type};

/// The ranges among an item's designators, each with its position in the path.
pub type Ranges = Vec<(usize, RangeInclusive<u64>)>;

#[derive(Clone)]
pub enum Draft {
    Done(Init),
    Open(BTreeMap<u64, Draft>),
}

impl Draft {
    /// The part at the end of `path`. What it overlaps is given up, as gcc has it.
    pub fn at(&mut self, path: &[(Type, u64)]) -> &mut Draft {
        let Some((&(ty, index), rest)) = path.split_first() else { return self };
        if let Draft::Done(init) = self {
            *self = Draft::Open(characters(init, ty).unwrap_or_default());
        }
        let Draft::Open(parts) = self else { unreachable!("it has just been opened") };
        if ty.as_record().is_some_and(|tag| tag.is_union) {
            parts.retain(|&other, _| other == index);
        }
        parts.entry(index).or_insert(Draft::Open(BTreeMap::new())).at(rest)
    }

    /// Puts a copy of `part` at each path that the `ranges` make of `path`, which ends as the last.
    pub fn fill(
        &mut self,
        path: &mut [(Type, u64)],
        ranges: &[(usize, RangeInclusive<u64>)],
        part: &Draft,
    ) {
        let Some(((position, range), inner)) = ranges.split_first() else {
            return *self.at(path) = part.clone();
        };
        for index in range.clone() {
            path[*position].1 = index;
            self.fill(path, inner, part);
        }
    }

    pub fn last_index(&self) -> u64 {
        match self {
            Draft::Open(parts) => parts.last_key_value().map_or(0, |(&index, _)| index),
            Draft::Done(Init::Parts { parts }) => parts.last().map_or(0, |part| part.index),
            Draft::Done(Init::Whole { .. }) => 0,
        }
    }

    pub fn finish(self) -> Init {
        let part = |(index, draft): (u64, Draft)| Part { index, init: draft.finish() };
        match self {
            Draft::Done(init) => init,
            Draft::Open(parts) => Init::Parts { parts: parts.into_iter().map(part).collect() },
        }
    }
}

/// The elements that a string gives to `array`, so that one of them can be replaced.
fn characters(init: &Init, array: Type) -> Option<BTreeMap<u64, Draft>> {
    let Init::Whole { value } = init else { return None };
    let Expr { kind: ExprKind::Str { value: text }, span, .. } = **value else { return None };
    let (element, bytes) = (array.element()?.bare(), text.to_vec());
    let units = bytes.chunks(element.as_integer()?.bytes() as usize);
    let drafts = units.map(|unit| {
        let value = unit.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte));
        Draft::Done(Init::Whole { value: Expr::int(value, element, span).into() })
    });
    Some((0..length_of(array).unwrap_or(u64::MAX)).zip(drafts).collect())
}

impl Checker<'_> {
    /// Puts a variable in the place of each value in `draft` that is not a constant.
    pub(super) fn share(&mut self, draft: &mut Draft) {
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

fn for_each_value(init: &mut Init, visit: &mut impl FnMut(&mut Expr)) {
    match init {
        Init::Whole { value } => visit(value),
        Init::Parts { parts } => {
            parts.iter_mut().for_each(|part| for_each_value(&mut part.init, visit))
        }
    }
}
