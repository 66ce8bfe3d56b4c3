//! The tags of structs, unions and enums, which are named apart from everything else.

use super::Resolver;
use crate::framework::{Diagnostic, Symbol};
use crate::lang::c::{Ident, UNTAGGED, Warning};

#[derive(Clone, Copy, PartialEq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    pub fn of_record(is_union: bool) -> TagKind {
        if is_union { TagKind::Union } else { TagKind::Struct }
    }

    fn described(self) -> &'static str {
        ["a struct", "a union", "an enum"][self as usize]
    }
}

impl Resolver<'_> {
    /// The type that `tag` names. One that `declares` it does not look beyond its own scope.
    pub(super) fn tag(&mut self, tag: Symbol, kind: TagKind, declares: bool) -> Ident {
        let known = if declares { self.tags.get_here(tag) } else { self.tags.get(tag) };
        match known {
            Some((name, earlier)) if earlier == kind => return name,
            Some((_, earlier)) => {
                let (is, wanted) = (earlier.described(), kind.described());
                self.refuse(self.span, format!("`{tag}` is the tag of {is}, not of {wanted}"));
            }
            None if self.is_in_parameters && tag.as_str() != UNTAGGED => {
                let warning =
                    Diagnostic::warning(format!("`{tag}` is first declared in a parameter"))
                        .label(self.span, "")
                        .note(
                            "so it is another type than any that has this tag outside the function",
                        )
                        .help("declare it before the function");
                self.warner.report(Warning::UNNAMED, warning);
            }
            None => {}
        }
        let name = self.supply.fresh(tag);
        if tag.as_str() != UNTAGGED {
            self.tags.declare(tag, (name, kind));
        }
        name
    }
}
