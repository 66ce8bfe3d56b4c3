//! What each optimisation does to a small function, and what it must leave alone.

use insta::assert_snapshot;
use sic::testing;

const TIDY: &str = "propagate-copies; remove-dead-code; merge-blocks";

/// The program after `passes`. It is tidied first, so that the front end's temporaries do not show.
fn after(passes: &str, functions: &str) -> String {
    let source = format!("{functions} fn main(): int {{ return 0; }}");
    let text = testing::after(format!("{TIDY}; {passes}").trim_end_matches("; "), &source);
    text[..text.find("export fn si_main").unwrap()].to_owned()
}

/// The program before and after the last of `passes`.
fn shown(passes: &str, functions: &str) -> String {
    let earlier = passes.rsplit_once("; ").map_or("", |(earlier, _)| earlier);
    format!("{}--- becomes ---\n\n{}", after(earlier, functions), after(passes, functions))
}

#[track_caller]
fn assert_leaves_alone(passes: &str, functions: &str) {
    let earlier = passes.rsplit_once("; ").map_or("", |(earlier, _)| earlier);
    assert_eq!(after(earlier, functions), after(passes, functions));
}

#[test]
fn only_a_variable_that_is_read_after_a_join_becomes_a_parameter() {
    let source = "fn main(): int {
        let i: int = 0; let last: int = 0;
        while (i < 3) { last = i; out(last); i = i + 1; }
        return i;
    }";
    assert_snapshot!(testing::after("enter-ssa", source));
}

#[test]
fn a_swap_leaves_ssa_through_a_temporary() {
    let source = "fn f(a: int, b: int) { while (a < b) { let old: int = a; a = b; b = old; } }";
    assert_snapshot!(shown("leave-ssa", source));
}

#[test]
fn a_division_check_costs_one_comparison_where_it_passes() {
    assert_snapshot!(after("lower-checks", "fn f(a: int, b: int): int { return a / b; }"));
}

#[test]
fn a_check_of_constants_tests_only_what_can_fail() {
    let source = "fn f(n: int) { out(n / 2); out(7 / n); out(n / 0); }";
    assert_snapshot!(after("lower-checks", source));
}

#[test]
fn a_program_whose_checks_cannot_fail_does_not_declare_the_handler() {
    assert!(!after("lower-checks", "fn f(n: int): int { return n / 2; }").contains("sic_fail"));
}

#[test]
fn a_constant_survives_a_loop_whose_branch_never_changes_it() {
    let source = "fn f(n: int): int {
        let k: int = 2;
        while (n > 0) { if (k != 2) { k = n; } n = n / k; }
        return k * 21;
    }";
    assert_snapshot!(shown("propagate-constants", source));
}

#[test]
fn a_division_by_zero_is_not_folded() {
    assert_leaves_alone("propagate-constants", "fn f(): int { return 1 / 0; }");
}

#[test]
fn a_parameter_that_always_gets_one_value_is_that_value() {
    let source = "fn main(): int { let a: int = main(); let b: int = a; while (b > 0) { b = a; } return b; }";
    assert_snapshot!(testing::changes("propagate-copies", source));
}

#[test]
fn algebra_gathers_constants_and_finds_remainders() {
    let source =
        "fn f(a: int, b: int): bool { out(1 + a - 3 + 2); out(a - a / b * b); return !(a < b); }";
    assert_snapshot!(shown("simplify-algebra", source));
}

#[test]
fn doubling_and_halving_do_not_cancel_because_doubling_wraps() {
    assert_leaves_alone("simplify-algebra", "fn f(a: int): bool { return a * 2 / 2 < a + 1; }");
}

#[test]
fn a_dominating_value_and_check_are_reused() {
    let source = "fn f(a: int, b: int) { if (a / b > a + b) { out(a / b); out(b + a); } }";
    assert_snapshot!(shown("number-values", source));
}

#[test]
fn the_other_arm_and_an_earlier_call_give_no_value() {
    let source = "fn f(a: int): int { if (f(a) < f(a)) { return a * a; } return a * a; }";
    assert_leaves_alone("number-values", source);
}

