//! What each pass of the back end makes of a small program.

use insta::assert_snapshot;
use sic::testing::{after, changes};

use crate::support::Folder;

const ALLOCATE: &str = "lower-calls(frame_pointer: false); allocate-registers";

const LOOP: &str = "fn main(): int {
    let n: int = 0;
    while (n < 10) { if (n == 3) { out(n); } n = n + 1; }
    return n;
}";

const CALL: &str = "fn main(): int { let x: int = 40; let y: int = x; out(y); return x * y; }";

const EIGHT_PARAMS: &str = "a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int";

fn with_main(functions: &str) -> String {
    format!("{functions} fn main(): int {{ return 0; }}")
}

#[test]
fn a_scaled_sum_becomes_lea_and_a_comparison_joins_its_branch() {
    let source = with_main(
        "fn f(a: int, b: int): int {
            let less: bool = a < b;
            if (less) { return a + b * 4 + 1; }
            return a * 100;
        }",
    );
    assert_snapshot!(after("select-instructions", &source));
}

#[test]
fn a_comparison_stays_apart_from_its_branch_if_an_operand_changes_between_them() {
    let source =
        with_main("fn f(a: int) { let less: bool = a < 1; a = 2 - a; if (less) { out(a); } }");
    assert_snapshot!(after("select-instructions", &source));
}

#[test]
fn without_folding_each_instruction_is_selected_alone() {
    let source = with_main("fn f(a: int, b: int): int { return a + b * 4; }");
    assert_snapshot!(after("select-instructions(fold: false)", &source));
}

#[test]
fn a_call_is_a_tail_call_only_if_its_stack_arguments_fit() {
    let source = with_main(&format!(
        "fn many({EIGHT_PARAMS}): int {{ return few(h); }}
         fn few(n: int): int {{ return many(n, n, n, n, n, n, n, n); }}"
    ));
    assert_snapshot!(changes("mark-tail-calls", &source));
}

#[test]
fn arguments_after_the_sixth_travel_on_the_stack() {
    let source = format!(
        "fn last({EIGHT_PARAMS}): int {{ return h; }}
         fn main(): int {{ return last(1, 2, 3, 4, 5, 6, 7, 8); }}"
    );
    assert_snapshot!(after("lower-calls", &source));
}

#[test]
fn a_value_that_outlives_a_call_gets_a_callee_saved_register() {
    assert_snapshot!(after(ALLOCATE, CALL));
}

#[test]
fn the_values_that_a_loop_does_not_use_are_spilled_first() {
    let source = with_main(
        "fn f(a: int, b: int, c: int, n: int): int {
            let sum: int = 0;
            while (n > 0) { sum = sum + n * n; n = n - 1; }
            return sum + a + b + c;
        }",
    );
    assert_snapshot!(after("allocate-registers(registers: 4)", &source));
}

#[test]
fn each_variable_gets_a_slot_of_its_own() {
    assert_snapshot!(after("assign-slots", CALL));
}

#[test]
fn only_a_function_that_calls_is_padded() {
    let source = "fn leaf(n: int): int { return n; } fn main(): int { return leaf(1); }";
    assert_snapshot!(changes("align-frames", source));
}

#[test]
fn a_second_operand_in_memory_goes_through_r11() {
    assert_snapshot!(changes("patch-instructions", CALL));
}

#[test]
fn a_move_and_an_addition_become_lea_and_zero_gets_short_forms() {
    let source = with_main("fn f(n: int): int { if (n == 0) { return 0; } return (n + 1) * n; }");
    assert_snapshot!(changes(&format!("{ALLOCATE}; apply-peepholes"), &source));
}

#[test]
fn a_block_whose_moves_are_gone_is_skipped() {
    let source = with_main("fn f(n: int) { while (n > 0) { n = n - 1; if (n == 5) { n = n; } } }");
    assert_snapshot!(changes(&format!("{ALLOCATE}; skip-empty-blocks"), &source));
}

#[test]
fn an_endless_loop_of_empty_blocks_stays_a_loop() {
    let source = with_main("fn f(b: bool) { while (true) { if (b) {} } }");
    assert_snapshot!(after(&format!("{ALLOCATE}; skip-empty-blocks; skip-empty-blocks"), &source));
}

#[test]
fn a_loop_tests_at_its_bottom_and_failures_go_last() {
    let source = with_main("fn f(n: int): int { while (n > 1) { n = 99 / n; } return n; }");
    assert_snapshot!(after(&format!("{ALLOCATE}; lay-out-blocks"), &source));
}

#[test]
fn only_the_inner_of_two_loops_is_aligned() {
    let source =
        with_main("fn f(n: int) { while (n > 0) { while (n > 9) { n = n - 2; } n = n - 1; } }");
    assert_snapshot!(after(&format!("{ALLOCATE}; align-loops"), &source));
}

#[test]
fn the_epilogue_undoes_the_prologue() {
    assert_snapshot!(changes("allocate-registers; insert-prologues", CALL));
}

#[test]
fn a_large_frame_is_touched_once_a_page() {
    let lets: String = (0..2100).map(|i| format!("let v{i}: int = 0;")).collect();
    let uses: String = (0..2100).map(|i| format!("out(v{i});")).collect();
    let source = format!("fn main(): int {{ {lets} {uses} return 0; }}");
    let text = after("select-instructions(fold: false); insert-prologues", &source);
    assert_snapshot!(text.lines().take(12).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_jump_to_the_next_block_goes() {
    assert_snapshot!(changes("remove-jumps", LOOP));
}

#[test]
fn a_jump_over_much_code_is_near_and_the_others_are_short() {
    let source = with_main(&format!("fn f(b: bool) {{ if (b) {{ {} }} }}", "out(1);".repeat(13)));
    assert_snapshot!(changes("size-jumps", &source));
}

#[test]
fn naive_assembly_names_the_variable_of_each_slot() {
    let folder = Folder::with("test.si", LOOP);
    folder.sic_line("test.si --pipeline naive.ron -S").ok();
    assert_snapshot!(folder.text("test.asm"));
}

#[test]
fn the_number_of_registers_is_checked_before_anything_runs() {
    let folder = Folder::with("test.si", LOOP);
    folder.write("few.ron", r#"Pipeline(steps: [With("allocate-registers", (registers: 3))])"#);
    let message = folder.sic_line("test.si --pipeline few.ron").fails(2);
    assert!(message.contains("must be from 4 to 14, not 3"), "{message}");
}

#[test]
fn a_reference_is_cleared_after_its_last_use_if_a_call_may_follow() {
    let source = with_main("fn f() { let a = [1]; out(len(a)); }");
    assert_snapshot!(changes("clear-dead-references", &source));
}
