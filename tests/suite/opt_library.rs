//! What the optimiser knows of calls: from attributes, from C's library, and from their callees.

use crate::support::Folder;

/// The optimised text of the function `f` in a file of C.
fn optimised(source: &str, options: &str) -> String {
    let line = format!("a.c -S --verify --dump-after leave-ssa --dump-function f {options}");
    let text = Folder::with("a.c", source).sic_line(line.trim_end()).ok();
    text[text.find("fn f(").expect("`f` is kept")..].to_owned()
}

/// Runs a program under `--check` and natively. It must print what gcc's build does.
fn assert_like_gcc(source: &str) {
    let folder = Folder::with("a.c", source);
    folder.gcc("-w a.c -o expected");
    folder.sic_line("a.c --check --pipeline direct.ron -o a").ok();
    assert_eq!(folder.run("a").ok(), folder.shell("./expected").ok());
}

#[test]
fn a_pure_call_is_shared_until_a_store_and_a_const_one_across_it() {
    let calls = |attribute: &str| {
        let source = format!(
            "int g(int) __attribute__(({attribute}));
             int f(int x, int *p) {{ *p = g(x) + g(x); return g(x); }}"
        );
        optimised(&source, "").matches("call g(").count()
    };
    assert_eq!(["leaf", "pure", "const"].map(calls), [3, 2, 1]);
}

#[test]
fn the_results_of_two_malloc_like_calls_do_not_alias() {
    let loads = |attribute: &str| {
        let source = format!(
            "void drop(void *); int *make(void) __attribute__(({attribute}));
             int f(void) {{ int *p = make(), *q = make(); *p = 1; *q = 2; return *p; }}"
        );
        let text = optimised(&source, "");
        assert_eq!(text.matches("store").count(), 2, "`make` may keep the addresses\n{text}");
        text.matches("load").count()
    };
    assert_eq!(["malloc", "malloc(drop)"].map(loads), [0, 1]);
}

#[test]
fn a_function_that_writes_only_its_own_array_is_pure() {
    let source = |storage: &str| {
        format!(
            "int printf(const char *, ...);
             __attribute__((noinline)) int g(int n) {{
                 {storage} int a[40] = {{1}};
                 for (int i = 1; i <= n; i++) a[i] += a[i / 2] + i;
                 return a[n];
             }}
             __attribute__((noipa)) int f(int n) {{ return g(n) + g(n); }}
             int main(void) {{ printf(\"%d\\n\", f(9)); }}"
        )
    };
    let calls = |storage| optimised(&source(storage), "").matches("call g(").count();
    assert_eq!(["", "static", "volatile"].map(calls), [1, 2, 2]);
    assert_like_gcc(&source(""));
}

#[test]
fn a_function_is_found_to_be_pure_once_its_callees_are_inlined() {
    let source = "static void swap(int *p, int *q) { int kept = *p; *p = *q; *q = kept; }
        __attribute__((noinline)) int g(int n) { int a[40] = {1}; swap(a, a + n); return a[n / 2]; }
        int f(int n) { return g(n) + g(n); }";
    assert_eq!(optimised(source, "").matches("call g(").count(), 1);
}

const STRINGS: &str = "typedef unsigned long size_t; size_t strlen(const char *);
    int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t),
        memcmp(const void *, const void *, size_t), printf(const char *, ...);";

#[test]
fn a_short_comparison_needs_no_call_unless_built_ins_are_off() {
    let source = format!(
        r#"{STRINGS} int f(char *s, char *t) {{
            return !strcmp(s, "-v") || !strncmp(s, "hello", strlen("he")) || !memcmp(s, t, 12);
        }}"#
    );
    let text = optimised(&source, "");
    assert!(!text.contains("call") && !text.contains("swap-bytes"), "{text}");
    assert_eq!(optimised(&source, "-fno-builtin").matches("call").count(), 4);
}

#[test]
fn a_short_comparison_has_the_sign_that_the_library_gives() {
    assert_like_gcc(&format!(
        r#"{STRINGS}
        #define SHOW(order) printf("%d", ((order) > 0) - ((order) < 0) + 1)
        char *words[] = {{"", "a", "ab", "abc", "b", "a\377", "\200"}};
        char rows[][8] = {{"abcdefg", "abcdefh", "bacdefg", "ab\377defg", "abcd\200fg", "abcdef"}};
        int main(void) {{
            for (int i = 0; i < 7; i++) {{
                char *s = words[i];
                SHOW(strcmp(s, "")), SHOW(strcmp("ab", s)), SHOW(strcmp(s, "a\377"));
                SHOW(strncmp(s, "abc", 2)), SHOW(strncmp(s, "a\0c", 3)), SHOW(strncmp(s, "a", 0));
            }}
            for (int i = 0; i < 6; i++) {{
                char *s = rows[i];
                SHOW(memcmp(s, rows, 2)), SHOW(memcmp(rows, s, 7)), SHOW(memcmp(s, "abcdefg", 8));
            }}
            char start[4];
            start[0] = 'x';
            SHOW(memcmp(start, "abcd", 4));
            printf(" %d\n", (int)strlen("ab\0c"));
        }}"#
    ));
}

#[test]
fn a_constant_divisor_gets_a_copy_of_a_recursive_function() {
    let source = |attribute: &str| {
        format!(
            "int printf(const char *, ...);
             {attribute} int g(int n, int m) {{ return n ? (g(n - 1, m) * 5 + n) % m : 1; }}
             int f(int n) {{ return g(n, 7) * 100 + g(n, 11); }}
             int main(int n, char **v) {{ printf(\"%d %d\\n\", f(9), g(9, n + 12)); }}"
        )
    };
    let text = Folder::with("a.c", source("")).sic_line("a.c -S --dump-after leave-ssa").ok();
    let clones: Vec<_> = text.split("\n\n").filter(|part| part.starts_with("fn g.")).collect();
    assert_eq!(clones.len(), 2, "{text}");
    assert!(clones.iter().all(|it| !it.contains('%') && !it.contains("call g(")), "{text}");
    for attribute in ["__attribute__((noclone))", "__attribute__((weak))"] {
        assert_eq!(optimised(&source(attribute), "").matches("call g(").count(), 2);
    }
    assert_like_gcc(&source(""));
}
