//! The options that choose a pipeline and change it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::output::Inputs;
use sic_core::framework::{
    Blame, Build, DeclaredSettings, Diagnostic, DumpFormat, Error, Input, Language, Module,
    Outside, Pipeline, Registry, Step, Target, command_name,
};
use sic_object::{is_archive, with_note};
use sic_tac::Ssa;

/// Which passes run.
#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline")]
pub struct PipelineArgs {
    /// A pipeline file, or the name of a built-in one [default: a dump's own, direct.ron for `run`, else default.ron]
    #[arg(long, value_name = "P")]
    pub pipeline: Option<PathBuf>,
    /// `-O0` chooses a pipeline that does not optimise, unless `--pipeline` or a dump names one. The other levels choose the default
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "g", "z"])]
    levels: Vec<String>,
    /// The target to build for [default: a dump's own, else x86_64-linux]
    #[arg(long, value_name = "T", value_parser = target_parser())]
    pub target: Option<Target>,
    /// Give a value to a setting that a front end or a plugin has declared
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = name_and_value)]
    assignments: Vec<(String, String)>,
    /// Leave a pass out, if the pipeline still type-checks
    #[arg(long, value_name = "PASS")]
    pub skip: Vec<String>,
    /// Run an outside program in a pass's place: JSON on standard input and output
    #[arg(long, value_name = "PASS=COMMAND", value_parser = pass_and_command)]
    replace: Vec<(String, Outside)>,
    /// The same, as an extra pass from that pass's output language to itself
    #[arg(long, value_name = "PASS=COMMAND", value_parser = pass_and_command)]
    insert_after: Vec<(String, Outside)>,
    /// How long each of those may take [default: 10, and 2 more for each megabyte of input]
    #[arg(long, value_name = "SECONDS")]
    pass_timeout: Option<u32>,
}

pub fn target_parser() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.map(Target::name)).try_map(Target::try_from)
}

