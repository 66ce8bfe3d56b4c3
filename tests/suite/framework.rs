//! The framework as a library, with a language and passes that it has never heard of.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use sic::framework::{
    Blame, Context, Dump, DumpFormat, Error, Event, Flow, FunctionPass, Input, Language, Module,
    Pass, Pipeline, Printer, Program, Registry, Verdict, Verify, Watcher, alone_at_first,
    on_large_stacks,
};
use sic::lang::tac::{Operand, Ssa, Terminator};
use sic::schemars::JsonSchema;
use sic::serde::{Deserialize, Serialize};
use sic::testing::Tester;

/// One number, which must not be negative.
#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
struct Number {
    value: i64,
}

impl Language for Number {
    const NAME: &str = "number";
    const ABOUT: &str = "One number.";

    fn print(&self, out: &mut Printer) {
        out.line(self.value);
    }

    fn verify(&self) -> Verdict {
        sic::require!(self.value >= 0, "{} is negative", self.value);
        Ok(())
    }
}

/// Divides, then adds.
#[sic::pass]
struct Scale {
    #[default(2)]
    divide: i64,
    add: i64,
}

impl Pass for Scale {
    const NAME: &str = "scale";
    type Input = Number;
    type Output = Number;

    fn run(&self, number: Number, _: &mut Context) -> Result<Number, Error> {
        Ok(Number { value: number.value / self.divide + self.add })
    }
}

/// Keeps the dump after each pass.
#[derive(Default)]
struct Dumps(Vec<String>);

impl Watcher for Dumps {
    fn watches(&self, _: &str) -> bool {
        true
    }

    fn after(&mut self, event: &Event) -> Result<Flow, Error> {
        self.0.push(Dump::after(event, event.after).write(DumpFormat::Ron)?);
        Ok(Flow::Continue)
    }
}

fn numbers() -> Registry {
    Registry::default().with::<Scale>()
}

fn compute(steps: &str, value: i64, watcher: &mut dyn Watcher) -> Result<String, Error> {
    let pipeline = Pipeline::parse(&numbers(), "p.ron", &format!("Pipeline(steps: [{steps}])"))?;
    let build = Input::new(Number { value }).into_build(&numbers(), &pipeline)?;
    Ok(build.run(&mut [watcher])?.text())
}

#[test]
fn repeat_ends_at_a_fixed_point_or_at_its_limit() {
    let mut dumps = Dumps::default();
    let to_the_end = r#"Repeat(max: 4000000000, steps: [Pass("scale")])"#;
    assert_eq!(compute(to_the_end, 8, &mut dumps).unwrap(), "0\n");
    assert_eq!(dumps.0.len(), 5);
    let twice = r#"Repeat(max: 2, steps: [Pass("scale")])"#;
    assert_eq!(compute(twice, 8, &mut Verify).unwrap(), "2\n");
}

#[test]
fn a_dump_from_inside_nested_repeats_resumes_with_the_iterations_that_are_left() {
    let steps = r#"Repeat(max: 3, steps: [
        With("scale", (divide: 1, add: 1000)),
        Repeat(max: 2, steps: [Pass("scale"), With("scale", (divide: 1, add: 7))]),
    ])"#;
    let mut dumps = Dumps::default();
    let expected = compute(steps, 1 << 20, &mut dumps).unwrap();
    assert_eq!(dumps.0.len(), 15);
    for (index, dump) in dumps.0.iter().enumerate() {
        let input = Input::from_bytes(&numbers(), "n.ron", dump.clone().into()).unwrap();
        let pipeline = input.pipeline(&numbers()).unwrap().unwrap();
        let mut later = Dumps::default();
        let result = input.into_build(&numbers(), &pipeline).unwrap().run(&mut [&mut later]);
        assert_eq!(result.unwrap().text(), expected);
        assert_eq!(later.0, dumps.0[index + 1..]);
    }
}

