//! The kinds of warning, with the names and the defaults that gcc 14 gives them.

/// A kind of warning. A plugin may make more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warning {
    /// What follows `-W`. It is empty if no option controls this warning alone.
    pub name: &'static str,
    /// The options that turn it on with others, such as `all`. The narrowest comes first.
    pub(super) groups: &'static [&'static str],
    pub(super) is_on_by_default: bool,
    /// Whether ISO C forbids what it is about, so that `-pedantic-errors` makes it an error.
    pub(super) is_forbidden: bool,
    /// Whether it is an error without `-fpermissive`.
    pub is_error_by_default: bool,
}

impl Warning {
    pub const PEDANTIC: Warning = Warning::under("pedantic", &[]).forbidden();
    pub const POINTER_ARITH: Warning = Warning::under("pointer-arith", &["pedantic"]).forbidden();
    pub const POINTER_SIGN: Warning =
        Warning::under("pointer-sign", &["pedantic", "all"]).forbidden();

    pub const VIOLATION: Warning = Warning::by_default("").forbidden();
    pub const DISCARDED_QUALIFIERS: Warning =
        Warning::by_default("discarded-qualifiers").forbidden();
    pub const DISCARDED_ARRAY_QUALIFIERS: Warning =
        Warning::by_default("discarded-array-qualifiers").forbidden();
    pub const COMPARE_DISTINCT_POINTER_TYPES: Warning =
        Warning::by_default("compare-distinct-pointer-types").forbidden();

    pub const UNNAMED: Warning = Warning::by_default("");
    pub const ATTRIBUTES: Warning = Warning::by_default("attributes");
    pub const OVERFLOW: Warning = Warning::by_default("overflow").forbidden();
    pub const MULTICHAR: Warning = Warning::by_default("multichar");

    pub const IMPLICIT_FUNCTION_DECLARATION: Warning =
        Warning::error("implicit-function-declaration", &["implicit"]);
    pub const IMPLICIT_INT: Warning = Warning::error("implicit-int", &["implicit"]);
    pub const INT_CONVERSION: Warning = Warning::error("int-conversion", &[]);
    pub const INCOMPATIBLE_POINTER_TYPES: Warning =
        Warning::error("incompatible-pointer-types", &[]);
    pub const RETURN_MISMATCH: Warning = Warning::error("return-mismatch", &[]);
    pub const DECLARATION_MISSING_PARAMETER_TYPE: Warning =
        Warning::error("declaration-missing-parameter-type", &[]);

    pub const RETURN_TYPE: Warning = Warning::under("return-type", &["all"]);
    pub const FORMAT: Warning = Warning::under("format", &["all"]);
    pub const FORMAT_EXTRA_ARGS: Warning = Warning::under("format-extra-args", &["format", "all"]);
    pub const UNINITIALIZED: Warning = Warning::under("uninitialized", &["all", "extra"]);
    pub const UNUSED_VARIABLE: Warning = Warning::under("unused-variable", &["unused", "all"]);
    pub const PARENTHESES: Warning = Warning::under("parentheses", &["all"]);

    /// One that is given only if it is asked for, by its own name or by one of `groups`.
    pub const fn under(name: &'static str, groups: &'static [&'static str]) -> Warning {
        Warning {
            name,
            groups,
            is_on_by_default: false,
            is_forbidden: false,
            is_error_by_default: false,
        }
    }

    /// One that is given unless it is turned off.
    pub const fn by_default(name: &'static str) -> Warning {
        Warning { is_on_by_default: true, ..Warning::under(name, &[]) }
    }

    /// The same, about something that ISO C forbids.
    pub const fn forbidden(self) -> Warning {
        Warning { is_forbidden: true, ..self }
    }

    /// The same, but only a warning by default.
    pub const fn tolerated(self) -> Warning {
        Warning { is_error_by_default: false, ..self }
    }

    const fn error(name: &'static str, groups: &'static [&'static str]) -> Warning {
        Warning { groups, is_error_by_default: true, ..Warning::by_default(name).forbidden() }
    }

    /// C89 allowed functions and types to go undeclared.
    pub(super) fn in_c89(self) -> Warning {
        match self.groups {
            ["implicit"] => Warning::under(self.name, &["implicit", "all"]),
            _ => self,
        }
    }
}
