//! Tests of single optimisations, written in the language that they work on. `filetest` verifies
//! the output, and checks that it does what the input does.

use insta::assert_snapshot;
use sic::framework::{Context, FunctionPass};
use sic::lang::tac::{Operand, Ssa};
use sic::testing::{Tester, filetest};

use crate::opt_support::optimised;

#[test]
fn a_product_is_hoisted_but_a_division_that_may_trap_is_not() {
    let function = "fn f(a: i32, b: i32, n: i32): i32 {
        goto loop(0, 0)
    loop(i: i32, sum: i32):
        if i >= n goto done
        product = a * b
        quotient = a / b
        both = product + quotient
        more = sum + both
        next = i + 1
        goto loop(next, more)
    done:
        return sum
    }";
    assert_snapshot!(optimised("hoist-invariants", function, &["6, 3, 2", "6, 0, 0"]));
}

#[test]
fn a_test_of_a_tagged_truth_value_becomes_the_test_that_made_it() {
    let function = "fn f(a: i32, b: i32): i32 {
        less = a < b
        tagged: i32 = less ? 15 : 7
        is_false = tagged == 7
        is_not_true = tagged != 15
        is_neither = tagged == 3
        if tagged != 7 goto yes
        both = is_false + is_not_true
        return both
    yes:
        return is_neither
    }";
    assert_snapshot!(optimised("simplify-algebra", function, &["1, 2", "2, 1"]));
}

#[test]
fn a_constant_is_found_around_a_loop_whose_other_branch_never_runs() {
    let function = "fn f(n: i32): i32 {
        goto loop(n, 1)
    loop(i: i32, x: i32):
        if i == 0 goto done
        j = i - 1
        if x == 1 goto loop(j, x) else loop(j, 2)
    done:
        return x
    }";
    assert_snapshot!(optimised("propagate-constants", function, &["3"]));
}

#[test]
fn a_load_is_reused_across_a_store_of_another_class_only() {
    let function = "data first = i32 1
    data second = i32 2
    fn g(p: i64, q: i64): i32 {
        a = load i32 [p] in x
        store i32 [q], 5 in y
        b = load i32 [p] in x
        store i32 [q], 7
        c = load i32 [p] in x
        ab = a + b
        abc = ab + c
        return abc
    }
    export fn si_main(): i32 {
        p = &first
        q = &second
        status = call g(p, q)
        return status
    }";
    let output = filetest("number-values; propagate-copies", function);
    assert_eq!(output.matches("load").count(), 2, "{output}");
}

#[test]
fn a_division_by_a_power_of_two_still_rounds_toward_zero() {
    let function = "fn f(x: i32): i32 {
        q = x / 4
        return q
    }";
    assert_snapshot!(optimised("reduce-divisions", function, &["7", "-7", "-2147483648"]));
}

#[test]
fn only_a_variable_that_differs_between_paths_becomes_a_block_parameter() {
    let function = "fn f(x: i32): i32 {
        y = 10
        if x >= 0 goto done
        x = neg x
    done:
        x = x + y
        return x
    }";
    assert_snapshot!(optimised("enter-ssa", function, &["1", "-1"]));
}

#[test]
fn the_first_line_may_name_an_earlier_language() {
    let text = "
        ; language: tac
        export fn si_main(): i32 {
            x = 6
            x = x * 7
            return x
        }";
    assert!(filetest("propagate-constants", text).contains("return 42"));
}

/// Wrongly makes every constant 0.
#[sic::pass]
struct ZeroConstants;

impl FunctionPass for ZeroConstants {
    const NAME: &'static str = "zero-constants";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, mut function: Ssa, _: &Context) -> Ssa {
        for block in &mut function.blocks {
            block.operands_mut(|it| *it = it.var().map_or(Operand::Const(0), Operand::Var));
        }
        function
    }
}

#[test]
#[should_panic(expected = "`zero-constants`")]
fn a_pass_that_changes_what_the_program_does_fails_its_test() {
    let registry = sic::registry().with::<ZeroConstants>();
    Tester::new(registry).filetest("zero-constants", "export fn si_main(): i32 {\nreturn 1\n}");
}

#[test]
#[should_panic(expected = "inconclusive")]
fn a_program_that_cannot_run_fails_its_test() {
    filetest("merge-blocks", "fn f() {\nreturn\n}");
}

#[test]
fn a_jump_is_threaded_past_a_branch_that_stays() {
    let function = "fn f(a: i32, b: i32): i32 {
        if a < 0 goto join(1) else join(b)
    join(width: i32):
        if b > 9 goto far
        if width == 1 goto narrow
        return width
    narrow:
        return 7
    far:
        return 8
    }";
    let arguments = ["-1, 2", "-1, 20", "1, 1", "1, 2"];
    assert_snapshot!(optimised("thread-jumps(size: 8)", function, &arguments));
}

#[test]
fn an_invariant_that_only_a_rare_case_uses_sinks_back_into_its_loop() {
    let function = "fn f(flags: i32, n: i32): i32 {
        bit = flags & 4
        step = flags & 3
        goto loop(0)
    loop(i: i32):
        next = i + step
        if next == 77 goto unlikely
        if next < n goto loop(next)
        return next
    unlikely:
        more = next + bit
        goto loop(more)
    }";
    assert_snapshot!(optimised("sink-instructions", function, &["5, 90"]));
}
