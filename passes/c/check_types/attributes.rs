//! What attributes and `_Alignas` ask of a declaration.

use super::formats::Format;
use super::types::Described;
use super::{Checked, Checker};
use crate::framework::{Span, Symbol};
use crate::lang::c::jumping::{Attribute, Expr};
use crate::lang::c::{Flags, Ident, Integer, Kind, Linking, MAX_ALIGN, Qualifiers, Type, Warning};
use crate::symbol;

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u32>,
    /// Whether `_Alignas` is among them, which C allows in fewer places than gcc allows `aligned`.
    pub has_alignas: bool,
    pub type_align: Option<u32>,
    pub constexpr: bool,
    pub packed: bool,
    pub pack: Option<u32>,
    pub mode: Option<u32>,
    pub gnu_inline: bool,
    pub imported: bool,
    pub may_alias: bool,
    pub format: Option<Format>,
    pub transparent: bool,
    pub flags: Flags,
    pub linking: Linking,
    pub symbol: Option<Symbol>,
    pub cleanup: Option<Ident>,
    pub unsupported: Option<Symbol>,
}

impl Attributes {
    /// The type with `may_alias`, if that is among them.
    pub fn aliasing(self, ty: Type) -> Type {
        if self.may_alias && !ty.is_void() { ty.qualified(Qualifiers::MAY_ALIAS) } else { ty }
    }

    /// An attribute that cannot be honoured on a type, a function or a static variable.
    pub fn unsupported_outside_records(self) -> Option<Symbol> {
        self.unsupported.or(self.cleanup.map(|_| symbol!("__attribute__((cleanup))")))
    }
}

impl Checker<'_> {
    pub(super) fn attributes(
        &mut self,
        mut all: Attributes,
        more: Vec<Attribute>,
    ) -> Checked<Attributes> {
        for attribute in more {
            match attribute {
                Attribute::Aligned { bytes, standard } => {
                    all.align = all.align.max(self.asked_alignment(bytes)?);
                    all.has_alignas |= standard;
                }
                Attribute::AlignedType { bytes } => all.type_align = self.asked_alignment(bytes)?,
                Attribute::Constexpr => all.constexpr = true,
                Attribute::Packed => all.packed = true,
                Attribute::Pack { bytes } => all.pack = Some(bytes),
                Attribute::Mode { bytes } => all.mode = Some(bytes),
                Attribute::GnuInline => all.gnu_inline = true,
                Attribute::Flagged { flag } => all.flags = all.flags.with(flag),
                Attribute::Format { is_scanf, position, values } => {
                    all.format = Some(Format { is_scanf, position, values })
                }
                Attribute::MayAlias => all.may_alias = true,
                Attribute::TransparentUnion => all.transparent = true,
                Attribute::Imported => all.imported = true,
                Attribute::Cleanup { function } => all.cleanup = Some(function),
                Attribute::Linked { linking } => all.linking = all.linking.union(linking),
                Attribute::Prioritised { is_destructor, priority } => {
                    all.linking = all.linking.union(self.prioritised(is_destructor, priority)?);
                }
                Attribute::LinkedAs { symbol } => all.symbol = Some(symbol),
                Attribute::Unsupported { name } => all.unsupported = Some(name),
            }
        }
        Ok(all)
    }

    /// An alignment of 0 asks for nothing.
    fn asked_alignment(&mut self, bytes: Expr) -> Checked<Option<u32>> {
        let (span, bytes) = (bytes.span, self.constant(bytes)?);
        let align = u32::try_from(bytes).ok().filter(|it| it.is_power_of_two() && *it <= MAX_ALIGN);
        let message = format!("an alignment must be a power of two, up to {MAX_ALIGN}");
        self.require(align.is_some() || bytes == 0, span, &message).map(|()| align)
    }

    /// gcc packs only where a record or a member is defined.
    pub(super) fn ignore_packed(&self, attributes: Attributes, span: Span) {
        if attributes.packed {
            self.warner.warn(Warning::ATTRIBUTES, span, "the attribute `packed` is ignored here");
        }
    }

    pub(super) fn refuse_attribute(&mut self, name: Option<Symbol>, span: Span) -> Checked<()> {
        name.map_or(Ok(()), |name| Err(self.fail(span, format!("`{name}` is not supported here"))))
    }

    pub(super) fn with_mode(
        &mut self,
        ty: Type,
        attributes: Attributes,
        span: Span,
    ) -> Checked<Type> {
        let Some(bytes) = attributes.mode else { return Ok(ty) };
        let is_signed = ty.as_integer().map(Integer::is_signed);
        let word = Integer::distance(self.cx.settings.target);
        let signed = [Integer::SChar, Integer::Short, Integer::Int, word, Integer::Int128];
        let mut sized = signed.into_iter().flat_map(|it| [it, it.unsigned()]);
        let found = sized.find(|it| it.bytes() == bytes && Some(it.is_signed()) == is_signed);
        let found = found.ok_or_else(|| {
            self.fail(span, "`__attribute__((mode))` is supported only on integers")
        })?;
        Ok(Type::integer(found).qualified(ty.qualifiers()))
    }

    /// The type that a `typedef`, a parameter or a cast names, whose attributes belong to the type.
    pub(super) fn attributed_type(&mut self, described: Described, span: Span) -> Checked<Type> {
        let Described { ty, attributes } = described;
        self.require(
            !attributes.has_alignas,
            span,
            "only a variable or a member can have `_Alignas`",
        )?;
        self.require_no_linking(attributes.linking, span)?;
        if attributes.transparent {
            self.make_transparent(ty, span)?;
        }
        self.require(!attributes.constexpr, span, "only a variable can be `constexpr`")?;
        Ok(match (attributes.unsupported_outside_records(), attributes.align) {
            (Some(name), _) => Type::new(Kind::Unsupported(name)),
            (None, Some(align)) if !matches!(ty.kind(), Kind::Void | Kind::Function(_)) => {
                ty.aligned(align)
            }
            _ => ty,
        })
    }

    /// The alignment that a variable or a member asks for.
    pub(super) fn alignment(&mut self, described: Described, span: Span) -> Checked<Option<u32>> {
        let Described { ty, attributes } = described;
        let is_weaker = attributes.align.is_some_and(|align| align < self.layouts.align(ty));
        self.require(
            !(is_weaker && attributes.has_alignas),
            span,
            "`_Alignas` cannot weaken an alignment",
        )?;
        Ok(attributes.align)
    }
}
