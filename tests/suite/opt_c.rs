//! What the optimisations do to the forms of `tac` that only C makes, and what they must leave alone.

use std::fs;

use insta::assert_snapshot;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use sic::testing::Tester;

use crate::opt_support::REGISTRY;
use crate::support::{Folder, repository};
use crate::x86_native::generate::Random;

const TIDY: &str =
    "simplify-algebra; number-values; propagate-copies; remove-dead-code; merge-blocks";

fn after(passes: &str, source: &str) -> String {
    Tester::default().file("a.c").after(format!("{TIDY}; {passes}").trim_end_matches("; "), source)
}

/// The program before and after the last of `passes`.
fn both(passes: &str, source: &str) -> [String; 2] {
    let earlier = passes.rsplit_once("; ").map_or("", |(earlier, _)| earlier);
    [after(earlier, source), after(passes, source)]
}

/// Declares a snapshot of what the last pass makes of a program, which must be something else.
macro_rules! shows {
    ($($name:ident: $passes:literal, $source:literal;)+) => {$(
        #[test]
        fn $name() {
            let [before, after] = both($passes, $source);
            assert_ne!(before, after);
            assert_snapshot!(format!("{before}--- becomes ---\n\n{after}"));
        }
    )+};
}

shows! {
    a_copy_is_split_at_its_fields: "promote-objects",
        "struct s { int a; double b; }; double f(struct s *p) { struct s t = *p; return t.a + t.b; }";
    a_struct_on_the_stack_becomes_values: "promote-objects",
        "struct s { char a; float b; }; float f(int n) { struct s t = {n}; return t.a + t.b; }";
    inlining_copies_aggregates: "inline-calls",
        "struct s { int a; }; struct s g(struct s x) { return x; } int f(struct s y) { return g(y).a; }";
    data_that_nothing_writes_is_constant: "fold-constant-loads",
        "static int a = 1, b = 2, c = 3; int *f(void) { b = a; return &c; }";
    an_argument_that_is_always_the_same_is_constant: "propagate-arguments",
        "static int g(int a, int m) { return a % m; } int f(void) { return g(1, 7) + g(2, 7); }";
    two_signs_become_one_test: "merge-tests(guards: false)",
        "void g(void); void f(int a, int b) { if (a >= 0 && b >= 0) g(); }";
    a_sparse_switch_becomes_a_search: "lower-switches",
        "int f(int n) { switch (n) { case 1: return 5; case 2: return 7; case 3: return 1; case 5: return 0;
         case 900: case 901: return 4; } return n; }";
    a_switch_that_chooses_constants_becomes_a_table: "propagate-constants; merge-blocks; lower-switches",
        "int f(int n) { int r = 0; switch (n) { case 1: r = 5; break; case 2: r = 7; break;
         case 3: r = 1; break; case 5: r = 2; } return r; }";
    two_bounds_become_one_test: "merge-tests",
        "void g(void); void f(int c) { if (c >= '0' && c <= '9') g(); }";
    a_loop_gets_its_test_at_the_bottom: "rotate-loops",
        "void g(int); void f(int n) { for (int i = 0; i < n; i++) g(i); }";
    an_index_counts_in_64_bits: "widen-counters",
        "void f(char *a, int n) { for (int i = 0; i <= n; i++) a[i] = i; }";
    promises_not_to_wrap_are_dropped: "widen-counters", "int f(int a, int b) { return a * b + 1; }";
    an_address_is_added_up_from_its_slowest_part: "regroup-addresses",
        "void f(int *a, long row, unsigned long n) { for (unsigned long i = 0; i < n; i++) a[i + row + 1] = 0; }";
    a_total_in_memory_is_carried: "hoist-invariants; reuse-loads",
        "long total; void f(int *p) { do total += *p; while (*++p); }";
    a_multiple_gets_its_own_counter: "reduce-strength",
        "void g(unsigned); void f(unsigned k) { for (unsigned i = 0; i < 99; i++) g(i * k + 1); }";
    a_short_loop_is_written_out: "unroll-loops(rounds: 1)",
        "int f(int *a) { int s = 0, i = 0; do s ^= a[i]; while (++i < 2); return s; }";
    a_tight_loop_is_unrolled: "unroll-loops(rounds: 2)",
        "void f(char *p, char *end) { do *p = 0; while (++p < end); }";
    an_increment_waits_for_the_last_use: "sink-instructions",
        "void f(char *p, char *q) { while (*q) *p++ = *q++; }";
    an_unsigned_division_becomes_a_multiplication: "reduce-divisions",
        "unsigned long f(unsigned long n) { return n / 7; }";
}

