//! What each pass of the C front end makes of a small program.

use insta::assert_snapshot;
use sic::testing::Tester;

use crate::support::Folder;

fn after(pass: &str, source: &str) -> String {
    Tester::default().file("test.c").after(pass, source)
}

fn changes(pass: &str, source: &str) -> String {
    Tester::default().file("test.c").changes(pass, source)
}

#[test]
fn preprocess() {
    assert_snapshot!(after(
        "preprocess",
        "#define TWICE(x) (2 * (x))\n\nint n = TWICE(3); // six\n"
    ));
}

#[test]
fn preprocess_declares_the_built_ins_that_are_mentioned() {
    assert_snapshot!(after("preprocess", "int f(double x) { return __builtin_isinf(x); }"));
}

#[test]
fn lex_c() {
    assert_snapshot!(after("lex-c", "__const a<:1:>=b+++.5e-3f-L'\\''; u8\"x\"..."));
}

#[test]
fn apply_pragmas() {
    let source = "#pragma pack(push, 2)\nstruct a { int n; };\n#pragma pack(pop)\n#pragma GCC diagnostic push
        void f(void) { {\n#pragma STDC FENV_ACCESS ON\n inside; } outside; }";
    assert_snapshot!(after("apply-pragmas", source));
}

#[test]
fn parse_c() {
    let source = "typedef int T; int (*table[2])(T, ...);
        int f(int a) { T * b; a * a; if (a) if (b) return (T)-a << 1 + 2; else a = b[0]++, a ? 1 : 2; }";
    assert_snapshot!(after("parse-c", source));
}

#[test]
fn resolve_names_lets_the_program_take_a_name_of_posixs() {
    let source = "# 1 \"system.h\" 3\nint index(), abs(), y1();\n# 1 \"test.c\"\nint index, abs();";
    assert_snapshot!(after("resolve-names", source));
}

#[test]
fn resolve_names() {
    let source = "struct s { int x; }; int x; void f(int x) { struct s; struct s *p; { extern int x; x++; } x++; }";
    assert_snapshot!(after("resolve-names", source));
}

#[test]
fn label_loops() {
    let source = "void f(int n) { for (; n; n--) { switch (n) { case 1: continue; default: break; } break; } }";
    assert_snapshot!(after("label-loops", source));
}

#[test]
fn check_labels_lets_each_function_have_its_own() {
    assert_snapshot!(after(
        "check-labels",
        "void f(void) { goto a; { a: ; } } void g(void) { a: ({ goto a; }); }"
    ));
}

#[test]
fn check_types() {
    let source = "typedef struct { int x; union { char y; }; } P; enum { N = sizeof(P) / 4 }; int unused(void);
        int f(P *p) { static int a[][N] = {1, 2, [2][1] = 3}; P q = {.y = 4}; return 1[p].y++; }";
    assert_snapshot!(after("check-types", source));
}

#[test]
fn check_cases_lets_each_switch_have_its_own() {
    assert_snapshot!(after(
        "check-cases",
        "void f(long n) { switch (n) case 1: switch ((char)n) case 1: case 257: ; }"
    ));
}

#[test]
fn make_conversions_explicit() {
    let source = "int g(long, ...); float f(char c, unsigned u) { int a[2]; c += 1.0; return g(a[c], c < u, 1.0f, c); }";
    assert_snapshot!(changes("make-conversions-explicit", source));
}

#[test]
fn evaluate_statics() {
    let source =
        "const int n = 2; int a[4], *p = &a[n] + 1, *q = (int[]){n * 3}; double d = 1 / 2 + n;";
    assert_snapshot!(after("evaluate-statics", source));
}

#[test]
fn remove_unused_declarations() {
    let source =
        "struct s { int x; }; static int a, b; static int g(void) { return a; } int *p = &b;";
    assert_snapshot!(changes("remove-unused-declarations", source));
}

#[test]
fn refuse_unsupported_lets_a_long_double_take_up_room() {
    assert_snapshot!(after(
        "refuse-unsupported",
        "struct { long double x; double y; } s = {.y = (double)1.5L};"
    ));
}

#[test]
fn flatten_initialisers() {
    let source = "struct { char text[2]; int a : 3, b : 7; int rows[2][2]; } s = {\"hi\", 1, 2, .rows[1] = {3}};";
    assert_snapshot!(changes("flatten-initialisers", source));
}

#[test]
fn lay_out_aggregates() {
    let source = "struct s { char c; int a[2]; }; long f(struct s *p, struct s *q, int i) { p++; return p->a[i] + (p - q); }";
    assert_snapshot!(changes("lay-out-aggregates", source));
}

#[test]
fn lower_to_tac() {
    let source = "int puts(const char *); struct s { int a; unsigned b : 3; };
        int f(struct s s, short *p) { int n; while (*p && s.b) n = *p++; switch (n) case 1: puts(\"one\"); return n; }";
    assert_snapshot!(after("lower-to-tac", source));
}

#[test]
fn lower_to_tac_keeps_arithmetic_in_its_place_under_fenv_access() {
    let source = "#pragma STDC FENV_ACCESS ON\nvoid g(double); void f(void) { g(1.0 / 3.0); }";
    assert_snapshot!(after("lower-to-tac", source));
}

#[test]
fn resuming_from_any_dump_gives_the_same_assembly() {
    for format in ["ron", "json"] {
        let folder = Folder::with("a.c", crate::c_rules::SOURCE);
        let line = "--pipeline naive.ron -S";
        folder
            .sic_line(&format!("a.c {line} --dump-after all --dump-format {format} --dump-dir d"))
            .ok();
        std::fs::remove_file(folder.path("a.c")).unwrap();
        let dumps = folder.list("d");
        let last = dumps.iter().position(|dump| dump.contains("lower-to-tac")).unwrap();
        for dump in &dumps[..=last] {
            folder.sic_line(&format!("d/{dump} {line} -o resumed.asm")).ok();
            assert_eq!(folder.text("resumed.asm"), folder.text("a.asm"), "{dump}");
        }
    }
}
