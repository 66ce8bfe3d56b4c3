//! Tests of the optimisations that use scalar evolution and the weights of loops.

use crate::opt_support::optimised;

/// Whether the counter is widened in a loop that sums the upper bits of its `extension`. The loop
/// is entered if `guard` holds, and goes on while `test` does, but for at most 5 iterations.
fn is_widened(extension: &str, guard: &str, step: i32, test: &str, arguments: &[&str]) -> bool {
    let function = format!(
        "fn f(start: i32, n: i32): i32 {{
            if {guard} goto loop(start, 0, 0) else done(0)
        loop(i: i32, count: i32, sum: i32):
            wide: i64 = {extension} i
            shifted = wide >> 31
            bits: i32 = truncate shifted
            more = sum + bits
            counted = count + 1
            if counted == 5 goto done(more)
            next = i + {step}
            if {test} goto loop(next, counted, more) else done(more)
        done(result: i32):
            return result
        }}"
    );
    let text = optimised("widen-counters", &function, arguments);
    let header = text.lines().find(|line| line.starts_with("loop")).expect("the loop stays");
    header.contains("i64")
}

#[test]
fn a_counter_that_its_tests_keep_from_wrapping_is_widened() {
    let arguments = ["2147483646, -2147483645", "-3, -1", "3, 7", "2147483645, 2147483647"];
    assert!(is_widened("zero-extend", "start <u n", 1, "next <u n", &arguments));
    assert!(is_widened("zero-extend", "start != 0", -1, "next != 0", &arguments));
    assert!(is_widened("sign-extend", "start < n", 1, "next < n", &arguments));
}

#[test]
fn a_counter_that_may_wrap_is_not_widened() {
    let arguments = ["-1, 3", "-2, -1", "2147483647, 3"];
    assert!(!is_widened("zero-extend", "start != n", 1, "next <u n", &arguments));
    assert!(!is_widened("zero-extend", "start <u n", 1, "next <=u n", &arguments));
    assert!(!is_widened("zero-extend", "start <u n", 2, "next <u n", &arguments));
    assert!(!is_widened("zero-extend", "start < n", 1, "next < n", &arguments));
    assert!(!is_widened("sign-extend", "start <u n", 1, "next <u n", &arguments));
}

/// A function that does `before`, and then sums the squares below `n` in a loop with this label.
fn sum_of_squares(before: &str, label: &str, test: &str) -> String {
    format!(
        "fn f(n: i32): i32 {{
            {before}
            goto {label}(0, 0)
        {label}(i: i32, sum: i32):
            square = i * i
            more = sum + square
            next = i + 1
            double = next + next
            if {test} goto {label}(next, more)
            return more
        }}"
    )
}

fn squares(passes: &str, function: &str) -> usize {
    let text = optimised(passes, function, &["0", "1", "7", "8", "9", "18", "-2147483648"]);
    text.matches(" * ").count()
}

#[test]
fn a_loop_is_unrolled_by_a_test_of_a_derived_induction_variable() {
    assert_eq!(squares("unroll-loops", &sum_of_squares("", "loop", "double < n")), 5);
}

#[test]
fn a_loop_that_is_a_small_part_of_the_work_is_not_unrolled() {
    let other_work: String = (0..200).map(|n| format!("x{n} = n + {n}\n")).collect();
    assert_eq!(squares("unroll-loops", &sum_of_squares(&other_work, "loop", "next < n")), 1);
}

#[test]
fn a_remainder_loop_is_not_unrolled() {
    assert_eq!(squares("unroll-loops", &sum_of_squares("", "remainder", "next < n")), 1);
}

#[test]
fn the_trip_count_follows_from_the_comparison() {
    for (test, count) in
        [("double < 7", 4), ("double <= 8", 5), ("double != 6", 3), ("next > 5", 1)]
    {
        let function = sum_of_squares("", "loop", test);
        assert_eq!(squares("unroll-loops(rounds: 1)", &function), count + 1, "{test}");
    }
}

#[test]
fn a_scaled_counter_that_is_subtracted_gets_a_counter_of_its_own() {
    let function = "fn f(n: i32): i32 {
        goto loop(0, 0)
    loop(i: i32, bits: i32):
        offset = i * 8
        place = n - offset
        mixed = bits ^ place
        next = i + 1
        if next < n goto loop(next, mixed)
        return mixed
    }";
    let text = optimised("reduce-strength", function, &["0", "5"]);
    assert!(text.contains("+ -8"), "{text}");
}

#[test]
fn code_after_an_increment_reads_the_new_value() {
    let function = "fn f(n: i32): i32 {
        goto loop(0)
    loop(i: i32):
        next = i + 1
        if next < n goto loop(next)
        later = i + 3
        both = later * next
        return both
    }";
    let text = optimised("sink-instructions", function, &["0", "5"]);
    assert!(text.contains("+ 2") && !text.contains("+ 3"), "{text}");
}

#[test]
fn a_short_loop_is_written_out_even_if_its_counter_doubles() {
    let function = |limit: i32| {
        format!(
            "fn f(x: i32): i32 {{
                goto loop(1, 0)
            loop(scale: i32, sum: i32):
                if scale >= {limit} goto done
                part = x / scale
                more = sum + part
                next = scale * 2
                goto loop(next, more)
            done:
                return sum
            }}"
        )
    };
    let passes = "unroll-loops(rounds: 1); propagate-constants";
    let divisions = |limit| optimised(passes, &function(limit), &["999"]).matches(" / ").count();
    assert_eq!([64, 1 << 20].map(divisions), [6, 1]);
}
