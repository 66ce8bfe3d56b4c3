//! Reads pipeline files, and looks up the passes, options and files that they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ron::value::RawValue;
use typed_arena::Arena;

use super::file::{File, Origin, WrittenStep};
use super::{Item, Part, Pipeline, Step};
use crate::framework::registry::BadOptions;
use crate::framework::{
    Blame, Diagnostic, Error, LanguageInfo, Outside, Registry, Sources, Span, command_name,
    read_file,
};

/// The most steps that a pipeline may have, counting each time that a file is included.
const MAX_STEPS: usize = 2000;

struct Reader<'a> {
    registry: &'a Registry,
    /// Files point at their includers, and steps borrow their text, so none may move.
    files: &'a Arena<File<'a>>,
    sources: Sources,
    paths: Vec<PathBuf>,
    steps_read: usize,
    /// The parts that are being read, outermost first.
    parts: Arc<[Part]>,
    errors: Vec<Diagnostic>,
}

impl Pipeline {
    /// The pipeline in the file `name`, or else the built-in one of that name.
    pub fn open(registry: &Registry, name: &Path) -> Result<Pipeline, Error> {
        Pipeline::read(registry, |reader| reader.open(name, Some(Path::new("")), None))
    }

    /// The built-in pipeline `name`, whatever files there are.
    pub fn built_in(registry: &Registry, name: &str) -> Result<Pipeline, Error> {
        Pipeline::read(registry, |reader| reader.open(Path::new(name), None, None))
    }

    /// The pipeline written in `text`, which can include only built-in ones. Errors call it `name`.
    pub fn parse(registry: &Registry, name: &str, text: &str) -> Result<Pipeline, Error> {
        Pipeline::read(registry, |reader| reader.add(name, text.as_bytes(), Origin::Given, None))
    }

    fn read(
        registry: &Registry,
        open: impl for<'a> FnOnce(&mut Reader<'a>) -> Result<&'a File<'a>, Diagnostic>,
    ) -> Result<Pipeline, Error> {
        let files = Arena::new();
        let (sources, paths, steps_read, parts, errors) = Default::default();
        let mut reader =
            Reader { registry, files: &files, sources, paths, steps_read, parts, errors };
        let file = open(&mut reader).map_err(Error::usage)?;
        let written = file.parse().map_err(|error| Error::usage(error).within(&reader.sources))?;
        let items = reader.items(&written.steps, file);
        if !reader.errors.is_empty() {
            return Err(Error::new(Blame::Usage, reader.errors).within(&reader.sources));
        }
        let reference = match file.origin {
            Origin::BuiltIn(name) => Some(format!("Pipeline(steps: [Include({name:?})])")),
            Origin::Given => Some(file.source.text.clone()),
            Origin::Disk(_) => None,
        };
        Ok(Pipeline {
            about: written.about,
            files: reader.paths,
            reference,
            items,
            sources: reader.sources,
        })
    }
}

impl<'a> Reader<'a> {
    /// Finds `name` in `folder`, if there is one, or else among the built-in pipelines.
    fn open(
        &mut self,
        name: &Path,
        folder: Option<&Path>,
        includer: Option<&'a File<'a>>,
    ) -> Result<&'a File<'a>, Diagnostic> {
        if let Some(path) =
            folder.map(|folder| folder.join(name)).filter(|path| path.exists() && !path.is_dir())
        {
            let shown = path.to_string_lossy();
            let bytes = read_file(&path)
                .map_err(|error| Diagnostic::error(format!("cannot read `{shown}`: {error}")))?;
            let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
            self.paths.push(real_path.clone());
            return self.add(&shown, &bytes, Origin::Disk(real_path), includer);
        }
        let name = name.to_string_lossy();
        let built_in = self.registry.pipelines();
        let is_named = |known: &str| known == name || known.strip_suffix(".ron") == Some(&name);
        match built_in.iter().find(|(known, _)| is_named(known)) {
            Some(&(name, text)) => self.add(name, text.as_bytes(), Origin::BuiltIn(name), includer),
            None => Err(Diagnostic::error(format!(
                "`{name}` is neither a file nor a built-in pipeline"
            ))
            .suggest(&name, built_in.iter().map(|&(known, _)| known))),
        }
    }

    fn add(
        &mut self,
        name: &str,
        bytes: &[u8],
        origin: Origin,
        includer: Option<&'a File<'a>>,
    ) -> Result<&'a File<'a>, Diagnostic> {
        if std::iter::successors(includer, |file| file.includer).any(|file| file.origin == origin) {
            return Err(Diagnostic::error(format!("`{name}` includes itself")));
        }
        let source =
            self.sources.add(name, bytes).map_err(|mut error| error.diagnostics.remove(0))?;
        Ok(self.files.alloc(File { origin, source, includer }))
    }

    fn items(&mut self, steps: &[WrittenStep], file: &'a File<'a>) -> Vec<Item> {
        let mut items = Vec::new();
        for step in steps {
            self.steps_read += 1;
            if self.steps_read == MAX_STEPS + 1 {
                self.errors
                    .push(Diagnostic::error(format!("a pipeline has at most {MAX_STEPS} steps")));
            }
            if self.steps_read > MAX_STEPS {
                break;
            }
            match self.item(step, file) {
                Ok(more) => items.extend(more),
                Err(error) => self.errors.push(error),
            }
        }
        items
    }

