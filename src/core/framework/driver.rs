//! Runs a plan. The driver has no order of its own, and knows no pass.

use rustc_hash::FxHashMap;

use super::erased::Stage;
use super::fused::{FixedPoints, is_function_level, run_fused};
use super::pieces::{run_by_pieces, works_by_pieces};
use super::pipeline::Node;
use super::units::Units;
use super::{Blame, Context, Error, Event, Flow, Place, Plan, Program, Step, Watcher, catch_panic};

impl Plan {
    /// Takes `program` through the steps, and returns it as it is at the end or where a watcher
    /// stopped the build. Call it [on a large stack](super::on_large_stacks).
    pub fn run(
        &self,
        program: Box<dyn Program>,
        cx: &mut Context,
        watchers: &mut [&mut dyn Watcher],
    ) -> Result<Box<dyn Program>, Error> {
        cx.extensions = self.extensions.clone();
        let mut driver = Driver {
            plan: self,
            cx,
            watchers,
            runs: FxHashMap::default(),
            iterations: Vec::new(),
            fixed_points: FxHashMap::default(),
            stopped: false,
            is_in_unit: false,
        };
        let result = driver.nodes(&self.nodes, program);
        // Mistakes that were reported explain whatever went wrong after them.
        let mut mistakes = std::mem::take(&mut cx.reported);
        let error = match result {
            Ok(program) if mistakes.is_empty() => return Ok(program),
            Err(error) if mistakes.is_empty() => error,
            result => {
                let more = result.err().filter(|error| error.blame == Blame::Input);
                mistakes.extend(more.into_iter().flat_map(|error| error.diagnostics));
                mistakes.sort_by_key(|mistake| {
                    mistake.labels.first().map_or(u32::MAX, |label| label.span.start.0)
                });
                Error::new(Blame::Input, mistakes)
            }
        };
        Err(error.within(&cx.sources))
    }
}

impl Step {
    pub(super) fn run(&self, program: Box<dyn Program>, cx: &mut Context) -> Outcome {
        run_stage(self.name, &*self.stage, program, cx)
    }
}

/// Runs the pass `name`, times it, and makes an error of its panic.
pub(super) fn run_stage(
    name: &str,
    stage: &dyn Stage,
    program: Box<dyn Program>,
    cx: &mut Context,
) -> Outcome {
    let stopwatch = cx.stopwatch();
    let result = catch_panic(|| stage.run(program, cx));
    cx.charge(name, stopwatch);
    cx.report_fatal_warnings();
    result.map_err(|panic| Error::pass(panic.diagnostic(format_args!("the pass `{name}`"))))?
}

struct Driver<'a, 'w> {
    plan: &'a Plan,
    cx: &'a mut Context,
    watchers: &'a mut [&'w mut dyn Watcher],
    /// How often each watched pass has run.
    runs: FxHashMap<&'static str, u32>,
    /// The iteration of each `Repeat` that is under way.
    iterations: Vec<u32>,
    /// Those of each sequence of function passes within a `Repeat`, by the sequence's address.
    fixed_points: FxHashMap<*const [Node], FixedPoints>,
    stopped: bool,
    /// Whether the program is one of several files that are still to be joined.
    is_in_unit: bool,
}

type Outcome = Result<Box<dyn Program>, Error>;

impl Driver<'_, '_> {
    fn nodes(&mut self, mut nodes: &[Node], mut program: Box<dyn Program>) -> Outcome {
        while let Some(node) = nodes.first() {
            self.stopped |= !self.cx.reported.is_empty() && !node.first().tolerates_errors;
            if self.stopped {
                break;
            }
            let selection = &node.first().units;
            if let Some((units, selection)) = Units::of_mut(&mut *program).zip(selection.as_ref()) {
                units.selected = selection.clone();
                // Each file goes through all these steps before the next starts, which saves memory.
                let count =
                    self.count_fusable(nodes, |it| it.first().units.as_ref() == Some(selection));
                if let (own @ [.., last], rest) = nodes.split_at(count) {
                    self.is_in_unit = true;
                    units.translate(&last.end(&self.iterations), |unit| self.nodes(own, unit))?;
                    self.is_in_unit = false;
                    nodes = rest;
                    continue;
                }
            }
            let by_function = self.count_fusable(nodes, is_function_level);
            let by_pieces = self.count_fusable(nodes, works_by_pieces);
            program = match node {
                _ if by_function > 0 => self.by_function(&nodes[..by_function], program)?,
                _ if by_pieces > 0 => {
                    run_by_pieces(&nodes[..by_pieces], &self.plan.shortcuts, program, self.cx)?
                }
                Node::Step(step) => self.step(node, step, program)?,
                Node::Repeat { iterations, body } => {
                    self.repeat(iterations.clone(), body, program)?
                }
            };
            if by_function.max(by_pieces) > 0 {
                self.cx.report_fatal_warnings();
                self.link_extensions(&mut *program)?;
            }
            nodes = &nodes[by_function.max(by_pieces).max(1)..];
        }
        Ok(program)
    }

