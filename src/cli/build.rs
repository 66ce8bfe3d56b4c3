//! `sic FILE...`: builds an executable, an object file or assembly.

mod names;

use std::path::{Path, PathBuf};

use super::files::Kind;
use super::output::Inputs;
use super::{compile, output, queries, stops};
use names::Names;
use sic_core::framework::{Diagnostic, Error, HostMachine, Language, Registry, Runs, command_name};
use sic_object::{Executable, Nasm, Object};

/// With one of these, a command line needs no file.
const INSTEAD_OF_FILES: [&str; 4] = ["query", "verbose", "for-linker", "libraries"];

/// About 3,000 lines.
const SMALL_BUILD_BYTES: u64 = 100_000;

#[derive(clap::Args)]
#[group(id = "build")]
#[command(mut_arg("files", |it| it.required(false).required_unless_present_any(INSTEAD_OF_FILES)))]
pub struct Args {
    /// Where to write; `-` is standard output [default: beside the first file]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Stop after the C preprocessor, and print its text
    #[arg(short = 'E')]
    preprocessed: bool,
    /// Stop at NASM text (.asm)
    #[arg(short = 'S')]
    assembly: bool,
    /// Stop at an object file (.o, or .obj for Windows)
    #[arg(short = 'c')]
    object: bool,
    /// Stop after that pass, and write nothing but dumps
    #[arg(long, value_name = "PASS")]
    stop_after: Option<Runs>,
    /// A question about the compiler, such as `-dumpversion`.
    #[arg(long, hide = true)]
    query: Option<String>,
    #[command(flatten)]
    compile: compile::Args,
    #[command(flatten)]
    stops: stops::Args,
}

impl Args {
    /// The files of the command line.
    pub fn files(&self) -> &[PathBuf] {
        &self.compile.files.paths
    }

    /// Whether the build is likely to be over before more threads would help.
    pub fn is_small(&self) -> bool {
        let sizes = self.files().iter().filter_map(|file| Some(file.metadata().ok()?.len()));
        !self.compile.check && sizes.sum::<u64>() <= SMALL_BUILD_BYTES
    }
}

pub fn main(args: &mut Args, registry: &Registry) -> Result<u8, Error> {
    #[cfg(feature = "c")]
    if args.output.as_deref() != Some(Path::new("-")) {
        args.compile.c_flags.dependencies.output.clone_from(&args.output);
    }
    let (line, target) = (&args.compile.files, args.compile.target().unwrap_or_default());
    if let Some(query) = &args.query {
        return queries::answer(query, target);
    }
    if args.compile.verbose {
        queries::introduce(registry, target);
        if line.line.is_empty() {
            return Ok(0);
        }
    }
    if line.linker_options().any(|word| ["-Wl,--version", "-Wl,--help"].contains(&word)) {
        return queries::ask_linker(line.linker_options(), target);
    }
    #[cfg(feature = "c")]
    if args.preprocessed || args.compile.c_flags.dependencies.are_the_output() {
        return preprocess(args, registry, &args.compile.c_flags.for_cpp_output);
    }
    if args.preprocessed {
        return preprocess(args, registry, &[]);
    }

    let stops_early = args.stops.name().is_some();
    if !(args.assembly || args.object || stops_early) {
        refuse_checks_of_library(&args.compile)?;
        return build(args, registry, args.files());
    }
    let sources = sources(args, registry)?;
    if sources.len() > 1 && args.output.is_some() && !stops_early {
        let message = "`-S` and `-c` make a file of each input, so `-o` cannot go with several";
        return Err(Error::usage(Diagnostic::error(message)));
    }
    sources.chunks(1).try_fold(0, |_, file| build(args, registry, file))
}

/// The files to work on, in a build that does not link.
fn sources(args: &Args, registry: &Registry) -> Result<Vec<PathBuf>, Error> {
    let is_source = |file: &PathBuf| args.compile.files.kind(registry, file).is_source();
    let (sources, others): (Vec<_>, Vec<_>) = args.files().iter().cloned().partition(is_source);
    if args.files().is_empty() {
        return Err(Error::usage(Diagnostic::error("there is no file to compile")));
    } else if sources.is_empty() {
        return Ok(others);
    }
    for file in others {
        output::to_stderr(&format!(
            "warning: `{}` is unused, as nothing is linked\n",
            file.display()
        ));
    }
    Ok(sources)
}

