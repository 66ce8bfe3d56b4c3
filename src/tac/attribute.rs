//! What a program asks of the optimiser for one function or datum, as C does with attributes.

use std::fmt;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Globals;
use sic_core::framework::Symbol;

/// A request about a function or a datum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Attribute {
    /// The function is never inlined, not even into itself.
    NoInline,
    /// The function is inlined whatever its size, unless it is also `NoInline`.
    AlwaysInline,
    /// The function is not copied for the sake of some of its callers.
    NoClone,
    /// No interprocedural analysis: the function and its callers learn nothing of each other.
    NoIpa,
    /// Something that the compiler cannot see, such as a debugger, may call, read or write it.
    Used,
}

/// Gives one attribute to one symbol.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SymbolAttribute {
    pub symbol: Symbol,
    pub attribute: Attribute,
}

impl Globals {
    /// The functions and data that have this attribute.
    pub fn symbols_with(&self, attribute: Attribute) -> FxHashSet<Symbol> {
        self.attributes.iter().filter(|it| it.attribute == attribute).map(|it| it.symbol).collect()
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Attribute::NoInline => "no-inline",
            Attribute::AlwaysInline => "always-inline",
            Attribute::NoClone => "no-clone",
            Attribute::NoIpa => "no-ipa",
            Attribute::Used => "used",
        })
    }
}
