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
fn a_warning_is_shown_once_whether_the_build_is_checked_or_fails() {
    let source = "int main(void) { const int n = 3; int *p = &n; return *p - 3; }\n";
    let folder = Folder::with("a.c", source);
    let ran = folder.sic_line("a.c --check");
    assert_eq!(ran.status, Some(0));
    assert_snapshot!(ran.stderr);
    let failing = format!("{source}int wrong = main.x;");
    assert_eq!(tags(&failing, ""), "warning [-Wdiscarded-qualifiers], error");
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
