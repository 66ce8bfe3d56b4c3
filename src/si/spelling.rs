//! Hints for misspelt names, at a bounded cost.

use std::cell::Cell;

use sic_core::framework::{Diagnostic, Symbol};

/// Each search reads every name, so one for every mistake would take quadratic time. No failure
/// shows this many messages.
const MOST_SEARCHES: usize = 32;

/// Comparing two names takes time quadratic in their length.
const LONGEST_NAME: usize = 100;

/// Offers the nearest name, for the first mistakes of one pass.
#[derive(Default)]
pub struct Speller {
    searches: Cell<usize>,
}

impl Speller {
    /// Adds the nearest of `known` to the message, if one is near.
    pub fn suggest(
        &self,
        mistake: Diagnostic,
        misspelt: Symbol,
        known: impl Iterator<Item = Symbol>,
    ) -> Diagnostic {
        if self.searches.get() == MOST_SEARCHES || misspelt.as_str().len() > LONGEST_NAME {
            return mistake;
        }
        self.searches.set(self.searches.get() + 1);
        mistake.suggest(misspelt.as_str(), known.map(Symbol::as_str))
    }
}
