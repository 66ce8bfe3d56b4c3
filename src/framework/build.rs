//! One build: a program, the plan for it, and its context.

use std::path::Path;

use super::{
    Context, Diagnostic, Dump, DumpFormat, Error, Pipeline, Place, Plan, Program, Registry, System,
    Watcher, read_file,
};

/// A program that is ready to be compiled, from a source file or from a dump.
pub struct Input {
    /// The program.
    pub program: Box<dyn Program>,
    /// Its source files and settings.
    pub cx: Context,
    /// Where its build was, if it comes from a dump.
    pub(super) resumed: Option<Resumed>,
}

/// How far the build that made a dump had come.
pub(super) struct Resumed {
    pub(super) origin: &'static str,
    pub(super) pipeline: String,
    pub(super) place: Option<Place>,
}

impl Input {
    /// A program that was made in memory.
    pub fn new(program: impl Program) -> Input {
        Input { program: Box::new(program), cx: Context::default(), resumed: None }
    }

    /// Reads a file. Its extension says which language it is in, or that it is a dump.
    pub fn open(registry: &Registry, path: &Path) -> Result<Input, Error> {
        let name = path.to_string_lossy();
        let bytes = read_file(path).map_err(|error| {
            Error::input(Diagnostic::error(format!("cannot read `{name}`: {error}")))
        })?;
        Input::from_bytes(registry, &name, bytes)
    }

    /// The same for a file that is already in memory.
    pub fn from_bytes(registry: &Registry, name: &str, bytes: Vec<u8>) -> Result<Input, Error> {
        let extension = Path::new(name).extension().and_then(|extension| extension.to_str());
        let extension = extension.map(str::to_lowercase);
        let extension = extension.as_deref();
        if let Some(format) = extension.and_then(DumpFormat::from_extension) {
            return Dump::load(registry, name, &bytes, format);
        }
        let readable = || {
            registry
                .languages()
                .iter()
                .filter(|language| language.extension.is_some_and(|e| !e.is_empty()))
        };
        let is_named = |own| System::ALL.iter().any(|it| Some(it.extension(own)) == extension);
        let Some(language) = readable().find(|language| language.extension.is_some_and(is_named))
        else {
            let known = readable().filter_map(|language| language.extension).chain(["ron", "json"]);
            let known = super::commas(known.map(|extension| format!(".{extension}")));
            let diagnostic =
                Diagnostic::error(format!("cannot tell which language `{name}` is in"));
            return Err(Error::input(
                diagnostic.note(format!("a file's name ends in one of {known}")),
            ));
        };
        let mut cx = Context::default();
        let program = (language.read)(name, bytes, &mut cx.sources)
            .map_err(|error| error.within(&cx.sources))?;
        Ok(Input { program, cx, resumed: None })
    }

    /// Whether it comes from the dump of a build.
    pub fn is_resumed(&self) -> bool {
        self.resumed.is_some()
    }

    /// The pipeline that was running, if this comes from a dump.
    pub fn pipeline(&self, registry: &Registry) -> Option<Result<Pipeline, Error>> {
        let resumed = self.resumed.as_ref()?;
        Some(Pipeline::parse(registry, "the dump's pipeline", &resumed.pipeline).and_then(
            |pipeline| {
                // Opening data must not run a command that the data names.
                match pipeline.steps().iter().find_map(|step| step.command.as_ref()) {
                    Some(command) => {
                        let message = format!(
                            "the dump's pipeline runs an outside program, `{}`",
                            command.text()
                        );
                        Err(Error::usage(
                            Diagnostic::error(message).help("name the pipeline with `--pipeline`"),
                        ))
                    }
                    None => Ok(pipeline),
                }
            },
        ))
    }

    /// Works out the steps of `pipeline` that are left for this program.
    pub fn into_build(self, registry: &Registry, pipeline: &Pipeline) -> Result<Build, Error> {
        let language = self.program.language();
        let plan = match &self.resumed {
            Some(resumed) => {
                pipeline.plan_resumed(registry, resumed.origin, language, resumed.place.as_ref())?
            }
            None => pipeline.plan(registry, language)?,
        };
        Ok(Build { program: self.program, plan, cx: self.cx })
    }
}

/// A program, and the steps that will compile it.
pub struct Build {
    /// The program before the first step.
    pub program: Box<dyn Program>,
    /// The steps.
    pub plan: Plan,
    /// Its source files and settings.
    pub cx: Context,
}

impl Build {
    /// See [`Plan::run`].
    pub fn run(mut self, watchers: &mut [&mut dyn Watcher]) -> Result<Box<dyn Program>, Error> {
        self.plan.run(self.program, &mut self.cx, watchers)
    }
}
