//! The command line. Each subcommand has a file of its own, whose `main` returns the exit status.

#[cfg(feature = "course")]
mod assignment;
mod build;
#[cfg(feature = "c")]
mod c_flags;
mod compile;
mod completions;
mod debug;
mod dumps;
mod examples;
mod explain;
mod explore;
mod files;
mod fuzz;
mod gcc;
mod help;
mod interp;
mod output;
mod passes;
mod pipeline;
mod queries;
mod reduce;
mod run;
mod runtime;
mod screen;
mod sim;
mod stdin;
mod stops;
mod verdict;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args as _, CommandFactory, FromArgMatches, Parser, Subcommand};

use sic_core::framework::{
    Diagnostic, Error, HostMachine, Registry, alone_at_first, cannot, cleanup, command_name,
    nearest, set_command_name,
};

/// Each idle thread polls all the others for work, so with many more the build would not get going.
const MOST_THREADS: i64 = 512;

/// How long a build of small files runs on one thread. They may yet include large ones.
const SMALL_BUILD_TIME: Duration = Duration::from_millis(100);

/// A nanopass compiler: small passes, chained by a pipeline file, from source to x86-64.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(arg_required_else_help = true, args_override_self = true, after_help = examples::BUILD)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

// All that a command line with no subcommand can have.
#[derive(clap::Args)]
#[group(skip)]
struct Options {
    #[command(flatten)]
    build: build::Args,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", global = true, help_heading = "Threads")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    jobs: Option<u16>,
    /// Do as on a host that is not x86-64 Linux: run programs for Linux on sic's x86 machine, and build them with no nasm or ld
    #[arg(long, global = true, help_heading = "Host")]
    simulate: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Build a program in a temporary folder, and run it
    #[command(after_help = examples::RUN)]
    Run(run::Args),
    /// Run a program in the interpreter of one of its stages
    #[command(after_help = examples::INTERP)]
    Interp(interp::Args),
    /// Write the whole compilation as one web page
    #[command(after_help = examples::EXPLORE)]
    Explore(explore::Args),
    /// Check the passes on random programs, and shrink the first that fails
    #[command(after_help = examples::FUZZ)]
    Fuzz(fuzz::Args),
    /// Shrink a program on which `--check` finds a pass at fault
    #[command(after_help = examples::REDUCE)]
    Reduce(reduce::Args),
    /// Run hand-written assembly, in NASM or X86lite, on the x86 machine
    #[command(after_help = examples::SIM)]
    Sim(sim::Args),
    /// List the passes: all of them, or those that a file would go through
    #[command(after_help = examples::PASSES)]
    Passes(passes::Args),
    /// Describe a pass, a language, a pipeline or the runtime
    #[command(after_help = examples::EXPLAIN)]
    Explain(explain::Args),
    /// Write the runtime as an object file, to link with a C compiler
    #[command(after_help = examples::RUNTIME)]
    Runtime(runtime::Args),
    /// Hand out, test and grade the assignments of a course
    #[command(subcommand, after_help = examples::ASSIGNMENT)]
    #[cfg(feature = "course")]
    Assignment(assignment::Command),
    /// Print a script with which a shell completes commands, options and passes
    #[command(after_help = examples::COMPLETIONS)]
    Completions(completions::Args),
}

/// Runs the whole command line with the passes, languages and pipelines of `registry`.
pub fn main(registry: Registry) -> ! {
    set_command_name(help::name(&registry));
    let words = gcc::respelt(std::env::args_os()).unwrap_or_else(|error| exit(Err(error)));
    let Cli { mut command, options: Options { mut build, jobs, simulate } } =
        parse(&words, &registry);
    if simulate {
        HostMachine::ask_to_simulate();
    }
    let is_small = command.is_none() && jobs.is_none() && build.is_small();
    let mut run = || match &mut command {
        None => refuse_misplaced_command(&build, &registry)
            .and_then(|()| build::main(&mut build, &registry)),
        Some(Command::Run(args)) => run::main(args, &registry),
        Some(Command::Interp(args)) => interp::main(args, &registry),
        Some(Command::Explore(args)) => explore::main(args, &registry),
        Some(Command::Fuzz(args)) => fuzz::main(args, &registry),
        Some(Command::Reduce(args)) => reduce::main(args, &registry),
        Some(Command::Sim(args)) => sim::main(args),
        Some(Command::Passes(args)) => passes::main(args, &registry),
        Some(Command::Explain(args)) => explain::main(args, &registry),
        Some(Command::Runtime(args)) => runtime::main(args),
        #[cfg(feature = "course")]
        Some(Command::Assignment(command)) => assignment::main(command, &registry),
        Some(Command::Completions(args)) => completions::main(args, &registry),
    };
    let delay = if is_small { SMALL_BUILD_TIME } else { Duration::ZERO };
    let threads = jobs.map(usize::from);
    // Ending the process at once spares the threads their own endings.
    exit(
        watch_for_signals().and_then(|()| alone_at_first(delay, threads, || -> u8 { exit(run()) })),
    )
}

/// Describing the subcommands to clap, and fitting the help, take a fifth of a small build's time.
/// So each is done only for a command line that needs it.
fn parse(words: &[OsString], registry: &Registry) -> Cli {
    let may_be_command = |word: &str| word == "help" || Command::has_subcommand(word);
    let command = match words.iter().filter_map(|word| word.to_str()).any(may_be_command) {
        true => Cli::command(),
        false => Options::augment_args(clap::Command::new("sic")).args_override_self(true),
    };
    let matches = command.try_get_matches_from(words);
    let matches = matches.or_else(|_| help::command(registry).try_get_matches_from(words));
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).unwrap_or_else(|error| error.exit())
}

fn exit(result: Result<u8, Error>) -> ! {
    let status = result.unwrap_or_else(|error| {
        output::to_stderr(&(error.coloured() + "\n"));
        error.blame as u8
    });
    std::process::exit(status.into())
}

fn watch_for_signals() -> Result<(), Error> {
    cleanup::on_signals().map_err(cannot("watch for signals"))
}

/// A subcommand that is misspelt, or stands after an option, is parsed as a file.
fn refuse_misplaced_command(args: &build::Args, registry: &Registry) -> Result<(), Error> {
    let is_word =
        |file: &&PathBuf| !file.exists() && file.extension().is_none() && file.as_os_str() != "-";
    let Some(word) = args.files().first().filter(is_word) else {
        return Ok(());
    };
    let (word, cli) = (word.to_string_lossy(), help::command(registry));
    let commands = cli.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help");
    let Some(command) = nearest(&word, commands.map(clap::Command::get_name)) else {
        return Ok(());
    };
    Err(Error::usage(if command == word {
        Diagnostic::error(format!("`{word}` must come first"))
            .help(format!("write `{} {word} [OPTIONS] ...`", command_name()))
    } else {
        Diagnostic::error(format!("`{word}` is neither a file nor a command"))
            .suggest(&word, [command])
    }))
}
