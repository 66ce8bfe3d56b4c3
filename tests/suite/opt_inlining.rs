//! Branch hints, calls that do not return, and what the inliner and the block layout make of them.

use sic::testing::Tester;

use crate::support::{Folder, ran};

fn after(passes: &str, source: &str) -> String {
    let passes = format!("propagate-copies; merge-blocks; mark-calls; {passes}");
    Tester::default().file("a.c").after(passes.trim_end_matches("; "), source)
}

/// How many calls of `g` are left in `f`, if `g` is declared with `specifiers` and has `body`.
fn calls_left(specifiers: &str, body: &str, caller: &str) -> usize {
    let source = format!(
        "{specifiers} int g(int x, int y) {{ {body} return x; }}
         int f(int x, int y) {{ {caller} return x; }}"
    );
    after("inline-calls", &source).matches("call g(").count()
}

fn work(statements: usize) -> String {
    "x = x * x + y;".repeat(statements)
}

fn assembly(source: &str) -> String {
    Folder::with("a.c", source).sic_line("a.c -S -o -").ok()
}

#[test]
fn nothing_follows_a_call_that_does_not_return() {
    let caller = "void later(void); void f(void) { stop(); later(); }";
    let goes_on = |stop: &str| after("", &format!("{stop} {caller}")).contains("call later");
    assert!(goes_on("void stop(void);"));
    assert!(!goes_on("_Noreturn void stop(void);"));
    let found = "_Noreturn void end(void); void fail(void) { end(); } void stop(void) { fail(); }";
    assert!(!goes_on(found));
    assert!(goes_on("__attribute__((weak)) void stop(void) { for (;;); }"));
}

#[test]
fn a_branch_to_what_is_unreachable_goes() {
    let text = assembly("int f(int x) { if (x > 77) __builtin_unreachable(); return x; }");
    assert!(!text.contains("77") && !text.contains("call"), "{text}");
}

#[test]
fn the_unlikely_arm_comes_after_the_return() {
    let is_last = |declaration: &str, condition: &str| {
        let text = assembly(&format!(
            "{declaration} void rare(void); void usual(void); volatile int v;
             void f(int x) {{ if ({condition}) rare(); else usual(); v = 1; }}"
        ));
        text.find("call rare").or(text.find("call $rare")).expect(&text)
            > text.find("ret\n").unwrap()
    };
    assert!(is_last("", "__builtin_expect(x > 5, 0)"));
    assert!(is_last("", "!__builtin_expect(x > 5, 1)"));
    assert!(is_last("__attribute__((cold))", "x > 5"));
    assert!(!is_last("", "__builtin_expect(x > 5, 1)"));
}

#[test]
fn a_predictable_branch_does_not_become_a_select() {
    let selects = |condition: &str| {
        assembly(&format!("int f(int x, int y) {{ if ({condition}) x = y; return x; }}"))
            .contains("cmov")
    };
    assert_eq!(["x > 5", "__builtin_expect(x > 5, 0)"].map(selects), [true, false]);
}

#[test]
fn only_a_tiny_function_is_inlined_into_cold_code() {
    let cold = "if (__builtin_expect(y, 0)) x = g(x, y);";
    assert_eq!([1, 4].map(|size| calls_left("", &work(size), cold)), [0, 1]);
    assert_eq!(calls_left("", &work(4), "if (y) x = g(x, y);"), 0);
}

#[test]
fn the_keyword_inline_admits_a_larger_function() {
    let calls = |specifiers| calls_left(specifiers, &work(25), "x = g(x, y) + g(y, x) + g(x, x);");
    assert_eq!(["", "static inline"].map(calls), [3, 0]);
}

#[test]
fn what_a_constant_argument_removes_does_not_count() {
    let body = format!("if (y) {{ {} }}", work(50));
    let calls = |caller| calls_left("", &body, caller);
    assert_eq!(["x = g(x, 0);", "x = g(x, 1);"].map(calls), [0, 1]);
}

#[test]
fn the_budget_goes_to_the_most_frequent_calls() {
    let source = format!(
        "int g(int x, int y) {{ {} return x; }}
         int shallow(int x, int y) {{ {} return x; }}
         int deep(int x, int y) {{ while (y--) while (x < y) x = g(x, y); return x; }}",
        work(20),
        "while (x < y) x = g(x, y);".repeat(20)
    );
    let text = after("inline-calls", &source);
    let (shallow, deep) = text.split_once("fn deep").unwrap();
    assert!(shallow.matches("call g(").count() > 10 && !deep.contains("call g("), "{text}");
    assert_eq!(calls_left("", &work(20), "while (x < y) x = g(x, y);"), 0);
}

#[test]
fn functions_are_private_only_if_nothing_else_is_linked() {
    let folder = Folder::with("a.c", "int twice(int); int main(void) { return twice(21); }");
    folder.write("b.c", "int twice(int n) { return n + n; } void free(void *p) {}");
    folder.write("c.c", "int twice(int); int other(int n) { return twice(n); }");
    folder.sic_line("-c c.c").ok();
    let exports = |options: &str, name: &str| {
        let line = format!("a.c b.c {options} --dump-after internalise-functions");
        folder.sic_line(&line).ok().contains(&format!("export fn {name}("))
    };
    assert!(!exports("-lm", "twice") && exports("", "free") && exports("", "main"));
    for options in ["c.o", "-rdynamic", "-Wl,-E", "-shared", "--stop-after leave-ssa"] {
        assert!(exports(options, "twice"), "{options}");
    }
    assert_eq!(folder.sic_line("run a.c b.c --check"), ran(42, "", ""));
}

#[test]
fn a_cycle_of_calls_leaves_no_call_of_a_small_function() {
    let source =
        "int peek(int *p) { return p[*p] * p[1] ^ p[2] * p[3] ^ p[4] * p[5] ^ p[6] * p[7]; }
        int term(int *p);
        int sum(int *p) { int n = term(p); while (peek(p) == 3) n += term(p); return n; }
        int term(int *p) { ++*p; return peek(p) == 1 ? sum(p) + 1 : 7; }";
    let text = after("inline-calls", source);
    assert!(!text.contains("call peek("), "{text}");
}

#[test]
fn a_choice_by_two_comparisons_is_two_conditional_moves() {
    for operator in ["||", "&&"] {
        let source = format!(
            "__attribute__((noipa)) int f(int a, int b, int x, int y) {{
                return a > 3 {operator} b < 5 ? x : y;
            }}
            int main(void) {{ return f(0, 0, 1, 0) + f(9, 0, 2, 0) + f(0, 9, 4, 0) + f(9, 9, 8, 0); }}"
        );
        let text = assembly(&source);
        assert!(text.matches("cmov").count() == 2 && !text.contains("movzx"), "{text}");
        let status = if operator == "||" { 11 } else { 2 };
        assert_eq!(Folder::with("a.c", source).sic_line("run a.c"), ran(status, "", ""));
    }
}
