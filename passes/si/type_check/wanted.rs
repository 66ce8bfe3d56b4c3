//! The type that a context asks for, and what to say when it gets another.

use crate::framework::{Diagnostic, Span};
use crate::lang::si::Type;

/// The type that a context asks for, and why.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub ty: Type,
    cause: Cause,
    /// Where the cause is written, if anywhere.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// A declaration of this kind: a variable, a parameter or a field.
    Declared(&'static str),
    Result,
    Condition,
    /// Another expression, which must have the same type.
    Other,
    /// A rule of the language.
    Rule(&'static str),
}

impl Wanted {
    /// For a context whose type a mistake has hidden.
    pub const ANYTHING: Wanted = Wanted::by_rule(Type::Unknown, "");

    pub fn new(ty: Type, cause: Cause, span: Span) -> Wanted {
        Wanted { ty, cause, span }
    }

    pub const fn by_rule(ty: Type, rule: &'static str) -> Wanted {
        Wanted { ty, cause: Cause::Rule(rule), span: Span::NONE }
    }

    /// What the elements of an array literal in this context must be.
    pub fn element(self, ty: Type) -> Wanted {
        Wanted::new(ty, Cause::Declared("element"), self.span)
    }

    /// The message for a context that is given `found`, as [`describe`] has it.
    ///
    /// [`describe`]: super::Checker::describe
    pub fn mismatch(self, found: &str, at: Span) -> Diagnostic {
        let Wanted { ty, cause, span } = self;
        let mut mistake = expected(&format!("`{ty}`"), found, at);
        let is_integer = ["int", "long", "byte"].contains(&found);
        if is_integer && ty.is_integer() {
            mistake = mistake.help(format!("convert it with `as {ty}`"));
        }
        match cause {
            Cause::Declared(what) => mistake.related(span, format!("the {what} is `{ty}`")),
            Cause::Result => mistake.related(span, format!("the function returns `{ty}`")),
            Cause::Other => mistake.related(span, format!("it must match this `{ty}`")),
            Cause::Rule(rule) => mistake.note(rule),
            Cause::Condition if is_integer => mistake.help("to test for non-zero, add `!= 0`"),
            Cause::Condition => mistake,
        }
    }
}

/// The message for an expression of type `found`, in a context that asks for `wanted`.
pub fn expected(wanted: &str, found: &str, at: Span) -> Diagnostic {
    let label = match found {
        "void" => "this gives no value".to_owned(),
        _ => format!("this is `{found}`"),
    };
    Diagnostic::error(format!("expected {wanted}, found `{found}`")).label(at, label)
}