#[test]
fn a_branch_decides_a_later_one_on_the_same_operands() {
    let source = "fn f(a: int, b: int) { if (a < b) { if (b == a) { out(1); } out(2); } }";
    assert_snapshot!(shown("decide-tests", source));
}

#[test]
fn a_branch_decides_nothing_once_its_arms_have_met() {
    let source = "fn f(a: int, b: int) { if (a < b) { out(1); } if (a < b) { out(2); } }";
    assert_leaves_alone("decide-tests", source);
}

#[test]
fn a_counter_that_starts_at_zero_needs_no_check() {
    let source = "fn f(n: int) { let i: int = 0; while (i < n) { i = i + 1; out(n / i); } }";
    assert_snapshot!(shown("decide-tests(ranges: true)", source));
}

#[test]
fn a_counter_that_may_wrap_keeps_its_check() {
    let source = "fn f(n: int) { let i: int = 0; while (i <= n) { i = i + 1; out(n / i); } }";
    assert_leaves_alone("decide-tests(ranges: true)", source);
}

#[test]
fn a_dead_cycle_goes_and_the_check_of_an_unused_division_stays() {
    let source = "fn main(): int {
        let n: int = main(); let sum: int = 0;
        while (n > 0) { sum = sum + 1 / n; n = main(); }
        return 0;
    }";
    assert_snapshot!(testing::changes("propagate-copies; remove-dead-code", source));
}

#[test]
fn a_jump_with_a_known_flag_skips_the_test_of_it() {
    let source = "fn main(): int {
        let found: bool = false;
        if (main() > 0) { out(1); found = true; }
        if (found) { return 1; }
        return 0;
    }";
    assert_snapshot!(testing::changes("propagate-copies; merge-blocks", source));
}

#[test]
fn no_jump_is_threaded_into_the_middle_of_a_loop() {
    let source = "fn f() { let i: int = 0; while (i < 3) { i = i + 1; } while (true) {} }";
    assert_leaves_alone("thread-jumps", source);
    assert_leaves_alone("merge-blocks", source);
}

#[test]
fn blocks_in_a_straight_line_become_one() {
    let source = "fn f() { out(1); if (1 < 2) { out(2); } out(3); }";
    assert_snapshot!(shown("propagate-constants; merge-blocks", source));
}

#[test]
fn a_return_of_its_own_shows_a_tail_call() {
    let source = "fn f(n: int): int { let r: int = 0; if (n > 0) { r = f(n - 1); } return r; }";
    assert_snapshot!(shown("duplicate-returns", source));
}

#[test]
fn a_tail_call_becomes_a_jump() {
    let source = "fn f(a: int, b: int): int { if (a < b) { return f(b, a); } return a; }";
    assert_snapshot!(shown("loop-tail-calls", source));
}

#[test]
fn a_product_is_gathered_on_the_way_down() {
    let source = "fn f(n: int): int { if (n < 2) { return 1; } return n * f(n - 1); }";
    assert_snapshot!(shown("loop-tail-calls", source));
}

#[test]
fn a_call_stays_if_more_than_gathering_follows_it_or_there_is_no_base_case() {
    for rest in [
        "return n - f(n - 1);",
        "let r: int = f(n - 1); return r + r;",
        "let r: int = f(n - 1); out(n); return r;",
    ] {
        assert_leaves_alone(
            "loop-tail-calls",
            &format!("fn f(n: int): int {{ if (n < 2) {{ return 1; }} {rest} }}"),
        );
    }
    assert_leaves_alone("loop-tail-calls", "fn f(n: int): int { return 1 + f(n); }");
}

#[test]
fn a_small_function_is_inlined_and_stays() {
    let source = "fn abs(n: int): int { if (n < 0) { return -n; } return n; } fn f(n: int): int { return abs(n) + 1; }";
    assert_snapshot!(after("inline-calls", source));
}

#[test]
fn a_larger_function_is_inlined_only_in_a_loop() {
    let source = format!(
        "fn g(n: int) {{ {} }} fn f(n: int) {{ g(n); while (n > 0) {{ g(n); }} }}",
        "out(n);".repeat(10)
    );
    assert_eq!(after("inline-calls", &source).matches("call si_g").count(), 1);
}

