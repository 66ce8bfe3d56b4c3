//! The generator, the shrinker, and the commands that use them.

use std::collections::BTreeSet;

use sic::check::{Behaviour, Runner, validate};
use sic::framework::{
    Context, Ending, Error, Input, Limits, Pass, Pipeline, Registry, Replay, on_large_stacks,
};
use sic::fuzz::{Fuzzer, Outcome, Report, generate, generate_full, shrink};
use sic::lang::si::BinaryOp;
use sic::lang::si::typed::{self, Expr, ExprKind, Program, VisitMut};

use crate::support::{Folder, PIPELINES, Ran};

/// The steps within which a program of the core must end, and one of the full language.
const CORE_STEPS: u64 = 30_000;
const FULL_STEPS: u64 = 100_000;

/// What a program does within `steps`. It must compile.
fn behaviour(source: &str, steps: u64) -> Behaviour {
    let registry = sic::registry();
    let Input { program, cx, .. } = Input::from_bytes(&registry, "a.si", source.into()).unwrap();
    let mut runner = Runner { registry: &registry, input: Replay::new(&[][..]), native: false };
    validate(&registry, &*program, &cx).unwrap_or_else(|error| panic!("{source}\n{error}"));
    runner.run(&*program, &cx, Limits { steps, ..Limits::default() }).unwrap()
}

#[test]
fn generated_programs_compile_and_soon_end_and_a_minority_fail() {
    let mut errors = Vec::new();
    for seed in 0..150 {
        let Behaviour { ending, output, .. } = behaviour(&generate(seed), CORE_STEPS);
        match ending {
            Ending::Exit(_) => assert!(!output.is_empty(), "seed {seed} prints nothing"),
            Ending::RuntimeError(error) => errors.push(error),
            other => panic!("seed {seed} {other}"),
        }
    }
    assert!(errors.len() < 40, "{} of 150 fail", errors.len());
    for kind in ["division by zero", "division overflow"] {
        assert!(errors.iter().any(|error| error.starts_with(kind)), "no {kind}");
    }
}

#[test]
fn programs_of_the_full_language_do_so_too_and_use_all_of_it() {
    let programs: Vec<String> = (0..150).map(generate_full).collect();
    let mut errors = Vec::new();
    for (seed, program) in programs.iter().enumerate() {
        match behaviour(program, FULL_STEPS).ending {
            Ending::Exit(_) => {}
            Ending::RuntimeError(error) => errors.push(error),
            other => panic!("seed {seed} {other}"),
        }
    }
    assert!(errors.len() < 40, "{} of 150 fail", errors.len());
    for kind in ["null reference", "index out of bounds"] {
        assert!(errors.iter().any(|error| error.starts_with(kind)), "no {kind}");
    }
    let features =
        ["struct ", "const ", "new [", "= fn(", ".digest(", "continue;", ">>=", "&&", "as byte"];
    for feature in features {
        let users = programs.iter().filter(|program| program.contains(feature)).count();
        assert!(users >= 10, "only {users} programs have `{feature}`");
    }
}

#[test]
fn the_command_keeps_to_the_core_when_it_is_asked_to() {
    assert_eq!(Folder::new().sic_line("fuzz --print --seed 4 --core").ok(), generate(4));
    assert_eq!(Folder::new().sic_line("fuzz --print --seed 4").ok(), generate_full(4));
}

#[test]
fn generated_programs_survive_a_collection_at_every_allocation() {
    let steps = r#"Include("si.ron"), Include("optimise.ron"), Pass("lower-checks"), Include("x86.ron"),
        Pass("assemble"), With("link", (collect_always: true))"#;
    let folder = Folder::with("always.ron", format!("Pipeline(steps: [{steps}])"));
    let summary = folder.sic_line("fuzz --pipeline always.ron --seed 50 --count 4").ok();
    assert_eq!(summary, "4 passed, 0 inconclusive, 0 failed\n");
}

#[test]
fn a_seed_always_gives_the_same_program() {
    let shortest = (0..50).map(generate).min_by_key(String::len).unwrap();
    insta::assert_snapshot!(shortest);
}

#[test]
fn both_pipelines_pass_a_short_run() {
    for pipeline in PIPELINES {
        let summary = Folder::new().sic(&["fuzz", "--pipeline", pipeline, "--count", "8"]).ok();
        assert_eq!(summary, "8 passed, 0 inconclusive, 0 failed\n");
    }
}

#[test]
fn shuffled_optimisations_pass_a_short_run_in_silence() {
    let ran = Folder::new().sic_line("fuzz --shuffle --seed 100 --runs 6");
    assert_eq!(ran.stderr, "");
    assert_eq!(ran.ok(), "6 passed, 0 inconclusive, 0 failed\n");
}

/// Wrongly takes subtraction to be commutative, in a function with many parameters.
#[sic::pass]
struct Commute;

impl Pass for Commute {
    const NAME: &'static str = "commute";
    type Input = Program;
    type Output = Program;