#[test]
fn a_hidden_address_is_revealed_before_the_back_end() {
    let source =
        "union u { long n; char *p; }; long f(union u *u, char *p) { return u->n ^ (long)p; }";
    let dump = Folder::with("a.c", source).sic_line("a.c -c --dump-after lower-checks").ok();
    assert_eq!(dump.matches(": i64 = ").count(), 3, "{dump}");
    assert!(!dump.contains("bitcast"), "{dump}");
}

#[test]
fn an_integer_that_starts_as_an_address_or_aliases_a_pointer_may_index_another_array() {
    let cases = [
        ("const long start = (long)arena;", "", ""),
        ("", "long start; *(char **)&start = arena;", ""),
        (
            "typedef long __attribute__((may_alias)) word;",
            "char *p = arena; void *view = &p; word *w = view; long start = *w;",
            "",
        ),
        (
            "",
            "char *p = arena; void *view = &p; long start = *(long *)view;",
            "-fno-strict-aliasing",
        ),
    ];
    for (global, local, options) in cases {
        let source = format!(
            "char arena[8], marks[8]; {global}
            int f(char *table, long bias) {{
                {local} marks[0] = 1; table[start + bias] = 2; return marks[0];
            }}
            int (*volatile call)(char *, long) = f;
            int main(void) {{ return call(marks, -(long)arena); }}"
        );
        let folder = Folder::with("a.c", source);
        folder.sic_line(&format!("a.c --pipeline direct.ron {options}")).ok();
        assert_eq!(folder.run("a").status, Some(2), "{global}{local}");
    }
}

#[test]
fn a_load_passes_stores_to_other_objects_and_fields() {
    let source = "int a[9], n; struct s { int x, y; }; int f(struct s *p, int i) {
        p->x = 1; p->y = 2; int x = p->x; n = x; a[i] = 3; return n; }";
    let text = after("", source);
    assert!(!text.contains("load") && text.contains("return 1"), "{text}");
}

#[test]
fn a_linear_search_keeps_its_branch_but_a_binary_search_does_not() {
    let is_converted = |step: &str| {
        let source = format!(
            "int f(int *a, int n) {{ int at = 0; for (; n; n /= 2) {{ {step} }} return at; }}"
        );
        after("convert-ifs", &source).contains(" ? ")
    };
    assert!(!is_converted("if (a[n] < a[at]) at = n;"));
    assert!(!is_converted("if (a[n] == a[at]) at++;"));
    assert!(is_converted("if (a[n] < at) at = n;"));
    assert!(is_converted("if (a[at + n] < 7) at += n;"));
}

#[test]
fn a_call_that_only_reads_is_repeated_only_after_a_write() {
    let calls = |callee: &str, between: &str| {
        let source = format!(
            "unsigned long strlen(const char *); volatile int v; void other(void);
             int first(char *s) {{ return *s; }} int odd(char *s) {{ return (long)s & 1; }}
             int polls(char *s) {{ return v; }} int writes(char *s) {{ return ++*s; }}
             int f(char *s, char *t) {{ int n = {callee}(s); {between} return n - {callee}(s); }}"
        );
        let text = after("mark-calls; number-values", &source);
        text.matches(&format!("call {callee}(")).count()
    };
    for reader in ["strlen", "first"] {
        let betweens = ["", "odd(t);", "*t = 0;", "if (n) *t = 0;", "other();"];
        assert_eq!(betweens.map(|between| calls(reader, between)), [1, 1, 2, 2, 2]);
    }
    assert_eq!([calls("odd", "other();"), calls("polls", ""), calls("writes", "")], [1, 2, 2]);
}

