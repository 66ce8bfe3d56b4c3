//! Runs a program in any language: in its interpreter, natively, or after lowering it to either.

use std::io::Write;

use super::Behaviour;
use sic_core::framework::{
    Context, Ending, Error, Host, HostMachine, Language, LanguageInfo, Limits, Module, Plan,
    Program, Registry, Replay, Resource, Step, Target, Trace,
};
use sic_object::{Executable, Nasm};
use sic_tac::runtime;
use sic_tac::{Probe, Tac};

/// The exit status of a program that stops with a runtime error.
pub const RUNTIME_ERROR_STATUS: u8 = 101;

/// What the runtime writes before the message of a runtime error.
pub(super) const ERROR_PREFIX: &str = "runtime error: ";

/// What a shell reports for a program that aborts.
pub const ABORT_STATUS: u8 = 134;

/// Fails with the program's mistakes, as the reference passes of its front end find them.
/// Their warnings go to `cx`.
pub fn validate(registry: &Registry, program: &dyn Program, cx: &Context) -> Result<(), Error> {
    let Some(plan) = registry.reference_plan_for(program, Module::<Tac>::NAME) else {
        return Ok(());
    };
    let mut side = cx.fork();
    side.warnings = cx.warnings.clone();
    plan.run(program.copy(), &mut side, &mut []).map(drop)
}

/// Runs a plan of reference passes, with [probes](Probe) if the interpreter of `tac` gets the result.
fn lower_with_probes(
    plan: &Plan,
    program: &dyn Program,
    cx: &mut Context,
) -> Result<Box<dyn Program>, Error> {
    // A program that starts in another object file will be linked instead, and probes cannot be.
    let cannot_start = |Module { globals, functions }: &Module<Tac>| {
        globals.externs.iter().any(|it| Probe::named(it.symbol).is_some())
            && runtime::entry(globals, functions.iter().map(|it| it.symbol)).is_err()
    };
    cx.settings.adds_probes = plan.output() == Module::<Tac>::NAME;
    let lowered = plan.run(program.copy(), cx, &mut [])?;
    if !lowered.downcast_ref().is_some_and(cannot_start) {
        return Ok(lowered);
    }
    cx.settings.adds_probes = false;
    plan.run(program.copy(), cx, &mut [])
}

/// Runs programs, all on the same standard input.
pub struct Runner<'a> {
    /// Where the reference passes come from.
    pub registry: &'a Registry,
    /// The programs' standard input.
    pub input: Replay,
    /// Whether a program that no interpreter can run is built and run on this machine, if this
    /// machine can run its target.
    pub native: bool,
}

