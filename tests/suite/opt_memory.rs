//! What the optimiser does to loads, stores, checks and closures, and what it must leave alone.

use insta::assert_snapshot;
use proptest::prelude::{Strategy, proptest};
use proptest::sample::select;
use sic::framework::Module;
use sic::lang::tac::Tac;
use sic::testing;

use crate::opt_support::{assert_same_call, seeded, tac_of, through};
use crate::support::Folder;

const TIDY: &str = "propagate-copies; simplify-algebra; propagate-copies; remove-dead-code; \
    merge-blocks";
const SHARE: &str = "number-values; decide-tests; propagate-copies";
const MAIN: &str = "fn main(): int { return 0; }";
const POINT: &str = "struct Point { x: int, y: int, next: Point }";

/// The lines of the function `f` in a program's text, up to the first that `is_end`.
fn function_f(text: &str, is_start: fn(&str) -> bool, is_end: fn(&str) -> bool) -> String {
    let lines = text.lines().skip_while(|line| !is_start(line));
    lines.take_while(|line| !is_end(line)).map(|line| format!("{line}\n")).collect()
}

/// The function `f` after `passes`. It is tidied first, so that temporaries do not show.
fn after(passes: &str, source: &str) -> String {
    let text = testing::after(&format!("{TIDY}; {passes}"), &format!("{POINT} {source} {MAIN}"));
    function_f(&text, |line| line.contains("fn si_f("), |line| line == "}")
}

/// The assembly that the default pipeline makes of the function `f`.
fn assembly(source: &str) -> String {
    let folder = Folder::with("a.si", format!("{POINT} {source}"));
    folder.sic_line("-S a.si -o a.s").ok();
    function_f(&folder.text("a.s"), |line| line.ends_with("si_f:"), str::is_empty)
}

#[test]
fn a_load_reuses_a_load_or_a_store_unless_its_class_was_written_since() {
    let source = "fn f(p: Point, q: Point) {
        out(p.next.x); q.y = 1; out(p.next.x + q.y); q.x = 2; out(p.next.x);
    }";
    assert_snapshot!(after("number-values; decide-tests", source));
}

#[test]
fn a_call_or_a_store_on_some_path_makes_a_load_happen_again() {
    let loads = |between: &str| {
        let source =
            format!("fn g() {{}} fn f(p: Point, q: Point, n: int) {{ out(p.x); {between} }}");
        after("number-values", &source).matches("load").count()
    };
    assert_eq!(loads("g(); out(p.x);"), 2);
    assert_eq!(loads("if (n > 0) { q.x = 1; } out(p.x);"), 2);
    assert_eq!(loads("while (n > 0) { out(p.x); while (n > 1) { q.x = 1; } }"), 2);
    assert_eq!(loads("while (n > 0) { out(p.x); q.y = 1; } out(p.x);"), 1);
}

#[test]
fn classes_that_share_a_region_still_see_their_own_stores() {
    let each = |text: &str| (0..70).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    let (globals, steps) = (each("let g#: int = 0;"), each("out(g#); g# = #; out(g# - g0);"));
    let source = format!("{globals} fn main(): int {{ {steps} return 0; }}");
    let expected = each("0\n#\n");
    assert_eq!(testing::run("default.ron", &source).stdout, expected.as_bytes());
}

#[test]
fn a_branch_an_earlier_check_or_an_allocation_decides_a_null_check() {
    let source = "fn f(p: Point, q: Point) {
        if (p != null) { out(p.x); }
        q.x = q.y;
        out(new Point { x: 1, y: 2, next: null }.x);
    }";
    assert_eq!(after("decide-tests", source).matches("check").count(), 1);
}

#[test]
fn only_the_first_iteration_of_a_peeled_loop_checks_and_loads_what_stays_the_same() {
    let source = "fn f(p: Point, n: int) { while (n > 0) { out(n); n -= p.x; } }";
    assert_snapshot!(after(&format!("peel-loops; {SHARE}"), source));
}

#[test]
fn a_loop_is_not_peeled_for_what_changes_or_what_only_some_iterations_do() {
    let source =
        "fn f(p: Point, q: Point) { while (p != null) { if (p.x > 0) { q.x = 1; } p = p.next; } }";
    assert_eq!(after("propagate-copies; peel-loops", source), after("propagate-copies", source));
}

fn bounds_checks(body: &str) -> usize {
    let source = format!("fn f(a: [int], b: [int], n: int) {{ {body} }}");
    after(&format!("{SHARE}; decide-tests(ranges: true)"), &source)
        .matches("index out of bounds")
        .count()
}

#[test]
fn an_index_that_stays_below_the_length_is_not_checked() {
    for body in [
        "for (i in 0..len(a)) { out(a[i]); }",
        "for (i in 1..len(a)) { out(a[i - 1] + a[i / 2]); }",
        "for (i in 0..len(a) - 1) { out(a[i + 1]); }",
        "for (i in 0..len(a)) { for (j in 0..i) { out(a[j]); } }",
        "let i = len(a) - 1; while (i >= 0) { out(a[i]); i -= 1; }",
        "for (i in 1..len(a)) { let j = i; while (j > 0) { a[j] = a[j - 1]; j -= 1; } }",
        "let c = new [int](n); for (i in 0..n) { c[i] = i; }",
        "if (n >= 0) { out(a[n % len(a)]); }",
    ] {
        assert_eq!(bounds_checks(body), 0, "{body}");
    }
}