#[test]
fn a_pass_that_breaks_a_rule_is_named() {
    let error = compute(r#"With("scale", (add: -9))"#, 2, &mut Verify).unwrap_err();
    assert_eq!(error.blame, Blame::Pass);
    insta::assert_snapshot!(error, @r"
    error: the pass `scale` broke a rule of number: -8 is negative
     |
     = help: `sic explain number` lists its rules
    ");
}

#[test]
fn a_pass_that_panics_is_named() {
    let error = compute(r#"With("scale", (divide: 0))"#, 2, &mut Verify).unwrap_err();
    assert_eq!(error.blame as u8, 3);
    let message = error.to_string();
    assert!(message.contains("the pass `scale` panicked: attempt to divide by zero"), "{message}");
    assert!(message.contains("framework.rs:"), "{message}");
}

/// Panics on every function but the first.
#[sic::pass]
struct Crash;

impl FunctionPass for Crash {
    const NAME: &str = "crash";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, function: Ssa, _: &Context) -> Ssa {
        assert_eq!(function.name.as_str(), "main");
        function
    }
}

fn on_ssa(registry: Registry, steps: &str, source: &str) -> Result<Box<dyn Program>, Error> {
    let text = format!(r#"Pipeline(steps: [Include("si.ron"), Pass("enter-ssa"), {steps}])"#);
    let pipeline = Pipeline::parse(&registry, "p.ron", &text)?;
    let input = Input::from_bytes(&registry, "a.si", source.into())?;
    on_large_stacks(Some(4), || input.into_build(&registry, &pipeline)?.run(&mut []))?
}

#[test]
fn a_panic_among_fused_passes_names_its_pass_and_the_first_function() {
    let others: String = (0..50).map(|n| format!("fn f{n}() {{}}")).collect();
    let source = format!("fn main(): int {{ return 0; }} {others}");
    let result =
        on_ssa(sic::registry().with::<Crash>(), r#"Pass("crash"), Pass("leave-ssa")"#, &source);
    let message = result.err().unwrap().to_string();
    assert!(message.starts_with("error: the pass `crash` panicked"), "{message}");
    assert!(message.contains("it was compiling `f0`"), "{message}");
}

static COUNT_DOWN_RUNS: AtomicU32 = AtomicU32::new(0);

/// Takes one from each positive constant that is returned.
#[sic::pass]
struct CountDown;

impl FunctionPass for CountDown {
    const NAME: &str = "count-down";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, mut function: Ssa, _: &Context) -> Ssa {
        COUNT_DOWN_RUNS.fetch_add(1, Ordering::Relaxed);
        if let Terminator::Return { value: Some(Operand::Const(value @ 1..)) } =
            &mut function.blocks[0].end
        {
            *value -= 1;
        }
        function
    }
}

#[test]
fn a_fused_repeat_ends_for_each_function_on_its_own() {
    let source = "fn main(): int { return 0; } fn slow(): int { return 10; }";
    let steps = r#"Repeat(max: 99, steps: [Pass("count-down")])"#;
    let program = on_ssa(sic::registry().with::<CountDown>(), steps, source).unwrap();
    assert_eq!(program.text().matches("return 0").count(), 2);
    assert_eq!(COUNT_DOWN_RUNS.load(Ordering::Relaxed), 1 + 11);
}

static LOOKS: AtomicU32 = AtomicU32::new(0);

/// Changes nothing.
#[sic::pass]
struct Look;

impl FunctionPass for Look {
    const NAME: &str = "look";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, function: Ssa, _: &Context) -> Ssa {
        LOOKS.fetch_add(1, Ordering::Relaxed);
        function
    }
}

/// Takes one from each positive constant that is returned, in the whole module at once.
#[sic::pass]
struct CountAllDown;

impl Pass for CountAllDown {
    const NAME: &str = "count-all-down";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, _: &mut Context) -> Result<Module<Ssa>, Error> {
        for function in &mut module.functions {
            if let Terminator::Return { value: Some(Operand::Const(value @ 1..)) } =
                &mut function.blocks[0].end
            {
                *value -= 1;
            }
        }
        Ok(module)
    }
}

#[test]
fn a_repeat_of_the_whole_module_skips_the_functions_that_have_settled() {
    let source = "fn main(): int { return 0; } fn slow(): int { return 10; }";
    let steps = r#"Repeat(max: 99, steps: [Pass("look"), Pass("count-all-down")])"#;
    let registry = sic::registry().with::<Look>().with::<CountAllDown>();
    assert_eq!(on_ssa(registry, steps, source).unwrap().text().matches("return 0").count(), 2);
    assert_eq!(LOOKS.load(Ordering::Relaxed), 1 + 11);
}

#[test]
fn further_threads_start_once_the_work_has_outlasted_the_delay() {
    let here = rayon::current_thread_index;
    let short = alone_at_first(Duration::from_secs(3600), Some(2), || rayon::join(here, here));
    assert_eq!(short.unwrap(), (Some(0), Some(0)));
    // A broadcast ends only when every thread has taken part.
    let long = alone_at_first(Duration::from_millis(1), Some(2), || rayon::broadcast(|_| here()));
    assert_eq!(long.unwrap(), [Some(0), Some(1)]);
}

/// Moves the first instruction of a function to its last block.
#[sic::pass]
struct Sink;

impl FunctionPass for Sink {
    const NAME: &str = "sink";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, mut function: Ssa, _: &Context) -> Ssa {
        let first = function.blocks[0].insts.remove(0);
        function.blocks.last_mut().unwrap().insts.push(first);
        function
    }
}

#[test]
fn a_verifier_points_at_the_offending_node() {
    let pipeline = r#"Pipeline(steps: [Include("si.ron"), Pass("enter-ssa"), Pass("sink")])"#;
    let source =
        "fn main(): int {\n    let x: int = 1 + 2;\n    if (x > 0) { out(x); }\n    return 0;\n}";
    insta::assert_snapshot!(Tester::new(sic::registry().with::<Sink>()).errors(pipeline, source));
}
