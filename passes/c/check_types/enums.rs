//! The definitions of enums.

use super::{Checked, Checker, Entity};
use crate::framework::Span;
use crate::lang::c::jumping::Enumerator;
use crate::lang::c::{Ident, Integer, Type};

impl Checker<'_> {
    pub(super) fn enumeration(
        &mut self,
        tag: Ident,
        enumerators: Option<Vec<Enumerator>>,
        is_system: bool,
        span: Span,
    ) -> Checked<Type> {
        let Some(enumerators) = enumerators else {
            return self.enums.get(&tag).copied().ok_or_else(|| self.unknown(tag, span));
        };
        self.start_definition(tag, span)?;
        // C wants an `int`, but flags go up to `1u << 31`, and in Linux's headers up to 64 bits.
        let long = Integer::distance(self.cx.settings.target);
        let choices = [Integer::UInt, Integer::Int, long.unsigned(), long];
        let choices = &choices[..if is_system { 4 } else { 2 }];

        let (mut next, mut least, mut most) = (0, 0, 0);
        let (mut held_as, mut large) = (Integer::UInt, Vec::new());
        for Enumerator { name, value, span } in enumerators {
            let value = value.map_or(Ok(next), |value| self.constant(value))?;
            (next, least, most) = (value.saturating_add(1), value.min(least), value.max(most));
            let found = choices.iter().find(|which| which.holds(least) && which.holds(most));
            held_as =
                *found.ok_or_else(|| self.fail(span, "this value does not fit in an `int`"))?;
            let is_int = Integer::Int.holds(value);
            let ty = if is_int { Type::INT } else { Type::integer(held_as) };
            self.names.insert(name, Entity::Enumerator(value as i64, ty));
            large.extend((!is_int).then_some((name, value)));
        }
        // Those that are not an `int` end up with the type that the whole enum needs.
        for (name, value) in large {
            self.names.insert(name, Entity::Enumerator(value as i64, Type::integer(held_as)));
        }
        let ty = Type::enumeration(tag, held_as);
        self.enums.insert(tag, ty);
        Ok(ty)
    }
}
