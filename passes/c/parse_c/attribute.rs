//! GNU attributes, `__asm__` labels and `_Alignas`.

use super::parser::Parser;
use crate::framework::{Combinators, Name, Os, Parsed, Symbol, Target};
use crate::lang::c::surface::{Attribute, Expr, ExprKind};
use crate::lang::c::tokens::{Fixed, TokenKind};
use crate::lang::c::{Flag, Type};
use crate::symbol;

/// The attributes that cannot change what a correct program does. All that are neither here nor
/// honoured below are refused.
#[rustfmt::skip]
const ADVISORY: &[&str] = &[
    // They ask for a warning or an error, or silence one.
    "access", "counted_by", "deprecated", "designated_init", "error", "fallthrough", "fd_arg",
    "fd_arg_read", "fd_arg_write", "flag_enum", "format_arg", "nonstring",
    "null_terminated_string_arg", "sentinel", "unavailable", "warn_unused_result",
    "warning",
    // They promise something, which a compiler need not rely on.
    "alloc_align", "alloc_size", "assume_aligned", "const", "leaf", "malloc", "nonnull",
    "nonnull_if_nonzero", "nothrow", "pure", "returns_nonnull",
    // They bear only on speed, or on what a debugger shows.
    "artificial", "cold", "flatten", "hot", "nodebug",
    // They turn off what sic never does.
    "externally_visible", "no_icf", "no_instrument_function", "no_sanitize", "no_sanitize_address",
    "no_sanitize_thread", "no_sanitize_undefined", "no_stack_protector",
];

/// Attributes that ask for what a system does anyway. x86-64 has no `stdcall`, so gcc ignores it.
fn is_usual(name: &str, target: Target) -> bool {
    match target.os {
        Os::Linux => name == "sysv_abi",
        Os::Windows => ["ms_abi", "ms_struct", "cdecl", "stdcall", "fastcall"].contains(&name),
    }
}

