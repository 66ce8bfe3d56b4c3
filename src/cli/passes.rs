//! `sic passes`: one pass a line, with its languages, its summary and its usual names.

use std::path::PathBuf;

use super::output;
use super::pipeline::PipelineArgs;
use sic_core::framework::{Diagnostic, Error, PassInfo, Registry, Step, commas};

#[derive(clap::Args)]
pub struct Args {
    /// List only the passes that this file would go through, in their order, or that have this name (licm)
    #[arg(value_name = "FILE|NAME")]
    file: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn main(args: &Args, registry: &Registry) -> Result<u8, Error> {
    let is_name = |file: &&PathBuf| !file.is_file() && file.extension().is_none();
    let name = args.file.as_ref().filter(is_name).and_then(|file| file.to_str());
    let called = name.map(|name| registry.find_passes(name)).unwrap_or_default();
    if let Some(name) = name.filter(|_| called.is_empty()) {
        let names =
            registry.passes().iter().flat_map(|it| it.known_as.iter().copied().chain([it.name]));
        let diagnostic = Diagnostic::error(format!("`{name}` is neither a file nor a pass"));
        return Err(Error::usage(diagnostic.suggest(name, names)));
    }
    let rows: Vec<_> = match &args.file {
        Some(_) if !called.is_empty() => called.into_iter().map(row_of_pass).collect(),
        Some(file) => rows_of(&args.pipeline.prepare(registry, file)?.0.plan.steps(), registry),
        None if !args.pipeline.words(registry).is_empty() => {
            let pipeline = args.pipeline.pipeline(registry, None)?;
            pipeline.check(registry)?;
            rows_of(&pipeline.steps(), registry)
        }
        None => registry.passes().iter().map(row_of_pass).collect(),
    };

    let [name_width, languages_width] =
        [0, 1].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let mut table = String::new();
    for [name, languages, summary] in rows {
        table += &format!("{name:name_width$}  {languages:languages_width$}  {summary}\n");
    }
    output::to_stdout(table.as_bytes())?;
    Ok(0)
}

fn row(name: &str, input: &str, output: &str, summary: String) -> [String; 3] {
    [name.to_owned(), format!("{input} -> {output}"), summary]
}

fn row_of_pass(pass: &PassInfo) -> [String; 3] {
    row(pass.name, pass.input, pass.output, summary_with_names(pass))
}

fn summary_with_names(pass: &PassInfo) -> String {
    match pass.known_as {
        [] => pass.summary(),
        names => format!("{} Known as: {}.", pass.summary(), commas(names)),
    }
}

fn rows_of(steps: &[&Step], registry: &Registry) -> Vec<[String; 3]> {
    let summary = |step: &Step| match &step.command {
        Some(command) => format!("Runs `{}`.", command.text()),
        None if registry.retired_pass(step.name).is_some() => step.about(registry),
        None => registry.pass(step.name).map(summary_with_names).unwrap_or_default(),
    };
    steps.iter().map(|step| row(step.name, step.input, step.output, summary(step))).collect()
}
