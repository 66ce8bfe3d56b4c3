//! Helpers for tests of passes. They panic with the compiler's own message when a build fails.
//!
//! ```
//! let source = "fn main(): int { let x: int = 1; return x; }";
//! assert!(sic::testing::after("uniquify", source).contains("x.1"));
//! ```

use std::process::{Output, Stdio};
use std::time::Duration;

use sic_tools::check::{Options, check};
use sic_tools::{native, simulated};

use crate::framework::process::{Bounds, Finished};
use crate::framework::{
    Build, Error, Event, Flow, HostMachine, Input, Language, Pipeline, Program, Registry, Verify,
    Watcher, diff, on_large_stacks,
};
use crate::lang::toolchain::Executable;

/// [`Tester::after`], for Si and the built-in passes.
pub fn after(passes: &str, source: &str) -> String {
    Tester::default().after(passes, source)
}

/// [`Tester::changes`], for Si and the built-in passes.
pub fn changes(passes: &str, source: &str) -> String {
    Tester::default().changes(passes, source)
}

/// [`Tester::filetest`], for the built-in passes.
pub fn filetest(passes: &str, text: &str) -> String {
    Tester::default().filetest(passes, text)
}

/// [`Tester::errors`], for Si and the built-in passes.
pub fn errors(source: &str) -> String {
    Tester::default().errors("naive.ron", source)
}

/// [`Tester::run`], for Si and the built-in passes.
pub fn run(pipeline: &str, source: &str) -> Output {
    Tester::default().run(pipeline, source)
}

/// Compiles small programs, with the verifier after every pass.
pub struct Tester {
    registry: Registry,
    file: String,
}

impl Default for Tester {
    fn default() -> Tester {
        Tester::new(crate::registry())
    }
}

impl Tester {
    /// A tester that knows the passes of `registry`, and reads sources in its
    /// [main language](Registry::main_source): a plugin's own, or else Si.
    pub fn new(registry: Registry) -> Tester {
        let extension = registry.main_source().and_then(|language| language.extension);
        Tester { file: format!("test.{}", extension.unwrap_or("txt")), registry }
    }

    /// Reads sources as a file of this name, whose extension chooses their language.
    pub fn file(self, name: &str) -> Tester {
        Tester { file: name.to_owned(), ..self }
    }

    /// The text of the program after some passes, separated by `;`: `"inline-calls; propagate-constants"`.
    /// Options follow a name: `"allocate-registers(registers: 4)"`.
    ///
    /// No other pass runs, except the fewest that lead from one language to the next.
    pub fn after(&self, passes: &str, source: &str) -> String {
        self.last_texts(passes, source).1
    }

    /// What the last of `passes` changed, as a diff. See [`Tester::after`].
    pub fn changes(&self, passes: &str, source: &str) -> String {
        let (before, after) = self.last_texts(passes, source);
        diff(&before, &after)
    }

    /// The text of a program after `passes`, which must not change what it does.
    ///
    /// `text` is the text form of a whole program in the language that the first pass reads, such
    /// as `ssa`, unless it starts with a line like `; language: tac`. The output of every pass is
    /// verified, run, and compared with a run of `text`. See [`Tester::after`] for `passes`.
    pub fn filetest(&self, passes: &str, text: &str) -> String {
        succeed(|| {
            let text = text.trim_start_matches('\n');
            let input = if text.lines().next().is_some_and(|line| line.contains("language:")) {
                Input::from_bytes(&self.registry, "test", text.into())?
            } else {
                let first = passes.split([';', '(']).next().unwrap_or_default().trim();
                let language = self.registry.pass(first).map_err(Error::usage)?.input;
                Input::from_text(&self.registry, language, "test", text.as_bytes())?
            };
            let pipeline = self.shortest_pipeline(input.program.language(), passes)?;
            let build = self.build(&pipeline, input)?;
            let checked = check(&self.registry, build, Options::default(), &mut []);
            Ok(checked.unwrap_or_else(|failure| panic!("\n{failure}")).program.text())
        })
    }

