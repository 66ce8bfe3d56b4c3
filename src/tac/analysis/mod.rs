//! What the optimiser works out about a function without changing it.

pub(crate) mod hidden;
pub(crate) mod induction;
pub(crate) mod needed;
pub(crate) mod nest;
pub(crate) mod origins;
pub(crate) mod range;
pub(crate) mod ranges;
pub(crate) mod stack_use;
pub(crate) mod writes;
