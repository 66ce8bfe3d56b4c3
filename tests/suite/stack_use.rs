//! Frames stay small enough for deep recursions: locals share the stack, and inlining adds little.

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::support::{DIRECT_PIPELINES, Folder, PIPELINES};

const LIBRARY: &str = "int printf(const char *, ...), sprintf(char *, const char *, ...);\n";

/// Checks what a C program prints on a stack of 1 MiB, under each of these pipelines.
fn prints(source: &str, pipelines: &[&str], expected: &str) {
    pipelines.par_iter().for_each(|pipeline| {
        let folder = Folder::with("a.c", format!("{LIBRARY}{source}"));
        folder.sic_line(&format!("a.c --verify --pipeline {pipeline}")).ok();
        let ran = folder.shell("ulimit -s 1024 && ./a");
        assert_eq!((ran.status, &*ran.stdout), (Some(0), expected), "{pipeline}\n{source}");
    });
}

/// A recursion of this depth through a `switch` with eight copies of `case`, which must set `t` to 1.
fn walk(declarations: &str, case: &str, depth: u32) -> String {
    let cases: String = (0..8).map(|n| format!("case {n}: {case} break;\n")).collect();
    format!(
        "{declarations}
        long walk(int d) {{
            int t = 0;
            if (!d) return 0;
            switch (d % 8) {{ {cases} }}
            return walk(d - 1) / 2 + t;
        }}
        int main(void) {{ printf(\"%ld\", walk({depth})); }}"
    )
}

const BLOCK: &str = r#"{ char b[1024]; t = sprintf(b, "%d", d % 10); }"#;

#[test]
fn objects_that_never_live_at_once_share_the_stack() {
    let records = "struct big { long n[128]; };
        struct big make(int d) { struct big b = {{1, d}}; return b; }";
    let cases = [
        BLOCK,
        r#"{ t = sprintf((char[1024]){0}, "%d", d % 10); }"#,
        r#"t = ({ char b[1024]; sprintf(b, "%d", d % 10); });"#,
        r#"for (char b[1024]; !t;) t = sprintf(b, "%d", d % 10);"#,
        "if (make(d).n[0]) t = make(d).n[0];",
    ];
    let sources = cases.map(|case| walk(records, case, 700));
    prints(&sources[0], &[PIPELINES, DIRECT_PIPELINES].concat(), "1");
    sources[1..].par_iter().for_each(|source| prints(source, &DIRECT_PIPELINES, "1"));
}

#[test]
fn the_temporaries_of_a_long_function_share_their_slots() {
    let case =
        "{ long a = d * 3L + 1, b = a > 5 ? a - d : a + d, c = (a && b) + (a ^ b) * 0; t = c; }";
    prints(&walk("", &case.repeat(4), 5000), &["naive.ron", "quick.ron"], "1");
}

#[test]
fn inlined_calls_share_the_stack() {
    let source = format!(
        r#"{LIBRARY}static int digits(int n) {{ char b[200]; return sprintf(b, "%d", n); }}
        int main(void) {{ return digits(1) + digits(22) + digits(333); }}"#
    );
    let folder = Folder::with("a.c", source);
    let dump = folder.sic_line("a.c --dump-after select-instructions --dump-function main").ok();
    assert!(dump.contains("locals 200 ") && !dump.contains("digits"), "{dump}");
    assert_eq!(folder.run("a").status, Some(6));
}

#[test]
fn inlining_adds_little_to_the_frame_of_a_recursion() {
    let helpers = r#"struct big { long n[64]; } global;
        __attribute__((noinline)) int take(struct big b) { return b.n[0]; }
        static int large(int d) { char b[250]; return sprintf(b, "%d", d); }
        static int small(int d) { char b[24]; return sprintf(b, "%d", d); }
        static int passes(void) { return take(global); }
        long walk(int), (*volatile pointer)(int) = walk;
        __attribute__((noinline)) long other(int d) { return walk(d) + 1; }"#;
    let small = "t += small(t); ".repeat(40);
    ["walk(d - 1)", "(other(d - 1) - 1)", "pointer(d - 1)"].par_iter().for_each(|recursion| {
        let source = format!(
            r#"{helpers}
            long walk(int d) {{
                int t = 0;
                if (!d) return 0;
                if (d == 1) {{ t += large(d) + passes(); {small} }}
                return {recursion} / 2 + t + 1;
            }}
            int main(void) {{ printf("%ld", walk(8000)); }}"#
        );
        prints(&source, &["direct.ron"], "2");
    });
}

#[test]
fn a_recursion_in_si_does_not_take_on_the_spills_of_its_callees() {
    let values: String = (0..30).map(|n| format!("let v{n} = read_int();\n")).collect();
    let sum: Vec<String> = (0..30).map(|n| format!("v{n}")).collect();
    let source = format!(
        "fn wide(): int {{ {values} return {}; }}
        fn walk(d: int): int {{
            if (d < 0) {{ return wide(); }}
            if (d == 0) {{ return 0; }}
            return walk(d - 1) / 2 + 1;
        }}
        fn main(): int {{ return walk(9); }}",
        sum.join(" + ")
    );
    let folder = Folder::with("a.si", source);
    let dump = folder.sic_line("a.si --dump-after assign-slots --dump-function walk").ok();
    assert!(dump.contains("si_wide") && !dump.contains("local["), "{dump}");
    assert_eq!(folder.run("a").status, Some(1));
}

#[test]
fn lifetimes_survive_an_outside_pass_unless_it_changes_the_accesses() {
    let folder = Folder::with("a.c", format!("{LIBRARY}{}", walk("", BLOCK, 9)));
    folder.write(
        "reverse.py",
        "import json, sys
dump = json.load(sys.stdin)
dump['program']['functions'][0]['blocks'][1:] = dump['program']['functions'][0]['blocks'][:0:-1]
json.dump(dump, sys.stdout)",
    );
    for (command, locals) in [("cat", "locals 1024 "), ("python3 reverse.py", "locals 8192 ")] {
        let pass = format!("lower-to-tac={command}");
        let options = ["--pipeline", "quick.ron", "--dump-after", "select-instructions"];
        let dump = folder.sic(&[&["a.c", "--insert-after", &pass], &options[..]].concat()).ok();
        assert!(dump.contains(locals), "{command}\n{dump}");
        assert_eq!(folder.run("a").ok(), "1");
    }
}
