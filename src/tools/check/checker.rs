//! The watcher that verifies and runs the program after every pass.

use indexmap::IndexSet;

use super::{Behaviour, Cause, Diagnosis, Finding, Runner, validate};
use sic_core::framework::{
    Blame, Build, Context, Diagnostic, Dump, DumpFormat, Ending, Error, Event, Flow, Limits, Place,
    Plan, Program, Proof, Registry, Replay, Step, Watcher, quoted_list,
};

/// How a build is checked.
pub struct Options {
    /// The limits on the first run, of the input. Later runs get room in proportion to it.
    pub limits: Limits,
    /// The program's standard input.
    pub input: Replay,
    /// Whether objects and executables are run on this machine.
    pub native: bool,
}

impl Options {
    /// The steps that the input may take by default. Each of some fifty stages takes as many again.
    pub const STEPS: u64 = 20_000_000;
}

impl Default for Options {
    fn default() -> Options {
        let limits = Limits { steps: Options::STEPS, output: 64 << 20, ..Limits::default() };
        Options { limits, input: Replay::new(std::io::empty()), native: true }
    }
}

/// A build in which every pass kept what the program does.
pub struct Checked {
    /// The program after the last pass.
    pub program: Box<dyn Program>,
    /// The last run in an interpreter.
    pub behaviour: Behaviour,
}

/// Why a checked build did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// It would have failed unchecked too, and no pass is at fault.
    #[error(transparent)]
    Build(#[from] Error),
    /// Every pass kept its language's rules, but the runs prove nothing.
    #[error("the check is inconclusive: {0}")]
    Inconclusive(String),
    /// A pass is at fault.
    #[error("{}", .0.error())]
    Found(Box<Finding>),
}

/// Runs a build, and checks every pass of it. Call it [on a large stack](sic_core::framework::on_large_stacks).
///
/// `watchers` see each pass before it is judged, and may stop the build.
pub fn check(
    registry: &Registry,
    build: Build,
    options: Options,
    watchers: &mut [&mut dyn Watcher],
) -> Result<Checked, Failure> {
    let Build { program, plan, mut cx } = build;
    check_in(registry, program, &plan, &mut cx, options, watchers)
}

/// [`check`], for a caller that needs the context afterwards.
pub fn check_in(
    registry: &Registry,
    program: Box<dyn Program>,
    plan: &Plan,
    cx: &mut Context,
    Options { limits, input, native }: Options,
    watchers: &mut [&mut dyn Watcher],
) -> Result<Checked, Failure> {
    let mut runner = Runner { registry, input, native };
    let first_run =
        validate(registry, &*program, cx).and_then(|()| runner.run(&*program, cx, limits));
    let (expected, crash) = match first_run {
        Ok(expected) => (expected, None),
        // A plugin's pass is its own reference. If it crashes, the build goes on to find which
        // pass first broke a rule or crashed, with no runs.
        Err(error) if error.blame == Blame::Pass => {
            (Behaviour::silent(Ending::Unsupported("a pass that crashes".into())), Some(error))
        }
        Err(error) => return Err(error.into()),
    };
    if let Ending::Undefined(violation) = expected.ending {
        let diagnostic = violation.diagnostic("the program has undefined behaviour");
        let note = "passes may do as they like with such a program, so none is checked";
        return Err(Error::input(diagnostic.note(note)).within(&cx.sources).into());
    }
    let mut checker = Checker {
        input: (program.copy(), cx.fork()),
        doubt: (!expected.is_conclusive())
            .then(|| format!("before the first pass, the program {}", expected.ending)),
        most_steps: expected.steps.max(expected.simulated_steps),
        deepest: expected.deepest,
        latest: expected.clone(),
        expected,
        limits,
        runner,
        good: (program.copy(), cx.fork(), plan.resumed_after().cloned()),
        unjudged: IndexSet::new(),
        unconfirmed: IndexSet::new(),
        running: None,
        verdict: None,
    };

    let mut all: Vec<&mut dyn Watcher> =
        watchers.iter_mut().map(|watcher| &mut **watcher as _).collect();
    all.push(&mut checker);
    let result = plan.run(program, cx, &mut all);
    let (cause, after) = match (result, checker.verdict.take()) {
        (Ok(after), Some(cause)) => (cause, Some(after)),
        (Ok(program), None) => {
            return match (crash, checker.why_inconclusive()) {
                (Some(crash), _) => Err(crash.into()),
                (None, Some(doubt)) => Err(Failure::Inconclusive(doubt)),
                (None, None) => Ok(Checked { program, behaviour: checker.latest }),
            };
        }
        // The reference passes took the program, so a pass that now refuses it is wrong.
        (Err(error), _) if checker.running.is_some() && is_fault_of_pass(&error, &checker) => {
            (Cause::Failed(error), None)
        }
        (Err(error), _) => return Err(error.into()),
    };
    Err(Failure::Found(Box::new(checker.finding(cause, after, plan, cx)?)))
}

fn is_fault_of_pass(error: &Error, checker: &Checker) -> bool {
    error.blame == Blame::Pass || (error.blame == Blame::Input && checker.expected.is_conclusive())
}

struct Checker<'a> {
    runner: Runner<'a>,
    limits: Limits,
    /// The program before the first pass.
    input: (Box<dyn Program>, Context),
    expected: Behaviour,
    latest: Behaviour,
    most_steps: u64,
    /// The most calls that were under way at once in any run that was right.
    deepest: usize,
    /// Why the runs prove nothing. Once it is set, passes are only verified.
    doubt: Option<String>,
    /// The last program that was found right, with its context and place.
    good: (Box<dyn Program>, Context, Option<Place>),
    /// The passes that the very first run relied on. Every later run repeats their mistakes.
    unjudged: IndexSet<&'static str>,
    /// The passes, since the last run that was right, whose output could not be run.
    unconfirmed: IndexSet<&'static str>,
    /// The pass that is running or being judged.
    running: Option<Step>,
    verdict: Option<Cause>,
}

