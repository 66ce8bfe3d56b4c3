//! A pipeline made ready for one input: each `When` decided and its languages checked.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Item, Node, Pipeline, Step, flatten, require_step};
use crate::framework::shortcut::ShortcutInfo;
use crate::framework::{Blame, Diagnostic, Error, Extensions, PassInfo, Registry, Sources};

/// The steps of one build. Each reads the language that the one before it writes.
#[derive(Clone)]
pub struct Plan {
    pub(in crate::framework) nodes: Vec<Node>,
    /// The language that the build first started from, which decided each `When`.
    pub(in crate::framework) origin: &'static str,
    /// See [`Pipeline::record`].
    pub(in crate::framework) recorded: String,
    resumed_after: Option<Place>,
    /// The language that the first step reads.
    start: &'static str,
    sources: Sources,
    pub(in crate::framework) extensions: Extensions,
    pub(in crate::framework) shortcuts: Vec<ShortcutInfo>,
}

/// One run of one step.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The pass's name.
    pub pass: String,
    /// Which of the plan's steps of that name, from 1.
    pub occurrence: u32,
    /// The iteration of each `Repeat` around it, from 1, outermost first.
    #[serde(rename = "rounds")]
    pub iterations: Vec<u32>,
}

impl Pipeline {
    /// Type-checks the pipeline for each input language that it names, or else for its first step's.
    pub fn check(&self, registry: &Registry) -> Result<(), Error> {
        let mut inputs = Vec::new();
        for item in flatten(&self.items) {
            match item {
                Item::When { language, .. } => inputs.push(*language),
                Item::Step(step) if inputs.is_empty() => inputs.push(step.input),
                _ => {}
            }
        }
        inputs.into_iter().try_for_each(|input| self.plan(registry, input).map(drop))
    }

    /// The plan for a program in the language `input`, from the first step that reads it.
    pub fn plan(&self, registry: &Registry, input: &'static str) -> Result<Plan, Error> {
        self.plan_resumed(registry, input, input, None)
    }

    /// The language that decides each `When`, in a build that starts from `input`. A program that
    /// starts in the middle of a front end, as a dump written by hand may, takes that one's `When`.
    fn choice_for(&self, input: &'static str) -> &'static str {
        let reads_input = |item: &&Item| matches!(item, Item::Step(step) if step.input == input);
        let mut choice = None;
        for item in &self.items {
            let is_read = flatten(std::slice::from_ref(item)).iter().any(reads_input);
            match item {
                Item::When { language, .. } if *language != input => {
                    choice = choice.or(is_read.then_some(*language));
                }
                Item::When { .. } => return input,
                _ if is_read => return input,
                _ => {}
            }
        }
        choice.unwrap_or(input)
    }

    /// The plan for a program that began in the language `origin`, and is now in `current`. It goes
    /// on after `place` if the pipeline has that step, or else from the first that reads `current`.
    pub(in crate::framework) fn plan_resumed(
        &self,
        registry: &Registry,
        origin: &'static str,
        current: &'static str,
        place: Option<&Place>,
    ) -> Result<Plan, Error> {
        let origin = self.choice_for(origin);
        let mut nodes = select_steps(&self.items, origin, &mut FxHashMap::default());
        let mut errors = Vec::new();
        check(&nodes, &nodes, registry, &mut errors);
        if !errors.is_empty() {
            return Err(Error::new(Blame::Usage, errors).within(&self.sources));
        }
        super::required::add_missing(&mut nodes, registry);

        if let Some(rest) = place.and_then(|place| after(&nodes, place, &place.iterations, current))
        {
            nodes = rest;
        } else if let Some(first) = nodes.iter().position(|node| node.first().input == current) {
            nodes.drain(..first);
        } else if nodes.last().is_none_or(|node| node.last().output == current) {
            nodes.clear();
        } else {
            return Err(Error::usage(no_start(&nodes, current, registry)).within(&self.sources));
        }
        Ok(Plan {
            nodes,
            origin,
            recorded: self.record(),
            resumed_after: place.cloned(),
            start: current,
            sources: self.sources.clone(),
            extensions: registry.extensions().clone(),
            shortcuts: registry.shortcuts.clone(),
        })
    }
}

impl Registry {
    /// The plan that takes a program along the shortest [route](Registry::route), with the first
    /// pass that had each name and no options.
    pub fn reference_plan(&self, from: &str, to: &str) -> Option<Plan> {
        let node =
            |pass: &PassInfo| Some(Node::Step(Step::new(pass, (pass.configure)(None).ok()?)));
        let nodes = self.route(from, to)?.into_iter().map(node).collect::<Option<_>>()?;
        let start = self.language(from).ok()?.name;
        let (recorded, resumed_after, sources) = Default::default();
        let extensions = self.extensions().clone();
        Some(Plan {
            nodes,
            origin: start,
            recorded,
            resumed_after,
            start,
            sources,
            extensions,
            shortcuts: Vec::new(),
        })
    }
}

impl Plan {
    /// The place that its program was dumped at, if it was.
    pub fn resumed_after(&self) -> Option<&Place> {
        self.resumed_after.as_ref()
    }

