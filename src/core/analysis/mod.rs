//! Analyses that serve any language: control flow, dominators, loops, block frequencies, liveness
//! and dependencies.

mod cfg;
mod dependencies;
mod dominators;
mod frequencies;
mod liveness;
mod loops;
mod prediction;
mod scoped;

pub use cfg::{BlockId, Cfg};
pub use dependencies::{Component, DependencyGraph};
pub use dominators::Dominators;
pub use frequencies::Frequencies;
pub use liveness::{Accesses, Liveness};
pub use loops::{Loop, LoopId, Loops};
pub use prediction::Clues;
pub use scoped::UndoLog;