#[test]
fn an_index_that_may_leave_the_array_is_checked() {
    for body in [
        "for (i in 0..len(a)) { out(b[i]); }",
        "for (i in 0..len(a)) { out(a[i + 1]); }",
        "for (i in n..len(a)) { out(a[i]); }",
        "for (i in 0..len(a)) { out(a[i]); a = b; }",
        "let i = len(a); while (i >= 0) { out(a[i]); i -= 1; }",
        "if (n < len(a) && n - 5 >= 0) { out(a[n - 5]); }",
        "out(a[n % len(a)]);",
    ] {
        assert_eq!(bounds_checks(body), 1, "{body}");
    }
}

#[test]
fn a_closure_that_captures_nothing_is_called_by_name() {
    let source = "fn f(): int { let g = fn(): int { return 1; }; return g(); }";
    let passes = format!("{SHARE}; fold-constant-loads; propagate-arguments; remove-dead-code");
    assert_snapshot!(after(&passes, source));
}

#[test]
fn an_object_that_does_not_escape_becomes_variables() {
    let source = "fn f(n: int): int {
        let p = new Point { x: n, y: 0, next: null };
        while (p.x > 0) { p.y += p.x; p.x -= 1; }
        return p.y;
    }";
    assert_snapshot!(after(&format!("{SHARE}; promote-objects; {TIDY}"), source));
}

#[test]
fn an_object_that_is_passed_stored_or_carried_around_a_loop_stays() {
    for escape in ["f(p);", "q.next = p;", "while (q.x > 0) { q = p; }"] {
        let source = format!(
            "fn f(q: Point) {{ let p = new Point {{ x: 1, y: 2, next: null }}; {escape} }}"
        );
        assert!(after(&format!("{SHARE}; promote-objects"), &source).contains("sic_alloc"));
    }
}

#[test]
fn a_closure_given_to_a_small_function_costs_no_call_and_no_allocation() {
    let source = "fn each(a: [int], visit: fn(int)) { for (x in a) { visit(x); } }
        fn f(a: [int]): int { let sum = 0; a.each(fn(x: int) { sum += x; }); return sum; }";
    let code = assembly(source);
    assert_eq!(code.matches("call ").count(), code.matches("sic_fail").count(), "{code}");
}

#[test]
fn what_no_exported_function_reaches_is_removed() {
    let source =
        r#"export fn f() { g(); } fn g() { out("kept"); } fn h() { h(); out("a" + "lost"); }"#;
    let text = testing::after("remove-unused-symbols", &format!("{source} {MAIN}"));
    assert!(["si_g", "kept", "sic_out_str"].iter().all(|it| text.contains(it)), "{text}");
    assert!(!["si_h", "lost", "sic_str_concat"].iter().any(|it| text.contains(it)), "{text}");
}

#[test]
fn a_shared_address_is_written_out_again_after_a_check() {
    let source = "fn f(p: Point, q: Point) { p.y += q.x; }";
    assert_snapshot!(after(&format!("{SHARE}; sink-addresses; remove-dead-code"), source));
}

#[test]
fn a_field_is_one_load_beside_its_null_check() {
    assert_snapshot!(assembly("fn f(p: Point): int { return p.y; }"));
}

#[test]
fn an_element_is_one_load_and_failing_checks_lie_out_of_line() {
    assert_snapshot!(assembly("fn f(a: [int], i: int): int { return a[i]; }"));
}

#[test]
fn the_rare_cases_of_a_division_lie_out_of_line() {
    assert_snapshot!(assembly("fn f(a: int, b: int) { while (a != 1) { a /= b; } }"));
}

/// An expression near the edges of what `decide-tests` can prove.
fn term(of: &'static [&'static str]) -> impl Strategy<Value = String> {
    const CHANGES: &[&str] = &[
        "",
        "",
        "",
        "",
        " + 1",
        " - 1",
        " - 1",
        " + 2",
        " - 2",
        " / 2",
        " >> 1",
        " & 3",
        " % len(a)",
        " - n",
        " - 2147483647",
        " + 2147483647",
    ];
    (select(of), select(CHANGES)).prop_map(|(start, change)| format!("({start}{change})"))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_loop_leaves_its_array_exactly_when_it_did_before_the_optimiser(
        start in term(&["0", "0", "1", "len(a)", "len(a)", "n"]),
        cond in select(&["<", "<", "<", "<=", ">", ">=", "!="][..]),
        end in term(&["0", "len(a)", "len(a)", "n"]),
        index in term(&["i", "i", "i", "len(a) - i"]),
        step in select(&["i += 1", "i += 1", "i -= 1", "i += 2", "i /= 2", "i += 1; a = [1]"][..]),
    ) {
        let source = format!(
            "fn make(length: int): [int] {{ if (length > 9) {{ return make(9); }} return new [int](length); }}
            fn f(length: int, n: int): int {{
                let a = make(length);
                let i = {start};
                while (i {cond} {end}) {{ out(i); a[{index}] += 1; {step}; }}
                return 0;
            }}"
        );
        let program = tac_of(&(source + MAIN));
        let (min, max) = (i32::MIN.into(), i32::MAX.into());
        let inputs = [0, 1, 4].map(|length| [min, -1, 0, 3, 4, 5, max].map(|n| [length, n]));
        let optimised: Module<Tac> = through(r#"Include("optimise.ron")"#, &program);
        for args in inputs.as_flattened() {
            assert_same_call(&program, &optimised, "si_f", args);
        }
    }
}
