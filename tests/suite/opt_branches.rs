//! Branch facts, jump threading and branch merging. `filetest` verifies each output, and checks
//! that it does what the input does.

use proptest::prelude::{ProptestConfig, Strategy, prop, proptest};
use proptest::test_runner::RngSeed;

use crate::opt_support::optimised;

const THREAD: &str = "thread-jumps; propagate-copies; remove-dead-code";

#[track_caller]
fn assert_branches(output: &str, count: usize) {
    assert_eq!(output.matches(" if ").count(), count, "{output}");
}

/// Sets a flag on one of two paths, and tests it after `middle`.
fn flag_tested_after(middle: &str) -> String {
    format!(
        "fn f(c: i32): i32 {{
        if c == 0 goto join(0, 7) else join(1, c)
    join(flag: i32, x: i32):
        {middle}
        if flag == 0 goto no
        return x
    no:
        y = x + 1
        return y
    }}"
    )
}

#[test]
fn a_jump_is_threaded_through_a_block_with_a_call() {
    let output = optimised(THREAD, &flag_tested_after("call sic_out_int(x)"), &["0", "5"]);
    assert_branches(&output, 1);
}

#[test]
fn a_large_block_is_not_copied() {
    let function = flag_tested_after(&"call sic_out_int(x)\n".repeat(5));
    assert_branches(&optimised(THREAD, &function, &["0", "5"]), 2);
}

#[test]
fn an_earlier_branch_decides_a_test_of_the_same_bits_after_a_join() {
    let function = "fn f(tag: i32): i32 {
        low = tag & 15
        if low == 0 goto join(tag)
        call sic_out_int(tag)
        goto join(tag)
    join(same: i32):
        again = same & 15
        if again == 0 goto empty
        return same
    empty:
        return -1
    }";
    assert_branches(&optimised(THREAD, function, &["16", "17"]), 1);
}

#[test]
fn a_comparison_that_is_passed_to_a_test_becomes_the_test() {
    let function = "fn f(a: i32, b: i32): i32 {
        if a == 0 goto join(b)
        less = a < b
        goto join(less)
    join(both: i32):
        if both == 0 goto no
        return 1
    no:
        return 2
    }";
    let output = optimised(THREAD, function, &["0, 1", "1, 2", "2, 1"]);
    assert!(!output.contains("less"), "{output}");
}

const MACHINE: &str = "fn f(n: i32): i32 {
        goto loop(0, n, 0)
    loop(state: i32, i: i32, sum: i32):
        if i == 0 goto done
        switch state goto [0: first, 1: second] else third
    first:
        a = sum + i
        goto next(1, a)
    second:
        b = sum * 3
        if b > 40 goto next(2, b) else next(state, b)
    third:
        c = sum - 50
        goto next(0, c)
    next(following: i32, total: i32):
        j = i - 1
        goto loop(following, j, total)
    done:
        return sum
    }";

#[test]
fn the_cases_of_a_state_machine_jump_to_each_other() {
    let output = optimised("thread-jumps(loops: true)", MACHINE, &["0", "1", "9"]);
    assert!(!output.contains("switch"), "{output}");
}

#[test]
fn a_header_is_not_copied_while_loops_must_keep_their_shape() {
    let output = optimised(THREAD, MACHINE, &["9"]);
    assert!(output.contains("switch"), "{output}");
    assert_branches(&output, 2);
}

#[test]
fn a_fact_about_one_iteration_says_nothing_of_the_next() {
    let function = "fn f(n: i32): i32 {
        goto loop(n, 0)
    loop(state: i32, steps: i32):
        switch state goto [1: one, 2: two] else done
    one:
        after = steps + 1
        goto loop(after, 7)
    two:
        goto loop(steps, 0)
    done:
        return state
    }";
    let output = optimised("thread-jumps(loops: true)", function, &["1", "2", "3"]);
    assert!(output.contains("switch"), "{output}");
}

