//! `sic interp`: runs a program in the interpreter of one of its stages.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::pipeline::PipelineArgs;
use super::screen::{Reader, Screen};
use super::{output, stdin};
use sic_core::framework::{
    Blame, Build, Diagnostic, Ending, Error, Language, Limits, Registry, Replay, Resource, Runs,
    StopAfter, Verify, command_name,
};
use sic_object::Nasm;
use sic_tools::check::{ABORT_STATUS, RUNTIME_ERROR_STATUS, Runner, validate};

/// The status that a shell gives a program which `SIGPIPE` has ended.
const BROKEN_PIPE_STATUS: u8 = 141;

#[derive(clap::Args)]
pub struct Args {
    /// Source files, or a dump
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Run the program as it is after that pass [default: as it is given]
    #[arg(long, value_name = "PASS")]
    after: Option<Runs>,
    /// Give up after this many steps
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: u64,
    /// Print what the interpreter counted, such as instructions and memory accesses
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    pipeline: PipelineArgs,
    #[command(flatten)]
    #[cfg(feature = "c")]
    c_flags: super::c_flags::Args,
    /// Arguments for a program in Si
    #[arg(last = true, help_heading = None, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub fn main(args: &Args, registry: &Registry) -> Result<u8, Error> {
    let files: Vec<_> = args.files.iter().map(PathBuf::as_path).collect();
    let (Build { mut program, plan, mut cx }, _, apart) =
        args.pipeline.prepare_for(args.pipeline.target, registry, &files)?;
    if let Some(file) = apart.first() {
        let message = format!("`{}` cannot be joined with the other files", file.display());
        let help = format!(
            "`{} run` links assembly and objects, and runs the program natively",
            command_name()
        );
        return Err(Error::usage(Diagnostic::error(message).help(help)));
    }
    cx.settings.needs_main &= files.len() == 1;
    #[cfg(feature = "c")]
    args.c_flags.apply(&mut cx.settings)?;
    let input = Replay::new(io::stdin()).with(stdin::invocation(&args.arguments));
    let mut runner = Runner { registry, input, native: false };
    if let Some(runs) = &args.after {
        plan.require_pass(registry, &runs.pass)?;
        if plan
            .steps()
            .iter()
            .any(|step| step.name == runs.pass && !runner.can_interpret(step.output))
        {
            let diagnostic =
                Diagnostic::error(format!("no interpreter runs what `{}` writes", runs.pass));
            let help = format!("`{} run` runs a program natively", command_name());
            return Err(Error::usage(diagnostic.help(help)));
        }
        let mut stopper = StopAfter::new(runs.clone());
        let result = plan.run(program, &mut cx, &mut [&mut Verify, &mut stopper]);
        output::remarks(&cx);
        program = result?;
        stopper.finish()?;
    }
    let validated = validate(registry, &*program, &cx);
    output::to_stderr(&cx.warnings.take_coloured(&cx.sources));
    validated?;

    let screen = Screen::new();
    let limits = Limits { steps: args.max_steps, ..Limits::default() };
    let behaviour = runner.stream(&*program, &cx, limits, &mut &screen)?;
    let reader = screen.finish()?;
    if args.stats {
        output::counts_to_stderr([("steps", behaviour.steps)].into_iter().chain(behaviour.counts));
    }
    if reader == Reader::Left {
        return Ok(BROKEN_PIPE_STATUS);
    }
    // Assembly is run as it is written. If no pass has touched it, its faults are the user's.
    let is_own_assembly = args.after.is_none() && program.language() == Nasm::NAME;
    exit_as(behaviour.ending).map_err(|mut error| {
        if is_own_assembly && error.blame == Blame::Pass {
            error.blame = Blame::Input;
        }
        error.within(&cx.sources)
    })
}

/// Ends sic as the compiled program would have ended.
pub fn exit_as(ending: Ending) -> Result<u8, Error> {
    let message = match ending {
        Ending::Exit(status) => return Ok(status),
        Ending::RuntimeError(message) => message,
        Ending::Exhausted(Resource::Stack) => "stack overflow".to_owned(),
        Ending::Exhausted(Resource::Memory) => "out of memory".to_owned(),
        Ending::Exhausted(Resource::Output) => {
            return Err(Error::tool(Diagnostic::error("cannot write to standard output")));
        }
        Ending::Exhausted(Resource::Steps) => {
            let diagnostic = Diagnostic::error("the program ran out of steps");
            return Err(Error::input(diagnostic.help("if it does end, raise `--max-steps`")));
        }
        Ending::Unsupported(_) => {
            return Err(Error::input(Diagnostic::error(format!("the program {ending}"))));
        }
        Ending::Aborted => return Ok(ABORT_STATUS),
        Ending::Undefined(violation) => {
            return Err(Error::input(violation.diagnostic("the program has undefined behaviour")));
        }
        Ending::Fault(fault) => {
            return Err(Error::pass(fault.diagnostic("the program went wrong")));
        }
    };
    output::to_stderr(&format!("runtime error: {message}\n"));
    Ok(RUNTIME_ERROR_STATUS)
}
