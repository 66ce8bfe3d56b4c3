//! Runs a sequence of function passes: one function through all of them, many functions at once.
//!
//! A function stays in the cache from pass to pass, and a `Repeat` ends for each function as soon
//! as that one stops changing. No pass sees another function, so threads cannot change the result.
//!
//! A `Repeat` that also has passes on the whole module must go on while any function changes. Its
//! function passes then skip each function that they left as it was in an earlier iteration.

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashSet;

use super::erased::{FunctionStage, Part};
use super::pipeline::Node;
use super::{Context, Error, Program, Step, Symbol, catch_panic};

pub(super) fn is_function_level(node: &Node) -> bool {
    node.steps().iter().all(|step| step.stage.by_function().is_some())
}

/// What a sequence of passes is known to leave unchanged: the fingerprints of a module's globals
/// and of a function.
pub(super) type FixedPoints = FxHashSet<(u64, u64)>;

/// Runs `nodes`, of which there is at least one, and all [function-level](is_function_level). If
/// they may run again, they are given their `fixed_points`, and add to them.
pub(super) fn run_fused(
    nodes: &[Node],
    fixed_points: Option<&mut FixedPoints>,
    program: Box<dyn Program>,
    cx: &mut Context,
) -> Result<Box<dyn Program>, Error> {
    let (first, last) = (nodes[0].first(), nodes[nodes.len() - 1].last());
    let (globals, functions) = stage(first).split(program);
    cx.declarations = nodes.iter().find_map(|node| stage(node.first()).declarations(&globals, cx));
    let known = fixed_points.as_deref().filter(|_| first.input == last.output);
    let known = known.map(|known| (known, stage(first).fingerprint_of_globals(&globals)));
    let translate = |(name, function)| {
        let Some((known, globals)) = known else {
            return Ok((run(nodes, name, function, cx)?, None));
        };
        let before = (globals, stage(first).fingerprint(&function));
        if known.contains(&before) {
            return Ok((function, None));
        }
        let function = run(nodes, name, function, cx)?;
        let after = (globals, stage(first).fingerprint(&function));
        Ok((function, (after == before).then_some(after)))
    };
    let results: Vec<Result<_, Error>> = functions.into_par_iter().map(translate).collect();
    cx.declarations = None;
    // Collected in two steps, so that the error is the first function's and not the quickest's.
    let (functions, found): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_, _>>()?;
    if let Some(fixed_points) = fixed_points {
        fixed_points.extend(found.into_iter().flatten());
    }
    Ok(stage(last).join(globals, functions))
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
