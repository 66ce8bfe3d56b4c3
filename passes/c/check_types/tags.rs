//! The definitions of structs, unions and enums.

use super::attributes::Attributes;
use super::types::{Described, Role};
use super::{Checked, Checker, Entity, Failed};
use crate::framework::{Span, System};
use crate::lang::c::jumping::{Attribute, Base, Block, Declarator, Enumerator, Stmt, StmtKind};
use crate::lang::c::typed::{Member, Record};
use crate::lang::c::{Ident, Integer, Kind, Tag, Type, UNTAGGED};

impl Checker<'_> {
    fn start_definition(&mut self, tag: Ident, span: Span) -> Checked<()> {
        match self.defined_tags.insert(tag) {
            true => Ok(()),
            false => Err(self.fail(span, format!("the tag `{}` is defined twice", tag.text()))),
        }
    }

    pub(super) fn record(
        &mut self,
        is_union: bool,
        tag: Ident,
        declarations: Option<Block>,
        attributes: Vec<Attribute>,
        span: Span,
    ) -> Checked<Type> {
        let ty = Type::new(Kind::Record(Tag { name: tag, is_union }));
        let Some(declarations) = declarations else { return Ok(ty) };
        self.start_definition(tag, span)?;
        let (mut members, mut outcome) = (Vec::new(), Ok(()));
        for declaration in declarations {
            outcome = self.members(declaration, &mut members).and(outcome);
        }
        outcome?;
        if let Some(name) = members.iter().find_map(|member| self.unsupported(member.ty)) {
            self.unsupported_records.insert(tag, name);
            return Ok(ty);
        }
        let Attributes { align, pack, packed, unsupported, .. } =
            self.attributes(Attributes::default(), attributes)?;
        self.refuse_attribute(unsupported, span)?;
        members.iter_mut().for_each(|member| member.packed |= packed);
        let microsoft = self.cx.settings.target == System::Windows;
        let record = Record { ty, members, align, pack, microsoft };
        self.layouts.add(&record).map_err(|message| self.fail(span, message))?;
        self.records.push(record);
        Ok(ty)
    }

    fn members(&mut self, declaration: Stmt, members: &mut Vec<Member>) -> Checked<()> {
        let (specifiers, declarators) = match declaration.kind {
            StmtKind::Declare { specifiers, declarators } => (specifiers, declarators),
            StmtKind::Assert { cond, message } => return self.assertion(cond, message),
            _ => return Err(Failed),
        };
        let is_untagged =
            matches!(specifiers.base, Base::Record { tag, .. } if tag.text().as_str() == UNTAGGED);
        let base = self.specifiers(*specifiers)?;
        if declarators.is_empty() {
            self.require(is_untagged, declaration.span, "this declares no member")?;
            members.push(self.member(base, declaration.span)?);
        }
        for mut declarator in declarators {
            let described = self.derive(base, &mut declarator, Role::Member)?;
            let member = self.member(described, declarator.span)?;
            let name = declarator.name.map(Ident::text);
            members.push(Member { name, width: self.width(described, declarator)?, ..member });
        }
        Ok(())
    }

    fn member(&mut self, described: Described, span: Span) -> Checked<Member> {
        let Described { ty, attributes } = described;
        self.refuse_attribute(attributes.unsupported, span)?;
        if !matches!(ty.kind(), Kind::Array(_, None)) && self.unsupported(ty).is_none() {
            self.size(ty, span)?;
        }
        let align = self.alignment(described, span)?;
        Ok(Member { name: None, ty, width: None, align, packed: attributes.packed })
    }

    fn width(&mut self, described: Described, declarator: Declarator) -> Checked<Option<u8>> {
        let (Some(width), span) = (declarator.width, declarator.span) else { return Ok(None) };
        self.require(
            !described.attributes.has_alignas,
            span,
            "a bit-field cannot have `_Alignas`",
        )?;
        let which = described
            .ty
            .as_integer()
            .ok_or_else(|| self.fail(span, "a bit-field must be an integer"))?;
        let (span, width) = (width.span, self.constant(*width)?);
        let (least, most) = (i128::from(declarator.name.is_some()), which.width().into());
        self.require(
            (least..=most).contains(&width),
            span,
            &format!("this width must be from {least} to {most}"),
        )?;
        Ok(Some(width as u8))
    }

    pub(super) fn enumeration(
        &mut self,
        tag: Ident,
        enumerators: Option<Vec<Enumerator>>,
        span: Span,
    ) -> Checked<Type> {
        let Some(enumerators) = enumerators else {
            return self.enums.get(&tag).copied().ok_or_else(|| self.unknown(tag, span));
        };
        self.start_definition(tag, span)?;
        let (mut next, mut least, mut most) = (0, 0, 0);
        for Enumerator { name, value, span } in enumerators {
            let value = value.map_or(Ok(next), |value| self.constant(value))?;
            (next, least, most) = (value + 1, value.min(least), value.max(most));
            // C wants an `int`, but the system's headers have flags up to `1u << 31`.
            let fits = |which: Integer| which.holds(least) && which.holds(most);
            self.require(
                fits(Integer::Int) || fits(Integer::UInt),
                span,
                "this value does not fit in an `int`",
            )?;
            let which = if Integer::Int.holds(value) { Integer::Int } else { Integer::UInt };
            self.names.insert(name, Entity::Enumerator(value as i64, Type::integer(which)));
        }
        let ty = Type::enumeration(tag, if least < 0 { Integer::Int } else { Integer::UInt });
        self.enums.insert(tag, ty);
        Ok(ty)
    }
}
