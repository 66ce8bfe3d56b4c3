//! Runs a sequence of function passes: one function through all of them, many functions at once.
//!
//! A function stays in the cache from pass to pass, and a `Repeat` ends for each function as soon
//! as that one stops changing. No pass sees another function, so threads cannot change the result.

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::erased::{FunctionStage, Part};
use super::pipeline::Node;
use super::{Context, Error, Program, Step, Symbol, catch_panic};

pub(super) fn is_function_level(node: &Node) -> bool {
    node.steps().iter().all(|step| step.stage.by_function().is_some())
}

/// Runs `nodes`, of which there is at least one, and all [function-level](is_function_level).
pub(super) fn run_fused(
    nodes: &[Node],
    program: Box<dyn Program>,
    cx: &mut Context,
) -> Result<Box<dyn Program>, Error> {
    let (globals, functions) = stage(nodes[0].first()).split(program);
    cx.declarations = nodes.iter().find_map(|node| stage(node.first()).declarations(&globals, cx));
    let results: Vec<_> =
        functions.into_par_iter().map(|(name, function)| run(nodes, name, function, cx)).collect();
    cx.declarations = None;
    // Collected in two steps, so that the error is the first function's and not the quickest's.
    let functions = results.into_iter().collect::<Result<_, _>>()?;
    Ok(stage(nodes[nodes.len() - 1].last()).join(globals, functions))
}

fn run(nodes: &[Node], name: Symbol, mut function: Part, cx: &Context) -> Result<Part, Error> {
    for node in nodes {
        match node {
            Node::Step(step) => {
                let stopwatch = cx.stopwatch();
                function = catch_panic(|| stage(step).run(function, cx)).map_err(|panic| {
                    let diagnostic = panic.diagnostic(format_args!("the pass `{}`", step.name));
                    Error::pass(diagnostic.note(format!("it was compiling `{name}`")))
                        .caused_by(step.name, Some(name.as_str()))
                })?;
                cx.charge(step.name, stopwatch);
            }
            Node::Repeat { iterations, body } => {
                let mut earlier = None;
                for _ in iterations.clone() {
                    let fingerprint = Some(stage(node.first()).fingerprint(&function));
                    if std::mem::replace(&mut earlier, fingerprint) == fingerprint {
                        break;
                    }
                    function = run(body, name, function, cx)?;
                }
            }
        }
    }
    Ok(function)
}

fn stage(step: &Step) -> &dyn FunctionStage {
    step.stage.by_function().expect("only function passes are fused")
}
