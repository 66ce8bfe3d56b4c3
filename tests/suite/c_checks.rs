//! `--check` and `sic interp` on C, and the options that C compilers have.

use std::fs;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::support::{Folder, ran, repository};

const LIBRARY: &str =
    "int printf(const char *, ...); void *malloc(unsigned long), free(void *), abort(void);
char *strcpy(char *, const char *), *getenv(const char *);\n";

fn with_main(body: &str) -> Folder {
    let helper = "int *gone(void) { int n = 1, *p = &n; return p; }";
    Folder::with("a.c", format!("{LIBRARY}{helper}\nint main(void) {{ {body} }}"))
}

#[test]
fn the_modelled_library_prints_what_the_real_one_does() {
    let path = repository("tests/programs/c/modelled.c");
    let folder = Folder::with("a.c", fs::read(&path).unwrap());
    let expected = fs::read_to_string(path.with_extension("out")).unwrap();
    for stage in ["lower-to-tac", "patch-instructions"] {
        assert_eq!(folder.sic(&["interp", "a.c", "--after", stage]).ok(), expected, "{stage}");
    }
}

#[test]
fn undefined_behaviour_is_reported_at_its_place_and_blames_no_pass() {
    let cases = [
        ("int a[2] = {0}, i = 2; return a[i];", "offset 8 of an object of 8 bytes"),
        ("static int a[2], b[2]; int i = -1; return a[0] + b[i];", "offset -4"),
        ("int *p = 0; return *p;", "null pointer"),
        ("int *p = malloc(4); free(p); *p = 1;", "has been freed"),
        ("int *p = malloc(4); free(p); free(p);", "twice"),
        ("return *gone();", "has returned"),
        ("int *p = malloc(4); if (*p) return 1;", "nothing has written"),
        ("int zero = 0; return 1 / zero;", "divides 1 by 0"),
        ("int n = 2147483647; return n + 1 < n;", "overflows"),
        ("double x = 1e10; return x;", "cannot hold"),
        ("char *p = \"a\"; *p = 0;", "read-only"),
        ("char a[2]; strcpy(a, \"ab\");", "offset 2 of an object of 2 bytes"),
        ("printf(\"%f\", 1);", "an i32 for an f64"),
        ("void *v = malloc(4); float *f = v; int *p = v; *f = 1; return *p;", "as one type"),
        (
            "struct s { int a, b; } *p = malloc(16), *q = (void *)&p->b; p->b = 1; return q->a;",
            "a member at another offset",
        ),
        ("int a, b; return &a < &b;", "pointers to different objects"),
        ("char *p = malloc(1), *q = malloc(1); return p - q > 0;", "pointers to different objects"),
        ("char *p = malloc(1); free(p); if (p == malloc(1)) return 1;", "has been freed"),
        ("int n; return gone() == &n;", "lifetime has ended"),
        ("int *p; { int n = 1; p = &n; } return *p;", "block or expression has ended"),
        ("int *p; { int n = 1; p = &n; goto out; } out: return *p;", "has ended"),
        ("int *p = 0; for (;;) { int n = 1; if (p) return *p; p = &n; }", "has ended"),
        ("int *p; if (1) p = (int[]){1}; return *p;", "has ended"),
        ("int n; return n + 1;", "nothing has written"),
        ("for (int i = 0;; i++) { int n; if (i) return n; n = 1; }", "nothing has written"),
        ("int n = 32; return 1 << n;", "32 bits by 32"),
        ("long n = 1; n >>= -1;", "64 bits by -1"),
        ("struct { int a[2], b; } s = {0}; int i = 2; return s.a[i];", "offset 8 of an array of 8"),
        ("int m[2][3] = {0}; m[1][-1] = 1;", "offset -4 of an array of 12 bytes"),
        ("int i = 0; i = i++;", "unsequenced"),
        ("int a[2], i = 0; a[i] = i++;", "unsequenced"),
    ];
    cases.par_iter().for_each(|(body, words)| {
        for command in ["interp a.c", "a.c --check"] {
            let message = with_main(body).sic_line(command).fails(1);
            let says = ["undefined behaviour", words, "a.c:4:"].map(|part| message.contains(part));
            assert_eq!(says, [true; 3], "{body}\n{message}");
        }
    });
}

#[test]
fn undefined_behaviour_is_found_in_any_file_of_a_program() {
    let folder = with_main("int before(int *, int *), a, b; return before(&a, &b);");
    folder.write("b.c", "int before(int *p, int *q) { return p < q; }");
    let message = folder.sic_line("a.c b.c --check").fails(1);
    assert!(message.contains("different objects") && message.contains("b.c:1:"), "{message}");
}

#[test]
fn what_is_only_near_undefined_behaviour_raises_no_alarm() {
    let body = r#"struct { int a[2], b; } s = {{1, 2}, 3};
        struct text { int length; char bytes[1]; } *text = malloc(16);
        int other[2], *end = &s.a[2], i = 0, unset, total = 0;
        for (int *p = s.a; p < end; p++) total += *p + (end - p);
        total += (end == other + 1) + ((unsigned long)end - (unsigned long)other == 1);
        text->bytes[9] = 1;
        total += text->bytes[9];
        free(text);
        total += text != 0;
        (void)unset;
        for (int n = 40; n > 29; n--) total += n < 32 ? 1u << n > 0 : 0;
        i = (i++, i) + 0, i = i++ ? i : 0, i = printf("%d ", i++), total += i++ && i++;
        { int kept = 1, *p = &kept; again: if ((*p)++ < 3) { int n = *p; total += n; goto again; } }
        printf("%d", total);"#;
    let folder = with_main(body);
    assert_eq!(folder.sic_line("interp a.c").ok(), "2 16");
    folder.sic_line("a.c --check").ok();
}

