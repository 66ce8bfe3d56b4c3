//! What the optimiser works out about a function without changing it.

pub(crate) mod alias;
pub(crate) mod call_graph;
pub(crate) mod definitions;
pub(crate) mod facts;
mod frequencies;
pub(crate) mod loop_forest;
pub(crate) mod loop_weights;
mod memory_ssa;
pub(crate) mod needed;
pub(crate) mod origins;
pub(crate) mod points_to;
pub(crate) mod range;
pub(crate) mod ranges;
pub(crate) mod scalar_evolution;
pub(crate) mod stack_use;
pub(crate) mod use_counts;
