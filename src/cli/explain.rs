//! `sic explain`: a pass's description and options, a language's rules and grammar, a pipeline,
//! or the runtime.

mod runtime;

use std::path::Path;

use super::output;
use sic_core::framework::{
    Diagnostic, Error, LanguageInfo, PassInfo, Pipeline, Printer, Registry, commas, grammar,
    json_schema,
};

const RUNTIME: &str = "runtime";

#[derive(clap::Args)]
pub struct Args {
    /// A pass, by its own name or a textbook's (licm); a language; a pipeline (NAME.ron), which is printed with its includes written out; or `runtime`, for its services and errors
    #[arg(required = true)]
    name: Vec<String>,
    /// Print the JSON Schema of a language's programs
    #[arg(long)]
    schema: bool,
}

pub fn main(Args { name, schema }: &Args, registry: &Registry) -> Result<u8, Error> {
    let name = &name.join(" ");
    let passes = registry.find_passes(name);
    let text = if *schema {
        format!("{:#}\n", json_schema(registry.language(name).map_err(Error::usage)?))
    } else if let Ok(language) = registry.language(name)
        && registry.pass(name).is_err()
    {
        describe_language(language, registry)
    } else if name == RUNTIME && registry.pass(name).is_err() {
        runtime::describe(registry)
    } else if let Some(retired) = registry.retired_pass(name) {
        let successor = retired.successor.and_then(|name| registry.pass(name).ok());
        let description = successor.map(|pass| format!("\n{}", describe_pass(pass)));
        format!("Retired: {}.\n{}", retired.fate(), description.unwrap_or_default())
    } else if !passes.is_empty() {
        let descriptions: Vec<_> = passes.into_iter().map(describe_pass).collect();
        descriptions.join("\n")
    } else if name.ends_with(".ron") {
        Pipeline::open(registry, Path::new(name))?.to_ron()
    } else {
        let passes = registry.passes().iter().map(|pass| pass.name);
        let usual_names = registry.passes().iter().flat_map(|pass| pass.known_as).copied();
        let languages = registry.languages().iter().map(|language| language.name);
        let pipelines = registry.pipelines().iter().map(|&(name, _)| name);
        let diagnostic =
            Diagnostic::error(format!("there is no pass, language or pipeline named `{name}`"));
        return Err(Error::usage(diagnostic.suggest(
            name,
            passes.chain(usual_names).chain(languages).chain(pipelines).chain([RUNTIME]),
        )));
    };
    output::to_stdout(text.as_bytes())?;
    Ok(0)
}

fn describe_pass(pass: &PassInfo) -> String {
    let mut out = Printer::default();
    out.line(format_args!("{}: {} -> {}", pass.name, pass.input, pass.output));
    if !pass.known_as.is_empty() {
        out.line(format_args!("Known as: {}", commas(pass.known_as)));
    }
    paragraphs(pass.about, &mut out);
    if !pass.options.is_empty() {
        out.gap();
        out.line(format_args!("Options, set by `With({:?}, (NAME: VALUE))`:", pass.name));
    }
    for option in pass.options {
        out.gap();
        out.line(format_args!("{} (default: {})", option.name, option.default));
        out.indented(|out| option.about.lines().for_each(|line| out.line(line)));
    }
    out.finish()
}

fn describe_language(language: &LanguageInfo, registry: &Registry) -> String {
    let mut out = Printer::default();
    out.line(language.name);
    paragraphs(language.about, &mut out);
    out.gap();
    for (title, reads, writes) in
        [("Made by", false, true), ("Changed by", true, true), ("Read by", true, false)]
    {
        let fits = |pass: &&PassInfo| {
            (pass.input == language.name, pass.output == language.name) == (reads, writes)
        };
        let names = commas(registry.passes().iter().filter(fits).map(|pass| pass.name));
        if !names.is_empty() {
            out.line(format_args!("{title}: {names}"));
        }
    }
    out.gap();
    out.line("Grammar. In JSON, `Name { a: T }` is {\"form\": \"Name\", \"a\": ...}; `a?` may be left out.");
    out.gap();
    out.finish() + &grammar(language)
}

/// Prints a doc comment, whose lines may all begin with a space.
fn paragraphs(text: &str, out: &mut Printer) {
    let margin = if text.starts_with(' ') { " " } else { "" };
    out.gap();
    text.trim_end().lines().for_each(|line| out.line(line.strip_prefix(margin).unwrap_or(line)));
}
