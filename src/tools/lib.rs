//! Tools on top of the framework.

pub mod check;
pub mod explore;
#[cfg(feature = "os")]
pub mod native;
#[cfg(feature = "os")]
pub mod simulated;
