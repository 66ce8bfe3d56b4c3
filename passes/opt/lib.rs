//! Optimisations. Each goes from `ssa` to `ssa`, and is right in any order.

// A pass names things by the paths that a plugin has, so its file can be copied into one.
extern crate sic_core as sic;
use sic_core::{analysis, framework, symbol};
mod lang {
    pub use sic_tac as tac;
    pub use sic_tac::runtime;
}

mod convert_ifs;
mod decide_tests;
mod duplicate_returns;
mod fold_constant_loads;
mod fold_switch_tables;
mod hoist_invariants;
mod inline_calls;
mod internalise_functions;
mod loop_tail_calls;
mod lower_switches;
mod mark_calls;
mod merge_blocks;
mod merge_tests;
mod number_values;
mod peel_loops;
mod promote_objects;
mod propagate_arguments;
mod propagate_constants;
mod propagate_copies;
mod reduce_divisions;
mod reduce_strength;
mod regroup_addresses;
mod remove_dead_code;
mod remove_dead_stores;
mod remove_unused_symbols;
mod reuse_loads;
mod rotate_loops;
mod simplify_algebra;
mod sink_addresses;
mod sink_instructions;
mod sink_stores;
mod thread_jumps;
mod unpack_aggregates;
mod unroll_loops;
mod vectorise_loops;
mod widen_counters;

pub use convert_ifs::ConvertIfs;
pub use decide_tests::DecideTests;
pub use duplicate_returns::DuplicateReturns;
pub use fold_constant_loads::FoldConstantLoads;
pub use fold_switch_tables::FoldSwitchTables;
pub use hoist_invariants::HoistInvariants;
pub use inline_calls::InlineCalls;
pub use internalise_functions::InternaliseFunctions;
pub use loop_tail_calls::LoopTailCalls;
pub use lower_switches::LowerSwitches;
pub use mark_calls::MarkCalls;
pub use merge_blocks::MergeBlocks;
pub use merge_tests::MergeTests;
pub use number_values::NumberValues;
pub use peel_loops::PeelLoops;
pub use promote_objects::PromoteObjects;
pub use propagate_arguments::PropagateArguments;
pub use propagate_constants::PropagateConstants;
pub use propagate_copies::PropagateCopies;
pub use reduce_divisions::ReduceDivisions;
pub use reduce_strength::ReduceStrength;
pub use regroup_addresses::RegroupAddresses;
pub use remove_dead_code::RemoveDeadCode;
pub use remove_dead_stores::RemoveDeadStores;
pub use remove_unused_symbols::RemoveUnusedSymbols;
pub use reuse_loads::ReuseLoads;
pub use rotate_loops::RotateLoops;
pub use simplify_algebra::{Refutation, Rule, SimplifyAlgebra};
pub use sink_addresses::SinkAddresses;
pub use sink_instructions::SinkInstructions;
pub use sink_stores::SinkStores;
pub use thread_jumps::ThreadJumps;
pub use unpack_aggregates::UnpackAggregates;
pub use unroll_loops::UnrollLoops;
pub use vectorise_loops::VectoriseLoops;
pub use widen_counters::WidenCounters;

use crate::framework::{Module, Registry};
use crate::lang::tac::Ssa;

/// Adds these passes, in the order of the tower.
pub fn register(registry: Registry) -> Registry {
    registry
        .with::<PropagateConstants>()
        .with::<PropagateCopies>()
        .with::<SimplifyAlgebra>()
        .with::<NumberValues>()
        .with::<DecideTests>()
        .with::<RemoveDeadCode>()
        .with::<ThreadJumps>()
        .with::<MergeBlocks>()
        .with::<DuplicateReturns>()
        .with::<LoopTailCalls>()
        .with::<InlineCalls>()
        .with::<InternaliseFunctions>()
        .with::<ReduceDivisions>()
        .with::<ConvertIfs>()
        .with::<HoistInvariants>()
        .with::<FoldConstantLoads>()
        .with::<FoldSwitchTables>()
        .with::<MarkCalls>()
        .with::<PeelLoops>()
        .with::<PromoteObjects>()
        .with::<RemoveUnusedSymbols>()
        .with::<SinkAddresses>()
        .with::<SinkInstructions>()
        .with::<UnpackAggregates>()
        .with::<PropagateArguments>()
        .with::<LowerSwitches>()
        .with::<RotateLoops>()
        .with::<ReuseLoads>()
        .with_merged::<ReuseLoads>("carry-loads")
        .with::<RemoveDeadStores>()
        .with::<SinkStores>()
        .with::<WidenCounters>()
        .with::<RegroupAddresses>()
        .with::<MergeTests>()
        .with::<UnrollLoops>()
        .with::<VectoriseLoops>()
        .with::<ReduceStrength>()
        .with_merged::<DecideTests>("prove-bounds")
        .with_merged::<SimplifyAlgebra>("test-divisibility")
        .with_merged::<PromoteObjects>("split-copies")
        .with_merged::<MarkCalls>("mark-pure-calls")
        .with_merged::<MarkCalls>("mark-rare-calls")
        .with_merged::<FoldConstantLoads>("find-constant-data")
        .with_merged::<WidenCounters>("allow-wrapping")
        .with_merged::<ReduceDivisions>("share-divisions")
        .with_merged::<DecideTests>("use-ranges")
        .with_merged::<UnrollLoops>("unroll-short-loops")
        .with_merged::<LowerSwitches>("tabulate-switches")
        .with_merged::<SinkInstructions>("delay-increments")
        .with_merged::<PropagateArguments>("make-calls-direct")
        .with_removed::<Module<Ssa>>("inline-recursion")
        .with_removed::<Module<Ssa>>("carry-stores")
        .with_removed::<Module<Ssa>>("specialise-calls")
}
