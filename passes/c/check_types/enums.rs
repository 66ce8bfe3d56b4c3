//! Enums, and the integer type that each is held as.
//!
//! gcc lets a program name an enum before defining it. Until then, sic takes it to be held as an
//! `unsigned int`, as most are. If that turns out wrong, a `typedef` of the enum is corrected, but
//! any other type that was made of it could not be, and so the definition is refused.

use super::attributes::Attributes;
use super::{Checked, Checker, Entity};
use crate::framework::Span;
use crate::lang::c::jumping::{Attribute, Enumerator, TypeName};
use crate::lang::c::{Ident, Integer, Type};
use crate::symbol;

impl Checker<'_> {
    pub(super) fn enumeration(
        &mut self,
        tag: Ident,
        enumerators: Option<Vec<Enumerator>>,
        underlying: Option<Box<TypeName>>,
        attributes: Vec<Attribute>,
        span: Span,
    ) -> Checked<Type> {
        let fixed = underlying.map(|of| self.underlying_type(*of, span)).transpose()?;
        if let Some(held_as) = fixed {
            self.complete(tag, held_as, span)?;
        }
        let Some(enumerators) = enumerators else {
            return Ok(self.enums.get(&tag).copied().unwrap_or_else(|| {
                self.warner.extension(span, format!("`enum {}` is not defined", tag.text()));
                Type::enumeration(tag, Integer::UInt)
            }));
        };
        self.start_definition(tag, span)?;
        let attributes = self.attributes(Attributes::default(), attributes)?;
        let aligned = attributes.align.map(|_| symbol!("__attribute__((aligned))"));
        self.refuse_attribute(attributes.unsupported.or(aligned), span)?;
        let held_as = match fixed {
            Some(held_as) => self
                .fixed_enumerators(enumerators, Type::enumeration(tag, held_as))
                .map(|()| held_as)?,
            None => self.enumerators(enumerators, attributes)?,
        };
        self.complete(tag, held_as, span)
    }

    fn underlying_type(&mut self, of: TypeName, span: Span) -> Checked<Integer> {
        let ty = self.type_name(of)?;
        let which = ty.as_integer().filter(|_| ty.enum_tag().is_none());
        which.ok_or_else(|| self.fail(span, format!("an enum cannot be held as `{ty}`")))
    }

    fn complete(&mut self, tag: Ident, held_as: Integer, span: Span) -> Checked<Type> {
        let ty = Type::enumeration(tag, held_as);
        let is_consistent = self.enums.insert(tag, ty).is_none_or(|earlier| earlier == ty);
        self.require(is_consistent, span, "this enum was declared with another underlying type")?;
        if self.guessed_enums.contains(&tag) && held_as != Integer::UInt {
            let message = format!(
                "an enum that is held as `{}` must be defined before it is used",
                held_as.spelling()
            );
            return Err(self.fail(span, message));
        }
        Ok(ty)
    }

    /// Declares the enumerators of an enum with an underlying type. They have the enum's own type.
    fn fixed_enumerators(&mut self, enumerators: Vec<Enumerator>, ty: Type) -> Checked<()> {
        let mut next = 0;
        for Enumerator { name, value, span } in enumerators {
            let value = value.map_or(Ok(next), |value| self.constant(value))?;
            if !ty.as_integer().is_some_and(|which| which.holds(value)) {
                return Err(self.fail(span, format!("this value does not fit in `{}`", ty.bare())));
            }
            self.names.insert(name, Entity::Enumerator(value as i64, ty));
            next = value + 1;
        }
        Ok(())
    }

    /// Declares the enumerators of any other enum, and returns the first type that holds them all.
    fn enumerators(
        &mut self,
        enumerators: Vec<Enumerator>,
        attributes: Attributes,
    ) -> Checked<Integer> {
        let long = Integer::distance(self.cx.settings.target);
        let signed = [Integer::SChar, Integer::Short, Integer::Int, long];
        let least_bytes = attributes.mode.unwrap_or(if attributes.packed { 1 } else { 4 });
        let choices = signed
            .into_iter()
            .filter(|it| it.bytes() >= least_bytes)
            .flat_map(|it| [it.unsigned(), it]);

        let (mut next, mut least, mut most) = (0, 0, 0);
        let (mut held_as, mut large) = (Integer::UInt, Vec::new());
        for Enumerator { name, value, span } in enumerators {
            let value = value.map_or(Ok(next), |value| self.constant(value))?;
            (least, most) = (value.min(least), value.max(most));
            let found = choices.clone().find(|which| which.holds(least) && which.holds(most));
            held_as = found
                .ok_or_else(|| self.fail(span, "the values of this enum do not fit in 64 bits"))?;
            let is_int = Integer::Int.holds(value);
            if !is_int {
                self.warner.since_c23(span, "this value does not fit in an `int`");
                large.push((name, value));
            }
            let ty = if is_int { Type::INT } else { Type::integer(held_as) };
            self.names.insert(name, Entity::Enumerator(value as i64, ty));
            next = value + 1;
        }
        // Those that are not an `int` end up with the type that the whole enum needs.
        for (name, value) in large {
            self.names.insert(name, Entity::Enumerator(value as i64, Type::integer(held_as)));
        }
        Ok(held_as)
    }

    /// What a `typedef` of `ty` stands for now, since it may be older than the definition of its enum.
    pub(super) fn up_to_date(&self, ty: Type) -> Type {
        match ty.enum_tag().and_then(|tag| self.enums.get(&tag)) {
            Some(defined) if defined.kind() != ty.kind() => defined.qualified(ty.qualifiers()),
            _ => ty,
        }
    }

    /// Notes that `ty` has become part of a declaration that cannot be corrected later.
    pub(super) fn rely_on(&mut self, ty: Type) {
        self.guessed_enums.extend(ty.enum_tag().filter(|tag| !self.enums.contains_key(tag)));
    }
}
