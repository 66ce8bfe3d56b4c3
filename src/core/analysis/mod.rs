//! Analyses that serve any language: control flow, dominators, loops, liveness and dependencies.

mod cfg;
mod dependencies;
mod dominators;
mod liveness;
mod loops;
mod scoped;

pub use cfg::{BlockId, Cfg};
pub use dependencies::{Component, DependencyGraph};
pub use dominators::Dominators;
pub use liveness::{Accesses, Liveness};
pub use loops::{Loop, LoopId, Loops};
pub use scoped::UndoLog;
