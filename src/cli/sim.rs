//! `sic sim`: runs hand-written assembly on the x86 machine.

mod trace;

use std::io;
use std::path::PathBuf;

use super::pipeline::target_parser;
use super::screen::{Reader, Screen};
use super::{interp, output};
use sic_core::framework::{
    Diagnostic, Ending, Error, Host, Limits, Replay, Resource, Sources, Target, read_file,
};
use sic_tac::runtime::Memory;
use sic_x86::machine::{Machine, Pc, Program, Recorder, Rules, Stop};
use sic_x86::{Reg, assembly};

const STEPS: u64 = 100_000_000;
const TRACED_STEPS: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// Assembly, in NASM or X86lite
    file: PathBuf,
    /// Start at this label [default: main, program, si_main, _start, or else the first]
    #[arg(long, value_name = "LABEL")]
    entry: Option<String>,
    /// The target whose convention the code follows [default: what its first line says, else x86_64-linux]
    #[arg(long, value_name = "T", value_parser = target_parser())]
    target: Option<Target>,
    /// Show each step with the registers that it changes, and draw the stack
    #[arg(long)]
    trace: bool,
    /// Stop at a breach of the calling convention, or a use of an uninitialised value
    #[arg(long)]
    check_convention: bool,
    /// Give up after this many steps [default: 100000000, or 10000 with --trace]
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Print the counts of instructions and memory accesses
    #[arg(long)]
    stats: bool,
}

pub fn main(args: &Args) -> Result<u8, Error> {
    let name = args.file.to_string_lossy();
    let bytes = read_file(&args.file).map_err(|error| {
        Error::input(Diagnostic::error(format!("cannot read `{name}`: {error}")))
    })?;
    let mut sources = Sources::default();
    let source = sources.add(&name, &bytes)?;
    let rules = if args.check_convention { Rules::Convention } else { Rules::Processor };
    let target = args.target.or(assembly::stated_target(&source.text)).unwrap_or_default();
    let read = || {
        assembly::read(&source, args.entry.as_deref(), rules, target)
            .map_err(|error| error.within(&sources))
    };
    let steps = args.max_steps.unwrap_or(if args.trace { TRACED_STEPS } else { STEPS });
    let simulator = Simulator { sources: &sources, target, steps, screen: Screen::new() };

    // A program with a small stack has no input or output, so nobody can tell that it runs twice.
    let (mut program, memory) = read()?;
    let has_small_stack = program.small_stack.is_some();
    let mut run = simulator.run(&program, memory, args.trace && !has_small_stack);
    let overflows = matches!(run.stop, Stop::Ended(Ending::Exhausted(Resource::Stack)));
    if has_small_stack && (overflows || args.trace) {
        program.small_stack.take_if(|_| overflows);
        run = simulator.run(&program, read()?.1, args.trace);
    }
    let (Run { stop, position, rax, counts }, screen) = (run, simulator.screen);

    let last_lines = match stop {
        Stop::Returned => format!("rax = {rax}\n"),
        Stop::Ended(Ending::Exit(status)) => format!("exit status {status}\nrax = {rax}\n"),
        _ => String::new(),
    };
    // `finish` tells of a failure.
    let _ = screen.lines(&last_lines);
    let reader = screen.finish();
    if args.stats {
        output::counts_to_stderr(counts);
    }
    match reader? {
        Reader::Left => Ok(0),
        Reader::Stayed => {
            conclude(stop, position, steps, &program).map_err(|error| error.within(&sources))
        }
    }
}

/// What every run of a file has in common.
struct Simulator<'a> {
    sources: &'a Sources,
    target: Target,
    steps: u64,
    screen: Screen,
}

/// How a run ended.
struct Run {
    stop: Stop,
    /// The instruction that ran last.
    position: Pc,
    rax: i64,
    counts: Vec<(&'static str, u64)>,
}

impl Simulator<'_> {
    fn run(&self, program: &Program, memory: Memory, is_traced: bool) -> Run {
        let (mut input, mut output) =
            (Replay::new(io::stdin()).with(super::stdin::invocation(&[])), &self.screen);
        let limits = Limits { steps: self.steps, ..Limits::default() };
        let mut host = Host::new(limits, self.sources, &mut input, &mut output);
        host.target = self.target;
        host.shows_errors = true;
        let (stop, position, rax) = match Machine::new(program, memory, &mut host) {
            Ok(machine) => {
                let mut recorder = Recorder::new(machine);
                let stop = match is_traced {
                    true => trace::run(&mut recorder, program, self.sources, &self.screen),
                    false => recorder.machine.run(),
                };
                (stop, recorder.machine.position(), recorder.machine.register(Reg::Rax) as i64)
            }
            Err(stop) => (*stop, program.entry, 0),
        };
        Run { stop, position, rax, counts: host.counts }
    }
}

/// `position` is the instruction that ran last, and `steps` the limit.
fn conclude(stop: Stop, position: Pc, steps: u64, program: &Program) -> Result<u8, Error> {
    let span = |pc: Pc| program.sites[pc as usize].span;
    let here =
        |message: String| Diagnostic::error(message).label(span(position), "it had got to here");
    Err(Error::input(match stop {
        Stop::Returned | Stop::Ended(Ending::Exit(_)) => return Ok(0),
        Stop::Fault(fault) => fault.diagnostic(program),
        Stop::Ended(Ending::Exhausted(Resource::Steps)) => {
            here(format!("the program is still running after {steps} steps"))
                .help("if the loop is not endless, raise `--max-steps`")
        }
        Stop::Ended(ending @ (Ending::Exhausted(Resource::Stack) | Ending::Unsupported(_))) => {
            here(format!("the program {ending}"))
        }
        Stop::Ended(ending) => return interp::exit_as(ending),
    }))
}
