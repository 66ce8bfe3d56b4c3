//! Passes over the bodies that the system's headers offer for functions of the C library.
//!
//! To an optimising compiler, <stdlib.h> gives `extern inline int atoi(...) { ... }` with the attribute
//! `gnu_inline`. A compiler may use that body or call the library. sic calls the library, since many
//! such bodies need extensions that it lacks, and a program may define an `atoi` of its own.
//!
//! The exception is `bsearch`. Its body is plain C, and once it is inlined, so is the comparison that
//! it calls in each iteration.

use super::parser::Parser;
use crate::framework::{Os, Parsed, Symbol};
use crate::lang::c::Flag;
use crate::lang::c::surface::{Attribute, StmtKind, Storage, TypeName};
use crate::lang::c::tokens::{Fixed, TokenKind};
use crate::symbol;

impl Parser<'_> {
    /// Whether the body that comes next only stands in for a function of the library.
    pub fn is_offered_body(&self, head: &TypeName, was_declared: bool) -> bool {
        let TypeName { specifiers, declarator } = head;
        let has = |attribute| {
            specifiers.attributes.contains(&attribute) || declarator.attributes.contains(&attribute)
        };
        // With `always_inline` there may be no such function, unless glibc has declared it.
        let is_in_library = !has(Attribute::Flagged { flag: Flag::AlwaysInline })
            || (was_declared && self.target.os == Os::Linux);
        specifiers.is_system
            && specifiers.inline
            && specifiers.storage == Some(Storage::Extern)
            && has(Attribute::GnuInline)
            && is_in_library
            && self.at(Fixed::OpenBrace)
            && !(declarator.name == Some(symbol!("bsearch")) && self.only_uses(symbol!("bsearch")))
    }

    /// Whether the rest of the file has `name`, but only within braces, where it cannot be defined.
    fn only_uses(&self, name: Symbol) -> bool {
        let (mut depth, mut is_used) = (0, false);
        for token in self.rest() {
            match token.kind {
                TokenKind::Fixed { which: Fixed::OpenBrace } => depth += 1,
                TokenKind::Fixed { which: Fixed::CloseBrace } => depth -= 1,
                TokenKind::Name { text } if text == name && depth == 0 => return false,
                TokenKind::Name { text } => is_used |= text == name,
                _ => {}
            }
        }
        is_used
    }

    /// Leaves a plain declaration of the function, without what was said of the body.
    pub fn skip_offered_body(&mut self, head: TypeName) -> Parsed<StmtKind> {
        let TypeName { mut specifiers, mut declarator } = head;
        self.skip_group(Fixed::OpenBrace, Fixed::CloseBrace)?;
        specifiers.inline = false;
        for attributes in [&mut specifiers.attributes, &mut declarator.attributes] {
            attributes.retain(|attribute| !matches!(attribute, Attribute::Flagged { .. }));
        }
        Ok(StmtKind::Declare { specifiers: Box::new(specifiers), declarators: vec![declarator] })
    }
}
