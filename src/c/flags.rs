//! What attributes and pragmas ask of the way that a function or a static variable is compiled.

mod optimize;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One such request. Each holds for a name if any of its declarations has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Flag {
    NoInline,
    AlwaysInline,
    NoClone,
    NoIpa,
    Used,
    /// A call of it does not return.
    NoReturn,
    /// It deserves no warning if nothing uses it.
    Unused,
    /// `#pragma STDC FENV_ACCESS ON`: it may change the rounding mode, and test exception flags.
    FenvAccess,
    /// As `-fwrapv`, for one function.
    Wrapv,
    /// As `-fno-strict-aliasing`, for one function.
    NoStrictAliasing,
    /// A call of it may return more than once, as one of `setjmp` does.
    ReturnsTwice,
    /// It is seldom called.
    Cold,
    /// It is often called.
    Hot,
    /// It is declared `inline`.
    Inline,
    /// It changes nothing, but its result may depend on memory.
    Pure,
    /// It changes nothing, and its arguments alone decide its result.
    Const,
    /// It returns null or a new object, as `malloc` does.
    Malloc,
}

impl Flag {
    const ALL: [Flag; 17] = [
        Flag::NoInline,
        Flag::AlwaysInline,
        Flag::NoClone,
        Flag::NoIpa,
        Flag::Used,
        Flag::NoReturn,
        Flag::Unused,
        Flag::FenvAccess,
        Flag::Wrapv,
        Flag::NoStrictAliasing,
        Flag::ReturnsTwice,
        Flag::Cold,
        Flag::Hot,
        Flag::Inline,
        Flag::Pure,
        Flag::Const,
        Flag::Malloc,
    ];

    /// Whether it tells a function's callers something, and so matters without the definition.
    pub fn is_about_calls(self) -> bool {
        use Flag::*;
        matches!(self, ReturnsTwice | NoReturn | Cold | Pure | Const | Malloc)
    }
}

/// A set of flags, with one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Vec<Flag>", into = "Vec<Flag>")]
pub struct Flags(u32);

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 & 1 << flag as u8 != 0
    }

    pub fn with(self, flag: Flag) -> Flags {
        Flags(self.0 | 1 << flag as u8)
    }

    pub fn union(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Flag> {
        Flag::ALL.into_iter().filter(move |&flag| self.has(flag))
    }
}

impl From<Vec<Flag>> for Flags {
    fn from(flags: Vec<Flag>) -> Flags {
        flags.into_iter().fold(Flags::default(), Flags::with)
    }
}

impl From<Flags> for Vec<Flag> {
    fn from(flags: Flags) -> Vec<Flag> {
        flags.iter().collect()
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Flag::NoInline => "noinline",
            Flag::AlwaysInline => "always_inline",
            Flag::NoClone => "noclone",
            Flag::NoIpa => "noipa",
            Flag::Used => "used",
            Flag::NoReturn => "noreturn",
            Flag::Unused => "unused",
            Flag::FenvAccess => "fenv_access",
            Flag::Wrapv => "wrapv",
            Flag::NoStrictAliasing => "no_strict_aliasing",
            Flag::ReturnsTwice => "returns_twice",
            Flag::Cold => "cold",
            Flag::Hot => "hot",
            Flag::Inline => "inline",
            Flag::Pure => "pure",
            Flag::Const => "const",
            Flag::Malloc => "malloc",
        })
    }
}
