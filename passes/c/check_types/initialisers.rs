//! Finds which part of an object each value of an initialiser is for.
//!
//! Braces may be left out, and a designator may move anywhere, even back to a part that has a
//! value. The walk keeps a path from the braces that it is in to the part that comes next.

use std::collections::BTreeMap;

use super::{Checked, Checker, Evaluation, written};
use crate::framework::Span;
use crate::lang::c::jumping::{Designator, Initialiser, Item};
use crate::lang::c::typed::{Expr, ExprKind, Init, Part};
use crate::lang::c::{Kind, Type, rules};

/// Aggregates from the outermost in, each with the position that is taken in it.
type Path = Vec<(Type, u64)>;

/// An initialiser that later items may still change.
enum Draft {
    Done(Init),
    Open(BTreeMap<u64, Draft>),
}

impl Checker<'_> {
    /// Checks the initialiser of an object of type `ty`, and gives an array its length if it has none.
    pub(super) fn initialiser(&mut self, ty: &mut Type, init: Initialiser) -> Checked<Init> {
        let span = span_of(&init);
        if ty.has_variable_size() {
            return self.variable_initialiser(&init, span);
        }
        self.size(ty.element().unwrap_or(*ty), span)?;
        let init = match init {
            Initialiser::Value { value } => {
                self.value(*value).and_then(|it| self.whole(*ty, it))?
            }
            Initialiser::Braces { items, .. } => self.braces(*ty, items, span)?,
        };
        let init = init.finish();
        if let Kind::Array(element, None) = ty.kind() {
            *ty = element.array(match &init {
                Init::Whole { value } => length_of(value.ty),
                Init::Parts { parts } => parts.last().map(|part| part.index + 1),
            });
        }
        self.size(*ty, span).map(|_| init)
    }

    /// One value for all of an object.
    fn whole(&mut self, ty: Type, mut value: Expr) -> Checked<Draft> {
        if ty.element().is_none() {
            self.require_assignable(&value, ty)?;
        } else if !is_string_for(ty, &value) {
            return Err(self.wanted(&format!("braces for `{ty}`"), &value));
        } else if length_of(ty).is_some_and(|room| Some(room + 1) < length_of(value.ty)) {
            self.warner.violation(value.span, format!("this string does not fit in `{ty}`"));
        }
        if self.evaluation == Evaluation::BeforeRunning {
            if ty.is_scalar() {
                self.check_overflow(&value);
                self.fold(&mut value);
            } else if let Some(init) = self.contents(&value) {
                return Ok(Draft::Done(init));
            }
        }
        Ok(Draft::Done(match value.kind {
            ExprKind::Literal { init } if ty.as_record().is_some() => init,
            _ => Init::Whole { value: value.into() },
        }))
    }

    fn braces(&mut self, ty: Type, items: Vec<Item>, span: Span) -> Checked<Draft> {
        let mut draft = Draft::Open(BTreeMap::new());
        // A scalar has no parts, so its path is empty.
        let mut path: Path = self.next_part(ty, 0).map(|first| (ty, first)).into_iter().collect();
        let mut is_full = false;
        self.require(!items.is_empty(), span, "braces cannot be empty")?;
        for (position, Item { designators, init }) in items.into_iter().enumerate() {
            let span = span_of(&init);
            let may_be_whole = position == 0 && designators.is_empty();
            if !designators.is_empty() {
                path = self.designated(ty, designators)?;
            } else if is_full {
                self.warner.violation(span, format!("there are too many values for `{ty}`"));
                if let Initialiser::Value { value } = init {
                    self.evaluated(Evaluation::Never, |this| this.value(*value))?;
                }
                continue;
            }
            let part = match init {
                Initialiser::Braces { items, .. } => {
                    let part = self.part_at(ty, &path, span)?;
                    self.braces(part, items, span)?
                }
                Initialiser::Value { value } => {
                    let value = self.value(*value)?;
                    if may_be_whole && is_string_for(ty, &value) {
                        path.clear();
                    }
                    let part = self.descend(ty, &mut path, &value)?;
                    self.whole(part, value)?
                }
            };
            *draft.at(&path) = part;
            self.advance(&mut path);
            is_full = path.is_empty();
        }
        Ok(draft)
    }

    /// Opens the braces that were left out before `value`, and returns the type that it is for.
    fn descend(&mut self, root: Type, path: &mut Path, value: &Expr) -> Checked<Type> {
        loop {
            let ty = self.part_at(root, path, value.span)?;
            match self.next_part(ty, 0) {
                Some(first)
                    if !is_string_for(ty, value)
                        && (ty.element().is_some() || ty.bare() != value.ty.bare()) =>
                {
                    path.push((ty, first));
                }
                _ => return Ok(ty),
            }
        }
    }

    fn part_at(&mut self, root: Type, path: &Path, span: Span) -> Checked<Type> {
        let Some(&(aggregate, index)) = path.last() else { return Ok(root) };
        let part = self.layouts.part(aggregate, index).map(|(ty, _)| ty);
        let part =
            part.ok_or_else(|| self.fail(span, format!("`{aggregate}` has no element {index}")))?;
        let is_flexible = part.element().is_some() && length_of(part).unwrap_or(0) == 0;
        self.require(
            !is_flexible,
            span,
            "a member that is an array of no length cannot be initialised",
        )?;
        Ok(part)
    }

    /// The first position, at or after `from`, that takes a value.
    fn next_part(&self, ty: Type, from: u64) -> Option<u64> {
        match ty.kind() {
            Kind::Array(_, length) => length.is_none_or(|length| from < length).then_some(from),
            Kind::Record(tag) if !tag.is_union || from == 0 => {
                let fields = &self.layouts.get(ty)?.fields;
                (from..fields.len() as u64).find(|&index| !fields[index as usize].is_padding())
            }
            _ => None,
        }
    }

    fn advance(&self, path: &mut Path) {
        while let Some((ty, index)) = path.pop() {
            if let Some(next) = self.next_part(ty, index + 1) {
                return path.push((ty, next));
            }
        }
    }

    fn designated(&mut self, root: Type, designators: Vec<Designator>) -> Checked<Path> {
        let (mut path, mut ty) = (Vec::new(), root);
        for designator in designators {
            let span = match designator {
                Designator::Member { name, span } => {
                    path.extend(self.path_to(ty, name, span)?);
                    span
                }
                Designator::Index { index } => {
                    let (span, index) = (index.span, self.constant(index)?);
                    let position = u64::try_from(index).ok().filter(|_| ty.element().is_some());
                    path.push((
                        ty,
                        position.ok_or_else(|| {
                            self.fail(span, format!("`{ty}` has no element {index}"))
                        })?,
                    ));
                    span
                }
            };
            ty = self.part_at(root, &path, span)?;
        }
        Ok(path)
    }
}

impl Draft {
    /// The part at the end of `path`. What it overlaps is given up, as gcc has it.
    fn at(&mut self, path: &[(Type, u64)]) -> &mut Draft {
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

    fn finish(self) -> Init {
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

fn is_string_for(array: Type, value: &Expr) -> bool {
    let (Some(element), Some(unit)) = (array.element(), value.ty.element()) else { return false };
    let is_character = element.as_integer().is_some_and(|which| which.width() == 8);
    let suits = rules::are_compatible(element.bare(), unit.bare())
        || (is_character && unit.bare() == Type::CHAR);
    suits && matches!(value.kind, ExprKind::Str { .. })
}

fn length_of(array: Type) -> Option<u64> {
    if let Kind::Array(_, length) = array.kind() { length } else { None }
}

fn span_of(init: &written::Initialiser) -> Span {
    match init {
        Initialiser::Value { value } => value.span,
        Initialiser::Braces { span, .. } => *span,
    }
}
