//! Takes programs through [`check`], many at a time.

use std::mem::discriminant;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fmt, io};

use indexmap::IndexSet;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::generate_full;
use super::random::Random;
use super::shrink::shrink_file;
use sic_core::framework::{
    DeclaredSettings, Diagnostic, Error, Event, Flow, HostMachine, Input, Language, Pipeline,
    Registry, Replay, Runs, Step, StopAfter, Target, Watcher, quoted_list,
};
use sic_object::Nasm;
use sic_si::Source;
use sic_tools::check::{Failure, Finding, Options, check};

/// Checks a pipeline on Si programs. The [module](super) has an example.
pub struct Fuzzer<'a> {
    /// Where the reference passes come from.
    pub registry: &'a Registry,
    /// The passes to check. They must start from `si-source`, and may end anywhere.
    pub pipeline: Pipeline,
    /// The target that they build for.
    pub target: Target,
    /// The settings of a plugin's own, for every build.
    pub settings: DeclaredSettings,
    /// Makes the program of a seed: [`generate_full`], [`generate`](super::generate()), or your own.
    pub generate: fn(u64) -> String,
    /// Whether each seed also picks an order and a subset of the passes that stay in one language.
    pub shuffle: bool,
    /// See [`Options::native`].
    pub native: bool,
    /// The steps after which a program is inconclusive.
    pub steps: u64,
}

/// How the check of one program came out.
pub enum Outcome {
    /// Every pass kept what it does.
    Passed,
    /// Its runs prove nothing, for this reason.
    Inconclusive(String),
    /// A pass is at fault.
    Failed(Box<Counterexample>),
}

/// A program on which a pass is at fault. It displays as the program and the finding.
pub struct Counterexample {
    /// The name of its file, which its runtime errors mention.
    pub name: String,
    /// Its text.
    pub source: String,
    /// The pipeline that it went through.
    pub pipeline: Pipeline,
    /// The run of the pass that is at fault.
    pub run: Runs,
    /// What the pass did wrong.
    pub finding: Box<Finding>,
}

/// How the checks of many seeds came out, up to the first that failed.
#[derive(Default)]
pub struct Report {
    /// How many passed.
    pub passed: u64,
    /// The seeds that prove nothing, each with the reason.
    pub inconclusive: Vec<(u64, String)>,
    /// The lowest seed that failed, and its program, which is not yet [reduced](Fuzzer::reduce).
    pub failure: Option<(u64, Counterexample)>,
    /// The passes of a plugin, and the outside passes, that no Si program goes through.
    pub unreached: Vec<&'static str>,
}

impl<'a> Fuzzer<'a> {
    /// A fuzzer that checks `pipeline` as it is, on all of Si, and as `--check` would.
    pub fn new(registry: &'a Registry, pipeline: Pipeline) -> Fuzzer<'a> {
        let generate = generate_full;
        Fuzzer {
            settings: DeclaredSettings::default(),
            registry,
            pipeline,
            target: Target::default(),
            generate,
            shuffle: false,
            native: true,
            steps: Options::STEPS,
        }
    }

    /// Checks the program of each seed, on rayon's threads, and calls `tick` after each. The report
    /// is the same for any number of threads.
    pub fn run(&self, seeds: Range<u64>, tick: impl Fn() + Sync) -> Result<Report, Error> {
        let unreached = self.unreached_passes()?;
        // Seeds are handed out in order, so all those below a failure are still checked.
        let end = AtomicU64::new(seeds.end);
        let wanted = seeds.clone().take_while(|&seed| seed < end.load(Relaxed));
        let outcomes = wanted.par_bridge().filter_map(|seed| {
            let outcome = self.check_seed(seed);
            if let Ok(Outcome::Failed(_)) | Err(_) = outcome {
                end.fetch_min(seed, Relaxed);
            }
            tick();
            (!matches!(outcome, Ok(Outcome::Passed))).then_some((seed, outcome))
        });
        let mut outcomes: Vec<_> = outcomes.collect();
        outcomes.sort_by_key(|&(seed, _)| seed);

        let end = end.into_inner();
        let mut report = Report { unreached, ..Report::default() };
        for (seed, outcome) in outcomes.into_iter().take_while(|&(seed, _)| seed <= end) {
            match outcome? {
                Outcome::Passed => {}
                Outcome::Inconclusive(why) => report.inconclusive.push((seed, why)),
                Outcome::Failed(failure) => report.failure = Some((seed, *failure)),
            }
        }
        report.passed = end.saturating_sub(seeds.start) - report.inconclusive.len() as u64;
        Ok(report)
    }

    /// The passes that are not sic's own, and that the programs will not go through. It fails if
    /// there are such passes and none is reached, as the checks would then say nothing of them.
    fn unreached_passes(&self) -> Result<Vec<&'static str>, Error> {
        let plan = self.pipeline.plan(self.registry, Source::NAME)?;
        let added = |steps: Vec<&Step>| -> IndexSet<_> {
            steps.into_iter().filter(|step| !step.is_built_in).map(|step| step.name).collect()
        };
        let reached = added(plan.steps());
        let mut unreached = added(self.pipeline.steps());
        let of_plugin = self.registry.passes().iter().filter(|pass| !pass.is_built_in);
        unreached.extend(of_plugin.map(|pass| pass.name));
        unreached.retain(|pass| !reached.contains(pass));
        if reached.is_empty() && !unreached.is_empty() {
            let message = format!(
                "the check is inconclusive: no program would go through {}",
                quoted_list(unreached)
            );
            let note =
                "the fuzzer writes Si, and this pipeline takes that through sic's own passes";
            let help = "name a pipeline with `--pipeline` that takes Si through yours";
            return Err(Error::input(Diagnostic::error(message).note(note).help(help)));
        }
        Ok(unreached.into_iter().collect())
    }