    fn run(&self, mut program: Program, _: &mut Context) -> Result<Program, Error> {
        let wide = program.functions.iter_mut().filter(|function| function.params.len() > 6);
        wide.for_each(|function| Commute.visit_function_mut(function));
        Ok(program)
    }
}

impl VisitMut for Commute {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let ExprKind::Binary { op: BinaryOp::Subtract, left, right, .. } = &mut expr.kind {
            std::mem::swap(left, right);
        }
        typed::walk_expr_mut(self, expr);
    }
}

fn commuting(registry: &Registry) -> Fuzzer<'_> {
    let steps = r#"Pipeline(steps: [
        Pass("load-imports"), Pass("lex"), Pass("parse"), Pass("uniquify"), Pass("type-check"),
        Pass("commute"),
    ])"#;
    Fuzzer::new(registry, Pipeline::parse(registry, "test.ron", steps).unwrap())
}

#[test]
fn the_first_failing_seed_is_reported_on_any_number_of_threads() {
    let registry = sic::registry().with::<Commute>();
    let fuzzer = commuting(&registry);
    let fails = |&seed: &u64| matches!(fuzzer.check_seed(seed), Ok(Outcome::Failed(_)));
    let start = (0..100).find(|seed| !fails(seed)).unwrap();
    let first = (start..100).find(fails).unwrap();
    for threads in [1, 5] {
        let report = on_large_stacks(Some(threads), || fuzzer.run(start..100, || ()));
        let Report { passed, failure, .. } = report.unwrap().unwrap();
        assert_eq!((passed, failure.unwrap().0), (first - start, first));
    }
}

#[test]
#[ignore = "it is slow, and `.ci/shrinking` runs it"]
fn a_failure_shrinks_to_a_few_lines_with_the_same_pass_at_fault() {
    let registry = sic::registry().with::<Commute>();
    let fuzzer = commuting(&registry);
    let (_, failure) = fuzzer.run(0..100, || ()).unwrap().failure.unwrap();
    let small = fuzzer.reduce(failure, |_| ()).unwrap();
    assert!(small.source.lines().count() <= 9, "{small}");
    let Outcome::Failed(again) = fuzzer.check("a.si", &small.source).unwrap() else {
        panic!("it no longer fails:\n{small}");
    };
    assert_eq!(again.finding.pass, "commute");
}

#[test]
fn a_program_that_takes_too_many_steps_is_inconclusive() {
    let registry = sic::registry().with::<Commute>();
    let report = Fuzzer { steps: 1, ..commuting(&registry) }.run(3..5, || ()).unwrap();
    let seeds: Vec<u64> = report.inconclusive.iter().map(|&(seed, _)| seed).collect();
    assert_eq!((report.passed, seeds), (0, vec![3, 4]));
}

#[test]
fn the_shrinker_offers_only_programs_that_compile_and_end() {
    let source =
        "fn main(): int { let n: int = 0; while (n < 3) { n = n + 1; out(n); } return n; }";
    let small = shrink(source, |candidate| {
        assert!(behaviour(candidate, CORE_STEPS).is_conclusive(), "{candidate}");
        candidate.contains("while")
    });
    assert_eq!(small.unwrap().lines().count(), 5);
}

