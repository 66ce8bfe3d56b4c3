//! Each pragma is honoured, or refused by name, or cannot change a result.

use crate::support::{DIRECT_PIPELINES, Folder, PIPELINES};

#[test]
fn fenv_access_is_honoured_under_every_pipeline() {
    let folder = Folder::with("a.c", include_str!("c_pragmas/fenv_access.c"));
    for pipeline in PIPELINES.into_iter().chain(DIRECT_PIPELINES) {
        let ran = folder.sic_line(&format!("run a.c -lm --verify --pipeline {pipeline}"));
        assert_eq!(ran.status, Some(0), "{pipeline}: {}", ran.stderr);
    }
}

#[test]
fn fenv_access_slows_only_the_functions_in_its_scope() {
    let source = r#"double before(void) { return 1.0 / 4; }
        double block(void) { _Pragma("STDC FENV_ACCESS ON") return 1.0 / 4; }
        double between(void) { return 1.0 / 4; }
        #pragma STDC FENV_ACCESS ON
        void off(void) { _Pragma("STDC FENV_ACCESS OFF") }
        double file(void) { return 1.0 / 4; }
        #pragma STDC FENV_ACCESS DEFAULT
        double after(void) { return 1.0 / 4; }"#;
    let folder = Folder::with("a.c", source);
    let divides = |name: &&str| {
        let line = format!("a.c -S --dump-after leave-ssa --dump-function {name}");
        folder.sic_line(&line).ok().contains("/f")
    };
    let names = ["before", "block", "between", "file", "after"];
    assert_eq!(names.into_iter().filter(divides).collect::<Vec<_>>(), ["block", "file"]);
}

#[test]
fn check_follows_a_program_that_has_fenv_access() {
    let source = "#pragma STDC FENV_ACCESS ON\nint printf(const char *, ...);
        static float half(int n) { return n / 2.0; }
        int main(void) { printf(\"%f %d\", half(3), half(1) < half(2)); }";
    Folder::with("a.c", source).sic_line("a.c --check --pipeline naive.ron").ok();
}

#[test]
fn a_record_is_packed_as_the_pragma_at_its_closing_brace_says() {
    let source = r#"struct late { _Pragma("pack(1)") char c; int n; };
        struct undone { char c; int n; _Pragma("pack()") };
        int main(void) { return 10 * sizeof(struct late) + sizeof(struct undone); }"#;
    let folder = Folder::with("a.c", source);
    folder.gcc("a.c -o theirs");
    assert_eq!([folder.sic_line("run a.c").status, folder.run("theirs").status], [Some(58); 2]);
}

#[test]
fn gcc_optimize_takes_back_what_c_lets_a_compiler_assume() {
    let source = r#"int printf(const char *, ...);
        #pragma GCC optimize("O3,unroll-loops", "-fwrapv")
        #pragma GCC optimize "no-strict-aliasing"
        int pun(int *a, float *b) { *a = 1; *b = 0; return *a; }
        long widen(int n) { long sum = 0; for (int i = n; i != n + 2; i++) sum += i; return sum; }
        int (*volatile punning)(int *, float *) = pun;
        long (*volatile widening)(int) = widen;
        int main(void) { int cell; printf("%d %ld", punning(&cell, (void *)&cell), widening(2147483647)); }"#;
    assert_eq!(Folder::with("a.c", source).sic_line("run a.c").ok(), "0 -1");
}

#[test]
fn a_pragma_that_would_change_the_meaning_is_refused_by_name() {
    let cases = [
        ("STDC FENV_ROUND FE_UPWARD", "FENV_ROUND"),
        ("STDC FENV_ACCESS on", "takes `ON`"),
        ("STDC FLOAT_CONST_DECIMAL64 ON", "DECIMAL64"),
        ("GCC optimize(\"O2\", \"trapv\")", "`trapv`"),
        ("GCC optimize(\"-fpack-struct=2\")", "`pack-struct`"),
        ("GCC target(\"fpmath=387\")", "387"),
        ("clang attribute push", "`#pragma clang attribute`"),
        ("ms_struct on", "ms_struct"),
        ("pack(3)", "pack"),
    ];
    for (pragma, words) in cases {
        let folder = Folder::with("a.c", format!("int n;\n#pragma {pragma}\n"));
        let message = folder.sic_line("a.c --validate").fails(1);
        assert!(message.lines().next().unwrap().contains(words), "{message}");
        assert!(message.contains("a.c:2:1"), "{message}");
    }
}

#[test]
fn the_other_pragmas_leave_the_result_as_it_is() {
    let source = r#"#define N 1
        #pragma push_macro("N")
        #undef N
        #pragma pop_macro("N")
        #pragma STDC FP_CONTRACT ON
        #pragma STDC FENV_ROUND FE_DYNAMIC
        #pragma GCC target("avx2")
        #pragma GCC visibility push(default)
        #pragma region unknown
        int main(void) {
            int sum = 0;
            #pragma omp parallel for reduction(+: sum)
            #pragma GCC unroll 2
            for (int i = 0; i < 5; i++) sum += N;
            return sum;
        }"#;
    assert_eq!(Folder::with("a.c", source).sic_line("run a.c").status, Some(5));
}
