//! What the back end makes of the parts of `tac` that only C uses.

use insta::assert_snapshot;
use sic::testing::Tester;

use crate::support::{Folder, PIPELINES};

fn after(passes: &str, source: &str) -> String {
    Tester::default().file("test.c").after(passes, source)
}

fn changes(passes: &str, source: &str) -> String {
    Tester::default().file("test.c").changes(passes, source)
}

const ALLOCATE: &str = "lower-calls(frame_pointer: false); allocate-registers; skip-empty-blocks";

const INTERPRETER: &str = "int run(unsigned char *code) {
    for (int x = 0;;) switch (*code++) {
        case 0: x += 3; break;
        case 1: x *= 7; break;
        case 2: x ^= 5; break;
        case 3: return x;
        default: x = 0;
    }
}";

#[test]
fn a_nan_is_neither_less_nor_equal() {
    let source = "int f(double a, float b) { return a < b ? 2 : a == 0.5; }";
    assert_snapshot!(after("select-instructions", source));
}

#[test]
fn a_subtraction_stands_for_a_test_of_the_sign_but_not_of_more() {
    let source =
        "int f(int a, int b) { return a - b < 0; } int g(int a, int b) { return a - b <= 0; }";
    assert_snapshot!(changes(&format!("{ALLOCATE}; apply-peepholes; reuse-flags"), source));
}

#[test]
fn an_object_is_addressed_from_the_frame() {
    let source = "void fill(unsigned *);
    unsigned f(long i) { unsigned a[4]; fill(a); return a[i]; }";
    assert_snapshot!(after("mark-tail-calls", source));
}

#[test]
fn a_small_struct_travels_in_two_kinds_of_register_and_a_large_one_in_memory() {
    let source = "struct small { double d; char c[3]; };
    struct large { long a, b, c; };
    struct large g(struct small, struct large, ...);
    long f(struct small *s, struct large *l) { return g(*s, *l, 1.5).c; }";
    assert_snapshot!(changes("lower-calls", source));
}

#[test]
fn each_case_of_an_interpreter_gets_its_own_dispatch() {
    assert_snapshot!(changes(&format!("{ALLOCATE}; duplicate-dispatch"), INTERPRETER));
}

#[test]
fn tables_large_frames_and_pointers_into_frames_run_the_same_after_every_pass() {
    let source = format!(
        r#"#include <stdio.h>
        {INTERPRETER}
        static int last(int *items, int n) {{ int noise[50] = {{0}}; return items[n] + noise[n % 50]; }}
        int (*volatile through)(int *, int) = last;
        int kept(void) {{ int items[5000]; items[4999] = 8; return through(items, 4999); }}
        int aligned(void) {{ _Alignas(16) char c; char *volatile p = &c; return (long)p % 16 == 0; }}
        int main(void) {{
            unsigned char code[] = {{0, 9, 0, 1, 2, 1, 3}};
            fprintf(stdout, "%d %d %d %.2f\n", run(code), kept(), aligned(), code[1] / 4.0f);
        }}"#
    );
    let folder = Folder::with("test.c", source);
    for pipeline in PIPELINES {
        let ran = folder.sic_line(&format!("test.c --check --pipeline {pipeline}"));
        assert_eq!((ran.status, &*ran.stderr), (Some(0), ""));
        assert_eq!(folder.run("test").ok(), "112 8 1 2.25\n");
        folder.sic_line(&format!("test.c -S --pipeline {pipeline}")).ok();
        assert!(
            folder.sic_line("sim test.asm --check-convention").ok().starts_with("112 8 1 2.25\n")
        );
    }
}

#[test]
fn an_arm_that_would_jump_to_the_end_of_its_loop_gets_a_copy_of_that() {
    let source = "int f(int *p, int *end, int sum) {
        do if (*p > 9) sum += 3; else sum ^= 5; while (++p < end);
        return sum;
    }";
    assert_snapshot!(changes(&format!("{ALLOCATE}; lay-out-blocks; duplicate-tails"), source));
}

#[test]
fn the_header_s_bsearch_is_inlined_unless_the_program_has_its_own() {
    let start = "#include <stdio.h>
    #include <stdlib.h>
    static int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    int all[] = {2, 3, 5, 7, 11};
    int main(void) {
        int *found = bsearch(&(int){7}, all, 5, sizeof *all, order);
        printf(\"%d\", found ? (int)(found - all) : -1);
    }\n";
    let own = "void *bsearch(const void *key, const void *base, size_t count, size_t size,
        int (*order)(const void *, const void *)) { return 0; }";
    for (source, printed) in [(start.to_owned(), "3"), (format!("{start}{own}"), "-1")] {
        let folder = Folder::with("find.c", &source);
        assert_eq!(folder.sic_line("run find.c --pipeline direct.ron --check").ok(), printed);
    }
    let folder = Folder::with("find.c", start);
    assert!(!folder.sic_line("find.c -S -o -").ok().contains("call bsearch"));
}

#[test]
fn a_byte_is_extended_as_it_is_loaded_whatever_its_type_in_memory() {
    let source = "int f(char *p, unsigned char *q, int *r) {
        return (unsigned char)*p + (signed char)*q + (*r & 0xFFFF);
    }";
    assert_snapshot!(after("select-instructions", source));
}