fn pass_and_command(text: &str) -> Result<(String, Outside), String> {
    let (pass, command) = text.split_once('=').ok_or("expected a pass, `=` and a command")?;
    Ok((pass.to_owned(), Outside::parse(command).map_err(|error| error.message)?))
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a setting, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl PipelineArgs {
    /// Carries out each `--set`.
    pub fn assign(
        &self,
        registry: &Registry,
        settings: &mut DeclaredSettings,
    ) -> Result<(), Error> {
        for (name, value) in &self.assignments {
            settings.assign(registry, name, value).map_err(Error::usage)?;
        }
        Ok(())
    }

    /// Each `--set` again, as one word.
    pub fn assignment_words(&self) -> impl Iterator<Item = String> {
        self.assignments.iter().map(|(name, value)| format!("--set={name}={value}"))
    }

    /// The pipeline that the options choose, for `input` if there is one.
    pub fn pipeline(&self, registry: &Registry, input: Option<&Input>) -> Result<Pipeline, Error> {
        let mut pipeline = match (&self.pipeline, input.and_then(|input| input.pipeline(registry)))
        {
            (Some(name), _) => Pipeline::open(registry, name)?,
            (None, Some(recorded)) => recorded?,
            (None, None) => self.default_pipeline(registry)?,
        };
        for (index, pass) in self.skip.iter().enumerate() {
            if !self.skip[..index].contains(pass) {
                pipeline.skip(registry, pass)?;
            }
        }
        let timed = |command: &Outside| {
            let mut command = command.clone();
            command.timeout = self.pass_timeout.map(|seconds| Duration::from_secs(seconds.into()));
            command
        };
        for (pass, command) in &self.replace {
            pipeline.replace(registry, pass, &timed(command))?;
        }
        // Each goes directly after its pass, so the last is inserted first.
        for (pass, command) in self.insert_after.iter().rev() {
            pipeline.insert_after(registry, pass, &timed(command))?;
        }
        Ok(pipeline)
    }

    /// The passes that outside programs replace or follow.
    pub fn edited_passes(&self) -> impl Iterator<Item = &str> {
        self.replace.iter().chain(&self.insert_after).map(|(pass, _)| pass.as_str())
    }

    /// Whether the last `-O` is `-O0`.
    fn is_unoptimised(&self) -> bool {
        self.levels.last().is_some_and(|level| level == "0")
    }

    /// The name of the pipeline to use when nothing names one.
    fn default_name(&self, registry: &Registry) -> &'static str {
        match registry.default_pipeline() {
            "default.ron" if self.is_unoptimised() => "naive.ron",
            "direct.ron" if self.is_unoptimised() => "quick.ron",
            name => name,
        }
    }

    fn default_pipeline(&self, registry: &Registry) -> Result<Pipeline, Error> {
        let mut pipeline = Pipeline::built_in(registry, self.default_name(registry))?;
        // A plugin's own default has no such twin, so its optimisations are left out instead.
        while self.is_unoptimised()
            && let Some(pass) = optimisation(pipeline.steps())
        {
            pipeline.skip(registry, pass)?;
        }
        Ok(pipeline)
    }

    /// The options that choose the same pipeline again, one to a word.
    pub fn words(&self, registry: &Registry) -> Vec<String> {
        let mut words: Vec<_> =
            self.pipeline.iter().map(|path| format!("--pipeline={}", path.display())).collect();
        // A dump's own pipeline already lacks what was skipped.
        if self.pipeline.is_none() && !self.skip.is_empty() {
            words.push(format!("--pipeline={}", self.default_name(registry)));
        }
        words.extend(self.is_unoptimised().then(|| "-O0".to_owned()));
        words.extend(self.target.map(|target| format!("--target={target}")));
        words.extend(self.assignment_words());
        words.extend(self.skip.iter().map(|pass| format!("--skip={pass}")));
        for (option, edits) in [("replace", &self.replace), ("insert-after", &self.insert_after)] {
            words.extend(
                edits.iter().map(|(pass, command)| format!("--{option}={pass}={}", command.text())),
            );
        }
        words.extend(self.pass_timeout.map(|seconds| format!("--pass-timeout={seconds}")));
        words
    }

    /// Reads `file`, and plans its build. It also returns the files that were read.
    pub fn prepare(&self, registry: &Registry, file: &Path) -> Result<(Build, Inputs), Error> {
        let (build, inputs, _) = self.prepare_for(self.target, registry, &[file])?;
        Ok((build, inputs))
    }

    /// The same for a program of one or more files, and for this target if one is given. It also
    /// returns the files that cannot be joined with the others, and so are no part of the build.
    pub fn prepare_for<'a>(
        &self,
        target: Option<Target>,
        registry: &Registry,
        files: &[&'a Path],
    ) -> Result<(Build, Inputs, Vec<&'a Path>), Error> {
        let mut others = files.to_vec();
        let file = others.remove(leading_file(registry, files));
        let input = Input::open(registry, file).map_err(|error| with_advice(error, file))?;
        self.plan(target, registry, input, file, &others)
    }

    /// The same, once the first file has been opened.
    pub fn plan<'a>(
        &self,
        target: Option<Target>,
        registry: &Registry,
        mut input: Input,
        file: &'a Path,
        others: &[&'a Path],
    ) -> Result<(Build, Inputs, Vec<&'a Path>), Error> {
        let own = input.cx.settings.target;
        input.cx.settings.target = target.unwrap_or(own);
        // The passes so far may have relied on it.
        if let Some(target) = target.filter(|&target| target != own && input.is_resumed()) {
            let message = format!("`{}` is of a build for {own}, not {target}", file.display());
            let help = "a dump keeps its target; dump the source again for the other";
            return Err(Error::usage(Diagnostic::error(message).help(help)));
        }
        self.assign(registry, &mut input.cx.settings.declared)?;
        let pipeline = self.pipeline(registry, Some(&input))?;
        let mention_skips = |mut error: Error| {
            let is_wanted = error.blame == Blame::Usage && !self.skip.is_empty();
            if let Some(first) = error.diagnostics.first_mut().filter(|_| is_wanted) {
                *first = first.clone().note(format!("`--skip` left out {}", self.skip.join(", ")));
            }
            error
        };
        let (input, apart) =
            input.with_files(registry, &pipeline, others).map_err(mention_skips)?;
        let build = input.into_build(registry, &pipeline).map_err(mention_skips)?;
        let mut inputs = Inputs::default();
        inputs.extend(pipeline.files.iter().map(PathBuf::as_path).chain([file]));
        inputs.extend(others.iter().copied());
        Ok((build, inputs, apart))
    }
}

/// The name of the first step that belongs to the optimiser, if any does.
fn optimisation(steps: Vec<&Step>) -> Option<&'static str> {
    let is_on_ssa = |step: &&Step| [step.input, step.output] == [Module::<Ssa>::NAME; 2];
    steps.into_iter().find(is_on_ssa).map(|step| step.name)
}

/// The position of the file that the others are joined with. A dump brings its own settings and
/// pipeline, so it comes first. Assembly is past the point at which files can be joined.
fn leading_file(registry: &Registry, files: &[&Path]) -> usize {
    let can_be_joined = |file: &&Path| {
        let mut goals = registry.languages().iter().filter(|language| language.can_join());
        let own = registry.language_of_file(file);
        own.is_ok_and(|own| goals.any(|goal| registry.route(own.name, goal.name).is_some()))
    };
    if files.len() == 1 {
        return 0;
    }
    let dump = files.iter().position(|file| {
        DumpFormat::of_file(file).is_some() || registry.language_of_text_file(file).is_some()
    });
    dump.or_else(|| files.iter().position(can_be_joined)).unwrap_or(0)
}

/// Says what to do with a file that sic has a use for, though no build can start from it.
fn with_advice(error: Error, file: &Path) -> Error {
    if is_archive(file) {
        with_note(error, "an archive is only linked: give a source or an object with it")
    } else if file.extension() == Some("s".as_ref()) {
        with_note(error, format!("`{} sim` runs hand-written assembly", command_name()))
    } else {
        error
    }
}
