//! Chooses among the definitions of a symbol that is weak or common, as a linker does.
//!
//! ```text
//! a.c:  weak int size(void) { return 1; }       static int size.yielded(void) { return 1; }
//! b.c:  int size(void) { return 2; }        =>  int size(void) { return 2; }
//! ```
//!
//! A definition that loses becomes private under a new name, since an alias may still lead to it.
//! Its file's uses keep the old name, and so reach the winner.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Unit, contents, definitions};
use crate::{Attribute, Bindings, Extern};
use sic_core::framework::Symbol;

/// What a file says of a symbol. The greatest claim decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    WeakUse,
    Use,
    Weak,
    Common { bytes: usize },
    Strong,
}

/// Leaves at most one definition of each weak or common symbol. Strong ones all stay.
pub(super) fn choose_definitions(units: &mut [Unit]) {
    let mut attributes = units.iter().flat_map(|unit| &unit.globals.attributes);
    if !attributes.any(|it| matches!(it.attribute, Attribute::Weak | Attribute::Common)) {
        return;
    }
    let all: Vec<FxHashMap<Symbol, Claim>> = units.iter().map(claims).collect();
    let mut winners: FxHashMap<Symbol, (Claim, usize)> = FxHashMap::default();
    for (position, claims) in all.iter().enumerate() {
        for (&symbol, &claim) in claims {
            let winner = winners.entry(symbol).or_insert((claim, position));
            if claim > winner.0 {
                *winner = (claim, position);
            }
        }
    }
    for (position, (unit, mut claims)) in units.iter_mut().zip(all).enumerate() {
        claims.retain(|symbol, claim| winners[symbol].1 != position && *claim != Claim::Strong);
        withdraw(unit, &claims);
    }
}

fn claims(unit: &Unit) -> FxHashMap<Symbol, Claim> {
    let bindings = Bindings::of(&unit.globals);
    let mut claims = FxHashMap::default();
    for symbol in unit.globals.outside_symbols().filter(|&it| bindings.get(it).is_imported) {
        claims
            .insert(symbol, if bindings.get(symbol).is_weak { Claim::WeakUse } else { Claim::Use });
    }
    for (symbol, _) in definitions(unit).filter(|&(_, is_exported)| is_exported) {
        claims
            .insert(symbol, if bindings.get(symbol).is_weak { Claim::Weak } else { Claim::Strong });
    }
    for datum in unit.globals.data.iter().filter(|it| bindings.get(it.symbol).is_common) {
        claims.insert(datum.symbol, Claim::Common { bytes: datum.bytes() });
    }
    claims
}

/// Makes plain uses of the claims that have `lost`.
fn withdraw(unit: &mut Unit, lost: &FxHashMap<Symbol, Claim>) {
    let taken: FxHashSet<Symbol> = contents(unit).map(|(symbol, _)| symbol).collect();
    let new_name = |symbol: Symbol| {
        lost.get(&symbol).filter(|_| taken.contains(&symbol))?;
        let mut names = (1..).map(|number| Symbol::new(&format!("{symbol}.yielded.{number}")));
        names.find(|name| !taken.contains(name))
    };
    let globals = &mut unit.globals;
    for function in &mut unit.functions {
        if let Some(name) = new_name(function.symbol) {
            globals.externs.push(Extern::unchecked(function.symbol));
            (function.symbol, function.exported) = (name, false);
        }
    }
    for datum in &mut globals.data {
        if let Some(name) = new_name(datum.symbol) {
            globals.outside_data.push(datum.symbol);
            (datum.symbol, datum.exported) = (name, false);
        }
    }
    for described in globals.debug.iter_mut().flat_map(|it| &mut it.functions) {
        described.symbol = new_name(described.symbol).unwrap_or(described.symbol);
    }
    let mut kept = Vec::new();
    for mut given in std::mem::take(&mut globals.attributes) {
        let has_lost = lost.contains_key(&given.symbol);
        match &mut given.attribute {
            Attribute::Weak | Attribute::Common | Attribute::Preemptible if has_lost => continue,
            Attribute::AliasOf { .. } if has_lost => continue,
            Attribute::AliasOf { target, .. } => *target = new_name(*target).unwrap_or(*target),
            // These hold for the name, whichever file defines it.
            Attribute::Hidden | Attribute::Protected => {}
            // The rest describe the definition, but this one says how the name is used too.
            attribute => {
                if *attribute == Attribute::ThreadLocal && has_lost {
                    kept.push(given);
                }
                given.symbol = new_name(given.symbol).unwrap_or(given.symbol);
            }
        }
        kept.push(given);
    }
    globals.attributes = kept;
}