#[test]
fn declarations_closures_and_loops_shrink_away() {
    let source = "
        struct Pair { left: long, right: [str], next: Pair } struct Unused { n: int }
        const WIDTH: int = 3; let calls: long = 0;
        fn size(p: Pair): int { return len(p.right); } fn size(s: str): int { return len(s); }
        export fn twice(n: int): int { return 2 * n; }
        fn main(): int {
            let p = new Pair { left: 1, right: [\"a\", \"b\"], next: null };
            let each = fn(s: str) { calls += 1; for (i in 0..WIDTH) { { out(s.size() << i); } } };
            for (s in p.right) { each(s); }
            return p.size().twice();
        }";
    let small = shrink(source, |candidate| candidate.contains("<<")).unwrap();
    assert_eq!(small, "fn main(): int {\n    return 0 << 0;\n}\n");
}

#[test]
fn a_program_that_cannot_shrink_comes_back_as_it_was_written() {
    let source = "fn main(): int { return 1 + 2; } // needed";
    assert_eq!(shrink(source, |candidate| candidate.contains("needed")).unwrap(), source);
    assert!(shrink("fn main(): int { return x; }", |_| true).is_err());
}

#[test]
fn rearranging_moves_no_pass_out_of_its_language() {
    let registry = sic::registry();
    let mut pipeline = Pipeline::built_in(&registry, "default.ron").unwrap();
    let names = |pipeline: &Pipeline| pipeline.steps().iter().map(|step| step.name).collect();
    let before: Vec<&str> = names(&pipeline);
    pipeline.rearrange(|steps| steps.reverse());
    pipeline.check(&registry).unwrap();
    let after: Vec<&str> = names(&pipeline);
    assert_ne!(before, after);
    assert_eq!(BTreeSet::from_iter(before), BTreeSet::from_iter(after));
}

#[test]
fn reduce_says_so_when_there_is_nothing_to_reduce() {
    let folder = Folder::with("a.si", "fn main(): int { return 0; }");
    let message = folder.sic_line("reduce a.si -o b.si --pipeline naive.ron").fails(1);
    assert!(message.contains("`a.si` passes `--check`"), "{message}");
    assert_eq!(folder.list(""), ["a.si"]);
}

#[test]
fn reduce_refuses_to_write_over_its_input() {
    let folder = Folder::with("a.si", "fn main(): int { return 0; }");
    assert!(folder.sic_line("reduce a.si -o ./a.si").fails(2).contains("is an input"));
}

#[test]
fn reduce_reports_the_mistakes_of_a_program_that_does_not_compile() {
    let folder = Folder::with("a.si", "fn main(): int { return x; }");
    assert!(folder.sic_line("reduce a.si").fails(1).contains("a.si:1:25"));
}

/// Runs a command on the front end, with a pass that turns each product into a sum.
fn with_wrong_pass(folder: &Folder, line: &str) -> Ran {
    let options = ["--pipeline", "si.ron", "--insert-after", "flatten=sed s/Multiply/Add/g"];
    folder.sic(&line.split(' ').chain(options).collect::<Vec<_>>())
}

/// Runs the command on the last line of a message.
fn follow(folder: &Folder, message: &str) -> Ran {
    let words = shell_words::split(message.lines().last().unwrap()).unwrap();
    Ran::of(folder.command(&words[0]).args(&words[1..]))
}

#[test]
#[ignore = "it is slow, and `.ci/shrinking` runs it"]
fn a_failure_is_saved_with_a_command_that_shows_it_again() {
    for line in ["fuzz --seed 23 -o found", "fuzz --seed 23 -o found --shuffle"] {
        let folder = Folder::new();
        let message = with_wrong_pass(&folder, line).fails(3);
        let seed = message.split_once("the program of seed ").unwrap().1.split_once(',').unwrap().0;
        let program = folder.text(&format!("found/seed-{seed}.si"));
        assert!(program.lines().count() <= 4 && message.contains(&program), "{message}");
        let again = follow(&folder, &message).fails(3);
        assert_eq!(again.lines().next(), message.lines().next());
    }
}

#[test]
fn reduce_writes_a_smaller_program_that_still_fails() {
    let source = "fn square(side: int): int { let area: int = side * side; return area; }
        fn main(): int { out(1); if (square(5) > 20) { out(2); } return 0; }";
    let folder = Folder::with("a.si", source);
    let ran = with_wrong_pass(&folder, "reduce a.si -o b.si");
    assert!(follow(&folder, &ran.stderr).fails(3).contains("changed what the program does"));
    assert_eq!(ran.ok(), "");
    assert_eq!((folder.text("a.si").as_str(), folder.text("b.si").lines().count()), (source, 3));
    assert_eq!(with_wrong_pass(&folder, "reduce a.si").ok(), folder.text("b.si"));
}

#[test]
#[ignore = "it is slow, and `.ci/shrinking` runs it"]
fn reduce_shrinks_c_with_its_headers_and_drops_a_parameter_with_its_arguments() {
    let source = "#include <stddef.h>
        static int area(size_t unused, int side) { int result = side * side; return result; }
        int main(void) { int n = SIDE; for (int i = 0; i < 3; i++) n++; return area(1, n) == 25; }";
    let folder = Folder::with("a.c", source);
    let line = ["reduce", "a.c", "-DSIDE=2", "--pipeline", "c.ron", "--insert-after"];
    let small = folder.sic(&[&line[..], &["lower-to-tac=sed s/Mul/Add/"]].concat()).ok();
    let signs = ['*', ',', '#'].map(|sign| small.matches(sign).count());
    assert!(small.lines().count() <= 12 && signs == [1, 0, 0], "{small}");
}

#[test]
fn reduce_gives_each_smaller_program_the_same_input() {
    let source =
        "fn main(): int { out(1); let n = read_int(); if (n > 2) { out(n * n); } return 0; }";
    let mut folder = Folder::with("a.si", source);
    folder.write("input", "5\n");
    folder.input = Some(folder.path("input"));
    let small = with_wrong_pass(&folder, "reduce a.si").ok();
    assert!(small.contains('*') && !small.contains("if"), "{small}");
}

#[test]
fn reduce_merges_what_a_program_imports_and_writes_over_none_of_it() {
    let folder = Folder::with("app/a.si", "import \"b.si\"; fn main(): int { return square(5); }");
    let library = "struct Unused { n: int } fn square(side: int): int { return side * side; }";
    folder.write("app/b.si", library);
    let refusal = with_wrong_pass(&folder, "reduce app/a.si -o app/b.si").fails(2);
    assert!(refusal.contains("is an input") && folder.text("app/b.si") == library, "{refusal}");
    let small = with_wrong_pass(&folder, "reduce app/a.si").ok();
    assert!(small.lines().count() == 3 && small.contains('*'), "{small}");
}