    /// Its steps in order, those in a `Repeat` once.
    pub fn steps(&self) -> Vec<&Step> {
        self.nodes.iter().flat_map(Node::steps).collect()
    }

    /// The language that it ends in.
    pub fn output(&self) -> &'static str {
        self.nodes.last().map_or(self.start, |node| node.last().output)
    }

    /// Whether the pass `name` can run more than once.
    pub fn repeats(&self, name: &str) -> bool {
        let runs = |node: &Node| {
            let steps = node.steps().iter().filter(|step| step.name == name).count();
            if matches!(node, Node::Repeat { .. }) { 2 * steps } else { steps }
        };
        self.nodes.iter().map(runs).sum::<usize>() > 1
    }

    /// Whether any step is an outside program.
    pub fn has_outside_steps(&self) -> bool {
        self.steps().iter().any(|step| step.command.is_some())
    }

    /// Refuses a pass that the plan does not run, with the nearest name if it is misspelt.
    pub fn require_pass(&self, registry: &Registry, name: &str) -> Result<(), Error> {
        require_step(&self.steps(), registry, name)
    }

    /// Drops the steps after the `Stop` that is called `name`.
    pub fn stop_at(&mut self, name: &str) -> Result<(), Error> {
        let Some(last) = self.nodes.iter().position(|node| node.last().stops.contains(&name))
        else {
            let stops = self.nodes.iter().flat_map(|node| &node.last().stops);
            let diagnostic = Diagnostic::error(format!("this build has no stop named `{name}`"))
                .note(format!("a pipeline names one with `Stop({name:?})`, directly after a pass"));
            return Err(Error::usage(diagnostic.suggest(name, stops.copied())));
        };
        self.nodes.truncate(last + 1);
        Ok(())
    }

    /// The position of the pass `name`, if it runs exactly once. A whole `Repeat` counts as one step.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.last().name == name).filter(|_| !self.repeats(name))
    }

    /// The steps before a [position](Plan::position), and the steps from there on.
    pub fn split_at(&self, position: usize) -> (Plan, Plan) {
        let (before, rest) = self.nodes.split_at(position);
        let before = Plan { nodes: before.to_vec(), ..self.clone() };
        let rest = Plan { nodes: rest.to_vec(), start: before.output(), ..self.clone() };
        (before, rest)
    }

    /// The steps in a range of [positions](Plan::position).
    pub fn part(&self, range: Range<usize>) -> Plan {
        self.split_at(range.end).0.split_at(range.start).1
    }

    /// The steps that follow the pass `name`, if it runs exactly once.
    pub fn following(&self, name: &str) -> Option<Plan> {
        Some(self.split_at(self.position(name)? + 1).1)
    }

    /// If the plan bypasses the language `goal`, makes it end there: the one pass that
    /// writes `goal` from a step's input takes the place of that step and the rest.
    pub fn divert_to(&mut self, registry: &Registry, goal: &str) {
        if self.start == goal || self.nodes.iter().any(|node| node.last().output == goal) {
            return;
        }
        let turning = |(position, node): (usize, &Node)| {
            let rest = registry.reference_plan(node.first().input, goal)?;
            (rest.nodes.len() == 1 && node.last().output != rest.start).then_some((position, rest))
        };
        if let Some((position, rest)) = self.nodes.iter().enumerate().rev().find_map(turning) {
            self.nodes.splice(position.., rest.nodes);
        }
    }

    /// Drops the steps after the last that writes the language `goal`.
    pub fn end_at(&mut self, registry: &Registry, goal: &str) -> Result<(), Error> {
        match self.nodes.iter().rposition(|node| node.last().output == goal) {
            Some(last) => self.nodes.truncate(last + 1),
            None if self.start == goal => self.nodes.clear(),
            None => {
                let end = self.output();
                let mut diagnostic =
                    Diagnostic::error(format!("the pipeline never makes {goal}: it ends in {end}"));
                if let Some(node) = self.nodes.last() {
                    diagnostic = diagnostic.label(node.last().span, format!("produces {end}"));
                }
                let diagnostic =
                    suggest_route(diagnostic, end, goal, "at its end", &self.nodes, registry);
                return Err(Error::usage(diagnostic).within(&self.sources));
            }
        }
        Ok(())
    }
}

