//! Attaches to a program's externs what is known of the runtime and of the C library.
//!
//! A front end only declares `sic_alloc` or `strlen`, and a dump records only that. Here, and
//! nowhere else, a name is turned into attributes. Passes then ask for the attribute.

use rustc_hash::FxHashSet;

use super::{library, service};
use crate::{Attribute, ExternAttributes, Globals, SymbolAttribute};
use sic_core::framework::{Symbol, Target};

/// The attributes of each extern: those that the program gives it, and those that it is known to
/// have because it is a service of the runtime or a function of the C library.
pub fn extern_attributes(globals: &Globals, target: Target) -> ExternAttributes {
    let mut attributes = ExternAttributes::default();
    let mut externs: FxHashSet<Symbol> = globals.externs.iter().map(|it| it.symbol).collect();
    // An alias is the program's own function, whatever its name.
    globals.aliases().for_each(|alias| _ = externs.remove(&alias.symbol));
    for &SymbolAttribute { symbol, attribute } in &globals.attributes {
        // A back end must know that a callee returns twice, wherever it is defined.
        if externs.contains(&symbol) || attribute == Attribute::ReturnsTwice {
            attributes.add(symbol, attribute);
        }
    }
    for symbol in externs {
        let name = symbol.as_str();
        if let Some(service) = service(name) {
            for &attribute in service.attributes {
                attributes.add(symbol, attribute);
            }
        }
        // The model has no function that takes a callback, as `qsort` does.
        if library::has_function(name, target) {
            attributes.add(symbol, Attribute::Leaf);
        }
        if globals.on_c_library && library::READ_ONLY.contains(&name) {
            attributes.add(symbol, Attribute::ReadOnly);
        }
    }
    attributes
}
