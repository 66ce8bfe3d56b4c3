//! The options that every command that compiles shares, and the build that they describe.

mod open;
mod prepare;

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use super::dumps::{self, Dumper};
use super::output::{self, Inputs};
use super::pipeline::PipelineArgs;
use super::{debug, files, stdin, verdict};
use sic_core::framework::view::Notes;
use sic_core::framework::{
    Build, Context, Counters, Error, Plan, Program, Registry, Runs, StopAfter, Target, Verify,
    Watcher,
};
use sic_tools::check;

/// How to compile, and what to show on the way.
#[derive(clap::Args)]
#[group(id = "compile")]
pub struct Args {
    #[command(flatten)]
    pub files: files::Args,
    /// The words of the options for the GNU assembler.
    #[arg(long, hide = true)]
    for_assembler: Vec<String>,
    /// Have the C preprocessor and the linker say what they do
    #[arg(short)]
    pub verbose: bool,
    #[command(flatten)]
    pub pipeline: PipelineArgs,
    #[command(flatten)]
    dumps: dumps::Args,
    #[command(flatten)]
    #[cfg(feature = "c")]
    pub c_flags: super::c_flags::Args,
    #[command(flatten)]
    debugging: debug::Args,
    /// Run each language's verifier after every pass
    #[arg(long, help_heading = "Checking")]
    pub verify: bool,
    /// Also run the program after every pass, and name the first pass that changes what it does
    #[arg(long, help_heading = "Checking")]
    pub check: bool,
    /// The steps after which `--check` gives up on a program
    #[arg(long, value_name = "N", default_value_t = check::Options::STEPS, requires = "check", help_heading = "Checking")]
    max_steps: u64,
    /// Print the time that each pass took
    #[arg(long, help_heading = "Checking")]
    time_passes: bool,
    /// Print the passes' counters, such as spills
    #[arg(long, help_heading = "Checking")]
    pub stats: bool,
    /// What `--check` gives the program for its arguments.
    #[arg(skip)]
    pub program_arguments: Vec<OsString>,
}

impl Args {
    /// The target that the command line names.
    pub fn target(&self) -> Option<Target> {
        self.pipeline.target
    }

    /// The options that a reproducer needs.
    fn repeated(&self, registry: &Registry) -> Vec<String> {
        let mut words = self.pipeline.words(registry);
        if self.max_steps != check::Options::STEPS {
            words.push(format!("--max-steps={}", self.max_steps));
        }
        words
    }

    /// Runs a build with the dumps and reports that were asked for.
    pub fn run(
        &self,
        registry: &Registry,
        build: Build,
        inputs: &mut Inputs,
        stop_after: Option<&Runs>,
    ) -> Result<Box<dyn Program>, Error> {
        self.watch(registry, build, inputs, stop_after, None)
    }