    fn by_function(&mut self, nodes: &[Node], program: Box<dyn Program>) -> Outcome {
        // A pass that is skipped could leave no notes for a viewer.
        let may_skip = !self.iterations.is_empty() && !self.cx.notes.are_on();
        let fixed_points = may_skip.then(|| self.fixed_points.entry(nodes).or_default());
        run_fused(nodes, fixed_points, program, self.cx)
    }

    /// How many of the first nodes are of one kind, and can be fused because no watcher looks in between.
    fn count_fusable(&self, nodes: &[Node], is_of_kind: impl Fn(&Node) -> bool) -> usize {
        let is_unwatched = |node: &Node| node.steps().iter().all(|step| !self.is_watched(step));
        nodes.iter().take_while(|node| is_of_kind(node) && is_unwatched(node)).count()
    }

    fn is_watched(&self, step: &Step) -> bool {
        self.watchers.iter().any(|watcher| watcher.watches(step.name))
    }

    fn repeat(
        &mut self,
        iterations: impl Iterator<Item = u32>,
        body: &[Node],
        mut program: Box<dyn Program>,
    ) -> Outcome {
        let mut fingerprint = program.fingerprint();
        for iteration in iterations {
            self.iterations.push(iteration);
            program = self.nodes(body, program)?;
            self.iterations.pop();
            let earlier = std::mem::replace(&mut fingerprint, program.fingerprint());
            if self.stopped || earlier == fingerprint {
                break;
            }
        }
        Ok(program)
    }

    fn step(&mut self, node: &Node, step: &Step, mut program: Box<dyn Program>) -> Outcome {
        for watcher in self.watchers.iter_mut().filter(|watcher| watcher.watches(step.name)) {
            if self.cx.reported.is_empty() {
                watcher.before(step);
            }
        }
        self.cx.notes.clear();
        let wants_input =
            |watcher: &&mut dyn Watcher| watcher.watches(step.name) && watcher.wants_input();
        let may_sketch = self.cx.notes.are_on() && step.input == step.output;
        let before = (may_sketch || self.watchers.iter().any(wants_input)).then(|| program.copy());
        let place = node.end(&self.iterations);
        match Units::of_mut(&mut *program).filter(|_| step.units.is_some()) {
            Some(units) => units.translate(&place, |unit| self.alone(node, unit))?,
            None => program = self.alone(node, program)?,
        }
        self.link_extensions(&mut *program)?;
        if let Some(before) = &before {
            self.cx.notes.complete(&**before, &*program);
        }
        if self.cx.reported.is_empty() {
            self.show(step, place, before.as_deref(), &*program)?;
        }
        Ok(program)
    }

    /// A program with mistakes is not linked, since it need not keep the rules of its language.
    fn link_extensions(&self, program: &mut dyn Program) -> Result<(), Error> {
        if self.is_in_unit || !self.cx.reported.is_empty() {
            return Ok(());
        }
        self.cx.link_extensions(program)
    }

    /// Runs one step, fused with no other.
    fn alone(&mut self, node: &Node, program: Box<dyn Program>) -> Outcome {
        if is_function_level(node) {
            self.by_function(std::slice::from_ref(node), program)
        } else if works_by_pieces(node) {
            run_by_pieces(std::slice::from_ref(node), &[], program, self.cx)
        } else {
            node.first().run(program, self.cx)
        }
    }

    fn show(
        &mut self,
        step: &Step,
        place: Place,
        before: Option<&dyn Program>,
        after: &dyn Program,
    ) -> Result<(), Error> {
        let run = self.runs.entry(step.name).or_default();
        *run += 1;
        let event = Event { step, place, run: *run, before, after, plan: self.plan, cx: self.cx };
        for watcher in self.watchers.iter_mut().filter(|watcher| watcher.watches(step.name)) {
            // A verifier or printer that panics was given something that the pass should not make.
            let flow = catch_panic(|| watcher.after(&event)).map_err(|panic| {
                Error::pass(
                    panic
                        .diagnostic(format_args!("reading the output of the pass `{}`", step.name)),
                )
            })?;
            self.stopped |= flow? == Flow::Stop;
        }
        Ok(())
    }
}
