//! What the C front end warns of, and the options that choose.

use insta::assert_snapshot;
use sic::framework::{Context, Diagnostic, Pos};

use crate::support::Folder;

/// The exit status of checking `source`, and the first line of each message.
fn outcome(source: &str, options: &str) -> (i32, Vec<String>) {
    let ran = Folder::with("a.c", source).sic_line(&format!("a.c --validate --verify {options}"));
    let is_title = |line: &&str| line.starts_with("warning") || line.starts_with("error");
    (ran.status.unwrap(), ran.stderr.lines().filter(is_title).map(str::to_owned).collect())
}

/// The same in short: the severity and the tag of each message.
fn tags(source: &str, options: &str) -> String {
    let (status, titles) = outcome(source, options);
    assert_eq!(status == 1, titles.iter().any(|title| title.starts_with("error")), "{titles:?}");
    let short = |title: &String| {
        let tag = title.rfind(" [-W").map_or("", |start| &title[start..]);
        format!("{}{tag}", title.split(':').next().unwrap())
    };
    titles.iter().map(short).collect::<Vec<_>>().join(", ")
}

#[test]
fn warnings_come_once_each_in_source_order_and_not_from_a_side_build() {
    let cx = Context::default();
    for (place, text) in [(9, "late"), (2, "early"), (9, "late")] {
        cx.warn(Diagnostic::warning(text).label(Pos(place).into(), ""));
    }
    cx.fork().warn(Diagnostic::warning("aside"));
    let messages: Vec<String> = cx.warnings.take().into_iter().map(|it| it.message).collect();
    assert_eq!(messages, ["early", "late"]);
    assert_eq!(cx.error_count(), 0);
}

#[test]
fn only_so_many_warnings_are_shown() {
    let source = format!("void f(char *p) {{\n{}}}", "p = (const char *)p;\n".repeat(510));
    let ran = Folder::with("a.c", source).sic_line("a.c -fsyntax-only");
    assert_eq!(ran.stderr.matches("warning:").count(), 500);
    assert!(ran.stderr.contains("Only the first 500 of 510 warnings are shown."));
}

#[test]
fn a_warning_is_shown_once_whether_the_build_is_checked_or_fails() {
    let source = "int main(void) { const int n = 3; int *p = &n; return *p - 3; }\n";
    let folder = Folder::with("a.c", source);
    let ran = folder.sic_line("a.c --check");
    assert_eq!(ran.status, Some(0));
    assert_snapshot!(ran.stderr);
    let failing = format!("{source}int wrong = main.x;");
    for options in ["", "--check"] {
        assert_eq!(tags(&failing, options), "warning [-Wdiscarded-qualifiers], error");
    }
    assert_eq!(folder.sic_line("interp a.c").stderr, ran.stderr);
}

#[test]
fn options_choose_between_silence_a_warning_and_an_error() {
    let sign = "unsigned char *s = \"x\";";
    let implicit = "int f(void) { return g(); }";
    let mixed = "int n; long *p = &n;";
    let nested = "char **s; void f(const char **t) { t = s; }";
    for (source, options, expected) in [
        (sign, "-Werror -Wno-such-warning", ""),
        (sign, "-Wall", "warning [-Wpointer-sign]"),
        (sign, "-pedantic", "warning [-Wpointer-sign]"),
        (sign, "-Wno-pointer-sign -Wall", ""),
        (sign, "-Wall -Werror", "error [-Werror=pointer-sign]"),
        (sign, "-Wall -Werror -Wno-error", "warning [-Wpointer-sign]"),
        (sign, "-Wall -Wno-error=pointer-sign -Werror", "warning [-Wpointer-sign]"),
        (sign, "-Werror=pointer-sign", "error [-Werror=pointer-sign]"),
        (sign, "-w -Wall -Werror", ""),
        (sign, "-pedantic-errors", "error"),
        (mixed, "-w", "error [-Wincompatible-pointer-types]"),
        (mixed, "-fpermissive", "warning [-Wincompatible-pointer-types]"),
        (mixed, "-std=gnu89", "warning [-Wincompatible-pointer-types]"),
        (mixed, "-Wno-error=incompatible-pointer-types", "warning [-Wincompatible-pointer-types]"),
        (mixed, "-Wno-incompatible-pointer-types", ""),
        (nested, "", "warning [-Wincompatible-pointer-types]"),
        (implicit, "", "error [-Wimplicit-function-declaration]"),
        (implicit, "-std=c89 -pedantic-errors", ""),
    ] {
        assert_eq!(tags(source, options), expected, "{source} with {options}");
    }
}