    /// The same, and `first` sees each pass before anything else does.
    pub fn watch(
        &self,
        registry: &Registry,
        Build { program, plan, mut cx }: Build,
        inputs: &mut Inputs,
        stop_after: Option<&Runs>,
        first: Option<&mut dyn Watcher>,
    ) -> Result<Box<dyn Program>, Error> {
        stop_after.map_or(Ok(()), |runs| plan.require_pass(registry, &runs.pass))?;
        if stop_after.is_none() {
            debug::require_support(registry, &plan, &cx.settings)?;
        }
        let mut stopper = stop_after.cloned().map(StopAfter::new);
        let mut dumper = Dumper::new(&self.dumps, registry, &plan, inputs)?;
        let mut verify = Verify;
        // The dump comes first, so that a broken program can be looked at.
        let mut watchers: Vec<&mut dyn Watcher> = Vec::new();
        watchers.extend(first.map(|first| &mut *first as &mut dyn Watcher));
        watchers.push(&mut dumper);
        if self.verify && !self.check {
            watchers.push(&mut verify);
        }
        watchers.extend(stopper.as_mut().map(|stopper| stopper as &mut dyn Watcher));
        if self.dumps.wants_graphs() {
            cx.notes = Notes::on();
        }
        if self.stats {
            cx.counters = Counters::on();
        }
        if self.time_passes {
            cx.nanoseconds = Counters::on();
        }

        let start = Instant::now();
        let result = self.drive(registry, program, &plan, &mut cx, &mut watchers, inputs);
        output::remarks(&cx);
        let dumped = dumper.finish();
        inputs.extend(cx.sources.files().map(|file| Path::new(&file.name)));
        let (program, run_counts) = result?;
        if self.time_passes {
            output::to_stderr(&times(&plan, &cx, start));
        }
        if self.stats {
            let lines: usize = cx.sources.files().map(|file| file.text.lines().count()).sum();
            output::counts_to_stderr([("source lines", lines as u64)]);
            let mut sums = cx.counters.sums();
            sic_x86::statistics::add_spill_rate(&mut sums);
            output::counts_to_stderr(sums);
            output::counts_to_stderr(run_counts);
        }
        stopper.map_or(Ok(()), StopAfter::finish)?;
        dumped.map(|()| program)
    }

    /// Runs the plan, checked if that was asked for. It also returns what the last run counted.
    fn drive(
        &self,
        registry: &Registry,
        program: Box<dyn Program>,
        plan: &Plan,
        cx: &mut Context,
        watchers: &mut [&mut dyn Watcher],
        inputs: &Inputs,
    ) -> Result<(Box<dyn Program>, Counts), Error> {
        if !self.check {
            return Ok((run_unchecked(registry, program, plan, cx, watchers)?, Vec::new()));
        }
        let input = stdin::whole().with(stdin::invocation(&self.program_arguments));
        let mut options = check::Options { input, ..Default::default() };
        options.limits.steps = self.max_steps;
        match check::check_in(registry, program, plan, cx, options, watchers) {
            Ok(checked) => Ok((checked.program, checked.behaviour.counts)),
            Err(failure) => Err(verdict::explain(
                failure,
                self.dumps.dump_dir.as_deref(),
                &self.repeated(registry),
                inputs,
            )),
        }
    }
}

/// Runs a plan, and keeps the mistakes of the user apart from those of outside passes.
fn run_unchecked(
    registry: &Registry,
    program: Box<dyn Program>,
    plan: &Plan,
    cx: &mut Context,
    watchers: &mut [&mut dyn Watcher],
) -> Result<Box<dyn Program>, Error> {
    if !plan.has_outside_steps() {
        return plan.run(program, cx, watchers);
    }
    check::validate(registry, &*program, cx)?;
    let mut suspects = check::Suspects::of(plan);
    let mut all: Vec<&mut dyn Watcher> = watchers.iter_mut().map(|it| &mut **it as _).collect();
    all.push(&mut suspects);
    plan.run(program, cx, &mut all).map_err(|error| suspects.blame(registry, error))
}

type Counts = Vec<(&'static str, u64)>;

fn times(plan: &Plan, cx: &Context, start: Instant) -> String {
    let mut sums = cx.nanoseconds.sums();
    let total: u64 = sums.values().sum();
    let row = |name: &str, nanoseconds: u64| {
        let share = 100.0 * nanoseconds as f64 / total.max(1) as f64;
        format!("{name:<28} {:>10.3} ms {share:>5.1}%\n", nanoseconds as f64 / 1e6)
    };
    let steps = plan.steps();
    let mut table: String =
        steps.iter().filter_map(|step| Some(row(step.name, sums.remove(step.name)?))).collect();
    // What is left is the time of shortcuts, which are no steps of the plan.
    table.extend(sums.iter().map(|(name, &nanoseconds)| row(name, nanoseconds)));
    table += &row("total, over all threads", total);
    table + &format!("{:<28} {:>10.3} ms\n", "wall time", start.elapsed().as_secs_f64() * 1e3)
}
