//! Facts about control flow, for any language with basic blocks.

mod cfg;
mod dominators;
mod liveness;
mod loops;
mod scoped;

pub use cfg::{BlockId, Cfg};
pub use dominators::Dominators;
pub use liveness::{Accesses, Liveness};
pub use loops::{Loop, LoopId, Loops};
pub use scoped::UndoLog;