/// Keeps what applies to a build that starts from `origin`, and numbers the steps.
fn select_steps(
    items: &[Item],
    origin: &str,
    seen: &mut FxHashMap<&'static str, u32>,
) -> Vec<Node> {
    let mut nodes = Vec::new();
    for item in items {
        match item {
            Item::Step(step) => {
                let occurrence = seen.entry(step.name).or_default();
                *occurrence += 1;
                nodes.push(Node::Step(Step { occurrence: *occurrence, ..step.clone() }));
            }
            Item::Stop(name) => {
                if let Some(Node::Step(step)) = nodes.last_mut() {
                    step.stops.push(name);
                }
            }
            Item::When { language, items } if *language == origin => {
                nodes.extend(select_steps(items, origin, seen))
            }
            Item::When { .. } => {}
            Item::Repeat { max, items } => {
                let body = select_steps(items, origin, seen);
                if !body.is_empty() {
                    nodes.push(Node::Repeat { iterations: 1..=*max, body });
                }
            }
        }
    }
    nodes
}

/// The type check: each step reads the language that the one before it writes, and a `Repeat` ends
/// in the language that it starts from.
fn check(nodes: &[Node], whole: &[Node], registry: &Registry, errors: &mut Vec<Diagnostic>) {
    for (index, node) in nodes.iter().enumerate() {
        let (step, wanted) = (node.first(), node.first().input);
        if let Some(previous) =
            nodes[..index].last().map(Node::last).filter(|previous| previous.output != wanted)
        {
            let found = previous.output;
            let diagnostic =
                Diagnostic::error(format!("`{}` reads {wanted}, but is given {found}", step.name))
                    .label(step.span, format!("needs {wanted}"))
                    .related(previous.span, format!("produces {found}"));
            errors.push(suggest_route(diagnostic, found, wanted, "between them", whole, registry));
        }
        if let Node::Repeat { body, .. } = node {
            check(body, whole, registry, errors);
            let found = node.last().output;
            if found != wanted {
                let message =
                    format!("a `Repeat` must end in the language that it starts from, {wanted}");
                let diagnostic =
                    Diagnostic::error(message).label(node.last().span, format!("produces {found}"));
                errors.push(diagnostic.related(step.span, format!("needs {wanted}")));
            }
        }
    }
}

/// Adds the passes that would lead from one language to another, if any would.
fn suggest_route(
    diagnostic: Diagnostic,
    from: &str,
    to: &str,
    position: &str,
    whole: &[Node],
    registry: &Registry,
) -> Diagnostic {
    let Some(route) = registry.route(from, to) else {
        return diagnostic.note(format!("no passes lead from {from} to {to}"));
    };
    let is_present = |name| whole.iter().flat_map(Node::steps).any(|step| step.name == name);
    let verb = if route.iter().all(|pass| is_present(pass.name)) { "put" } else { "add" };
    let steps: Vec<String> = route.iter().map(|pass| format!("Pass({:?})", pass.name)).collect();
    diagnostic.help(format!("{verb} `{}` {position}", steps.join(", ")))
}

fn no_start(nodes: &[Node], input: &str, registry: &Registry) -> Diagnostic {
    let diagnostic = Diagnostic::error(format!("no step of the pipeline reads {input}"));
    let distance =
        |step: &&Step| registry.route(input, step.input).map_or(usize::MAX, |route| route.len());
    let nearest = nodes.iter().map(Node::first).min_by_key(distance).expect("there are steps");
    let diagnostic = diagnostic.label(nearest.span, format!("needs {}", nearest.input));
    suggest_route(diagnostic, input, nearest.input, "before it", nodes, registry)
}

/// What is left to run after `place`, if that is one of `nodes`' steps and writes `language`.
fn after(nodes: &[Node], place: &Place, iterations: &[u32], language: &str) -> Option<Vec<Node>> {
    nodes.iter().enumerate().find_map(|(index, node)| {
        let mut rest = match node {
            Node::Step(step) => {
                let is_place = step.name == place.pass && step.occurrence == place.occurrence;
                (is_place && step.output == language).then(Vec::new)?
            }
            Node::Repeat { iterations: all, body } => {
                let (&iteration, inner) = iterations.split_first().unwrap_or((&1, &[]));
                let this_iteration = after(body, place, inner, language)?;
                let mut rest = Vec::new();
                if !this_iteration.is_empty() {
                    rest.push(Node::Repeat {
                        iterations: iteration..=iteration,
                        body: this_iteration,
                    });
                }
                if iteration < *all.end() {
                    rest.push(Node::Repeat {
                        iterations: iteration + 1..=*all.end(),
                        body: body.clone(),
                    });
                }
                rest
            }
        };
        rest.extend_from_slice(&nodes[index + 1..]);
        Some(rest)
    })
}
