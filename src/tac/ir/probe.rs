//! Probes: calls by which a front end has the interpreter look for undefined behaviour.
//!
//! Much that C forbids has a meaning in `tac`, which passes use: they hoist a shift whatever its
//! count, and subtract any two addresses to see if arrays overlap. So the instructions cannot be
//! blamed. Instead, like a sanitiser, the front end adds a probe to each place where C has a rule.
//! It does so only for a program that is about to be interpreted, so no pass ever meets one.

use sic_core::framework::Symbol;
use sic_core::symbol;

/// A function that only the interpreter of `tac` has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    /// `(time)`: the objects whose [lifetimes](super::Lifetime) include this time are alive.
    Time,
    /// `()`: gives a value that nothing has written.
    Unset,
    /// `(left, right)`: two pointers are about to be ordered or subtracted.
    Order,
    /// `(left, right)`: they are about to be tested for equality. Gives what to use for `left`.
    Equality,
    /// `(count, width)`: a shift is about to be made.
    Shift,
    /// `(offset, bytes)`: an element is about to be used, at this offset in an array of this size.
    Index,
    /// `()`: an expression changes a variable, and uses it in no defined order with that.
    Unsequenced,
}

impl Probe {
    /// Every one.
    pub const ALL: [Probe; 7] = {
        use Probe::{Equality, Index, Order, Shift, Time, Unsequenced, Unset};
        [Time, Unset, Order, Equality, Shift, Index, Unsequenced]
    };

    /// The name of its extern, which no name in C can be.
    pub fn symbol(self) -> Symbol {
        match self {
            Probe::Time => symbol!("__probe.time"),
            Probe::Unset => symbol!("__probe.unset"),
            Probe::Order => symbol!("__probe.order"),
            Probe::Equality => symbol!("__probe.equality"),
            Probe::Shift => symbol!("__probe.shift"),
            Probe::Index => symbol!("__probe.index"),
            Probe::Unsequenced => symbol!("__probe.unsequenced"),
        }
    }

    /// The probe that has this name.
    pub fn named(symbol: Symbol) -> Option<Probe> {
        Probe::ALL.into_iter().find(|probe| probe.symbol() == symbol)
    }
}