    /// The items of `steps`, as a part with the `name` of a file, or else as a `Repeat`.
    fn part(
        &mut self,
        name: Option<&str>,
        about: String,
        steps: &[WrittenStep],
        file: &'a File<'a>,
    ) -> Vec<Item> {
        let part = Part { id: self.steps_read, file: name.map(str::to_owned), about };
        let inner = self.parts.iter().cloned().chain([part]).collect();
        let outer = std::mem::replace(&mut self.parts, inner);
        let items = self.items(steps, file);
        self.parts = outer;
        items
    }

    fn included(&mut self, name: &str, file: &'a File<'a>) -> Result<Vec<Item>, Diagnostic> {
        let written = file.parse()?;
        Ok(self.part(Some(name), written.about, &written.steps, file))
    }

    fn placed(&self, step: Step) -> Item {
        Item::Step(Step { parts: self.parts.clone(), ..step })
    }

    fn item(&mut self, step: &WrittenStep, file: &'a File<'a>) -> Result<Vec<Item>, Diagnostic> {
        let item = match step {
            WrittenStep::Pass(name) => self.placed(self.step(name, None, file)?),
            WrittenStep::With(name, options) => {
                self.placed(self.step(name, Some(options), file)?)
            }
            WrittenStep::Include(name) => {
                let path = file.value::<PathBuf>(name)?;
                let included = self.open(&path, file.folder(), Some(file));
                let included =
                    included.map_err(|error| error.label(file.span(name), "included here"))?;
                return self.included(&path.to_string_lossy(), included);
            }
            WrittenStep::Stop(name) => Item::Stop(file.step_name(name)?),
            WrittenStep::FrontEnds => return self.front_ends(file),
            WrittenStep::When(name, _)
                if self.registry.lacks_language(&file.value::<String>(name)?) =>
            {
                return Ok(Vec::new());
            }
            WrittenStep::When(name, steps) => Item::When {
                language: self.language(name, file)?.name,
                items: self.items(steps, file),
            },
            WrittenStep::Run { command, name, input, output, timeout } => {
                let span = file.span(command);
                let mut command = Outside::parse(&file.value::<String>(command)?)
                    .map_err(|error| error.label(span, ""))?;
                command.folder = file.folder().map(Path::to_owned);
                command.timeout = timeout.map(|seconds| Duration::from_secs(seconds.into()));
                let name = name.map_or(Ok(command.name()), |name| file.step_name(name))?;
                self.placed(self.outside_step(name, &command, [*input, *output], span, file)?)
            }
            WrittenStep::Repeat { max, steps } => {
                let max = file.value::<std::num::NonZeroU32>(max)?.get();
                Item::Repeat { max, items: self.part(None, String::new(), steps, file) }
            }
        };
        Ok(vec![item])
    }

    fn front_ends(&mut self, file: &'a File<'a>) -> Result<Vec<Item>, Diagnostic> {
        let mut choices = Vec::new();
        for front_end in self.registry.front_ends() {
            let own = self.open(Path::new(front_end.pipeline), None, Some(file))?;
            let items = self.included(front_end.pipeline, own)?;
            choices.push(Item::When { language: front_end.source, items });
        }
        Ok(choices)
    }

    fn language(&self, name: &RawValue, file: &File) -> Result<&'a LanguageInfo, Diagnostic> {
        self.registry
            .language(&file.value::<String>(name)?)
            .map_err(|error| error.label(file.span(name), ""))
    }

    fn outside_step(
        &self,
        name: &'static str,
        command: &Outside,
        [input, output]: [Option<&RawValue>; 2],
        span: Span,
        file: &File,
    ) -> Result<Step, Diagnostic> {
        let pass = match self.registry.retired_pass(name) {
            Some(retired) => Ok((Step::retired(retired, self.registry).input, retired.output)),
            None => self.registry.pass(name).map(|pass| (pass.input, pass.output)),
        };
        let input = match (input, &pass) {
            (Some(input), _) => self.language(input, file)?.name,
            (None, Ok((reads, _))) => *reads,
            (None, Err(unknown)) => {
                let help =
                    "a `Run` needs an `input` language, or the `name` of a pass to stand in for";
                return Err(unknown.clone().label(span, "").help(help));
            }
        };
        let output = match (output, pass) {
            (Some(output), _) => self.language(output, file)?,
            (None, Ok((reads, writes))) if reads == input => self.registry.language(writes)?,
            (None, _) => self.registry.language(input)?,
        };
        Ok(Step::outside(name, command, input, output, span))
    }

    fn step(
        &self,
        name: &RawValue,
        options: Option<&RawValue>,
        file: &File,
    ) -> Result<Step, Diagnostic> {
        let span = file.span(name);
        let name = file.string(name)?;
        if let Some(retired) = self.registry.retired_pass(&name) {
            return Ok(Step { span, ..Step::retired(retired, self.registry) });
        }
        let pass = self.registry.pass(&name).map_err(|error| error.label(span, ""))?;
        let text = options.map(|options| options.trim().get_ron());
        let options_span = options.map_or(span, |options| file.span(options));
        if pass.options.is_empty() && text.is_some_and(|text| text != "()") {
            return Err(Diagnostic::error(format!("`{}` has no options", pass.name))
                .label(options_span, ""));
        }
        let stage = (pass.configure)(text).map_err(|error| {
            let diagnostic = match error {
                BadOptions::Unreadable(error) => {
                    file.syntax_error(*error, text.unwrap_or_default())
                }
                BadOptions::OutOfRange(why) => Diagnostic::error(why).label(options_span, ""),
            };
            diagnostic.note(format!("`{} explain {}` lists its options", command_name(), pass.name))
        })?;
        Ok(Step { options: text.map(str::to_owned), span, ..Step::new(pass, stage) })
    }
}