#[test]
fn the_source_can_change_the_options_for_a_part_of_itself() {
    let source = r#"
        #include <assert.h>
        #pragma GCC diagnostic push
        #pragma GCC diagnostic ignored "-Wpointer-sign"
        unsigned char *quiet = "x";
        #pragma GCC diagnostic pop
        unsigned char *loud = "x";
        void f(void) { assert(loud); }
        __extension__ void *excused = f;
        void *code = f;
        #pragma GCC diagnostic error "-Wmultichar"
        #pragma GCC diagnostic error "-Wpointer-sign"
        unsigned char *fatal = "x";
    "#;
    assert_eq!(
        tags(source, "-pedantic"),
        "warning [-Wpointer-sign], warning [-Wpedantic], error [-Werror=pointer-sign]"
    );
}

#[test]
fn the_preprocessor_warns_too() {
    let source = "#warning look here\n#define N 1\n#define N 2\nint n = N;\n";
    let expected = ["warning: #warning look here [-Wcpp]", "warning: \"N\" redefined"];
    assert_eq!(outcome(source, ""), (0, expected.map(str::to_owned).to_vec()));
    assert_eq!(tags(source, "-Wno-cpp -Werror"), "error [-Werror]");
}

#[test]
fn what_gcc_14_made_errors_compiles_when_it_is_permitted() {
    let source = r#"
        static count = 2;
        int declared(a, b);
        struct pair { int a, b; } nothing() { return; }
        twice(n) { if (n) return n * 2; return; }
        void drop(int *n) { return ++*n; }
        main() {
            char *text = malloc(8);
            long address = text;
            int *wrong = text;
            strcpy(address, "abc");
            nothing(), twice(0), drop(&count), later(wrong);
            printf("%d %g %d %s\n", twice(count), sqrt(16), (int)strlen(text), count ? text : 1);
            return 0;
        }
        void later(char *text) { puts(text); }
    "#;
    let ran = Folder::with("a.c", source).sic_line("run a.c --verify -fpermissive -w -lm");
    assert_eq!(ran.ok(), "abc\n6 4 3 abc\n");
    let mut found: Vec<String> =
        tags(source, "-fpermissive").split(", ").map(String::from).collect();
    found.sort();
    found.dedup();
    let names = "declaration-missing-parameter-type implicit-function-declaration implicit-int \
                 incompatible-pointer-types int-conversion return-mismatch";
    assert_eq!(found, names.split(' ').map(|it| format!("warning [-W{it}]")).collect::<Vec<_>>());
}

/// Checks that `-Wall` warns of just the lines that end with `// !`, and that nothing is said
/// without it. It returns the messages.
fn marked_lines_are_warned_of(source: &str) -> String {
    let folder = Folder::with("a.c", source);
    assert_eq!(folder.sic_line("a.c --validate").stderr, "");
    let messages = folder.sic_line("a.c --validate -Wall -Wextra -pedantic").stderr;
    let places = messages.lines().filter_map(|line| line.split_once("--> a.c:"));
    let lines: Vec<usize> =
        places.map(|(_, place)| place.split(':').next().unwrap().parse().unwrap()).collect();
    let marked = source.lines().enumerate().filter(|(_, line)| line.ends_with("// !"));
    assert_eq!(lines, marked.map(|(index, _)| index + 1).collect::<Vec<_>>(), "{messages}");
    messages
}

fn first(messages: &str) -> &str {
    messages.split("\n\n").next().unwrap()
}

