//! A pipeline is data: a list of passes, read from a RON file and type-checked before it runs.

mod file;
mod plan;
mod read;
mod rearrange;
mod required;
mod units;
mod write;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

pub use plan::{Place, Plan};

use super::erased::Stage;
use super::outside::OutsideStage;
use super::retired::{RetiredPass, Unchanged};
use super::units::{JoinFiles, Selection};
use super::{
    Diagnostic, Error, LanguageInfo, Outside, PassInfo, Registry, Sources, Span, command_name,
};

/// A pipeline as it was written, with its includes read and its passes' options set.
#[derive(Clone)]
pub struct Pipeline {
    /// What its author says of it.
    pub about: String,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    /// A short text for it that needs no file, until it is changed.
    reference: Option<String>,
    items: Vec<Item>,
    sources: Sources,
}

/// A part of a [`Pipeline`].
#[derive(Clone)]
enum Item {
    Step(Step),
    Stop(&'static str),
    When { language: &'static str, items: Vec<Item> },
    Repeat { max: u32, items: Vec<Item> },
}

/// A part of a [`Plan`].
#[derive(Clone)]
pub(super) enum Node {
    Step(Step),
    /// Runs `body`, which is never empty, once for each iteration or until an iteration changes nothing.
    Repeat {
        iterations: RangeInclusive<u32>,
        body: Vec<Node>,
    },
}

/// Steps that a pipeline's author has put together: an included file, or a `Repeat`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Part {
    /// Tells apart the places at which one file is included.
    pub id: usize,
    /// The name of the file. A `Repeat` has none.
    pub file: Option<String>,
    /// What the file says of itself.
    pub about: String,
}

/// One pass at one place in a pipeline.
#[derive(Clone)]
pub struct Step {
    /// The pass's name.
    pub name: &'static str,
    /// The name of the language it reads.
    pub input: &'static str,
    /// The name of the language it writes.
    pub output: &'static str,
    /// Its command, if it is an outside program.
    pub command: Option<Outside>,
    /// See [`Pass::WRITES_DEBUG_INFO`](super::Pass::WRITES_DEBUG_INFO).
    pub writes_debug_info: bool,
    /// See [`PassInfo::is_built_in`].
    pub is_built_in: bool,
    /// The parts of the pipeline that it lies in, outermost first.
    pub parts: Arc<[Part]>,
    pub(super) stage: Arc<dyn Stage>,
    /// In a program of several files, those that it works on. After the join there are none.
    pub(super) units: Option<Selection>,
    pub(super) tolerates_errors: bool,
    /// Which of the plan's steps of this name it is, from 1.
    pub(super) occurrence: u32,
    /// The names of the place after it.
    stops: Vec<&'static str>,
    options: Option<String>,
    span: Span,
}

impl Step {
    fn plain(
        name: &'static str,
        input: &'static str,
        output: &'static str,
        stage: Arc<dyn Stage>,
    ) -> Step {
        Step {
            name,
            input,
            output,
            stage,
            command: None,
            writes_debug_info: false,
            is_built_in: false,
            parts: Arc::default(),
            tolerates_errors: false,
            units: None,
            occurrence: 1,
            stops: Vec::new(),
            options: None,
            span: Span::default(),
        }
    }

    fn new(pass: &PassInfo, stage: Box<dyn Stage>) -> Step {
        let &PassInfo { writes_debug_info, is_built_in, tolerates_errors, .. } = pass;
        let plain = Step::plain(pass.name, pass.input, pass.output, stage.into());
        Step { writes_debug_info, is_built_in, tolerates_errors, ..plain }
    }

    /// The step for a retired pass. Options that were meant for that pass are not its successor's.
    fn retired(retired: &RetiredPass, registry: &Registry) -> Step {
        let &RetiredPass { name, output, .. } = retired;
        if let Some(successor) = registry.successor(retired)
            && let Ok(stage) = (successor.configure)(None)
        {
            return Step { name, ..Step::new(successor, stage) };
        }
        Step { is_built_in: true, ..Step::plain(name, output, output, Arc::new(Unchanged)) }
    }

    fn outside(
        name: &'static str,
        command: &Outside,
        input: &'static str,
        output: &LanguageInfo,
        span: Span,
    ) -> Step {
        let stage =
            Arc::new(OutsideStage { name, command: command.clone(), output: output.clone() });
        Step {
            command: Some(command.clone()),
            span,
            ..Step::plain(name, input, output.name, stage)
        }
    }

    fn join(language: &'static str, join: Arc<JoinFiles>) -> Step {
        Step { is_built_in: true, ..Step::plain(JoinFiles::NAME, language, language, join) }
    }

    /// The names that the literature has for its pass. An outside program that replaces a pass
    /// has that pass's.
    pub fn known_as(&self, registry: &Registry) -> &'static [&'static str] {
        let pass = registry.passes().iter().find(|pass| pass.name == self.name);
        pass.map_or(&[], |pass| pass.known_as)
    }

