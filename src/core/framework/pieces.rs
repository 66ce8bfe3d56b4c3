//! Runs a sequence of passes on trees a few functions at a time, many such pieces at once.
//!
//! A piece stays with one thread, and in its cache, from pass to pass. The program's
//! outline goes through the passes first, so that each can [survey](Context::survey) what is
//! declared. Where pieces begin and end depends on the program alone, so threads change nothing.

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::context::Survey;
use super::driver::run_stage;
use super::pipeline::Node;
use super::shortcut::ShortcutInfo;
use super::{Blame, Context, Error, Program, Step};

/// How the programs of a [`Language`](super::Language) are divided among threads.
pub struct Pieces<L> {
    /// Takes the functions out, as programs that hold a few of them and nothing else. What is left
    /// is the outline: every declaration, and each function with an empty body.
    pub take: fn(&mut L) -> Vec<L>,
    /// Makes a whole program of an outline, by putting the pieces' functions in place of its own.
    pub put: fn(&mut L, Vec<L>),
}

pub(super) fn works_by_pieces(node: &Node) -> bool {
    matches!(node, Node::Step(step) if step.stage.by_pieces())
}

/// A step, with what is known of it once the outline has been through it.
struct Prepared<'a> {
    step: &'a Step,
    survey: Survey,
    /// One that starts at this step, and that applies to the outline.
    shortcut: Option<&'a ShortcutInfo>,
}

/// Runs `nodes`, which all [work by pieces](works_by_pieces).
pub(super) fn run_by_pieces(
    nodes: &[Node],
    shortcuts: &[ShortcutInfo],
    mut outline: Box<dyn Program>,
    cx: &Context,
) -> Result<Box<dyn Program>, Error> {
    let pieces = outline.take_pieces();
    let mut steps = Vec::new();
    let mut outline_cx = cx.for_thread();
    for (position, step) in nodes.iter().map(Node::first).enumerate() {
        let shortcut =
            shortcuts.iter().find(|it| it.starts(&nodes[position..]) && (it.applies)(&*outline));
        outline = run(step, Survey::Wanted, outline, &mut outline_cx)?;
        steps.push(Prepared { step, survey: std::mem::take(&mut outline_cx.survey), shortcut });
    }
    let translate = |cx: &mut Context, piece| translate(&steps, piece, cx);
    let results: Vec<_> = pieces.into_par_iter().map_init(|| cx.for_thread(), translate).collect();
    // Collected in two steps, so that the error is the first piece's and not the quickest's.
    outline.put_pieces(results.into_iter().collect::<Result<_, _>>()?);
    Ok(outline)
}

fn translate(
    mut steps: &[Prepared],
    mut piece: Box<dyn Program>,
    cx: &mut Context,
) -> Result<Box<dyn Program>, Error> {
    while let [Prepared { step, survey, shortcut }, rest @ ..] = steps {
        (piece, steps) = match shortcut.filter(|it| (it.applies)(&*piece)) {
            Some(ShortcutInfo { name, stage, passes, .. }) => {
                cx.survey = Survey::Needless;
                (run_stage(name, &**stage, piece, cx)?, &steps[passes.len()..])
            }
            None => (run(step, survey.clone(), piece, cx)?, rest),
        };
    }
    Ok(piece)
}

fn run(
    step: &Step,
    survey: Survey,
    piece: Box<dyn Program>,
    cx: &mut Context,
) -> Result<Box<dyn Program>, Error> {
    cx.survey = survey;
    let result = step.run(piece, cx);
    match std::mem::take(&mut cx.reported) {
        mistakes if mistakes.is_empty() => result,
        mistakes => Err(Error::new(Blame::Input, mistakes)),
    }
}
