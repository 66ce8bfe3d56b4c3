//! Finds which part of an object each value of an initialiser is for.
//!
//! Braces may be left out, and a designator may move anywhere, even back to a part that has a
//! value. The walk keeps a path from the braces that it is in to the part that comes next.

use std::collections::BTreeMap;

use super::drafts::{Draft, Ranges};
use super::{Checked, Checker, Evaluation, written};
use crate::framework::Span;
use crate::lang::c::jumping::{Designator, Initialiser, Item};
use crate::lang::c::typed::{Expr, ExprKind, Init};
use crate::lang::c::{Kind, Type, Warning, rules};

/// Aggregates from the outermost in, each with the position that is taken in it.
type Path = Vec<(Type, u64)>;

/// The most elements that the ranges of one item may cover. Each takes memory while sic runs.
const MOST_REPEATS: u64 = 1 << 22;

/// The most bytes that a flexible array member may be given.
const MOST_FLEXIBLE_BYTES: u64 = 1 << 26;

impl Checker<'_> {
    /// Checks the initialiser of an object of type `ty`, and gives an array its length if it has none.
    /// A variable that asks for it gets the type of its value.
    pub(super) fn initialiser(&mut self, ty: &mut Type, init: Initialiser) -> Checked<Init> {
        self.object_initialiser(ty, init, false)
    }

    /// The same for a static variable, which may be made longer to hold a flexible array member.
    pub(super) fn static_initialiser(&mut self, ty: &mut Type, init: Initialiser) -> Checked<Init> {
        self.object_initialiser(ty, init, true)
    }

    fn object_initialiser(
        &mut self,
        ty: &mut Type,
        init: Initialiser,
        may_grow: bool,
    ) -> Checked<Init> {
        let span = span_of(&init);
        if ty.has_variable_size() {
            return self.variable_initialiser(&init, span);
        }
        let init = match init {
            Initialiser::Value { value } => {
                let value = self.value(*value)?;
                if ty.is_inferred() {
                    let own = if value.ty.enum_tag().is_some() {
                        value.ty.unqualified()
                    } else {
                        value.ty.value()
                    };
                    *ty = own.qualified(ty.qualifiers());
                }
                self.size(ty.element().unwrap_or(*ty), span)?;
                self.whole(*ty, value)?
            }
            Initialiser::Braces { items, .. } => {
                self.size(ty.element().unwrap_or(*ty), span)?;
                self.braces(*ty, items, may_grow, span)?
            }
        };
        let mut init = init.finish();
        self.assign_shared(&mut init);
        if let Kind::Array(element, None) = ty.kind() {
            *ty = element.array(match &init {
                Init::Whole { value } => length_of(value.ty),
                Init::Parts { parts } => Some(parts.last().map_or(0, |part| part.index + 1)),
            });
        }
        self.size(*ty, span).map(|_| init)
    }

    /// One value for all of an object.
    fn whole(&mut self, ty: Type, mut value: Expr) -> Checked<Draft> {
        if self.is_literal_for(ty, &value)
            && let ExprKind::Literal { init } = value.kind
        {
            if ty.element().is_some() {
                self.warner.extension(value.span, "in ISO C a literal cannot initialise an array");
            }
            return Ok(Draft::Done(init));
        } else if ty.element().is_none() {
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
        Ok(Draft::Done(Init::Whole { value: value.into() }))
    }

    /// Whether `value` is a compound literal whose own initialiser can serve for an object of type `ty`.
    fn is_literal_for(&self, ty: Type, value: &Expr) -> bool {
        matches!(value.kind, ExprKind::Literal { .. })
            && !ty.is_scalar()
            && (ty.as_record().is_some() || self.evaluation == Evaluation::BeforeRunning)
            && rules::are_compatible(ty.unqualified(), value.ty.unqualified())
    }

    fn braces(&mut self, ty: Type, items: Vec<Item>, may_grow: bool, span: Span) -> Checked<Draft> {
        if items.is_empty() && ty.is_scalar() {
            return Ok(Draft::Done(zero(ty, span)));
        }
        let mut draft = Draft::Open(BTreeMap::new());
        // A scalar has no parts, so its path is empty.
        let mut path: Path = self.next_part(ty, 0).map(|first| (ty, first)).into_iter().collect();
        let mut is_full = false;
        for (position, Item { designators, init }) in items.into_iter().enumerate() {
            let span = span_of(&init);
            let may_be_whole = position == 0 && designators.is_empty();
            let mut ranges = Ranges::new();
            if !designators.is_empty() {
                (path, ranges) = self.designated(ty, designators)?;
            } else if is_full {
                self.warner.violation(span, format!("there are too many values for `{ty}`"));
                if let Initialiser::Value { value } = init {
                    self.evaluated(Evaluation::Never, |this| this.value(*value))?;
                }
                continue;
            }
            let mut part = match init {
                Initialiser::Braces { items, .. } => {
                    let part = self.part_at(ty, &path, span)?;
                    self.braces(part, items, false, span)?
                }
                Initialiser::Value { value } => {
                    let value = self.value(*value)?;
                    if may_be_whole && is_string_for(ty, &value) {
                        path.clear();
                    }
                    let part = self.descend(ty, &mut path, &value)?;
                    if self.layouts.size(part) == Some(0) && part.bare() != value.ty.bare() {
                        self.warner.warn(
                            Warning::VIOLATION,
                            span,
                            format!("there are too many values for `{part}`"),
                        );
                        Draft::Open(BTreeMap::new())
                    } else {
                        self.whole(part, value)?
                    }
                }
            };
            if !matches!(&part, Draft::Open(parts) if parts.is_empty()) {
                self.require_room(&path, &part, may_grow, span)?;
            } else if is_flexible(self.part_at(ty, &path, span)?) {
                self.advance(&mut path);
                is_full = path.is_empty();
                continue;
            }
            if ranges.is_empty() {
                *draft.at(&path) = part;
            } else {
                self.share(&mut part);
                draft.fill(&mut path, &ranges, &part);
            }
            self.advance(&mut path);
            is_full = path.is_empty();
        }
        Ok(draft)
    }

    /// Only the variable's own last member may be a flexible array that is given values.
    fn require_room(
        &mut self,
        path: &Path,
        part: &Draft,
        may_grow: bool,
        span: Span,
    ) -> Checked<()> {
        let members = path
            .iter()
            .enumerate()
            .filter(|(_, step)| self.layouts.get(step.0).is_some_and(|it| it.is_flexible));
        let mut types = members
            .filter_map(|(depth, &(ty, index))| Some((depth, self.layouts.part(ty, index)?.0)));
        let Some((depth, array)) = types.find(|&(_, ty)| is_flexible(ty)) else { return Ok(()) };
        let message =
            "a flexible array can be initialised only as the last member of a static variable";
        self.require(may_grow && depth == 0, span, message)?;
        self.warner.extension(span, "in ISO C a flexible array member cannot be initialised");
        let last = path.get(1).map_or_else(|| part.last_index(), |step| step.1);
        let fits = self
            .layouts
            .part(array, last)
            .is_some_and(|(_, spot)| spot.offset < MOST_FLEXIBLE_BYTES);
        self.require(fits, span, "a flexible array member may be given at most 64 MiB")
    }

    /// Opens the braces that were left out before `value`, and returns the type that it is for.
    fn descend(&mut self, root: Type, path: &mut Path, value: &Expr) -> Checked<Type> {
        loop {
            let ty = self.part_at(root, path, value.span)?;
            match self.next_part(ty, 0) {
                Some(first)
                    if !is_string_for(ty, value)
                        && !self.is_literal_for(ty, value)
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
        part.ok_or_else(|| self.fail(span, format!("`{aggregate}` has no element {index}")))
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

    fn designated(&mut self, root: Type, designators: Vec<Designator>) -> Checked<(Path, Ranges)> {
        let (mut path, mut ty) = (Vec::new(), root);
        let (mut ranges, mut repeats) = (Ranges::new(), 1_u64);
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
                    repeats = repeats.saturating_mul((last - first).saturating_add(1));
                    if repeats > MOST_REPEATS {
                        return Err(self.fail(
                            span,
                            format!("a range may cover at most {MOST_REPEATS} elements"),
                        ));
                    }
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
}

fn is_string_for(array: Type, value: &Expr) -> bool {
    let (Some(element), Some(unit)) = (array.element(), value.ty.element()) else { return false };
    let is_character = element.as_integer().is_some_and(|which| which.width() == 8);
    let suits = rules::are_compatible(element.bare(), unit.bare())
        || (is_character && unit.bare() == Type::CHAR);
    suits && matches!(value.kind, ExprKind::Str { .. })
}

/// The initialiser that makes an object of type `ty` zero.
pub fn zero(ty: Type, span: Span) -> Init {
    match ty.is_scalar() {
        true => Init::Whole { value: Expr::int(0, Type::INT, span).converted(ty.bare()).into() },
        false => Init::Parts { parts: Vec::new() },
    }
}

fn is_flexible(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Array(_, None))
}

pub fn length_of(array: Type) -> Option<u64> {
    if let Kind::Array(_, length) = array.kind() { length } else { None }
}

fn span_of(init: &written::Initialiser) -> Span {
    match init {
        Initialiser::Value { value } => value.span,
        Initialiser::Braces { span, .. } => *span,
    }
}