impl Parser<'_> {
    /// Reads any number of `__attribute__((...))`.
    pub fn attributes(&mut self, found: &mut Vec<Attribute>) -> Parsed<()> {
        while self.eat(Fixed::Attribute) {
            let list = |parser: &mut Self| parser.separated(Fixed::Comma, Parser::attribute);
            let attributes = self.parenthesised(|parser| parser.parenthesised(list))?;
            found.extend(attributes.into_iter().flatten());
        }
        Ok(())
    }

    /// Reads attributes in a place where only advisory ones can be honoured.
    pub fn advisory_attributes(&mut self) -> Parsed<()> {
        let (start, mut found) = (self.span(), Vec::new());
        self.attributes(&mut found)?;
        // gcc lets this one stand among a function's stars, and it changes nothing there.
        // A flag means nothing on what is neither a function nor a variable.
        if found.iter().all(|it| {
            matches!(it, Attribute::Imported | Attribute::Flagged { .. } | Attribute::Format { .. })
                || matches!(it, Attribute::Linked { .. })
        }) {
            return Ok(());
        }
        Err(self.refuse(self.since(start), "this attribute is not supported here"))
    }

    fn attribute(&mut self) -> Parsed<Option<Attribute>> {
        let name = match self.peek(0) {
            Some(TokenKind::Name { text }) => text.as_str().trim_matches('_'),
            Some(TokenKind::Fixed { which: Fixed::Const }) => "const",
            _ => return Ok(None),
        };
        self.advance();
        let has_arguments = self.at(Fixed::OpenParen);
        let unsupported =
            || Attribute::Unsupported { name: Symbol::new(&format!("__attribute__(({name}))")) };
        Ok(Some(match name {
            _ if super::linking::ATTRIBUTES.contains(&name) => self.linking_attribute(name)?,
            // This makes a definition of a declaration, so it matters even if nothing here uses it.
            "ifunc" => {
                let message = format!("`__attribute__(({name}))` is not supported");
                return Err(self.refuse(self.last_span(), &message));
            }
            "packed" => Attribute::Packed,
            "noinline" => Attribute::Flagged { flag: Flag::NoInline },
            "always_inline" => Attribute::Flagged { flag: Flag::AlwaysInline },
            "noclone" => Attribute::Flagged { flag: Flag::NoClone },
            "noipa" => Attribute::Flagged { flag: Flag::NoIpa },
            "returns_twice" => Attribute::Flagged { flag: Flag::ReturnsTwice },
            // sic never has the linker drop unused sections, so to keep it in the object is enough.
            "used" | "retain" => Attribute::Flagged { flag: Flag::Used },
            "cleanup" => Attribute::Cleanup { function: self.parenthesised(Parser::name)? },
            "noreturn" => Attribute::Flagged { flag: Flag::NoReturn },
            "unused" => Attribute::Flagged { flag: Flag::Unused },
            "format" => return self.parenthesised(Parser::format),
            "may_alias" => Attribute::MayAlias,
            "transparent_union" => Attribute::TransparentUnion,
            "gnu_inline" => Attribute::GnuInline,
            "dllimport" if self.target.os == Os::Windows => Attribute::Imported,
            "aligned" if has_arguments => Attribute::Aligned {
                bytes: self.parenthesised(Parser::conditional)?,
                standard: false,
            },
            "aligned" => {
                let kind = ExprKind::Integer { value: 16, of: Type::INT };
                Attribute::Aligned { bytes: Expr { kind, span: self.last_span() }, standard: false }
            }
            // Older dumps of tokens spell `#pragma pack` so.
            "sic_pack" => match self.parenthesised(Parser::conditional)?.kind {
                ExprKind::Integer { value, .. } => Attribute::Pack { bytes: value as u32 },
                _ => unsupported(),
            },
            "mode" => match self.parenthesised(Parser::name)?.as_str().trim_matches('_') {
                "QI" | "byte" => Attribute::Mode { bytes: 1 },
                "HI" => Attribute::Mode { bytes: 2 },
                "SI" => Attribute::Mode { bytes: 4 },
                "DI" | "word" | "pointer" => Attribute::Mode { bytes: 8 },
                "TI" => Attribute::Mode { bytes: 16 },
                _ => unsupported(),
            },
            _ => {
                if has_arguments {
                    self.skip_group(Fixed::OpenParen, Fixed::CloseParen)?;
                }
                let is_idle = ADVISORY.contains(&name) || is_usual(name, self.target);
                return Ok((!is_idle).then(unsupported));
            }
        }))
    }

    /// Reads the arguments of `format`. Only the formats of `printf` and `scanf` are checked.
    fn format(&mut self) -> Parsed<Option<Attribute>> {
        let style = self.name()?.as_str().trim_matches('_').trim_start_matches("gnu_");
        let mut number = || {
            self.expect(Fixed::Comma)?;
            Ok(match self.conditional()?.kind {
                ExprKind::Integer { value, .. } => value as u32,
                _ => 0,
            })
        };
        let (is_scanf, position, values) = (style == "scanf", number()?, number()?);
        Ok((is_scanf || style == "printf").then_some(Attribute::Format {
            is_scanf,
            position,
            values,
        }))
    }

    /// Reads what follows `_Alignas`.
    pub fn alignment(&mut self) -> Parsed<Attribute> {
        let start = self.span();
        let bytes = self.parenthesised(|parser| {
            if !parser.starts_type(0) {
                return parser.conditional();
            }
            let kind = ExprKind::AlignOf { of: parser.type_name()? };
            Ok(Expr { kind, span: parser.since(start) })
        })?;
        Ok(Attribute::Aligned { bytes, standard: true })
    }

    pub fn starts_asm(&self) -> bool {
        self.at(Fixed::Asm) || self.is_gnu_keyword(0, symbol!("asm"))
    }

    /// Reads `__asm__("name")`.
    pub fn asm_label(&mut self) -> Parsed<Attribute> {
        let start = self.span();
        self.advance();
        let text = self.parenthesised(Parser::plain_string)?;
        match String::from_utf8(text).ok().filter(|text| Name::is_well_formed(text)) {
            Some(text) => Ok(Attribute::LinkedAs { symbol: Symbol::new(&text) }),
            None => Err(self.refuse(self.since(start), "this cannot be the name of a symbol")),
        }
    }
}
