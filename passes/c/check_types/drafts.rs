//! An initialiser while it is being read, when later items may still replace parts of it.

use std::collections::BTreeMap;

use super::initialisers::length_of;
use crate::lang::c::Type;
use crate::lang::c::typed::{Expr, ExprKind, Init, Part};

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

    /// The position of its last element, if it has any. A string counts as one.
    pub fn last_index(&self) -> Option<u64> {
        match self {
            Draft::Open(parts) => parts.keys().next_back().copied(),
            Draft::Done(Init::Parts { parts }) => parts.last().map(|part| part.index),
            Draft::Done(Init::Whole { .. }) => Some(0),
        }
    }

    /// How many items it has come from, at any depth.
    pub fn item_count(&self) -> u64 {
        match self {
            Draft::Open(parts) => parts.values().map(Draft::item_count).sum::<u64>().max(1),
            Draft::Done(_) => 1,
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
