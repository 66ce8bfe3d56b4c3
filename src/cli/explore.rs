//! `sic explore`: writes the whole compilation as one web page.

use std::path::{Path, PathBuf};

use super::{compile, output, stdin};
use sic_core::framework::{Blame, Error, Language, Registry, Runs};
use sic_object::{Nasm, Object};
use sic_tools::explore::{Excerpt, Explorer, Start, page};

const STEPS: u64 = 5_000;
const MOST_STEPS: u64 = 100_000;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write; `-` is standard output [default: beside the first file, as .html]
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    /// Stop at NASM text, even in a pipeline that encodes its code itself
    #[arg(short = 'S', conflicts_with = "object")]
    assembly: bool,
    /// Stop at an object file, as a file with no `main` must
    #[arg(short = 'c')]
    object: bool,
    /// Stop after that pass
    #[arg(long, value_name = "PASS")]
    stop_after: Option<Runs>,
    /// How many steps of the program's run to record, up to 100000
    #[arg(long, value_name = "N", default_value_t = STEPS, value_parser = clap::value_parser!(u64).range(..=MOST_STEPS))]
    steps: u64,
    /// Record from where a function or a line first runs: NAME, LINE or FILE:LINE [default: the
    /// start, and the first output]
    #[arg(long, value_name = "PLACE")]
    record_from: Option<Start>,
    #[command(flatten)]
    compile: compile::Args,
}

pub fn main(args: &Args, registry: &Registry) -> Result<u8, Error> {
    let files = &args.compile.files.paths;
    let (mut build, mut inputs) = args.compile.prepare(registry, files)?;
    if args.assembly {
        build.plan.divert_to(registry, Nasm::NAME);
    }
    if args.assembly || args.object {
        build.cx.settings.needs_main = false;
        build.plan.end_at(registry, if args.assembly { Nasm::NAME } else { Object::NAME })?;
    }
    let path = args.output.clone().unwrap_or_else(|| files[0].with_extension("html"));
    inputs.protect(&path)?;
    output::refuse_folder(&path)?;

    let mut explorer = Explorer::new(registry, &mut build)?;
    let stop_after = args.stop_after.as_ref();
    let result = args.compile.watch(registry, build, &mut inputs, stop_after, Some(&mut explorer));
    let error = result.err();
    if let (Some(start), None) = (&args.record_from, &error) {
        explorer.require(start)?;
    }
    let excerpt = Excerpt { steps: args.steps, from: args.record_from.clone() };
    let mut exploration = explorer.finish(error.as_ref(), excerpt, &mut stdin::without_asking())?;
    if let Some(error) = error.as_ref().filter(|error| error.blame == Blame::Usage) {
        return Err(error.clone());
    }

    if let Some(reason) = exploration.missed_start() {
        output::to_stderr(&format!(
            "warning: {reason}, so the recording starts with the program\n"
        ));
    }
    exploration.title = files[0].display().to_string();
    exploration.checked = args.compile.check;
    let text = page(&exploration);
    if path == Path::new("-") {
        output::to_stdout(text.as_bytes())?;
        return error.map_or(Ok(0), Err);
    }
    output::write_file(&path, text.as_bytes(), false, &inputs)?;
    let pointer = format!("`{}` shows the build up to here.", path.display());
    error.map_or(Ok(0), |error| Err(error.with_appendix(pointer)))
}
