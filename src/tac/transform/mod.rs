//! Changes to functions and modules that several passes make.

pub(crate) mod edit;
pub(crate) mod inline;
pub(crate) mod join;
pub(crate) mod single_assignment;
pub(crate) mod wide_joins;
