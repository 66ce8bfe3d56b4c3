//! The front end of Si: from its text to `tac`.

// A pass names things by the paths that a plugin has, so its file can be copied into one.
extern crate sic_core as sic;
use sic_core::{analysis, framework, symbol};
mod lang {
    pub use sic_si as si;
    pub use sic_tac as tac;
    pub use sic_tac::runtime;
}

mod box_variables;
mod check_returns;
mod convert_closures;
mod evaluate_constants;
mod explicate_control;
mod expose_allocation;
mod flatten;
mod insert_checks;
mod lay_out_closures;
mod lay_out_objects;
mod lex;
mod load_imports;
mod lower_built_ins;
mod lower_for;
mod lower_loops;
mod lower_methods;
mod lower_short_circuits;
mod lower_updates;
mod mangle_overloads;
mod parse;
mod shortcuts;
mod split_conditions;
mod type_check;
mod uniquify;
mod wrap_functions;

pub use box_variables::BoxVariables;
pub use check_returns::CheckReturns;
pub use convert_closures::ConvertClosures;
pub use evaluate_constants::EvaluateConstants;
pub use explicate_control::ExplicateControl;
pub use expose_allocation::ExposeAllocation;
pub use flatten::Flatten;
pub use insert_checks::InsertChecks;
pub use lay_out_closures::LayOutClosures;
pub use lay_out_objects::LayOutObjects;
pub use lex::Lex;
pub use load_imports::LoadImports;
pub use lower_built_ins::LowerBuiltIns;
pub use lower_for::LowerFor;
pub use lower_loops::LowerLoops;
pub use lower_methods::LowerMethods;
pub use lower_short_circuits::LowerShortCircuits;
pub use lower_updates::LowerUpdates;
pub use mangle_overloads::MangleOverloads;
pub use parse::Parse;
pub use split_conditions::SplitConditions;
pub use type_check::TypeCheck;
pub use uniquify::Uniquify;
pub use wrap_functions::WrapFunctions;

use crate::framework::{FrontEnd, Registry};
use crate::lang::si::errors;

/// Adds the front end of Si, and the runtime errors of its checks.
pub fn register(registry: Registry) -> Registry {
    let front_end =
        FrontEnd::new("si", "The front end of Si: from its text to three-address code.")
            .then::<LoadImports>()
            .then::<Lex>()
            .stop("lex")
            .then::<Parse>()
            .stop("parse")
            .then::<Uniquify>()
            .then::<TypeCheck>()
            .then::<CheckReturns>()
            .then::<EvaluateConstants>()
            .stop("validate")
            .then::<LowerMethods>()
            .then::<WrapFunctions>()
            .then::<LowerUpdates>()
            .then::<LowerShortCircuits>()
            .then::<LowerBuiltIns>()
            .then::<MangleOverloads>()
            .then::<LowerFor>()
            .then::<BoxVariables>()
            .then::<ConvertClosures>()
            .shortcut::<shortcuts::SkipDesugaring>()
            .then::<LowerLoops>()
            .then::<SplitConditions>()
            .then::<Flatten>()
            .then::<InsertChecks>()
            .then::<ExposeAllocation>()
            .then::<LayOutObjects>()
            .then::<LayOutClosures>()
            .shortcut::<shortcuts::SkipLayout>()
            .then::<ExplicateControl>()
            .stop("tacky");
    registry
        .with_front_end(front_end)
        .with_extension(errors::NULL_REFERENCE)
        .with_extension(errors::INDEX_OUT_OF_BOUNDS)
        .with_extension(errors::NEGATIVE_LENGTH)
}