    /// The errors of a program that `pipeline` refuses. See [`Tester::run`] for `pipeline`.
    pub fn errors(&self, pipeline: &str, source: &str) -> String {
        match attempt(|| {
            self.build(pipeline, self.input(source)?)?.run(&mut [&mut Verify]).map(drop)
        }) {
            Ok(()) => panic!("the program compiled"),
            Err(error) => error.to_string(),
        }
    }

    /// Builds a program and runs the executable. `pipeline` is a built-in one's name, or RON text.
    pub fn run(&self, pipeline: &str, source: &str) -> Output {
        self.run_input(pipeline, succeed(|| self.input(source)))
    }

    /// The same for a program in any language, from the first step that reads it.
    pub fn run_program(&self, pipeline: &str, program: impl Program) -> Output {
        self.run_input(pipeline, Input::new(program))
    }

    fn run_input(&self, pipeline: &str, input: Input) -> Output {
        succeed(|| {
            let mut build = self.build(pipeline, input)?;
            build.plan.end_at(&self.registry, Executable::NAME)?;
            let is_simulated = HostMachine::CURRENT.simulates(build.cx.settings.target);
            let executable = build.run(&mut [&mut Verify])?;
            if is_simulated {
                let bounds = Bounds { time: Duration::MAX, output: usize::MAX };
                let run = simulated::run_bounded(
                    &*executable,
                    &Default::default(),
                    &[],
                    bounds,
                    u64::MAX,
                );
                let (Finished { status, stdout, stderr, .. }, _) =
                    run.map_err(|it| simulated::lacks(&it))?;
                return Ok(Output { status, stdout, stderr });
            }
            let child = native::spawn(&*executable, |command| {
                command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
            })?;
            child.wait_with_output().map_err(native::cannot_run)
        })
    }

    fn input(&self, source: &str) -> Result<Input, Error> {
        Input::from_bytes(&self.registry, &self.file, source.into())
    }

    fn build(&self, pipeline: &str, input: Input) -> Result<Build, Error> {
        let pipeline = match pipeline.contains('(') {
            true => Pipeline::parse(&self.registry, "test.ron", pipeline)?,
            false => Pipeline::built_in(&self.registry, pipeline)?,
        };
        input.into_build(&self.registry, &pipeline)
    }

    fn last_texts(&self, passes: &str, source: &str) -> (String, String) {
        succeed(|| {
            let input = self.input(source)?;
            let pipeline = self.shortest_pipeline(input.program.language(), passes)?;
            let mut last_input = LastInput(None);
            let program = self.build(&pipeline, input)?.run(&mut [&mut Verify, &mut last_input])?;
            Ok((last_input.0.map(|before| before.text()).unwrap_or_default(), program.text()))
        })
    }

    fn shortest_pipeline(&self, mut language: &'static str, passes: &str) -> Result<String, Error> {
        let mut steps = Vec::new();
        for written in passes.split(';').map(str::trim) {
            let (name, options) = written.split_at(written.find('(').unwrap_or(written.len()));
            let pass = self.registry.pass(name).map_err(Error::usage)?;
            let route = self.registry.route(language, pass.input).unwrap_or_default();
            steps.extend(route.iter().map(|bridge| format!("Pass({:?})", bridge.name)));
            steps.push(if options.is_empty() {
                format!("Pass({name:?})")
            } else {
                format!("With({name:?}, {options})")
            });
            language = pass.output;
        }
        Ok(format!("Pipeline(steps: [{}])", steps.join(", ")))
    }
}

/// Keeps the input of the pass that ran last.
struct LastInput(Option<Box<dyn Program>>);

impl Watcher for LastInput {
    fn watches(&self, _: &str) -> bool {
        true
    }

    fn wants_input(&self) -> bool {
        true
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        self.0 = event.before.map(Program::copy);
        Ok(Flow::Continue)
    }
}

fn attempt<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    on_large_stacks(Some(1), work)?
}

fn succeed<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> T {
    attempt(work).unwrap_or_else(|error| panic!("\n{error}"))
}
