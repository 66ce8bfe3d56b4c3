//! Passes between the three forms of three-address code, and those that show an analysis of it.

// A pass names things by the paths that a plugin has, so its file can be copied into one.
extern crate sic_core as sic;
use sic_core::{analysis, framework, symbol};
mod lang {
    pub use sic_tac as tac;
    pub use sic_tac::runtime;
}

mod enter_ssa;
mod find_dominators;
mod find_live_variables;
mod inline_allocations;
mod keep_variables;
mod leave_ssa;
mod lower_checks;
mod number_values_locally;

pub use enter_ssa::EnterSsa;
pub use find_dominators::FindDominators;
pub use find_live_variables::FindLiveVariables;
pub use inline_allocations::InlineAllocations;
pub use keep_variables::KeepVariables;
pub use leave_ssa::LeaveSsa;
pub use lower_checks::LowerChecks;
pub use number_values_locally::NumberValuesLocally;

use crate::framework::Registry;

/// Adds these passes, in the order of the tower.
pub fn register(registry: Registry) -> Registry {
    sic_tac::register(registry)
        .with::<EnterSsa>()
        .with::<LeaveSsa>()
        .with::<KeepVariables>()
        .with::<LowerChecks>()
        .with::<InlineAllocations>()
        .with::<NumberValuesLocally>()
        .with::<FindLiveVariables>()
        .with::<FindDominators>()
}
