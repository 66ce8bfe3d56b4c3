//! Adds to a plan the passes that a front end [always](crate::framework::FrontEnd::always) runs.
//!
//! Such a pass keeps its language, so a pipeline type-checks without it. A pipeline that was
//! written out before the pass existed lacks it, and must still compile every program.

use super::{Node, Step};
use crate::framework::Registry;

/// Puts each one that is missing before the next that is there, or else before the step that leaves
/// its language.
pub(super) fn add_missing(nodes: &mut Vec<Node>, registry: &Registry) {
    let required: Vec<_> = registry.required_passes().collect();
    for (rank, pass) in required.iter().enumerate() {
        if nodes.iter().flat_map(Node::steps).any(|step| step.name == pass.name) {
            continue;
        }
        let must_follow = |node: &Node| {
            let step = node.first();
            let is_later = required[rank..].iter().any(|later| later.name == step.name);
            step.input == pass.input && (is_later || step.output != pass.input)
        };
        if let Some(position) = nodes.iter().position(must_follow)
            && let Ok(stage) = (pass.configure)(None)
        {
            nodes.insert(position, Node::Step(Step::new(pass, stage)));
        }
    }
}
