//! `sic passes`: one pass a line, with its languages and summary.

use std::path::PathBuf;

use super::output;
use super::pipeline::PipelineArgs;
use sic_core::framework::{Error, Registry, Step};

#[derive(clap::Args)]
pub struct Args {
    /// List only the passes that this file would go through, in their order
    file: Option<PathBuf>,
    #[command(flatten)]
    pipeline: PipelineArgs,
}

pub fn main(args: &Args, registry: &Registry) -> Result<u8, Error> {
    let rows: Vec<_> = match &args.file {
        Some(file) => rows_of(&args.pipeline.prepare(registry, file)?.0.plan.steps(), registry),
        None if !args.pipeline.words(registry).is_empty() => {
            let pipeline = args.pipeline.pipeline(registry, None)?;
            pipeline.check(registry)?;
            rows_of(&pipeline.steps(), registry)
        }
        None => registry
            .passes()
            .iter()
            .map(|pass| row(pass.name, pass.input, pass.output, pass.summary()))
            .collect(),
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

fn rows_of(steps: &[&Step], registry: &Registry) -> Vec<[String; 3]> {
    let summary = |step: &Step| match &step.command {
        Some(command) => format!("Runs `{}`.", command.text()),
        None => registry.pass(step.name).map(|pass| pass.summary()).unwrap_or_default(),
    };
    steps.iter().map(|step| row(step.name, step.input, step.output, summary(step))).collect()
}
