//! The three register allocators, side by side.

use insta::assert_snapshot;
use sic::testing::{after, changes};

use crate::support::Folder;

const ALLOCATORS: [&str; 3] = ["allocate-registers", "scan-registers", "pin-registers"];

const SQUARES: &str = "fn f(a: int, b: int, n: int): int {
    let sum: int = 0;
    while (n > 0) { sum = sum + n * n; n = n - 1; }
    return sum + a + b;
}
fn main(): int { return f(1, 2, 3); }";

/// Computing the sum keeps five products waiting.
const DEEP: &str = "fn f(n: int): int {
    return n * n - (n * 7 - (n * 11 - (n * 13 - (n * 19 - n * 23))));
}
fn main(): int { out(f(2)); return 0; }";

#[test]
fn linear_scan_spills_the_interval_that_is_used_least() {
    assert_snapshot!(after("scan-registers(registers: 4)", SQUARES));
}

#[test]
fn pinning_leaves_the_variables_of_a_loop_in_memory() {
    assert_snapshot!(after("pin-registers", SQUARES));
}

#[test]
fn pinning_spills_the_oldest_value_when_no_register_is_free() {
    assert_snapshot!(after("pin-registers(registers: 4)", DEEP));
}

#[test]
fn a_variable_that_outlives_a_call_has_a_register_in_the_loop_before_it() {
    let source = "fn main(): int {
        let sum: int = 0;
        let n: int = 9;
        while (n > 0) { sum = sum + n; n = n - 1; }
        out(1);
        return sum;
    }";
    // The first four registers are all caller-saved.
    assert_snapshot!(after("allocate-registers(registers: 4)", source));
}

#[test]
fn a_variable_that_is_used_often_moves_out_of_the_way_of_a_rare_call() {
    let source = "fn main(): int {
        let n: int = 99;
        while (n > 0) { n = (n - 1) * n * n; if (n == 7) { out(0); } }
        return 0;
    }";
    assert_snapshot!(after("allocate-registers(registers: 4)", source));
}

#[test]
fn a_copy_shares_its_originals_slot_unless_both_are_needed() {
    let source = "fn main(): int {
        let a: int = read_int();
        let b: int = a;
        let c: int = b;
        c = c + 1;
        return b - c;
    }";
    assert_snapshot!(changes("share-slots", source));
}

const WRAP: &str =
    "lower-calls(frame_pointer: false); allocate-registers; skip-empty-blocks; shrink-wrap";

const RECURSION: &str = "fn main(): int { return 0; }
fn f(n: int): int { if (n < 2) { return n; } return f(n - 1) * n; }";

#[test]
fn the_early_way_out_is_copied_and_needs_no_saved_register() {
    assert_snapshot!(changes(WRAP, RECURSION));
}

#[test]
fn a_late_prologue_stands_only_on_the_way_to_the_call() {
    assert_snapshot!(changes(&format!("{WRAP}; insert-prologues(late: true)"), RECURSION));
}

/// The counters of `--stats` after a checked build with one allocator.
fn counters(allocator: &str, registers: usize) -> Vec<(String, usize)> {
    let line = format!("With({allocator:?}, (registers: {registers}))");
    let back_end = include_str!("../../pipelines/x86-code.ron");
    let folder = Folder::with("deep.si", DEEP);
    folder.write(
        "back.ron",
        back_end.replace(r#"With("allocate-registers", (registers: 14))"#, &line),
    );
    folder.write(
        "all.ron",
        r#"Pipeline(steps: [Include("si.ron"), Pass("lower-checks"), Include("back.ron"), Pass("emit-nasm"), Include("link.ron")])"#,
    );
    let ran = folder.sic_line("deep.si --pipeline all.ron --check --stats");
    assert_eq!(folder.run("deep").ok(), "-22\n", "{}", ran.stderr);
    let row = |line: &str| {
        let (name, count) = line.rsplit_once(' ')?;
        Some((name.trim().to_owned(), count.parse().ok()?))
    };
    ran.stderr.lines().filter_map(row).collect()
}

#[test]
fn each_allocator_counts_its_spills_by_register_and_by_line() {
    for allocator in ALLOCATORS {
        let sum = |counters: &[(String, usize)], wanted: fn(&str) -> bool| -> usize {
            counters.iter().filter(|(name, _)| wanted(name)).map(|(_, count)| count).sum()
        };
        assert_eq!(sum(&counters(allocator, 14), |name| name.starts_with("spills")), 0);
        let few = counters(allocator, 4);
        let spills = sum(&few, |name| name == "spills");
        assert!(spills > 0, "{allocator}");
        assert_eq!(sum(&few, |name| name.starts_with("spills from r")), spills, "{few:?}");
        let lines = sum(&few, |name| name == "lines of assembly");
        assert_eq!(
            sum(&few, |name| name.starts_with("spills for each 1000")),
            1000 * spills / lines
        );
    }
}
