//! `sic run`: builds a program in a temporary folder, and runs it.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};

use super::{compile, output, stdin};
use sic_core::framework::{
    Diagnostic, Error, HostMachine, Language, PassInfo, Registry, Target, cleanup, command_name,
};
use sic_object::{Executable, Nasm};
use sic_tools::{native, simulated};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    compile: compile::Args,
    /// Arguments for the program
    #[arg(last = true, help_heading = None, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub fn main(args: &mut Args, registry: &Registry) -> Result<u8, Error> {
    args.compile.program_arguments.clone_from(&args.arguments);
    let files = &args.compile.files.paths;
    // Assembly takes nasm, and so does an edit of the passes around it. Anything else runs sooner
    // without it.
    let has_assembly = files.iter().any(|file| file.extension() == Some("asm".as_ref()));
    let uses_assembly = |pass: &PassInfo| [pass.input, pass.output].contains(&Nasm::NAME);
    let mut edited = args.compile.pipeline.edited_passes();
    let needs_nasm =
        has_assembly || edited.any(|name| registry.pass(name).is_ok_and(uses_assembly));
    let pipeline = if needs_nasm { registry.default_pipeline() } else { "direct.ron" };
    let registry = &registry.clone().or_default_pipeline(pipeline);
    args.compile.target().map_or(Ok(()), require_runnable)?;
    let (mut build, mut inputs) = args.compile.prepare(registry, files)?;
    require_runnable(build.cx.settings.target)?;
    build.plan.end_at(registry, Executable::NAME)?;
    let is_simulated = HostMachine::CURRENT.simulates(build.cx.settings.target);
    let program = args.compile.run(registry, build, &mut inputs, None)?;
    // `--check` has run the program already, and may have read its input.
    let replayed = stdin::replayed();
    if is_simulated {
        let input: &mut dyn BufRead = match replayed {
            Some(input) => &mut BufReader::new(input),
            None => &mut io::stdin().lock(),
        };
        let (status, instructions) =
            simulated::run(&*program, &stdin::invocation(&args.arguments), input)?;
        if args.compile.stats {
            output::counts_to_stderr([("instructions simulated", instructions)]);
        }
        return Ok(native::shell_status(status));
    }
    let pipe = replayed.map(pipe_from).transpose().map_err(native::cannot_run)?;
    let child = native::spawn(&*program, |command| {
        if let Some(pipe) = &pipe {
            command.stdin(pipe.try_clone()?);
        }
        cleanup::spawn_in_foreground(command.args(&args.arguments))
    })?;
    let status = cleanup::wait_in_foreground(child).map_err(native::cannot_run)?;
    Ok(native::shell_status(status))
}

/// A pipe that a thread fills from `input`.
fn pipe_from(mut input: impl Read + Send + 'static) -> io::Result<io::PipeReader> {
    let (reader, mut writer) = io::pipe()?;
    std::thread::Builder::new().spawn(move || io::copy(&mut input, &mut writer))?;
    Ok(reader)
}

fn require_runnable(target: Target) -> Result<(), Error> {
    let host = HostMachine::CURRENT;
    if host.can_run(target) {
        return Ok(());
    }
    let elsewhere = "build it, and run the `.exe` on Windows or with `wine`";
    let sic = command_name();
    let message = format!("`{sic} run` cannot run a program for {target} on this {host} machine");
    let diagnostic = Diagnostic::error(message).help(elsewhere).help(format!(
        "`{sic} interp --after emit-nasm` runs its assembly on sic's own x86 machine"
    ));
    Err(Error::usage(diagnostic))
}
