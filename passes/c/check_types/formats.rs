//! With `-Wall`, checks the arguments of `printf`, `scanf` and their kin against the format.
//!
//! Such a function learns the types of its arguments from the format alone. If the format is
//! wrong, it reads the wrong bits or writes to the wrong place, and nothing else would say so.

mod conversions;

use conversions::{Conversion, Wanted, conversions};

use super::{Checker, Entity};
use crate::framework::{Diagnostic, Span};
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{Arity, Ident, Integer, Kind, Type, Warning};

/// What `__attribute__((format(printf, 1, 2)))` says of a function. Positions start at 1.
#[derive(Clone, Copy)]
pub struct Format {
    pub is_scanf: bool,
    pub position: u32,
    /// The position of the first value, or 0 if the values come in a `va_list`.
    pub values: u32,
}

impl Checker<'_> {
    fn format_of(&self, name: Ident) -> Option<Format> {
        let &Entity::Global(index) = self.names.get(&name)? else { return None };
        let signature = self.globals[index].global.ty.as_function()?;
        let (is_scanf, position) = match name.text().as_str().trim_start_matches("__builtin_") {
            _ if signature.arity != Arity::Variadic => return None,
            _ if self.formats.contains_key(&name) => return Some(self.formats[&name]),
            "printf" => (false, 1),
            "fprintf" | "sprintf" => (false, 2),
            "snprintf" => (false, 3),
            "scanf" => (true, 1),
            "fscanf" | "sscanf" => (true, 2),
            _ => return None,
        };
        let is_usual = signature.params.len() == position as usize;
        is_usual.then_some(Format { is_scanf, position, values: position + 1 })
    }

    /// Checks a call, if it is of such a function and its format is a string literal.
    pub(super) fn check_format(&self, callee: &Expr, args: &[Expr]) -> Option<()> {
        let ExprKind::Var { name } = callee.kind else { return None };
        let Format { is_scanf, position, values } = self.format_of(name)?;
        let format = args.get(position.checked_sub(1)? as usize)?;
        let ExprKind::Str { value: text } = &format.kind else { return None };
        format.ty.element().filter(|unit| unit.is_plain_char())?;
        let mut values = args.get(values.checked_sub(1)? as usize..)?.iter();
        let text = text.to_vec();
        let text = String::from_utf8_lossy(text.split(|&byte| byte == 0).next()?);

        for Conversion { text, wanted } in conversions(&text, is_scanf, self.cx.settings.target)? {
            let Some(wanted) = wanted else {
                let warning = Diagnostic::warning(format!("`{text}` is not a conversion"));
                let help = "for a percent sign, write `%%`";
                self.warner.report(Warning::FORMAT, warning.label(format.span, "").help(help));
                return None;
            };
            let Some(value) = values.next() else {
                let message = format!("`{text}` needs {wanted}, but no argument is left for it");
                self.warner.warn(Warning::FORMAT, format.span, message);
                return None;
            };
            if !wanted.accepts(value.ty.promoted_argument()) && !self.layouts.is_bit_field(value) {
                self.mismatch_of_format(text, wanted, value, is_scanf, format.span);
            }
        }
        let message = "the format has no conversion for this argument";
        self.warner.warn(Warning::FORMAT_EXTRA_ARGS, values.next()?.span, message);
        Some(())
    }

    fn mismatch_of_format(
        &self,
        text: &str,
        wanted: Wanted,
        value: &Expr,
        is_scanf: bool,
        format: Span,
    ) {
        let ty = value.ty.value();
        let warning = Diagnostic::warning(format!("`{text}` needs {wanted}, but this is `{ty}`"))
            .label(value.span, "")
            .related(format, "");
        let help = match (is_scanf, ty.target()) {
            _ if text.ends_with('*') => None,
            (true, None) => Some("to let it store a value, pass an address, with `&`".to_owned()),
            (true, Some(target)) => {
                conversion_for(target, true).map(|it| format!("`{target}` is read with `{it}`"))
            }
            (false, _) => {
                conversion_for(ty, false).map(|it| format!("`{ty}` is printed with `{it}`"))
            }
        };
        self.warner.report(Warning::FORMAT, help.into_iter().fold(warning, Diagnostic::help));
    }
}

/// The usual conversion for a value of this type.
fn conversion_for(ty: Type, is_scanf: bool) -> Option<String> {
    let (length, letter) = match ty.kind() {
        _ if ty.is_plain_char() => ("", 'c'),
        Kind::Integer(which) => {
            let length = match which.unsigned() {
                Integer::UChar => "hh",
                Integer::UShort => "h",
                Integer::UInt => "",
                Integer::ULong => "l",
                Integer::ULongLong => "ll",
                _ => return None,
            };
            (length, if which.is_signed() { 'd' } else { 'u' })
        }
        Kind::Floating(_) if ty.bare() == Type::LONG_DOUBLE => ("L", 'f'),
        Kind::Floating(_) if is_scanf && ty.bare() == Type::DOUBLE => ("l", 'f'),
        Kind::Floating(_) => ("", 'f'),
        Kind::Pointer(target) if !is_scanf && target.is_plain_char() => ("", 's'),
        Kind::Pointer(_) if !is_scanf => ("", 'p'),
        _ => return None,
    };
    Some(format!("%{length}{letter}"))
}