    /// Checks the program of one seed.
    pub fn check_seed(&self, seed: u64) -> Result<Outcome, Error> {
        let mut pipeline = self.pipeline.clone();
        if self.shuffle {
            // The complement keeps these choices apart from those that make the program.
            let mut random = Random::new(!seed);
            let share = random.pick(&[30, 60, 90, 100]);
            pipeline.rearrange(|steps| {
                steps.retain(|_| random.percent(share));
                random.shuffle(steps);
            });
        }
        let (name, source) = (format!("seed-{seed}.si"), (self.generate)(seed));
        self.attempt(&name, &source, Replay::new(io::empty()), &pipeline, None)
    }

    /// Checks any Si program. `name` is that of its file, and ends in `.si`.
    pub fn check(&self, name: &str, source: &str) -> Result<Outcome, Error> {
        self.check_reading(name, source, Replay::new(io::empty()))
    }

    /// The same, for a program that finds `stdin` on its standard input.
    pub fn check_reading(&self, name: &str, source: &str, stdin: Replay) -> Result<Outcome, Error> {
        self.attempt(name, source, stdin, &self.pipeline, None)
    }

    /// [Shrinks](super::shrink()) a program, keeping the same pass at fault for the same kind of cause.
    /// Each smaller program gets the input that the first has read, and `progress` sees it.
    pub fn reduce(
        &self,
        mut best: Counterexample,
        mut progress: impl FnMut(&str),
    ) -> Result<Counterexample, Error> {
        let kind = |finding: &Finding| (finding.pass, discriminant(&finding.cause));
        let input = best.finding.input.clone();
        shrink_file(&best.name.clone(), &best.source.clone(), |source| {
            let stdin = Replay::new(io::Cursor::new(input.clone()));
            match self.attempt(&best.name, source, stdin, &best.pipeline, Some(&best)) {
                Ok(Outcome::Failed(next)) if kind(&next.finding) == kind(&best.finding) => {
                    progress(source);
                    best = *next;
                    true
                }
                _ => false,
            }
        })?;
        Ok(best)
    }

    /// Checks a program, but no further than where `earlier` failed.
    fn attempt(
        &self,
        name: &str,
        source: &str,
        stdin: Replay,
        pipeline: &Pipeline,
        earlier: Option<&Counterexample>,
    ) -> Result<Outcome, Error> {
        let input = Input::from_bytes(self.registry, name, source.into())?;
        let mut build = input.into_build(self.registry, pipeline)?;
        build.cx.settings.target = self.target;
        build.cx.settings.declared = self.settings.clone();
        if !HostMachine::CURRENT.can_run(self.target) {
            // Nothing here could run what comes after the assembly, if the pipeline goes that far.
            build.plan.end_at(self.registry, Nasm::NAME).ok();
        }
        let mut started = Started::default();
        let mut stopper = earlier.map(|earlier| StopAfter::new(earlier.run.clone()));
        let mut watchers: Vec<&mut dyn Watcher> = vec![&mut started];
        watchers.extend(stopper.as_mut().map(|stopper| stopper as &mut dyn Watcher));
        if let Some(earlier) = earlier {
            // A `Repeat` may now end before that run. If this cut fails, the check is only slower.
            build.plan.end_at(self.registry, earlier.finding.language).ok();
        }

        let mut options = Options { native: self.native, input: stdin, ..Options::default() };
        options.limits.steps = self.steps;
        match check(self.registry, build, options, &mut watchers) {
            Ok(_) => Ok(Outcome::Passed),
            Err(Failure::Inconclusive(why)) => Ok(Outcome::Inconclusive(why)),
            Err(Failure::Build(error)) => Err(error),
            Err(Failure::Found(finding)) => {
                let runs = started.0.iter().filter(|&&pass| pass == finding.pass).count();
                Ok(Outcome::Failed(Box::new(Counterexample {
                    name: name.to_owned(),
                    source: source.to_owned(),
                    pipeline: pipeline.clone(),
                    run: Runs { pass: finding.pass.to_owned(), run: Some(runs as u32) },
                    finding,
                })))
            }
        }
    }
}

/// The passes that have started, in order.
#[derive(Default)]
struct Started(Vec<&'static str>);

impl Watcher for Started {
    fn watches(&self, _: &str) -> bool {
        true
    }

    fn before(&mut self, step: &Step) {
        self.0.push(step.name);
    }

    fn after(&mut self, _: &Event) -> Result<Flow, Error> {
        Ok(Flow::Continue)
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}\n\n{}", self.source, self.finding.error(), self.finding.listing())
    }
}
