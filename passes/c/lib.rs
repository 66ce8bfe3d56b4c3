//! The front end of C: from its text to `tac`.

// A pass names things by the paths that a plugin has, so its file can be copied into one.
extern crate sic_core as sic;
use sic_core::{analysis, framework, symbol};
mod lang {
    pub use sic_c as c;
    pub use sic_tac as tac;
    pub use sic_tac::runtime;
}

mod apply_pragmas;
mod check_cases;
mod check_labels;
mod check_types;
mod evaluate_statics;
mod flatten_initialisers;
mod label_loops;
mod lay_out_aggregates;
mod lex_c;
mod lower_atomics;
mod lower_computed_gotos;
mod lower_int128;
mod lower_long_double;
mod lower_to_tac;
mod lower_variable_arrays;
mod make_conversions_explicit;
mod outline_assembly;
mod parse_c;
mod preprocess;
mod refuse_unsupported;
mod remove_unused_declarations;
mod resolve_names;
mod run_cleanups;
mod warn_missing_returns;
mod warn_uninitialised;
mod warn_unused_variables;

pub use apply_pragmas::ApplyPragmas;
pub use check_cases::CheckCases;
pub use check_labels::CheckLabels;
pub use check_types::CheckTypes;
pub use evaluate_statics::EvaluateStatics;
pub use flatten_initialisers::FlattenInitialisers;
pub use label_loops::LabelLoops;
pub use lay_out_aggregates::LayOutAggregates;
pub use lex_c::LexC;
pub use lower_atomics::LowerAtomics;
pub use lower_computed_gotos::LowerComputedGotos;
pub use lower_int128::LowerInt128;
pub use lower_long_double::LowerLongDouble;
pub use lower_to_tac::LowerToTac;
pub use lower_variable_arrays::LowerVariableArrays;
pub use make_conversions_explicit::MakeConversionsExplicit;
pub use outline_assembly::OutlineAssembly;
pub use parse_c::ParseC;
pub use preprocess::{Preprocess, builtin_names};
pub use refuse_unsupported::RefuseUnsupported;
pub use remove_unused_declarations::RemoveUnusedDeclarations;
pub use resolve_names::ResolveNames;
pub use run_cleanups::RunCleanups;
pub use warn_missing_returns::WarnMissingReturns;
pub use warn_uninitialised::WarnUninitialised;
pub use warn_unused_variables::WarnUnusedVariables;

use crate::framework::{FrontEnd, Registry};
use crate::lang::c::{CSettings, WarningSettings};

/// Adds the front end of C, and its settings.
pub fn register(registry: Registry) -> Registry {
    let front_end = FrontEnd::new("c", "The front end of C: from its text to three-address code.")
        .then::<Preprocess>()
        .then::<LexC>()
        .stop("lex")
        .then::<ApplyPragmas>()
        .then::<ParseC>()
        .stop("parse")
        .then::<ResolveNames>()
        .then::<LabelLoops>()
        .then::<CheckLabels>()
        .then::<WarnUnusedVariables>()
        .then::<CheckTypes>()
        .then::<CheckCases>()
        .then::<MakeConversionsExplicit>()
        .then::<EvaluateStatics>()
        .then::<RemoveUnusedDeclarations>()
        .then::<RefuseUnsupported>()
        .then::<WarnMissingReturns>()
        .then::<WarnUninitialised>()
        .stop("validate")
        .always::<LowerVariableArrays>()
        .always::<RunCleanups>()
        .always::<LowerComputedGotos>()
        .always::<OutlineAssembly>()
        .always::<LowerAtomics>()
        .always::<LowerLongDouble>()
        .always::<LowerInt128>()
        .then::<FlattenInitialisers>()
        .then::<LayOutAggregates>()
        .then::<LowerToTac>()
        .stop("tacky");
    registry
        .with_settings::<CSettings>()
        .with_settings::<sic_c::SymbolSettings>()
        .with_settings::<WarningSettings>()
        .with_front_end(front_end)
}
