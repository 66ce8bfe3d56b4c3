//! Runs what the back end makes of three-address code, also of the parts that Si does not use.

mod evaluate;
pub mod generate;

use generate::Random;
use sic::framework::Language;
use sic::testing::{self, Tester};

use crate::support::{Folder, Ran};

const SEEDS: u64 = 12;
const ALLOCATORS: [&str; 3] = ["allocate-registers", "scan-registers", "pin-registers"];

fn check(seeds: std::ops::Range<u64>, back_end: impl Fn(u64) -> String) {
    // `SIC_SEEDS` asks for more programs than usual.
    let count = std::env::var("SIC_SEEDS").map(|count| count.parse::<u64>().unwrap());
    for seed in seeds.start..count.map_or(seeds.end, |count| seeds.start + count) {
        let program = generate::program(seed);
        program.verify().unwrap();
        let (stdout, status) = evaluate::output_and_status(&program);
        let pipeline = format!(r#"Pipeline(steps: [{}, Include("link.ron")])"#, back_end(seed));
        let ran = Ran::from(Tester::default().run_program(&pipeline, program));
        let expected = Ran { status: Some(status), stdout, stderr: String::new() };
        assert!(ran == expected, "seed {seed} goes wrong under {pipeline}");
    }
}

#[test]
fn random_programs_run_right_through_the_naive_back_end() {
    check(0..SEEDS, |_| r#"Include("x86-naive.ron")"#.into());
}

#[test]
fn random_programs_run_right_through_the_optimising_back_end() {
    check(100..100 + SEEDS, |_| r#"Include("x86.ron")"#.into());
}

#[test]
fn random_programs_run_right_with_four_registers() {
    let back_end = include_str!("../../pipelines/x86-code.ron");
    let steps =
        &back_end[back_end.find('[').unwrap() + 1..back_end.rfind("),\n    ]").unwrap() + 1];
    assert!(steps.contains("registers: 14"));
    check(200..200 + 3 * SEEDS / 2, |seed| {
        let steps = steps.replace("allocate-registers", ALLOCATORS[seed as usize % 3]);
        steps.replace("registers: 14", "registers: 4") + r#", Pass("emit-nasm")"#
    });
}

#[test]
fn the_optional_passes_are_right_in_any_order_and_number() {
    check(300..300 + 2 * SEEDS, |seed| {
        let mut random = Random(seed);
        let pass = |name: &str| format!("Pass({name:?})");
        let allocators: Vec<_> = (4..=14)
            .flat_map(|count| ALLOCATORS.map(|it| format!("With({it:?}, (registers: {count}))")))
            .chain(std::iter::repeat_n(pass("share-slots"), 10))
            .chain(std::iter::repeat_n(pass("allocate-locally"), 10))
            .collect();
        let clean_ups = [
            "apply-peepholes",
            "reuse-flags",
            "skip-empty-blocks",
            "lay-out-blocks",
            "align-loops",
            "shrink-wrap",
            "duplicate-dispatch",
            "duplicate-tails",
            "merge-tails",
        ];
        let stages = [
            (
                format!(r#"With("select-instructions", (fold: {}))"#, seed % 4 > 0),
                vec![pass("mark-tail-calls"), pass("hoist-constants")],
            ),
            (format!(r#"With("lower-calls", (frame_pointer: {}))"#, seed % 3 > 0), allocators),
            (pass("assign-slots"), vec![]),
            (pass("align-frames"), vec![]),
            (pass("patch-instructions"), clean_ups.map(pass).to_vec()),
            (
                format!(r#"With("insert-prologues", (late: {}))"#, seed % 5 > 0),
                vec![pass("remove-jumps"), pass("remove-extensions")],
            ),
            (pass("size-jumps"), vec![]),
            (pass("emit-nasm"), vec![]),
        ];
        let mut steps = Vec::new();
        for (required, optional) in stages {
            steps.push(required);
            let count = random.below(2 + optional.len().min(3));
            steps.extend(
                (0..count).filter(|_| !optional.is_empty()).map(|_| random.pick(&optional)),
            );
        }
        steps.join(", ")
    });
}

#[test]
fn the_code_is_position_independent_and_leaves_the_stack_unexecutable() {
    let program = generate::program(7);
    let (stdout, status) = evaluate::output_and_status(&program);
    let dump = format!(
        r#"(version: 1, language: "tac-bare", program: {})"#,
        ron::to_string(&program).unwrap()
    );
    let folder = Folder::with("program.ron", dump);
    folder.write("out.c", "#include <stdio.h>\nvoid sic_out_int(int n) { printf(\"%d\\n\", n); }");
    folder.write("main.c", "int si_main(void);\nint main(void) { return si_main(); }");
    folder.sic_line("program.ron --pipeline default.ron -c -o program.o").ok();
    let gcc = |line: &str| Ran::of(folder.command("gcc").args(line.split(' '))).ok();
    gcc("-shared -fPIC out.c -o out.so");
    gcc("-pie -Wl,--fatal-warnings,-z,text main.c program.o ./out.so -o program");
    assert_eq!(folder.run("program"), Ran { status: Some(status), stdout, stderr: String::new() });
}

#[test]
fn mutual_tail_calls_with_arguments_on_the_stack_run_in_constant_space() {
    let params = "n: int, a: int, b: int, c: int, d: int, e: int, f: int, g: int";
    let source = format!(
        "fn ping({params}): int {{ if (n == 0) {{ return f - g; }} return pong(n - 1, b, c, d, e, a, g, f); }}
         fn pong({params}): int {{ return ping(n, a, b, c, d, e, f, g); }}
         fn main(): int {{ return ping(20000001, 1, 2, 3, 4, 5, 10, 52); }}"
    );
    let pipeline = r#"Pipeline(steps: [
        Include("si.ron"), Pass("lower-checks"), Include("x86.ron"), Include("link.ron"),
    ])"#;
    assert_eq!(testing::run(pipeline, &source).status.code(), Some(42));
}

#[test]
fn a_function_with_a_thousand_values_live_at_once_keeps_them_all() {
    let each = |line: fn(i32) -> String| (0..1000).map(line).collect::<String>();
    let source = format!(
        "fn f(n: int): int {{ {} let sum: int = 0; {} return sum; }}
         fn main(): int {{ out(f(3)); return 0; }}",
        each(|i| format!("let v{i}: int = n * {i};")),
        each(|i| format!("if (v{i} > 9) {{ sum = sum + v{i}; }}")),
    );
    let pipeline = r#"Pipeline(steps: [
        Include("si.ron"), Pass("lower-checks"), Include("x86.ron"), Include("link.ron"),
    ])"#;
    let folder = Folder::with("many.si", source);
    folder.write("plain.ron", pipeline);
    let expected: i32 = (4..1000).map(|i| 3 * i).sum();
    assert_eq!(folder.sic_line("run many.si --pipeline plain.ron").ok(), format!("{expected}\n"));
}
