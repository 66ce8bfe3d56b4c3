//! Pointers that meet pointers of other types, or integers, with no cast.
//!
//! ISO C forbids most such meetings. gcc converts the value as a cast would, and says so with a
//! warning or an error that depends on how far apart the types are. sic does the same.

use super::Checker;
use crate::framework::{Diagnostic, Span};
use crate::lang::c::typed::Expr;
use crate::lang::c::{BinaryOp, Kind, Type, Warning, rules};

const ADD_A_CAST: &str = "if that is meant, add a cast";
const ADD_A_CAST_OR_PERMIT: &str = "if that is meant, add a cast, or compile with `-fpermissive`";

impl Checker<'_> {
    /// Checks a pointer to `given` that is assigned to a pointer to `wanted`.
    pub(super) fn assigned_pointer(&self, given: Type, wanted: Type, span: Span) {
        let (given, wanted) = (self.seen_through(given, wanted), self.seen_through(wanted, given));
        let (has, needs) = (given.qualifiers(), wanted.qualifiers());
        let is_related = common_target(given, wanted).is_some();
        let differs_in_sign = given.is_integer() && are_alike(given, wanted);
        let dropped = Some("that would drop a qualifier from what it points to");
        let (kind, note) = if is_void_and_function(given, wanted) {
            (Warning::PEDANTIC, Some("ISO C does not let a `void *` point to a function"))
        } else if !is_related && !differs_in_sign {
            (incompatibility(given, wanted), None)
        } else if !needs.union(has).agree(needs) && wanted.as_function().is_none() {
            match given.element() {
                Some(_) => (Warning::DISCARDED_ARRAY_QUALIFIERS, dropped),
                None => (Warning::DISCARDED_QUALIFIERS, dropped),
            }
        } else if !is_related {
            (Warning::POINTER_SIGN, None)
        } else {
            return;
        };
        self.converted_without_cast(kind, given.pointer(), wanted.pointer(), span, note);
    }

    pub(super) fn converted_without_cast(
        &self,
        kind: Warning,
        from: Type,
        to: Type,
        span: Span,
        note: Option<&str>,
    ) {
        let warning = Diagnostic::warning(format!("expected `{to}`, but this is `{from}`"));
        self.mixed(kind, note.into_iter().fold(warning.label(span, ""), Diagnostic::note));
    }

    fn mixed(&self, kind: Warning, warning: Diagnostic) {
        let help = if kind.is_error_by_default { ADD_A_CAST_OR_PERMIT } else { ADD_A_CAST };
        self.warner.report(kind, warning.help(help));
    }

    fn mixed_operands(&self, kind: Warning, op: &str, left: Type, right: Type, span: Span) {
        let message = format!("`{op}` mixes `{left}` and `{right}`");
        self.mixed(kind, Diagnostic::warning(message).label(span, ""));
    }

    /// Checks the operands of a comparison, and converts an integer that is beside a pointer.
    pub(super) fn compared(&self, op: BinaryOp, left: &mut Expr, right: &mut Expr, span: Span) {
        let (first, second) = (left.ty.value(), right.ty.value());
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        let convert = |operand: &mut Expr, to: Type| {
            let is_null = self.is_null(operand);
            *operand = operand.take().converted(to);
            if is_null {
                (!is_equality).then_some(Warning::PEDANTIC)
            } else {
                Some(Warning::VIOLATION)
            }
        };
        let kind = match (first.target(), second.target()) {
            (Some(_), _) if second.is_integer() || self.is_null(right) => convert(right, first),
            (_, Some(_)) if first.is_integer() || self.is_null(left) => convert(left, second),
            (Some(a), Some(b)) if rules::are_compatible(a.unqualified(), b.unqualified()) => {
                (!is_equality && a.as_function().is_some()).then_some(Warning::PEDANTIC)
            }
            (Some(a), Some(b)) if is_equality && (a.is_void() || b.is_void()) => {
                is_void_and_function(a, b).then_some(Warning::PEDANTIC)
            }
            (Some(_), Some(_)) => Some(Warning::COMPARE_DISTINCT_POINTER_TYPES),
            _ => None,
        };
        if let Some(kind) = kind {
            self.mixed_operands(kind, op.text(), first, second, span);
        }
    }

    /// The type of a `?:` whose arms have these different types, if one is a pointer and the other
    /// a pointer or an integer. Neither is a null pointer constant.
    pub(super) fn common_pointer(&self, first: Type, second: Type, span: Span) -> Option<Type> {
        let (kind, ty) = match (first.target(), second.target()) {
            (Some(a), Some(b)) => match common_target(a, b) {
                Some(common) => return Some(common.pointer()),
                None if is_void_and_function(a, b) => (Warning::PEDANTIC, Type::VOID.pointer()),
                None => (incompatibility(a, b), Type::VOID.pointer()),
            },
            (Some(_), None) if second.is_integer() => (Warning::INT_CONVERSION, first),
            (None, Some(_)) if first.is_integer() => (Warning::INT_CONVERSION, second),
            _ => return None,
        };
        self.mixed_operands(kind, "?:", first, second, span);
        Some(ty)
    }
}

/// What pointers to these types both convert to a pointer to, in ISO C.
pub fn common_target(a: Type, b: Type) -> Option<Type> {
    let are_objects = a.as_function().is_none() && b.as_function().is_none();
    let has_void = are_objects && (a.is_void() || b.is_void());
    let common =
        if has_void { Type::VOID } else { rules::composite(a.unqualified(), b.unqualified())? };
    Some(common.qualified(a.qualifiers().union(b.qualifiers())))
}

fn is_void_and_function(a: Type, b: Type) -> bool {
    (a.is_void() && b.as_function().is_some()) || (b.is_void() && a.as_function().is_some())
}

/// The warning for pointers to incompatible types. gcc 14 refuses them all, but sic only warns
/// where the objects are laid out alike, as with `char **` and `const char **`.
fn incompatibility(a: Type, b: Type) -> Warning {
    let kind = Warning::INCOMPATIBLE_POINTER_TYPES;
    if are_alike(a, b) { kind.tolerated() } else { kind }
}

/// Whether the types differ at most in qualifiers and in sign, at any depth.
fn are_alike(a: Type, b: Type) -> bool {
    match (a.kind(), b.kind()) {
        (Kind::Integer(a), Kind::Integer(b)) => a.unsigned() == b.unsigned(),
        (Kind::Pointer(a), Kind::Pointer(b)) => are_alike(a, b),
        (Kind::Array(a, m), Kind::Array(b, n)) => m == n && are_alike(a, b),
        _ => rules::are_compatible(a.unqualified(), b.unqualified()),
    }
}
