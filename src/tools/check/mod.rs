//! Names the pass that broke a program.
//!
//! [`check`] runs the input, then verifies and runs the output of every pass. The first pass whose
//! output breaks a rule or behaves differently is at fault. The build ends there, so no later pass
//! is blamed for what it was given.

mod alignment;
mod behaviour;
mod checker;
mod diagnosis;
mod excerpt;
#[cfg(feature = "os")]
mod executable;
mod finding;
mod runner;
mod suspects;
mod variables;

pub use behaviour::Behaviour;
pub use behaviour::without_place;
pub use checker::check_in;
pub use checker::{Checked, Failure, Options, check};
pub use diagnosis::Diagnosis;
pub use finding::{Cause, Finding, describe_change, listing};
pub use runner::{ABORT_STATUS, RUNTIME_ERROR_STATUS, Runner, validate};
pub use suspects::Suspects;
