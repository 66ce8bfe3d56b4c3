//! Finds which part of an object each value of an initialiser is for.
//!
//! Braces may be left out, and a designator may move anywhere, even back to a part that has a
//! value. The walk keeps a path from the braces that it is in to the part that comes next.

use std::collections::BTreeMap;

use super::designators::Ranges;
use super::drafts::Draft;
use super::{Checked, Checker, Evaluation, written};
use crate::framework::Span;
use crate::lang::c::jumping::{Initialiser, Item};
use crate::lang::c::typed::{Expr, ExprKind, Init};
use crate::lang::c::{Kind, Type, rules};

/// Aggregates from the outermost in, each with the position that is taken in it.
pub type Path = Vec<(Type, u64)>;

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
                *ty = self.completed_by(*ty, &value);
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

    /// The type of a variable that is declared as `ty`, and starts from one `value`.
    fn completed_by(&self, ty: Type, value: &Expr) -> Type {
        match ty.kind() {
            Kind::Array(element, None) if self.is_literal_for(ty, value) => {
                element.array(length_of(value.ty))
            }
            _ if !ty.is_inferred() => ty,
            _ if value.ty.is_integer() => value.ty.unqualified().qualified(ty.qualifiers()),
            _ => value.ty.value().qualified(ty.qualifiers()),
        }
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
            let part = match init {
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
                        self.warner
                            .violation(span, format!("there are too many values for `{part}`"));
                        Draft::Open(BTreeMap::new())
                    } else {
                        self.whole(part, value)?
                    }
                }
            };
            if self.has_room(&path, &part, may_grow, span)? {
                self.put(part, &mut draft, &mut path, &ranges, span)?;
            }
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
                        && !self.is_literal_for(ty, value)
                        && (ty.element().is_some() || ty.bare() != value.ty.bare()) =>
                {
                    path.push((ty, first));
                }
                _ => return Ok(ty),
            }
        }
    }

    pub(super) fn part_at(&mut self, root: Type, path: &Path, span: Span) -> Checked<Type> {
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
}

fn is_string_for(array: Type, value: &Expr) -> bool {
    let (Some(element), Some(unit)) = (array.element(), value.ty.element()) else { return false };
    let is_character = element.as_integer().is_some_and(|which| which.width() == 8);
    let suits = rules::are_compatible(element.bare(), unit.bare())
        || (is_character && unit.is_plain_char());
    suits && matches!(value.kind, ExprKind::Str { .. })
}

/// The initialiser that makes an object of type `ty` zero.
pub fn zero(ty: Type, span: Span) -> Init {
    match ty.is_scalar() {
        true => Init::Whole { value: Expr::int(0, Type::INT, span).converted(ty.bare()).into() },
        false => Init::Parts { parts: Vec::new() },
    }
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
