//! The definitions of structs and unions.
//!
//! A system header may define a record that sic cannot lay out. That is refused only where the
//! program needs it.

use super::attributes::Attributes;
use super::types::{Described, Role};
use super::{Checked, Checker, Failed};
use crate::framework::{Os, Span, Symbol};
use crate::lang::c::jumping::{Attribute, Base, Block, Declarator, Stmt, StmtKind};
use crate::lang::c::typed::{Member, Record};
use crate::lang::c::{Ident, Kind, Tag, Type, UNTAGGED};

impl Checker<'_> {
    pub(super) fn start_definition(&mut self, tag: Ident, span: Span) -> Checked<()> {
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
        is_system: bool,
        span: Span,
    ) -> Checked<Type> {
        let ty = Type::new(Kind::Record(Tag { name: tag, is_union }));
        // Like gcc, this heeds attributes only where the record is defined.
        let Some(declarations) = declarations else { return Ok(ty) };
        self.start_definition(tag, span)?;
        let (mut members, mut outcome) = (Vec::new(), Ok(()));
        for declaration in declarations {
            outcome = self.members(declaration, &mut members).and(outcome);
        }
        outcome?;
        let attributes = self.attributes(Attributes::default(), attributes)?;
        let Attributes { align, pack, packed, unsupported, .. } = attributes;
        let in_member = members.iter().find_map(|member| self.unsupported(member.ty));
        if let Some(name) = in_member.or(unsupported.filter(|_| is_system)) {
            self.unsupported_records.insert(tag, name);
            return Ok(ty);
        }
        self.refuse_attribute(unsupported, span)?;
        for member in &mut members {
            member.packed |= packed;
            member.ty = attributes.aliasing(member.ty);
        }
        let microsoft = self.cx.settings.target.os == Os::Windows;
        let record = Record { ty, members, align, pack, microsoft };
        if let Err(message) = self.layouts.add(&record) {
            self.require(is_system, span, &message)?;
            self.unsupported_records.insert(tag, Symbol::new(&ty.to_string()));
            return Ok(ty);
        }
        self.records.push(record);
        if let Some(layout) = self.layouts.get(ty) {
            if layout.names.len() <= usize::from(layout.is_flexible) {
                self.warner.extension(
                    span,
                    format!("in ISO C `{ty}` needs a member that has a name and a size"),
                );
            } else if layout.is_flexible && is_union {
                self.warner.extension(
                    span,
                    "in ISO C a member of a union cannot be an array with no length",
                );
            }
        }
        if attributes.transparent {
            self.make_transparent(ty, span)?;
        }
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
        let is_system = specifiers.is_system;
        let base = self.specifiers(*specifiers)?;
        if declarators.is_empty() && is_untagged {
            members.push(self.member(base, is_system, declaration.span)?);
        } else if declarators.is_empty() {
            // MinGW's gcc would make an anonymous member of a record.
            let is_member =
                self.cx.settings.target.os == Os::Windows && base.ty.as_record().is_some();
            self.require(!is_member, declaration.span, "this declares no member")?;
        }
        for mut declarator in declarators {
            let described = self.derive(base, &mut declarator, Role::Other)?;
            let member = self.member(described, is_system, declarator.span)?;
            let name = declarator.name.map(Ident::text);
            members.push(Member { name, width: self.width(described, declarator)?, ..member });
        }
        Ok(())
    }

    fn member(&mut self, described: Described, is_system: bool, span: Span) -> Checked<Member> {
        let Described { ty, attributes } = described;
        let message = "a member whose type has a variable length is not supported";
        self.require(!ty.is_variably_modified(), span, message)?;
        self.require_no_linking(attributes.linking, span)?;
        self.refuse_attribute(attributes.unsupported.filter(|_| !is_system), span)?;
        let ty = attributes.unsupported.map_or(ty, |name| Type::new(Kind::Unsupported(name)));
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
        self.require(!described.ty.qualifiers().atomic, span, "a bit-field cannot be `_Atomic`")?;
        self.require(which.width() <= 64, span, "a bit-field of `__int128` is not supported")?;
        let (span, width) = (width.span, self.constant(*width)?);
        let (least, most) = (i128::from(declarator.name.is_some()), which.width().into());
        self.require(
            (least..=most).contains(&width),
            span,
            &format!("this width must be from {least} to {most}"),
        )?;
        Ok(Some(width as u8))
    }
}