#[test]
fn no_pass_is_blamed_for_where_objects_happen_to_lie() {
    let bodies = [
        "int a[4], b[4]; return a + 4 == b || b + 4 == a;",
        "unsigned long a, b; { int n[9]; a = (long)n; } { int n[9]; b = (long)n; } return a == b;",
    ];
    for body in bodies {
        let message = with_main(body).sic_line("a.c --check --pipeline quick.ron").fails(1);
        assert!(message.contains("depends on the addresses"), "{message}");
    }
}

#[test]
fn copying_padding_and_aborting_raise_no_alarm() {
    let body = "struct { char c; int bits : 3; long n; } a, b; a.bits = 2; b = a;
        printf(\"%d\", b.bits); if (b.bits == 2) abort();";
    let folder = with_main(body);
    folder.sic_line("a.c --check").ok();
    assert_eq!(folder.sic_line("interp a.c"), ran(134, "2", ""));
}

#[test]
fn a_check_says_what_it_could_not_judge() {
    let cases = [
        ("return !getenv(\"HOME\");", "the function `getenv`"),
        ("extern char **environ; return !environ;", "the data `environ`"),
        ("int n; printf(\"%p\", (void *)&n);", "depends on the addresses"),
        (
            "char a[8], b[8]; long x = (long)a, y = (long)b; return x + 8 == y || y + 8 == x;",
            "addresses",
        ),
        (
            "char a[8], b[8]; long d = (long)a - (long)b; return d > -64 && d < 64;",
            "depends on the addresses",
        ),
    ];
    for (body, words) in cases {
        let message = with_main(body).sic_line("a.c --check --pipeline naive.ron").fails(1);
        assert!(message.contains("inconclusive") && message.contains(words), "{message}");
    }
}

#[test]
fn no_pass_is_blamed_when_the_real_library_calls_the_programs_own_malloc() {
    let source =
        "char *strdup(const char *); static _Alignas(16) char pool[9000]; static long used;
        void *malloc(unsigned long n) { used += (n + 15) & ~15ul; return pool + 9000 - used; }
        int main(void) { strdup(\"x\"); return used > 0; }";
    let message = Folder::with("a.c", source).sic_line("a.c --check -O0").fails(1);
    assert!(message.contains("inconclusive") && message.contains("own `malloc`"), "{message}");
}

#[test]
fn a_pass_that_brings_undefined_behaviour_is_blamed() {
    let folder = with_main("int one = 1; return 5 / (one ^ 0);");
    let message =
        folder.sic(&["a.c", "--check", "--insert-after", "enter-ssa=sed s/Xor/And/"]).fails(3);
    assert!(
        message.contains("changed what the program does") && message.contains("divides 5 by 0"),
        "{message}"
    );
}

#[test]
fn a_makefiles_options_work_on_several_files() {
    let folder = Folder::with("a.c", "#include \"f.h\"\nint main(void) { return f() + N; }");
    folder.write("include/f.h", "int f(void);");
    folder.write("b.c", "#ifdef GONE\n#error\n#endif\nint f(void) { return N; }");
    let options = "-O2 -Wall -w -pedantic -std=c17 -Iinclude -UN -DN=3 -DGONE -UGONE";
    folder.sic_line(&format!("-c a.c b.c {options}")).ok();
    for files in ["a.o b.o", "a.c b.c", "b.o a.c"] {
        folder.sic_line(&format!("{files} {options} -o both -lm")).ok();
        assert_eq!(folder.run("both"), ran(6, "", ""));
    }
    assert!(folder.sic_line("-c a.c b.c -o x.o").fails(2).contains("several"));
}

#[test]
fn a_stop_runs_only_the_passes_before_it_and_writes_nothing() {
    let folder = Folder::with("a.c", "int main(void) { return x; }");
    folder.sic_line("a.c --parse").ok();
    folder.sic_line("a.c --validate").fails(1);
    assert!(folder.sic_line("a.c --stop-at prase").fails(2).contains("`parse`"));
    folder.write("a.c", "int f(void) { return 1; }");
    folder.sic_line("a.c --codegen").ok();
    assert_eq!(folder.list("."), ["a.c"]);
}

#[test]
fn the_model_and_the_real_program_agree_on_its_name_and_on_errors_of_mathematics() {
    let source = r#"#include <errno.h>
        #include <math.h>
        #include <stdio.h>
        int main(int argc, char **argv, char **envp) {
            double zero = argc - 1, pole = log(zero);
            printf("%s %d %f %d %f\n", argv[0], !envp[0], pole, errno, fmax(-zero, zero));
        }"#;
    Folder::with("a.c", source).sic_line("a.c --check -lm --pipeline naive.ron").ok();
}