    /// What it does and why.
    pub fn about(&self, registry: &Registry) -> String {
        match &self.command {
            Some(command) => format!("Runs `{}`.", command.text()),
            None if self.name == JoinFiles::NAME => JoinFiles::ABOUT.to_owned(),
            None => match registry.retired_pass(self.name) {
                Some(retired) => format!("Retired: {}.", retired.fate()),
                None => registry.pass(self.name).map_or("", |pass| pass.about).to_owned(),
            },
        }
    }
}

impl Pipeline {
    /// Its steps in order, whichever language they are for.
    pub fn steps(&self) -> Vec<&Step> {
        flatten(&self.items)
            .into_iter()
            .filter_map(|item| if let Item::Step(step) = item { Some(step) } else { None })
            .collect()
    }

    /// Leaves out every step that runs the pass `name`.
    pub fn skip(&mut self, registry: &Registry, name: &str) -> Result<(), Error> {
        self.reference = None;
        self.rewrite(registry, name, |_, _| Vec::new())
    }

    /// Runs `command` in the place of the pass `name`.
    pub fn replace(
        &mut self,
        registry: &Registry,
        name: &str,
        command: &Outside,
    ) -> Result<(), Error> {
        self.keep_commands_out_of_dumps();
        self.rewrite(registry, name, |step, output| {
            vec![Step::outside(step.name, command, step.input, output, step.span)]
        })
    }

    /// Runs `command` after the pass `name`, as a pass from that one's output language to itself.
    pub fn insert_after(
        &mut self,
        registry: &Registry,
        name: &str,
        command: &Outside,
    ) -> Result<(), Error> {
        self.keep_commands_out_of_dumps();
        self.rewrite(registry, name, |step, output| {
            let inserted = Step::outside(command.name(), command, step.output, output, step.span);
            vec![step, inserted]
        })
    }

    /// A dump is data, so resuming it never runs a command that it names. It remembers the pipeline
    /// as it is now instead.
    fn keep_commands_out_of_dumps(&mut self) {
        self.reference = Some(self.record());
    }

    /// Replaces every step that runs the pass `name`. `rewrite` also gets its output language.
    fn rewrite(
        &mut self,
        registry: &Registry,
        name: &str,
        rewrite: impl Fn(Step, &LanguageInfo) -> Vec<Step>,
    ) -> Result<(), Error> {
        require_step(&self.steps(), registry, name)?;
        rewrite_items(&mut self.items, &mut |step| match registry.language(step.output) {
            Ok(output) if step.name == name => {
                let parts = step.parts.clone();
                let in_place = |new| Step { parts: parts.clone(), ..new };
                rewrite(step, output).into_iter().map(in_place).collect()
            }
            _ => vec![step],
        });
        Ok(())
    }
}

/// The items, each followed by those inside it.
fn flatten(items: &[Item]) -> Vec<&Item> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
        if let Item::When { items, .. } | Item::Repeat { items, .. } = item {
            all.extend(flatten(items));
        }
    }
    all
}

fn rewrite_items(items: &mut Vec<Item>, rewrite: &mut dyn FnMut(Step) -> Vec<Step>) {
    for mut item in std::mem::take(items) {
        match &mut item {
            Item::Step(step) => items.extend(rewrite(step.clone()).into_iter().map(Item::Step)),
            Item::Stop(_) => items.push(item),
            Item::When { items: inner, .. } | Item::Repeat { items: inner, .. } => {
                rewrite_items(inner, rewrite);
                items.push(item);
            }
        }
    }
}

/// Refuses a name that none of `steps` has, with the nearest name if it is misspelt.
fn require_step(steps: &[&Step], registry: &Registry, name: &str) -> Result<(), Error> {
    if steps.iter().any(|step| step.name == name) {
        return Ok(());
    }
    registry.pass(name).map_err(Error::usage)?;
    let diagnostic = Diagnostic::error(format!("the pass `{name}` is not part of this build"));
    let help = format!("`{} passes FILE` lists the passes that are", command_name());
    Err(Error::usage(diagnostic.help(help)))
}

impl Node {
    /// Its steps, each once.
    pub(super) fn steps(&self) -> Vec<&Step> {
        match self {
            Node::Step(step) => vec![step],
            Node::Repeat { body, .. } => body.iter().flat_map(Node::steps).collect(),
        }
    }

    pub(super) fn first(&self) -> &Step {
        match self {
            Node::Step(step) => step,
            Node::Repeat { body, .. } => body[0].first(),
        }
    }

    /// The place at which it is over, inside `Repeat`s that are at these iterations.
    pub(super) fn end(&self, iterations: &[u32]) -> Place {
        match self {
            Node::Step(Step { name, occurrence, .. }) => Place {
                pass: (*name).to_owned(),
                occurrence: *occurrence,
                iterations: iterations.to_vec(),
            },
            Node::Repeat { iterations: own, body } => {
                body[body.len() - 1].end(&[iterations, &[*own.end()]].concat())
            }
        }
    }

    pub(super) fn last(&self) -> &Step {
        match self {
            Node::Step(step) => step,
            Node::Repeat { body, .. } => body[body.len() - 1].last(),
        }
    }
}
