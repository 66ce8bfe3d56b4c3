//! Changes to functions and modules that several passes make.

pub(crate) mod edit;
mod empty_blocks;
pub(crate) mod inline;
pub(crate) mod join;
pub(crate) mod peel;
pub(crate) mod reveal_addresses;
pub(crate) mod ssa_construction;
pub(crate) mod wide_joins;