/// `-E`: writes the preprocessor's text of each file, which it makes with these further options.
fn preprocess(args: &Args, registry: &Registry, options: &[String]) -> Result<u8, Error> {
    let (mut text, mut inputs) = (Vec::new(), Inputs::default());
    for file in sources(args, registry)? {
        let kind = args.compile.files.kind(registry, &file);
        if kind != Kind::Assembly {
            text.extend(args.compile.preprocess(registry, &file, kind, options, &mut inputs)?);
        }
    }
    match args.output.as_deref().filter(|&path| path != Path::new("-")) {
        Some(path) => output::write_file(path, &text, false, &inputs)?,
        None => output::to_stdout(&text)?,
    }
    Ok(0)
}

/// `--check` runs what the linker makes, and `--verify` expects it to be ready for loading.
fn refuse_checks_of_library(args: &compile::Args) -> Result<(), Error> {
    for option in args.files.linker_options() {
        let check = match option {
            "-shared" | "-r" if args.check => "--check",
            "-r" if args.verify => "--verify",
            _ => continue,
        };
        let message = format!("`{check}` cannot go with `{option}`, which makes no program");
        return Err(Error::usage(Diagnostic::error(message)));
    }
    Ok(())
}

/// Makes one output of `files`.
fn build(args: &Args, registry: &Registry, files: &[PathBuf]) -> Result<u8, Error> {
    let (mut build, mut inputs) = args.compile.prepare(registry, files)?;
    inputs.extend(args.files().iter().map(PathBuf::as_path));
    let stop = args.stops.name();
    // A makefile may ask for a precompiled header. Any file will do, as the header itself is read.
    let is_header = |file: &PathBuf| args.compile.files.kind(registry, file) == Kind::Header;
    let is_precompiled = !files.is_empty() && files.iter().all(is_header);
    let object = args.object || is_precompiled;
    build.cx.settings.needs_main &= !args.assembly && !object && stop.is_none();
    stop.map_or(Ok(()), |name| build.plan.stop_at(name))?;
    if stop.is_some() || args.stop_after.is_some() {
        // If nothing is linked now, no pass may assume that it knows what the code is linked with.
        build.cx.settings.link_line.clear();
        args.compile.run(registry, build, &mut inputs, args.stop_after.as_ref())?;
        return Ok(0);
    }

    let end = build.plan.output();
    let has_own_file = registry.language(end).is_ok_and(|language| language.extension.is_some());
    let goal = match (args.assembly, object) {
        (true, _) => Nasm::NAME,
        (_, true) => Object::NAME,
        // A pipeline may end in a format of its own, which no pass makes an executable of.
        _ if has_own_file && registry.route(end, Executable::NAME).is_none() => end,
        _ => Executable::NAME,
    };
    if goal != Executable::NAME {
        build.cx.settings.link_line.clear();
    }
    if args.assembly {
        // A pipeline that encodes its code itself can still show it.
        build.plan.divert_to(registry, goal);
    }
    build.plan.end_at(registry, goal)?;
    let extension = registry.language(goal).map_err(Error::usage)?.extension.unwrap_or_default();
    let extension = build.cx.settings.target.extension(extension);
    let Names { path, copy } = match args.output.clone() {
        Some(path) => Names { path, copy: None },
        None if is_precompiled => Names { path: files[0].with_extension("h.gch"), copy: None },
        None => Names::usual(registry, files.first().map(PathBuf::as_path), extension)?,
    };
    inputs.protect(&path)?;
    output::refuse_folder(&path)?;

    let is_foreign =
        goal == Executable::NAME && HostMachine::CURRENT.simulates(build.cx.settings.target);
    let program = args.compile.run(registry, build, &mut inputs, None)?;
    let bytes = program.file_bytes().expect("the goal has a file format");
    if path == Path::new("-") {
        output::to_stdout(bytes)?;
    } else {
        output::write_file(&path, bytes, goal == Executable::NAME, &inputs)?;
        if let Some(copy) = copy {
            // The sources may well be in a folder that cannot be written.
            output::write_file(&copy, bytes, goal == Executable::NAME, &inputs).ok();
        }
        if is_foreign {
            say_how_to_run(&path);
        }
    }
    Ok(0)
}

/// Gives the command that built `executable`, with `run` before it and without its `-o`.
fn say_how_to_run(executable: &Path) {
    let mut given = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut words = vec![command_name().to_owned(), "run".to_owned()];
    while let Some(word) = given.next() {
        if word == "-o" || word == "--output" {
            given.next();
        } else if !word.starts_with("-o") && !word.starts_with("--output=") {
            words.push(word);
        }
    }
    let (name, command) = (executable.display(), shell_words::join(words));
    output::to_stderr(&format!(
        "note: `{name}` is for x86-64 Linux; to run the program here, use `{command}`\n"
    ));
}
