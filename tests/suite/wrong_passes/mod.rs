//! Passes with a deliberate bug. Each is caught and blamed, and the fuzzer finds them unaided.

mod full;
mod middle;
mod si;
mod windows;
mod x86;

use sic::check::{Failure, Finding, Options, check};
use sic::framework::{
    Context, Described, Error, Input, OptionDoc, Pass, Pipeline, Registry, on_large_stacks,
};
use sic::fuzz::Fuzzer;
use sic::serde::Deserialize;

/// A mistake in the pass `Real`, made by changing its input or its output.
trait Bug: Send + Sync + 'static {
    type Real: Pass;
    fn before(_: &mut <Self::Real as Pass>::Input) {}
    fn after(_: &mut <Self::Real as Pass>::Output) {}
}

/// A real pass with a bug, under the real one's name.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
struct Buggy<B: Bug>(B::Real);

impl<B: Bug> Default for Buggy<B> {
    fn default() -> Self {
        Buggy(B::Real::default())
    }
}

impl<B: Bug> Described for Buggy<B> {
    const ABOUT: &str = B::Real::ABOUT;
    const OPTIONS: &[OptionDoc] = B::Real::OPTIONS;
}

impl<B: Bug> Pass for Buggy<B> {
    const NAME: &str = <B::Real as Pass>::NAME;
    type Input = <B::Real as Pass>::Input;
    type Output = <B::Real as Pass>::Output;

    fn run(&self, mut input: Self::Input, cx: &mut Context) -> Result<Self::Output, Error> {
        B::before(&mut input);
        let mut output = self.0.run(input, cx)?;
        B::after(&mut output);
        Ok(output)
    }
}

/// A compiler with one bug.
struct Case {
    bug: &'static str,
    pass: &'static str,
    pipeline: &'static str,
    registry: Registry,
}

impl Case {
    fn pipeline(&self) -> Pipeline {
        Pipeline::built_in(&self.registry, self.pipeline).unwrap()
    }

    fn finding(&self, source: &str) -> Finding {
        match checked(&self.registry, self.pipeline, source) {
            Err(Failure::Found(finding)) => *finding,
            other => panic!("{} was not caught: {other:?}", self.bug),
        }
    }
}

fn checked(registry: &Registry, pipeline: &str, source: &str) -> Result<(), Failure> {
    let pipeline = Pipeline::built_in(registry, pipeline)?;
    let build =
        Input::from_bytes(registry, "test.si", source.into())?.into_build(registry, &pipeline)?;
    on_large_stacks(Some(1), || check(registry, build, Options::default(), &mut []).map(drop))?
}

/// The bug is blamed on its pass and function, and without it the program passes the check.
fn assert_blamed(case: Case, source: &str, function: Option<&str>) {
    checked(&sic::registry(), case.pipeline, source).unwrap();
    let finding = case.finding(source);
    assert_eq!(finding.pass, case.pass, "{finding:?}");
    assert_eq!(finding.function.as_deref(), function, "{finding:?}");
}

/// Declares bugs, a test for each, and `cases`, which lists them.
macro_rules! bugs {
    ($($bug:ident: $real:ty, $pipeline:literal, $when:ident $edit:expr, $function:expr, $source:expr;)*) => {
        $(mod $bug {
            use super::*;
            use crate::wrong_passes::{Bug, Buggy, Case, assert_blamed};

            struct It;

            impl Bug for It {
                type Real = $real;
                crate::wrong_passes::edit!($when, $edit);
            }

            pub fn case() -> Case {
                let (pass, registry) = (<$real as sic::framework::Pass>::NAME, sic::registry().with::<Buggy<It>>());
                Case { bug: stringify!($bug), pass, pipeline: $pipeline, registry }
            }

            pub const SOURCE: &str = $source;

            #[test]
            fn is_blamed() {
                assert_blamed(case(), SOURCE, $function);
            }
        })*

        pub(super) fn cases() -> Vec<(super::Case, &'static str)> {
            vec![$(($bug::case(), $bug::SOURCE)),*]
        }
    };
}

macro_rules! edit {
    (before, $edit:expr) => {
        fn before(program: &mut <Self::Real as sic::framework::Pass>::Input) {
            crate::wrong_passes::apply(program, $edit);
        }
    };
    (after, $edit:expr) => {
        fn after(program: &mut <Self::Real as sic::framework::Pass>::Output) {
            crate::wrong_passes::apply(program, $edit);
        }
    };
}

use {bugs, edit};

/// Lets a closure's parameter take its type from `program`.
fn apply<P>(program: &mut P, edit: impl FnOnce(&mut P)) {
    edit(program);
}

fn cases() -> Vec<(Case, &'static str)> {
    [si::cases(), full::cases(), middle::cases(), x86::cases()].into_iter().flatten().collect()
}

fn finding(bug: &str) -> (Case, Finding) {
    let (case, source) = cases().into_iter().find(|(case, _)| case.bug == bug).unwrap();
    let finding = case.finding(source);
    (case, finding)
}

#[test]
fn a_report_shows_expected_against_actual_and_the_function_before_and_after() {
    for bug in ["dropped_trapping_division", "overlapping_slots", "popped_in_the_wrong_order"] {
        let (_, finding) = finding(bug);
        insta::assert_snapshot!(bug, format!("{}\n\n{}", finding.error(), finding.listing()));
    }
}

#[test]
fn a_reproducer_starts_at_the_guilty_pass_and_fails_again() {
    for bug in ["less_equal_read_as_less", "division_as_a_shift", "lost_parallel_move"] {
        let (case, finding) = finding(bug);
        let input =
            Input::from_bytes(&case.registry, "dump.ron", finding.reproducer.into()).unwrap();
        let build = input.into_build(&case.registry, &case.pipeline()).unwrap();
        assert_eq!(build.plan.steps()[0].name, case.pass);
        let again = check(&case.registry, build, Options::default(), &mut []);
        assert!(matches!(again, Err(Failure::Found(again)) if again.pass == case.pass));
    }
}

/// Whether the fuzzer finds the bug within `seeds` programs. What it finds must be blamed rightly.
fn is_found(case: &Case, seeds: u64) -> bool {
    let fuzzer = Fuzzer::new(&case.registry, case.pipeline());
    let Some((seed, failure)) = fuzzer.run(0..seeds, || ()).unwrap().failure else {
        println!("{}: not found", case.bug);
        return false;
    };
    let small = fuzzer.reduce(failure, |_| ()).unwrap();
    let lines = small.source.lines().count();
    println!("{}: found by seed {seed}, shrunk to {lines} lines", case.bug);
    assert_eq!(small.finding.pass, case.pass, "{}", case.bug);
    assert!(lines <= 25, "{}:\n{}", case.bug, small.source);
    true
}

#[test]
#[ignore = "it is slow, and `.ci/shrinking` runs it"]
fn the_fuzzer_finds_and_shrinks_a_sample_unaided() {
    for bug in ["less_equal_read_as_less", "missed_boxing"] {
        assert!(is_found(&finding(bug).0, 20), "{bug}");
    }
}

#[test]
#[ignore = "it takes minutes even with --release"]
fn the_fuzzer_finds_and_shrinks_all_and_not_just_most_of_them_unaided() {
    let cases = cases();
    let missed = cases.iter().filter(|(case, _)| !is_found(case, 300));
    let missed: Vec<&str> = missed.map(|(case, _)| case.bug).collect();
    assert!(missed.is_empty(), "of {}, these were not found: {missed:?}", cases.len());
}
