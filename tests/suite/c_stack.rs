//! `setjmp`, `alloca`, variable-length arrays and cleanups, beyond what tests/programs/c runs.

use insta::assert_snapshot;
use sic::testing::Tester;

use crate::support::{Folder, ran};

const LIBRARY: &str = "int printf(const char *, ...), _setjmp(void *);\n";

fn with_main(body: &str) -> Folder {
    Folder::with("a.c", format!("{LIBRARY}int main(int n, char **args) {{ {body} }}"))
}

#[test]
fn every_stage_is_checked_on_a_program_that_allocates_on_the_stack() {
    let folder = with_main(
        r#"int *small = __builtin_alloca(4 * n), large[2500 * n], zeros[n + 1] = {};
        for (int i = 0; i < 3; i++) { int rows[n + i][n]; ((int (*)[n])rows)[i][0] = i; }
        *small = 1, large[0] = 2, large[2499] = 3;
        printf("%d %d %d %d %d %d %d\n", n, n, n, zeros[1], *small, large[0], large[2499]);"#,
    );
    assert_eq!(folder.sic_line("a.c --check --verify"), ran(0, "", ""));
    assert_eq!(folder.sic_line("run a.c --simulate").ok(), "1 1 1 0 1 2 3\n");
}

#[test]
fn a_check_finds_what_is_wrong_or_names_what_it_cannot_run() {
    let cases = [
        ("char *p = __builtin_alloca(n); p[1] = 0;", "offset 1 of an object of 1 byte"),
        ("int a[n][2]; a[1][0] = 0;", "offset 8 of an object of 8 bytes"),
        ("int *p; { int a[n]; p = a; } *p = 0;", "has ended"),
        ("int a[n]; return a[0];", "nothing has written"),
        ("long env[32]; return _setjmp(env);", "the function `_setjmp`"),
        ("return !__builtin_frame_address(0);", "the address of a frame"),
    ];
    for (body, wanted) in cases {
        let said = with_main(body).sic_line("a.c --check").stderr;
        assert!(said.contains(wanted), "{body}\n{said}");
    }
}

#[test]
fn the_unwinder_passes_through_a_dynamic_frame() {
    let source = r#"int backtrace(void **, int), printf(const char *, ...);
        __attribute__((noipa)) int depth(void) { void *frames[64]; return backtrace(frames, 64); }
        __attribute__((noipa)) int through(int n) {
            volatile char *p = __builtin_alloca(n);
            *p = 0;
            return depth() + *p;
        }
        int main(void) { printf("%d", through(9000) - depth()); }"#;
    let folder = Folder::with("a.c", source);
    for pipeline in ["default.ron", "quick.ron"] {
        folder.sic(&["a.c", "--pipeline", pipeline]).ok();
        assert_eq!(folder.run("a").ok(), "1", "{pipeline}");
    }
}

#[test]
fn windows_refuses_what_its_unwind_tables_would_have_to_describe() {
    let folder = with_main("__builtin_alloca(n); _setjmp(0); int a[n];");
    let said = crate::windows::sic(&folder, "a.c -S").fails(1);
    for name in ["`alloca` is", "`_setjmp` is", "variable-length arrays are"] {
        assert!(said.contains(&format!("{name} not supported on Windows")), "{said}");
    }
}

#[test]
fn lower_variable_arrays() {
    let source = "long f(int n, int (*p)[n]) { int a[2][n]; a[1][0] = sizeof a; return ++p - a; }";
    assert_snapshot!(Tester::default().file("test.c").changes("lower-variable-arrays", source));
}

#[test]
fn run_cleanups() {
    let source = "void done(int *); int f(int n) {
        { int a __attribute__((cleanup(done))); if (n) goto out; if (a) return a; } out: return 0; }";
    assert_snapshot!(Tester::default().file("test.c").changes("run-cleanups", source));
}

#[test]
fn variable_lengths_are_refused_where_c_forbids_them() {
    let cases = [
        ("void f(int n) { goto in; int a[n]; in:; }", "jumps into the scope"),
        ("void f(int n) { switch (n) { typedef int (*t)[n]; case 1:; } }", "jumps into the scope"),
        ("void f(int n) { { int a[n]; in:; } int b[n]; goto in; }", "jumps into the scope"),
        ("int n, a[n];", "not constant"),
        ("void f(int n) { static int a[n]; }", "`static` array"),
        ("void f(int n) { extern int (*p)[n]; }", "an `extern`"),
        ("void f(int n) { int a[n] = {1}; }", "only with `{}`"),
        ("void f(int n) { (int[n]){1}; }", "compound literal"),
        ("void f(int n) { int a[n]; static long size = sizeof a; }", "not a constant"),
        ("void f(int n) { int a[n]; static int *p = a; }", "not a constant"),
        ("void f(int a[*][*]) {}", "only in a prototype"),
        ("void f(void) { int a[*]; }", "only in a prototype"),
        ("void g(int); void f(void) { double d __attribute__((cleanup(g))); }", "`double *`"),
    ];
    for (source, wanted) in cases {
        let said = Tester::default().file("test.c").errors("naive.ron", source);
        assert!(said.contains(wanted), "{source}\n{said}");
    }
}

#[test]
fn check_blames_no_pass_for_an_array_that_is_larger_than_the_stack() {
    let source = "int main(void) { int n = 9 << 20; volatile char a[n]; a[0] = 1; return a[0]; }";
    let check = Folder::with("a.c", source).sic_line("a.c -O0 --check");
    assert!(check.stderr.contains("overflows its stack"), "{check:?}");
    assert!(!check.stderr.contains("changed what the program does"), "{check:?}");
}
