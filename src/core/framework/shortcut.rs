//! Shortcuts: one walk over a tree in place of a sequence of passes that would not change it.
//!
//! Each language has types of its own, so a pass must rebuild every node, even in code that has none
//! of the forms that it translates. A shortcut takes such code to the end of the sequence at once.
//!
//! A shortcut is in no pipeline, and never changes the result. The driver takes it only where it
//! would have run [by pieces](super::pieces) exactly the passes that the shortcut stands for. So it
//! is not taken if one of them is replaced or left out, or is watched for a dump or for `--check`.

use std::any::TypeId;
use std::sync::Arc;

use super::erased::Stage;
use super::pipeline::Node;
use super::{Pass, Program};

/// A pass that does what a sequence of passes does, but only to some programs. Add it with
/// [`FrontEnd::shortcut`](super::FrontEnd::shortcut).
pub trait Shortcut: Pass {
    /// Whether it gives the same result as those passes. It is asked about the outline of a program
    /// and about each [piece](super::Pieces), and is taken for a piece if it applies to both.
    fn applies(program: &Self::Input) -> bool;
}

/// A [`Shortcut`] with its types erased.
#[derive(Clone)]
pub(super) struct ShortcutInfo {
    pub name: &'static str,
    /// The types of the passes that it stands for, in order.
    pub passes: Vec<TypeId>,
    pub applies: fn(&dyn Program) -> bool,
    pub stage: Arc<dyn Stage>,
}

impl ShortcutInfo {
    pub fn of<S: Shortcut>(passes: Vec<TypeId>) -> ShortcutInfo {
        let applies = |program: &dyn Program| program.downcast_ref().is_some_and(S::applies);
        ShortcutInfo { name: S::NAME, passes, applies, stage: Arc::new(S::default()) }
    }

    /// Whether `nodes` start with the passes that it stands for.
    pub fn starts(&self, nodes: &[Node]) -> bool {
        let types = nodes.iter().map_while(|node| node.first().stage.pass_type());
        types.take(self.passes.len()).eq(self.passes.iter().copied())
    }
}