#[test]
fn a_case_decides_the_tests_below_it() {
    let function = "fn f(x: i32): i32 {
        switch x goto [19: case] else other
    case:
        low = x & 15
        if low != 3 goto other
        if x > 20 goto other
        switch x goto [18: other, 19: found] else other
    found:
        return 1
    other:
        return 0
    }";
    let output = optimised("decide-tests", function, &["19", "3"]);
    assert_branches(&output, 0);
    assert_eq!(output.matches("switch").count(), 1, "{output}");
}

#[test]
fn comparisons_that_are_joined_by_and_become_one() {
    let function = "fn f(c: i32): i32 {
        above = c >= 48
        below = c <= 57
        digit = above & below
        return digit
    }";
    let output = optimised("merge-tests; remove-dead-code", function, &["47", "48", "57", "58"]);
    assert!(output.contains("<=u 9") && !output.contains('&'), "{output}");
}

#[test]
fn a_chain_of_neighbouring_constants_is_one_test() {
    let function = "fn f(c: i32): i32 {
        if c == 9 goto yes
        if c == 10 goto yes
        if c == 11 goto yes
        return 0
    yes:
        return 1
    }";
    assert_branches(&optimised("merge-tests", function, &["8", "9", "10", "11", "12"]), 1);
}

#[test]
fn scattered_constants_are_tested_by_one_bit() {
    for base in [0, 100, -20, i32::MAX - 63, i32::MIN] {
        let [a, b, c, d] = [0, 13, 32, 63].map(|offset| base + offset);
        let chain = format!(
            "if c == {b} goto yes\nif c == {a} goto yes\nif c != {d} goto more else yes
            more:\nif c == {c} goto yes else no"
        );
        let switch = format!("switch c goto [{a}: yes, {b}: yes, {c}: yes, {d}: yes] else no");
        let values = [-1, 0, 1, 13, 31, 32, 63, 64, 77].map(|it| base.wrapping_add(it).to_string());
        for test in [chain, switch] {
            let function =
                format!("fn f(c: i32): i32 {{\n{test}\nyes:\nreturn 1\nno:\nreturn 0\n}}");
            let output = optimised("merge-tests", &function, &values.each_ref().map(|it| &it[..]));
            assert!(output.contains(">>>"), "{output}");
            assert_branches(&output, 2);
        }
    }
}

const EDGES: [&str; 9] =
    ["-2147483648", "-2147483647", "-2", "-1", "0", "1", "2", "3", "2147483647"];

/// A comparison of `x`, or of a function of it, with a constant at which arithmetic may wrap.
fn comparison() -> impl Strategy<Value = String> {
    let pick = |among: &'static [&'static str]| prop::sample::select(among);
    let conds = &["==", "!=", "<", "<=", ">", ">=", "<u", "<=u", ">u", ">=u"];
    (pick(&["x", "x", "x", "next", "low"]), pick(conds), pick(&EDGES))
        .prop_map(|(left, cond, right)| format!("{left} {cond} {right}"))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), ..Default::default()
    })]

    #[test]
    fn deciding_merging_and_threading_keep_what_comparisons_mean(
        [a, b, c, d] in prop::array::uniform4(comparison()),
    ) {
        let function = format!(
            "fn f(x: i32): i32 {{
                next = x + 1
                low = x & 3
                if {a} goto join(1)
                if {b} goto join(1) else join(2)
            join(side: i32):
                p = {c}
                q = {d}
                both = p & q
                if {c} goto yes
                return side
            yes:
                result = both - side
                return result
            }}"
        );
        for passes in ["merge-tests", "thread-jumps; decide-tests"] {
            optimised(passes, &function, &EDGES);
        }
    }
}

#[test]
fn a_choice_between_two_values_is_left_whole_for_if_conversion() {
    let function = "fn f(x: i32): i32 {
        if x > -9 goto join
        call sic_out_int(x)
        goto join
    join:
        if x >= 0 goto done(x)
        negated = neg x
        goto done(negated)
    done(size: i32):
        return size
    }";
    let passes = format!("{THREAD}; convert-ifs");
    assert_branches(&optimised(&passes, function, &["-20", "-2", "5"]), 1);
}