#[test]
fn a_missing_return() {
    let messages = marked_lines_are_warned_of(
        r#"#include <assert.h>
        _Noreturn void die(void); void stop(void) __attribute__((noreturn)); void exit(int);
        int sign(int n) { if (n > 0) return 1; if (n < 0) return -1; } // !
        int breaks(int n) { for (;;) if (n--) break; } // !
        int no_default(int n) { switch (n) { case 0: return 1; } } // !
        int jumps(int n) { if (n) goto out; return 0; out: ; } // !
        int may_pass(int n) { assert(n); } // !
        int dies(int n) { if (n > 1) die(); else if (n) stop(); else exit(1); }
        int endless(int n) { while (1) if (n++) return n; }
        int once(int n) { do { return n; } while (0); }
        int cases(int n) { switch (n) { case 0: return 1; default: return 2; } }
        int both(_Bool b) { switch (b) { case 0: return 1; case 1: return 2; } }
        int asserts(int n) { if (n) return n; assert(n && !"reached"); }
        int back(int n) { again: if (n--) return n; goto again; }
        int constant(void) { if (sizeof(int) == 4) return 1; }
        int unreachable(int n) { if (n) return n; __builtin_unreachable(); }
        _Noreturn void fail(int *); void release(int *);
        int fails(void) { int n __attribute__((cleanup(fail))) = 0; }
        int releases(void) { int n __attribute__((cleanup(release))) = 0; } // !
        int frees(int n) { int a[n]; a[0] = n; release(a); } // !
        int main(void) {}"#,
    );
    assert_snapshot!(first(&messages));
}

#[test]
fn an_uninitialised_variable() {
    let messages = marked_lines_are_warned_of(
        r#"void get(int *); void put(int);
        int sum(int n) { int sum; for (int i = 0; i < n; i++) if (i & 1) sum += i; return sum; } // !
        void tested_first(void) { int n; while (n) get(&n); } // !
        void stores(void) { int *p; *p = 1; } // !
        int late(void) { int n; put(n); n = 1; return n; } // !
        int one_path(int c) { int n; if (c) n = 1; return n; }
        int by_address(void) { int n; get(&n); return n; }
        void carried(void) { int last; for (int i = 0; i < 9; i++) { if (i) put(last); last = i; } }
        void jumps(int c) { int n; goto set; use: put(n); return; set: n = c; goto use; }
        void enters(int c) { int n; goto set; while (c--) { put(n); set: n = c; } }
        int dead(void) { int n; goto end; put(n); end: return 0; }
        int harmless(void) { int a, b = b, c; (void)a; if (0) put(c); return b + sizeof c; }"#,
    );
    assert_snapshot!(first(&messages));
}

#[test]
fn an_unused_variable() {
    let messages = marked_lines_are_warned_of(
        r#"#define GUARD int guard = 0
        typedef int spare __attribute__((unused));
        int f(int n, int parameter) {
            int twice = 2 * n; // !
            static char buffer[8]; // !
            int measured, cast, marked __attribute__((unused));
            struct { int member; } record = { 0 };
            spare s; GUARD;
            (void)cast;
            return sizeof measured + sizeof record;
        }"#,
    );
    assert_snapshot!(first(&messages));
}

#[test]
fn an_assignment_in_a_condition() {
    let messages = marked_lines_are_warned_of(
        r#"#define SET(a, b) (a = b)
        void f(int a, int b) {
            if (a = 0) {} // !
            while ((a) = (b)) {} // !
            for (a = 0; a = b; a = 1) {} // !
            if ((a = b)) {} else if (SET(a, b)) {} else if (a -= 1) {}
            switch (a = b) {}
        }"#,
    );
    assert_snapshot!(first(&messages));
}

#[test]
fn a_wrong_format() {
    let messages = marked_lines_are_warned_of(
        r#"#include <stdio.h>
        void say(int level, const char *, ...) __attribute__((format(printf, 2, 3)));
        void f(int n, long l, double d, float x, char *s, unsigned char *u, short h) {
            printf("%d\n", d); // !
            scanf("%d", n); // !
            sscanf(s, "%f", &d); // !
            say(1, "%5d", l); // !
            printf("%*d", l, n); // !
            printf("%s %s", s); // !
            printf("%d", n, n); // !
            printf("100%!"); // !
            printf("%u %lx %-8.3f %g %s %.*s %c %hd %zu %p %% %m", n, l, d, x, u, n, s, *s, h, sizeof n, s);
            scanf("%*d %3s %[^]%] %lf %f %hd %c%n", s, s, &d, &x, &h, s, &n);
            printf("%2$d %1$s", s, n);
            printf(s, n);
        }"#,
    );
    assert_snapshot!(messages);
}