#[test]
fn a_large_function_is_inlined_only_if_it_is_private_and_has_one_call() {
    let calls = |linkage: &str, others: &str| {
        let body = "x = x * x + 1;".repeat(160);
        let source = format!(
            "{linkage} int big(int x) {{ {body} return x; }}
             int f(int x) {{ while (x) x = big(x); {others} return x; }}"
        );
        after("inline-calls", &source).matches("big(").count() - 1
    };
    assert_eq!([calls("static", ""), calls("", ""), calls("static", "big(x);")], [0, 1, 2]);
}

#[test]
fn what_would_change_a_programs_meaning_stays() {
    let after_all = |source| {
        Folder::with("a.c", source)
            .sic_line("a.c --stop-after leave-ssa --dump-after leave-ssa")
            .ok()
    };
    let stays = [
        ("volatile int v; int f(void) { v; return v - v; }", "load", 3),
        ("int f(void) { volatile int v = 1; v = 2; return 0; }", "store", 2),
        ("double f(double x) { return x + 0.0; }", "+f", 1),
        ("double f(double x) { return x / 3.0; }", "/f", 1),
        ("int f(double x) { return x == x; }", "==f", 1),
        ("int f(int *p, char *q) { *p = 1; *q = 2; return *p; }", "load", 1),
        ("void g(int *), h(void); int f(void) { int n; g(&n); n = 1; h(); return n; }", "load", 1),
        (
            "char b[9]; int f(char *p, char *q, char *r) { *p = 1; q[b - r] = 2; return *p; }",
            "load",
            1,
        ),
        ("int f(int *p, int n) { int own = n; return n ? f(&own, n - 1) : *p; }", "object own", 2),
        ("int shared = 4; int f(void) { return shared; }", "load", 1),
    ];
    for (source, word, least) in stays {
        let text = after_all(source);
        assert!(text.matches(word).count() >= least, "{source}\n{text}");
    }
}

#[test]
fn many_breaks_with_many_variables_need_few_arguments() {
    let size = |count: usize| {
        let each =
            |text: &str| (0..count).map(|n| text.replace('#', &n.to_string())).collect::<String>();
        let (declare, test, sum) =
            (each("int v# = 0;"), each("if ((v# += s) == 7) break;"), each("+v#"));
        let source =
            format!("int f(int s) {{ {declare} while (s++ < 9) {{ {test} }} return {sum}; }}");
        Tester::default().file("a.c").after("enter-ssa", &source).len()
    };
    assert!(size(400) < 8 * size(100));
}

#[test]
fn any_order_of_optimisations_keeps_what_a_program_prints() {
    let passes = REGISTRY.passes().iter().filter(|it| (it.input, it.output) == ("ssa", "ssa"));
    let names: Vec<_> = passes.map(|pass| pass.name).collect();
    let path = repository("tests/programs/c/loops.c");
    let expected = fs::read_to_string(path.with_extension("out")).unwrap();
    (1..=12).into_par_iter().for_each(|seed| {
        let mut random = Random(seed);
        let steps: String =
            (0..120).map(|_| format!("Pass({:?}),", names[random.below(names.len())])).collect();
        let folder = Folder::with("a.c", fs::read(&path).unwrap());
        let front = r#"Include("c.ron"), Pass("enter-ssa")"#;
        folder.write("p.ron", format!(r#"Pipeline(steps: [{front}, {steps} Pass("leave-ssa")])"#));
        let printed = folder.sic_line("interp a.c --pipeline p.ron --after leave-ssa").ok();
        assert_eq!(printed, expected, "{steps}");
    });
}
