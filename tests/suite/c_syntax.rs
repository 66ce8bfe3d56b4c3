//! gcc's extensions to C's syntax, and C23's. tests/programs/c/gnu.c runs most of the former.

use insta::assert_snapshot;
use sic::testing::Tester;

use crate::support::{Folder, repository};

#[test]
fn lower_computed_gotos() {
    let source = "int f(int n) { static void *table[] = {&&outer, &&inner};
        goto *table[n];
        { int local = 1; inner: if (n++) goto *table[0]; goto *table[local]; }
        outer: return n; }";
    assert_snapshot!(Tester::default().file("test.c").after("lower-computed-gotos", source));
}

#[test]
fn computed_gotos_share_one_switch() {
    let table: String = (0..200).map(|n| format!("&&l{n},")).collect();
    let code: String = (0..200).map(|n| format!("l{n}: goto *table[*op++];")).collect();
    let source = format!(
        "void f(char *op) {{ static void *table[] = {{{table}}}; goto *table[*op]; {{ {code} }} }}"
    );
    let lowered = Tester::default().file("test.c").after("lower-computed-gotos", &source);
    assert_eq!(lowered.matches("dispatch (").count(), 1, "{lowered}");
}

#[test]
fn the_extensions_have_no_undefined_behaviour_and_survive_a_dump() {
    let read = |name| std::fs::read_to_string(repository("tests/programs/c").join(name)).unwrap();
    let folder = Folder::with("a.c", read("gnu.c"));
    assert_eq!(folder.sic_line("interp a.c").ok(), read("gnu.out"));
    folder.sic_line("a.c --tacky --dump-after check-types --dump-format ron --dump-dir d").ok();
    let resumed = folder.sic_line(&format!("interp d/{}", folder.list("d")[0]));
    assert_eq!(resumed.ok(), read("gnu.out"));
}

#[test]
fn misused_extensions_are_errors() {
    let cases = [
        ("void f(void) { void *p = &&missing; }", "no label `missing`"),
        ("void f(void *p) { goto *p; }", "leads nowhere"),
        ("void f(int n) { l: goto *n; &&l; }", "expected a pointer"),
        ("void f(int n) { switch (n) { case 0 ... 999: case 5:; } }", "two cases for 5"),
        ("int a[4] = {[2 ... 1] = 0};", "range is empty"),
        ("int a[4] = {[2 ... 4] = 0};", "no element 4"),
        ("char a[] = {[0 ... 1 << 29] = 1};", "at most"),
        ("char a[3000][3000] = {[0 ... 2999] = {[0 ... 2999] = 1}};", "at most"),
        ("void f(void) { __auto_type x; }", "inferred"),
        ("int f(__auto_type x) { return x; }", "inferred"),
        ("struct s { int n, a[]; }; void f(void) { struct s s = {1, {2}}; }", "static variable"),
        ("struct s { int n, a[]; } all[] = {{1, {2}}};", "static variable"),
        ("struct e {} *a, *b; long f(void) { return a - b; }", "size 0"),
        ("enum e *p; enum e { A = -1 };", "before it is used"),
        ("enum e : char { A = 200 };", "does not fit"),
        ("union u { int n; }; void f(void) { (union u)1.5; }", "cannot be cast"),
        ("struct s { int n; } s; void f(void) { (struct s)s = s; }", "only a value"),
        ("typedef char c __attribute__((aligned(2))); c a[2];", "multiple of"),
        ("constexpr unsigned char c = 300;", "exactly"),
        ("int f(int n) { constexpr int c = n; return c; }", "not a constant"),
        ("int n = nullptr;", "nullptr_t"),
        ("unsigned _BitInt(7) n;", "`_BitInt` is not supported"),
        ("__attribute__((optimize(\"trapv\"))) void f(void) {}", "trapv"),
    ];
    for (source, words) in cases {
        let message = Folder::with("a.c", source).sic_line("a.c --validate").fails(1);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn pedantic_errors_refuses_each_extension() {
    let lines = [
        "l: goto *&&l;",
        "{ __label__ m; m:; }",
        "switch (n) { case 1 ... 2:; }",
        "n ?: 1;",
        "struct {} a;",
        "int b[0];",
        "enum later *c;",
        "enum { D = 1L << 40 };",
        "(union u)n;",
        "p + 1;",
        "int e[] = {[0] 1};",
        "bool f;",
        "int g = {};",
        "h: int h;",
        "[[maybe_unused]] int i;",
        "auto j = 1;",
        "enum : char { K };",
    ];
    let source =
        format!("union u {{ int n; }}; void f(int n, void *p) {{\n{}\n}}", lines.join("\n"));
    let folder = Folder::with("a.c", source);
    assert_eq!(folder.sic_line("a.c --validate").stderr, "");
    let warnings = folder.sic_line("a.c --validate -pedantic").stderr;
    for (number, line) in (2..).zip(lines) {
        assert!(warnings.contains(&format!("a.c:{number}:")), "{line}\n{warnings}");
    }
    folder.sic_line("a.c --validate -pedantic-errors").fails(1);
}

#[test]
fn an_unknown_attribute_gives_a_warning() {
    let source = "[[other::thing(1)]] int a __attribute__((made_up(x, \"y\")));";
    let ran = Folder::with("a.c", source).sic_line("a.c --validate");
    assert!(ran.stderr.contains("`other::thing`") && ran.stderr.contains("`made_up`"));
    assert_eq!(ran.status, Some(0));
}

#[test]
fn c23_works_by_default_and_with_its_option() {
    let folder = Folder::with("a.c", include_str!("c_syntax/c23.c"));
    let expected = "4 1 1 5 7 1\n1 8 500 0.25 6 51.5\n0 1 120 0\n2 1 4\n";
    assert_eq!(folder.sic_line("run a.c --verify -DOLDER").ok(), format!("{expected}4 7 14\n"));
    assert_eq!(folder.sic_line("interp a.c -std=c23 -pedantic-errors").ok(), expected);
}

#[test]
fn only_the_option_for_c23_breaks_older_programs() {
    let cases = [
        ("typedef int bool;", "keyword"),
        ("int f(); int g(void) { return f(1); }", "0 arguments"),
    ];
    for (source, words) in cases {
        let folder = Folder::with("a.c", source);
        folder.sic_line("a.c --validate").ok();
        assert!(folder.sic_line("a.c --validate -std=gnu23").fails(1).contains(words));
    }
}
