//! What each attribute asks for, and `__asm__` labels and `_Alignas`.

use super::attribute_names::{Treatment, treatment};
use super::parser::Parser;
use crate::framework::{Name, Os, Parsed, Symbol};
use crate::lang::c::surface::{Attribute, Expr, ExprKind};
use crate::lang::c::tokens::{Fixed, TokenKind};
use crate::lang::c::{Flag, Flags, Type};
use crate::symbol;

impl Parser<'_> {
    /// Reads the arguments of the attribute `name`, and adds what it asks for.
    pub fn named_attribute(
        &mut self,
        name: &'static str,
        found: &mut Vec<Attribute>,
    ) -> Parsed<()> {
        match name {
            "optimize" | "target" => found.extend(self.function_options()?),
            _ => found.extend(self.attribute(name)?),
        }
        Ok(())
    }

    /// `optimize` and `target` give a function some of gcc's options, few of which change its meaning.
    fn function_options(&mut self) -> Parsed<Vec<Attribute>> {
        let start = self.position();
        self.skip_arguments()?;
        let strings = self.consumed()[start..].iter().filter_map(|token| match token.kind {
            TokenKind::Str { text } => Some(text.as_str()),
            _ => None,
        });
        let options: Vec<&str> = strings.flat_map(|text| text.split(['"', ',', ' '])).collect();
        // The x87 unit keeps more digits between operations.
        let x87 = options.iter().find(|it| it.starts_with("fpmath=") && **it != "fpmath=sse");
        Ok(match x87.map_or_else(|| Flags::from_options(&options), |option| Err(*option)) {
            Ok(flags) => flags.iter().map(|flag| Attribute::Flagged { flag }).collect(),
            Err(option) => vec![Attribute::Unsupported { name: Symbol::new(option) }],
        })
    }

    fn attribute(&mut self, name: &'static str) -> Parsed<Option<Attribute>> {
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
            "cold" => Attribute::Flagged { flag: Flag::Cold },
            "hot" => Attribute::Flagged { flag: Flag::Hot },
            "pure" => Attribute::Flagged { flag: Flag::Pure },
            "const" => Attribute::Flagged { flag: Flag::Const },
            // With arguments, it only names the function that frees the result.
            "malloc" if !has_arguments => Attribute::Flagged { flag: Flag::Malloc },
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
            _ => match treatment(name, self.target) {
                Treatment::PassOver => return self.skip_arguments().map(|()| None),
                Treatment::Refuse => self.skip_arguments().map(|()| unsupported())?,
                Treatment::Warn => return self.unknown_attribute(name).map(|()| None),
            },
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
