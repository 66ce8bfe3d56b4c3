//! What the user has typed, and the build that it describes.

use serde::Deserialize;

use crate::REGISTRY;
use crate::assembly::Assembly;
use sic_core::framework::{Build, Diagnostic, Error, Input, Limits, Pipeline, Replay};

/// The name by which messages know the pipeline.
pub const PIPELINE_FILE: &str = "pipeline.ron";

/// The most that a program, a pipeline or an input may have.
const MOST_BYTES: usize = 256 << 10;

/// The book's longer programs all import this file.
const IMPORTABLE: &[(&str, &str)] = &[("text.si", include_str!("../../book/examples/text.si"))];

/// The contents of the page's editors and controls.
#[derive(Deserialize)]
pub struct Draft {
    pub language: Language,
    pub program: String,
    /// The text of a pipeline file.
    pub pipeline: String,
    /// The passes that are switched off.
    #[serde(default)]
    pub skip: Vec<String>,
    /// The program's standard input.
    #[serde(default)]
    pub input: String,
    /// Whether the stepper is in view.
    #[serde(default)]
    pub records: bool,
    /// Where the stepper's recording starts, as `--record-from` says it.
    pub from: Option<String>,
}

/// What a program can be written in. Each is named after the extension of its files.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Si,
    Tac,
    Ssa,
    /// X86lite or NASM.
    Asm,
}

impl Draft {
    /// The name by which messages know the program.
    pub fn file(&self) -> &'static str {
        match self.language {
            Language::Si => "program.si",
            Language::Tac => "program.tac",
            Language::Ssa => "program.ssa",
            Language::Asm => "program.asm",
        }
    }

    /// The pipeline as it is written, with no pass switched off.
    pub fn written_pipeline(&self) -> Result<Pipeline, Error> {
        refuse_long("pipeline", &self.pipeline)?;
        let pipeline = Pipeline::parse(&REGISTRY, PIPELINE_FILE, &self.pipeline)?;
        match pipeline.steps().iter().find(|step| step.command.is_some()) {
            Some(step) => Err(Error::usage(Diagnostic::error(format!(
                "the step `{}` runs an outside program, which a browser cannot do",
                step.name
            )))),
            None => Ok(pipeline),
        }
    }

    /// Reads the program, and plans its build. Assembly goes through no pass.
    pub fn build(&self) -> Result<Build, Error> {
        refuse_long("program", &self.program)?;
        refuse_long("input", &self.input)?;
        if self.language == Language::Asm {
            let no_steps = Pipeline::parse(&REGISTRY, PIPELINE_FILE, "Pipeline(steps: [])")?;
            return Assembly::input(self)?.into_build(&REGISTRY, &no_steps);
        }
        let mut pipeline = self.written_pipeline()?;
        // A pass may have been switched off, and then deleted from the text.
        for pass in optional_passes(&pipeline) {
            if self.skip.iter().any(|skipped| skipped == pass) {
                pipeline.skip(&REGISTRY, pass)?;
            }
        }
        let mut input = Input::from_bytes(&REGISTRY, self.file(), self.program.clone().into())?;
        input.cx.sources.importable = Some(IMPORTABLE);
        // A library cannot be run, but its passes can still be seen.
        input.cx.settings.needs_main = false;
        input.into_build(&REGISTRY, &pipeline)
    }

    pub fn standard_input(&self) -> Replay {
        Replay::of(self.input.as_bytes())
    }
}

/// The passes without which `pipeline` still type-checks, since each stays in its language.
pub fn optional_passes(pipeline: &Pipeline) -> Vec<&'static str> {
    let optional = pipeline.steps().into_iter().filter(|step| step.input == step.output);
    let mut names = Vec::from_iter(optional.map(|step| step.name));
    names.sort_unstable();
    names.dedup();
    names
}

/// The limits on a run of that many steps. They keep it within a browser's memory.
pub fn limits(steps: u64) -> Limits {
    Limits { steps, memory: 64 << 20, output: 64 << 10, ..Limits::default() }
}

fn refuse_long(what: &str, text: &str) -> Result<(), Error> {
    if text.len() <= MOST_BYTES {
        return Ok(());
    }
    let limit = MOST_BYTES >> 10;
    let message = format!("the {what} is too long: the playground takes at most {limit} KiB");
    Err(Error::input(Diagnostic::error(message)))
}