impl Runner<'_> {
    /// Runs a verified program, and keeps what it prints. It fails if the reference passes do.
    pub fn run(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
    ) -> Result<Behaviour, Error> {
        self.run_keeping(program, cx, limits, |_| {})
    }

    /// The same, with the program's standard error among its output.
    pub fn run_with_errors(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
    ) -> Result<Behaviour, Error> {
        let mut behaviour =
            self.run_keeping(program, cx, limits, |host| host.merges_errors = true)?;
        if behaviour.output.len() > limits.output {
            behaviour.ending = Ending::Exhausted(Resource::Output);
        }
        Ok(behaviour)
    }

    /// A run with [other addresses](Host::varies_addresses) for everything.
    pub(super) fn run_at_other_addresses(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
    ) -> Result<Behaviour, Error> {
        self.run_keeping(program, cx, limits, |host| host.varies_addresses = true)
    }

    fn run_keeping(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
        prepare: fn(&mut Host),
    ) -> Result<Behaviour, Error> {
        let mut output = Vec::new();
        let (behaviour, _) = self.run_with(program, cx, limits, &mut output, prepare)?;
        Ok(Behaviour { output, ..behaviour })
    }

    /// The same, but what the program prints goes to `output`.
    pub fn stream(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
        output: &mut dyn Write,
    ) -> Result<Behaviour, Error> {
        Ok(self.run_with(program, cx, limits, output, |host| host.shows_errors = true)?.0)
    }

    /// A run with its trace, if an interpreter can run the program.
    pub(super) fn trace(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
    ) -> Option<(Behaviour, Trace)> {
        let start = |host: &mut Host| host.trace = Some(Trace::default());
        let native = std::mem::replace(&mut self.native, false);
        let run = self.run_with(program, cx, limits, &mut std::io::sink(), start);
        self.native = native;
        let (behaviour, trace) = run.ok()?;
        Some((behaviour, trace?))
    }

    /// Whether programs in `language` have an interpreter, or can be lowered to one.
    pub fn can_interpret(&self, language: &str) -> bool {
        let mut interpreted = self.registry.languages().iter().filter(|goal| goal.has_interpreter);
        interpreted.any(|goal| self.registry.route(language, goal.name).is_some())
    }

    /// Whether programs in `language` can be run somehow, if they are built for `target`.
    pub(super) fn can_run(&self, language: &str, target: Target) -> bool {
        let becomes_executable = || self.registry.route(language, Executable::NAME).is_some();
        self.can_interpret(language)
            || (HostMachine::CURRENT.can_run(target) && becomes_executable())
    }

    /// The shortest plan that lowers a program to a language in which it can run.
    fn lowering(&self, program: &dyn Program, native: bool) -> Option<Plan> {
        let runnable = self.registry.languages().iter().filter(|language| {
            language.has_interpreter || (native && language.name == Executable::NAME)
        });
        // Only lower languages count. Some passes, such as `enter-ssa`, lead to a higher one.
        let is_lower =
            |goal| program.is_in_units() || self.registry.route(goal, program.language()).is_none();
        let goals = runnable.filter(|goal| is_lower(goal.name));
        let plans = goals.filter_map(|goal| self.registry.reference_plan_for(program, goal.name));
        plans.min_by_key(|plan| plan.steps().len())
    }

    /// Whether a reference pass defines what its input means, so that it cannot be wrong about it.
    ///
    /// That holds for sic's own passes, and for a parser. A pass from a source file straight to a
    /// plugin's interpreted language is a parser, whether it says so or not.
    fn defines_meaning(&self, step: &Step) -> bool {
        let passes = self.registry.passes();
        let has =
            |name, test: fn(&LanguageInfo) -> bool| self.registry.language(name).is_ok_and(test);
        let is_parser = has(step.input, |language| language.extension.is_some())
            && has(step.output, |language| language.has_interpreter)
            && !passes.iter().any(|pass| pass.is_built_in && pass.input == step.output);
        step.is_built_in || is_parser || self.registry.pass(step.name).is_ok_and(|pass| pass.parses)
    }

    fn run_with(
        &mut self,
        program: &dyn Program,
        cx: &Context,
        limits: Limits,
        output: &mut dyn Write,
        prepare: fn(&mut Host),
    ) -> Result<(Behaviour, Option<Trace>), Error> {
        let native = self.native && HostMachine::CURRENT.can_run(cx.settings.target);
        #[cfg(feature = "os")]
        if native && program.language() == Executable::NAME {
            let (input, target) = (&self.input, cx.settings.target);
            return Ok((super::executable::run(program, input, target, limits, output)?, None));
        }
        let mut host = Host::new(limits, &cx.sources, &mut self.input, output);
        host.target = cx.settings.target;
        host.extensions = self.registry.extensions().clone();
        prepare(&mut host);
        let no_interpreter = || Ending::Unsupported(format!("the language {}", program.language()));
        let ending = program.interpret(&mut host).unwrap_or_else(no_interpreter);
        let Host { steps, deepest, counts, trace, .. } = host;

        if matches!(ending, Ending::Unsupported(_))
            && steps == 0
            && let Some(plan) = self.lowering(program, native)
        {
            let mut cx = cx.fork();
            let lowered = lower_with_probes(&plan, program, &mut cx)?;
            let (mut behaviour, trace) = self.run_with(&*lowered, &cx, limits, output, prepare)?;
            let relied_on = plan.steps().into_iter().filter(|step| !self.defines_meaning(step));
            behaviour.was_lowered = true;
            behaviour.relies_on.splice(..0, relied_on.map(|step| step.name));
            // A library has nowhere to start at any stage, and that is no fault of its assembly.
            let never_starts = behaviour.steps == 0
                && matches!(behaviour.ending, Ending::Fault(_))
                && lowered.language() == Nasm::NAME;
            if !never_starts {
                return Ok((behaviour, trace));
            }
        }
        Ok((Behaviour { steps, deepest, counts, ..Behaviour::silent(ending) }, trace))
    }
}