impl Checker<'_> {
    /// The limits for a later stage. One that needs far more steps than the earlier ones never ends.
    fn limits_of_stage(&self) -> Limits {
        let steps = self.most_steps.saturating_mul(40).saturating_add(200_000);
        Limits { steps, output: self.expected.output.len() + (1 << 16), ..self.limits }
    }

    /// Why a build in which no pass was found at fault may still be wrong.
    fn why_inconclusive(&self) -> Option<String> {
        let passes = &self.unjudged | &self.unconfirmed;
        let languages = if passes.len() == 1 { "its language has" } else { "their languages have" };
        let unjudged = (!passes.is_empty()).then(|| {
            format!("it could not judge {}, as {languages} no interpreter", quoted_list(passes))
        });
        [self.doubt.clone(), unjudged].into_iter().flatten().reduce(|a, b| format!("{a}; and {b}"))
    }

    fn judge(&mut self, event: &Event) -> Result<Option<Cause>, Error> {
        if let Err(violation) = event.after.check_rules() {
            return Ok(Some(Cause::BrokeRule(violation)));
        }
        let before = &self.good.0;
        let is_unchanged = before.language() == event.after.language()
            && before.fingerprint() == event.after.fingerprint();
        let Step { name, command, is_built_in, .. } = event.step;
        if command.is_none() && self.expected.relies_on.contains(name) {
            self.unjudged.insert(name);
        }
        if is_unchanged {
            return Ok(None);
        }
        // Whatever a validator does not refute is run all the same.
        if let Some(prove) = self.runner.registry.validator(name)
            && let Proof::Refuted(refutation) = prove(&**before, event.after)
        {
            return Ok(Some(Cause::Refuted(refutation)));
        }
        if !self.runner.can_run(event.after.language(), event.cx.settings.target) {
            // sic's own passes get here only to assemble and link for a target that cannot run here.
            self.unconfirmed.extend((!is_built_in).then_some(name));
            return Ok(None);
        }
        if self.doubt.is_some() {
            return Ok(None);
        }
        let run = validate(self.runner.registry, event.after, &event.cx.fork());
        let actual = match run
            .and_then(|()| self.runner.run(event.after, event.cx, self.limits_of_stage()))
        {
            Ok(actual) => actual,
            Err(error) if error.is_about_the_machine => return Err(error),
            Err(error) => return Ok(Some(Cause::Refused(error))),
        };
        if actual.was_cut_short(&self.expected, self.deepest) {
            self.doubt =
                Some(format!("after `{}`, the program {}", event.step.name, actual.ending));
        } else if !actual.agrees_with(&self.expected) {
            let (input, cx) = &self.input;
            let varied = self.runner.run_at_other_addresses(&**input, cx, self.limits)?;
            if varied.agrees_with(&self.expected) {
                return Ok(Some(Cause::Changed { expected: self.expected.clone(), actual }));
            }
            self.doubt = Some(match varied.ending {
                Ending::Unsupported(_) => format!("the program {}", varied.ending),
                _ => "what the program does depends on the addresses of its objects".to_owned(),
            });
        } else {
            self.unconfirmed.clear();
            if actual.steps > 0 {
                self.most_steps = self.most_steps.max(actual.steps);
                self.deepest = self.deepest.max(actual.deepest);
                self.latest = actual;
            }
        }
        Ok(None)
    }

    fn finding(
        mut self,
        cause: Cause,
        after: Option<Box<dyn Program>>,
        plan: &Plan,
        cx: &Context,
    ) -> Result<Finding, Error> {
        let limits = self.limits_of_stage();
        let (before, earlier_cx, place) = self.good;
        let step =
            self.running.ok_or_else(|| Error::pass(Diagnostic::error("no pass was running")))?;
        let mut diagnosis = Diagnosis::default();
        let function = match (&cause, &after) {
            (Cause::BrokeRule(violation), _) => violation.function().map(str::to_owned),
            (Cause::Refuted(refutation), _) => Some(refutation.function.clone()),
            (Cause::Changed { .. }, Some(after)) => {
                diagnosis = Diagnosis::of(&mut self.runner, &*before, &**after, cx, limits);
                diagnosis.function.clone()
            }
            _ => None,
        };
        let mut suspects = Vec::from_iter(self.unconfirmed.into_iter().chain([step.name]));
        if let Cause::Changed { actual, .. } = &cause {
            let is_new = |pass: &&str| !self.latest.relies_on.contains(pass);
            suspects.extend(actual.relies_on.iter().copied().filter(is_new));
        }
        Ok(Finding {
            suspects,
            pass: step.name,
            language: step.output,
            reproducer: Dump::new(&*before, place.as_ref(), plan, &earlier_cx)
                .write(DumpFormat::Ron)?,
            input: self.runner.input.seen().to_vec(),
            sources: cx.sources.clone(),
            cause,
            function,
            diagnosis,
            before,
            after,
        })
    }
}

impl Watcher for Checker<'_> {
    fn watches(&self, _: &str) -> bool {
        true
    }

    fn before(&mut self, step: &Step) {
        self.running = Some(step.clone());
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        self.verdict = self.judge(event)?;
        if self.verdict.is_some() {
            return Ok(Flow::Stop);
        }
        self.good = (event.after.copy(), event.cx.fork(), Some(event.place.clone()));
        self.running = None;
        Ok(Flow::Continue)
    }
}
