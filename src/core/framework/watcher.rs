//! How tools see a program between passes. Dumping, verifying and stopping are all watchers.

use std::fmt;
use std::str::FromStr;

use super::{Context, Diagnostic, Error, Place, Plan, Program, Step};

/// A pass that has just run.
pub struct Event<'a> {
    /// Its step.
    pub step: &'a Step,
    /// Where that is in the plan.
    pub place: Place,
    /// How often the pass has run in this build, this time included.
    pub run: u32,
    /// Its input, if some watcher [wants it](Watcher::wants_input).
    pub before: Option<&'a dyn Program>,
    /// Its output.
    pub after: &'a dyn Program,
    /// The plan of the build.
    pub plan: &'a Plan,
    /// The state of the build.
    pub cx: &'a Context,
}

/// What the driver does after an [`Event`].
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    /// Run the next pass.
    Continue,
    /// End the build with the program as it is.
    Stop,
}

/// Looks at the program after some passes.
pub trait Watcher {
    /// Whether it wants to see the output of the pass `name`. Such a pass is not fused with others.
    fn watches(&self, name: &str) -> bool;

    /// Whether it needs [`Event::before`], which costs a copy of the program.
    fn wants_input(&self) -> bool {
        false
    }

    /// Learns that a pass that it watches is about to run.
    fn before(&mut self, _step: &Step) {}

    /// Looks at a pass that it watches.
    fn after(&mut self, event: &Event) -> Result<Flow, Error>;
}

/// Runs each language's verifier after every pass.
pub struct Verify;

impl Watcher for Verify {
    fn watches(&self, _: &str) -> bool {
        true
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        let Step { name, output, .. } = event.step;
        event.after.check_rules().map_err(|violation| {
            Error::pass(violation.clone().blame(name, output)).caused_by(name, violation.function())
        })?;
        Ok(Flow::Continue)
    }
}

/// Names runs of a pass: `PASS` for all of them, `PASS:2` for the second.
#[derive(Clone, Debug)]
pub struct Runs {
    /// The pass's name.
    pub pass: String,
    /// Which run, if only one.
    pub run: Option<u32>,
}

impl Runs {
    /// Whether `event` is one of them.
    pub fn include(&self, event: &Event) -> bool {
        event.step.name == self.pass && self.run.is_none_or(|run| run == event.run)
    }

    /// The error for a build in which none of them happened.
    pub fn missed(&self) -> Error {
        Error::usage(Diagnostic::error(format!("the build ended before `{self}` ran")))
    }
}

impl FromStr for Runs {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Runs, Self::Err> {
        let Some((pass, run)) = text.split_once(':') else {
            return Ok(Runs { pass: text.to_owned(), run: None });
        };
        let run: std::num::NonZeroU32 =
            run.parse().or(Err("a run is a number from 1, as in `PASS:2`"))?;
        Ok(Runs { pass: pass.to_owned(), run: Some(run.get()) })
    }
}

impl fmt::Display for Runs {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.pass)?;
        self.run.map_or(Ok(()), |run| write!(f, ":{run}"))
    }
}

/// Stops the build after the first of some runs.
pub struct StopAfter {
    runs: Runs,
    reached: bool,
}

impl StopAfter {
    /// A watcher that waits for `runs`.
    pub fn new(runs: Runs) -> StopAfter {
        StopAfter { runs, reached: false }
    }

    /// Fails if the build ended without that run.
    pub fn finish(self) -> Result<(), Error> {
        if self.reached { Ok(()) } else { Err(self.runs.missed()) }
    }
}

impl Watcher for StopAfter {
    fn watches(&self, name: &str) -> bool {
        name == self.runs.pass
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        self.reached = self.runs.include(event);
        Ok(if self.reached { Flow::Stop } else { Flow::Continue })
    }
}
