//! The attributes and pragmas that concern the linker.

use super::parser::Parser;
use crate::framework::{Name, Os, Parsed, Symbol};
use crate::lang::c::surface::{Attribute, Declarator};
use crate::lang::c::tokens::{Fixed, TokenKind};
use crate::lang::c::{Linking, USUAL_PRIORITY, Visibility};
use crate::lang::tac::is_section_name;

/// The attributes that [`Parser::linking_attribute`] reads.
pub const ATTRIBUTES: [&str; 10] = [
    "alias",
    "common",
    "constructor",
    "destructor",
    "nocommon",
    "section",
    "tls_model",
    "visibility",
    "weak",
    "weakref",
];

impl Parser<'_> {
    /// Reads what follows the name of one of the [`ATTRIBUTES`].
    pub fn linking_attribute(&mut self, name: &str) -> Parsed<Attribute> {
        let start = self.last_span();
        // `weak()` is `weak`.
        if self.at(Fixed::OpenParen) && self.fixed(1) == Some(Fixed::CloseParen) {
            self.parenthesised(|_| Ok(()))?;
        }
        let (mut linking, has_arguments) = (Linking::default(), self.at(Fixed::OpenParen));
        match name {
            "constructor" | "destructor" if has_arguments && self.target.os == Os::Linux => {
                let priority = self.parenthesised(Parser::conditional)?;
                return Ok(Attribute::Prioritised {
                    is_destructor: name == "destructor",
                    priority,
                });
            }
            "constructor" | "destructor" if has_arguments => {
                self.skip_group(Fixed::OpenParen, Fixed::CloseParen)?;
            }
            "constructor" => linking.constructor = Some(USUAL_PRIORITY),
            "destructor" => linking.destructor = Some(USUAL_PRIORITY),
            "common" | "nocommon" => linking.common = Some(name == "common"),
            "weak" => linking.weak = true,
            "weakref" if !has_arguments => linking.weak_reference = true,
            "alias" | "weakref" => {
                let read = |text: &str| Name::is_well_formed(text).then(|| Symbol::new(text));
                linking.alias = Some(self.argument("the name of a symbol", read)?);
                linking.weak_reference = name == "weakref";
            }
            "section" => {
                let read = |text: &str| is_section_name(text).then(|| Symbol::new(text));
                linking.section = Some(self.argument("a name that sic can give a section", read)?);
            }
            "visibility" => {
                linking.visibility = Some(self.argument("a visibility", Visibility::named)?)
            }
            // Every model of thread-local storage behaves alike.
            _ => _ = self.parenthesised(Parser::plain_string)?,
        }
        let needs_elf = !matches!(name, "section" | "visibility" | "nocommon" | "tls_model");
        // This makes a definition of a declaration, so it matters even if nothing here uses it.
        if name == "alias" && self.target.os != Os::Linux {
            let message = format!("`__attribute__((alias))` is not supported for {}", self.target);
            return Err(self.refuse(self.since(start), &message));
        }
        Ok(match needs_elf {
            true => self.on_elf(&format!("__attribute__(({name}))"), linking),
            false => Attribute::Linked { linking },
        })
    }

    /// Reads a string in parentheses, which must be `what` that `read` accepts.
    fn argument<T>(&mut self, what: &str, read: impl Fn(&str) -> Option<T>) -> Parsed<T> {
        let start = self.span();
        let bytes = self.parenthesised(Parser::plain_string)?;
        let value = std::str::from_utf8(&bytes).ok().and_then(read);
        value.ok_or_else(|| self.refuse(self.since(start), format!("this is not {what}")))
    }

    /// What `_Thread_local` stands for.
    pub fn thread_local(&self) -> Attribute {
        self.on_elf("_Thread_local", Linking { thread_local: true, ..Linking::default() })
    }

    /// A request that only the object files of Linux can express.
    fn on_elf(&self, name: &str, linking: Linking) -> Attribute {
        match self.target.os {
            Os::Linux => Attribute::Linked { linking },
            Os::Windows => Attribute::Unsupported { name: Symbol::new(name) },
        }
    }

    /// Gives a declarator what pragmas say of it. It was read from the token at `start` on.
    pub fn add_pragmas(&self, declarator: &mut Declarator, start: usize) {
        let is_its_name =
            |kind| declarator.name.is_some_and(|text| kind == TokenKind::Name { text });
        let Some(token) = self.consumed()[start..].iter().find(|token| is_its_name(token.kind))
        else {
            return;
        };
        // What the system's headers declare lies in its libraries, whatever pragma surrounds them.
        let usual_visibility = token.pragmas.visibility;
        if usual_visibility.is_some_and(|it| it == Visibility::Default || !token.is_system) {
            let linking = Linking { usual_visibility, ..Linking::default() };
            declarator.attributes.push(Attribute::Linked { linking });
        }
        if token.pragmas.weak {
            let linking = Linking { weak: true, ..Linking::default() };
            declarator.attributes.push(self.on_elf("#pragma weak", linking));
        }
    }
}