#[test]
fn of_two_functions_that_call_each_other_one_comes_to_call_itself() {
    let text = after("inline-calls", "fn f() { out(1); g(); } fn g() { out(2); f(); }");
    assert!(text.contains("call si_g") && !text.contains("call si_f"), "{text}");
}

#[test]
fn a_recursion_is_inlined_into_itself() {
    let source = "fn f(n: int) { if (n > 0) { f(n - 1); out(n); } }";
    assert_snapshot!(shown("inline-calls(levels: 1)", source));
}

#[test]
fn a_call_is_marked_with_the_most_that_it_leads_to() {
    let source = "let limit = 5;
        fn twice(n: int): int { return n + n; }
        fn below(n: int): int { return limit - twice(n); }
        fn noisy(n: int): int { out(n); return below(n); }
        fn all(n: int): int { return noisy(n); }";
    assert_snapshot!(shown("mark-calls", source));
}

#[test]
fn only_a_recursion_whose_calls_overlap_goes_without_an_accumulator() {
    let is_gathered = |body: &str| {
        let source = format!("fn f(n: int): int {{ if (n < 2) {{ return n; }} {body} }}");
        after("simplify-algebra; mark-calls; loop-tail-calls", &source).contains("gathered")
    };
    assert!(!is_gathered("return f(n - 1) + f(n - 2);"));
    assert!(is_gathered("out(n); return f(n - 1) + f(n - 2);"));
    assert!(is_gathered("return f(n / 2) + f(n - 2);"));
    assert!(is_gathered("if (n > 9) { return 1 + f(n - 1); } return 2 + f(n - 2);"));
}

#[test]
fn a_recursion_shares_its_repeated_calls_only_if_it_is_pure() {
    let shared_calls = |effect: &str| {
        let source = format!(
            "let count = 0; fn f(n: int): int {{
                if (n < 2) {{ {effect} return n; }} return f(n - 1) * 3 - f(n - 2); }}"
        );
        let passes = "simplify-algebra; mark-calls; inline-calls(levels: 1); \
            merge-blocks; propagate-copies; simplify-algebra";
        let calls = |passes: &str| after(passes, &source).matches("call si_f").count();
        calls(passes) - calls(&format!("{passes}; number-values"))
    };
    assert_eq!(["", "out(n);", "count += 1;"].map(shared_calls), [1, 0, 0]);
}

#[test]
fn a_division_by_a_constant_is_cheaper_still_when_the_sign_is_known() {
    let source =
        "fn f(n: int) { out(n / 10); out(n / 8); if (n > 0) { out(n / 10); out(n / 8); } }";
    assert_snapshot!(after("propagate-constants; reduce-divisions; propagate-copies", source));
}

#[test]
fn a_small_if_becomes_a_select() {
    let source = "fn f(n: int) { if (n < 0) { n = -n; } out(n); }";
    assert_snapshot!(shown("convert-ifs", source));
}

#[test]
fn a_division_that_its_branch_makes_safe_is_not_computed_early() {
    let source = "fn f(n: int) { if (n > 0) { n = 100 / n; } out(n); }";
    assert_leaves_alone("decide-tests(ranges: true); convert-ifs", source);
}

#[test]
fn an_invariant_leaves_the_loop_but_a_guarded_division_stays() {
    let source = "fn f(a: int, b: int) { while (true) { if (b > 0) { out(a * a / b); } } }";
    assert_snapshot!(shown("decide-tests(ranges: true); hoist-invariants", source));
}

#[test]
fn inlining_a_long_chain_of_calls_grows_it_by_a_constant_factor() {
    let link = |n: usize| format!("fn f{n}(x: int): int {{ return f{}(x) + x; }}", n + 1);
    let source = (0..10_000).map(link).collect::<String>() + "fn f10000(x: int): int { return x; }";
    let lines = after("inline-calls", &source).lines().count();
    assert!(lines < 20 * 10_000, "{lines} lines");
}

#[test]
fn a_quotient_and_its_remainder_take_one_division() {
    let source = "fn f(a: int, b: int) { out(a - a / b * b); out(a / b); out(b - b / a * a); }";
    let passes = "simplify-algebra; remove-dead-code; reduce-divisions; number-values";
    assert_snapshot!(after(passes, source));
}
