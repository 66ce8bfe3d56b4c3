//! With `-g`, gdb prints variables and their types.

use crate::debug::{OPTIMISED, UNOPTIMISED, gdb};
use crate::support::{Folder, Ran};

const C: &str = include_str!("debug/variables.c");
const SI: &str = include_str!("debug/variables.si");
const OTHER: &str = "static int count = 2;\nstruct pair { char only; } mine = {'m'};\n\
    int elsewhere = 3;\nint other(int n) { return n + count++; }\n";

fn c_folder() -> Folder {
    let folder = Folder::with("a.c", C);
    folder.write("other.c", OTHER);
    folder
}

/// The command that stops at the line of `source` which ends with this comment.
fn break_at(source: &str, comment: &str) -> String {
    let line = source.lines().position(|line| line.ends_with(&format!("// {comment}")));
    format!("tbreak {}", line.unwrap() + 1)
}

/// What gdb prints for `commands`, with `0x` for every address but null, and without the lines that
/// tell where it has stopped. The program's tables must be well formed too.
fn session(folder: &Folder, commands: &str) -> String {
    let tables = Ran::of(folder.command("readelf").args(["--debug-dump", "a"]));
    assert_eq!(tables.stderr, "");
    let mut output = String::new();
    for line in gdb(folder, "a", &commands.split("; ").collect::<Vec<_>>()).lines() {
        let is_value = line.contains(" = ") && !line.starts_with(|c: char| c.is_ascii_digit());
        if is_value || line.starts_with(['#', ' ', '}']) || line.starts_with("No symbol") {
            let mut pieces = line.split("0x");
            output += pieces.next().unwrap();
            for piece in pieces {
                let rest = piece.trim_start_matches(|c: char| c.is_ascii_hexdigit());
                output += if &piece[..piece.len() - rest.len()] == "0" { "0x0" } else { "0x" };
                output += rest;
            }
            output += "\n";
        }
    }
    // Only the encoder gives a string's symbol the size by which gdb names it.
    output.replace("0x in ", "").replace(" <__string.1>", "").replace(" <str.si_main>", "")
}

/// The one answer that both unoptimised pipelines give.
fn unoptimised_session(folder: &Folder, files: &str, commands: &str) -> String {
    let [naive, quick] = UNOPTIMISED.map(|pipeline| {
        folder.sic_line(&format!("-g --verify --pipeline {pipeline} {files} -o a")).ok();
        session(folder, commands)
    });
    assert_eq!(naive, quick);
    naive
}

#[test]
fn gdb_prints_changes_and_watches_the_variables_of_c() {
    let [inner, in_loop, end] = ["inner", "loop", "end"].map(|it| break_at(C, it));
    let commands = format!(
        "{inner}; {in_loop}; {end}; break scale; break sum; break other; run; \
        print x; print calls; print *p->next; print name; print colour; print BLUE; print flags; \
        ptype flags; ptype struct node; whatis p; whatis call; whatis aligned; print aligned; \
        print unused; print table[1]; continue; print x; set var x = 20; continue; \
        bt; info args; whatis pair.count; watch small; continue; up; print first.value; down; \
        delete 7; finish; continue; bt 1; continue; print count; print mine; print 'a.c'::count; \
        print elsewhere; finish; continue; print scaled; print x; print calls"
    );
    insta::assert_snapshot!(unoptimised_session(&c_folder(), "a.c other.c", &commands));
}

#[test]
fn gdb_prints_the_variables_of_si_after_collections() {
    let [churned, closure, in_loop] = ["churned", "closure", "loop"].map(|it| break_at(SI, it));
    let commands = format!(
        "break churn; {churned}; {closure}; {in_loop}; break sic_fail; run; bt; print *node; \
        continue; print node.name; print node.values[1]; up; info locals; whatis grid; \
        print grid[0][1]; ptype node; print total; print title; down; finish; continue; \
        info locals; set var start = 50; finish; continue; print t; print word; print *next; \
        continue; up; print t; print word"
    );
    insta::assert_snapshot!(unoptimised_session(&Folder::with("a.si", SI), "a.si", &commands));
}

#[test]
fn gdb_prints_the_types_that_later_passes_rewrite() {
    let source = "#define ADD(name) int name(int a, int b) { return a + b; }\nADD(add)\n\
        _Thread_local int own = 4;\n\
        long double half(int n, int m, int rows[n][m], long double x) {\n\
        char word[m]; word[0] = word[1] = word[2] = 'w';\n\
        return x / 2;\n}\n\
        int main(int n, char **words) {\n\
        __int128 wide = (__int128)-3 << 70; _Atomic int shared = add(2, 3); int grid[n + 1][n + 2];\n\
        for (int i = 0; i < 6; i++) grid[i / 3][i % 3] = i;\n\
        half(2, 3, grid, 2.5L);\n}";
    let commands = "break add; break 6; run; bt 1; continue; print *rows@2; print word; print x; \
        print own; finish; print wide; print shared; whatis shared; print grid; print sizeof grid";
    insta::assert_snapshot!(unoptimised_session(&Folder::with("a.c", source), "a.c", commands));
}

#[test]
fn an_empty_string_does_not_show_the_bytes_after_it() {
    let source = "fn main(): int {\nlet empty = \"\";\nlet other = \"x\";\nreturn 0;\n}";
    let output =
        unoptimised_session(&Folder::with("a.si", source), "a.si", "break 4; run; p empty");
    assert!(output.ends_with(" \"\"\n"), "{output}");
}

#[test]
fn objects_that_are_compiled_apart_keep_their_own_variables() {
    let folder = c_folder();
    folder.sic_line("-g -O0 -c a.c").ok();
    folder.sic_line("-g --pipeline quick.ron -c other.c").ok();
    folder.write("weak.c", "__attribute__((weak)) int elsewhere = 1;");
    folder.sic_line("-g -O0 weak.c a.o other.o -o a").ok();
    let commands = "break other; run; print n; print count; up; print count; print elsewhere";
    let output = session(&folder, commands);
    assert!(
        output.contains("$1 = 3\n$2 = 2\n") && output.contains("$3 = 11\n$4 = 3\n"),
        "{output}"
    );
}

#[test]
fn optimised_code_shows_its_globals_and_no_wrong_local() {
    let source = "int x = 5;\nlong total[2];\nint puts(const char *);\n\
        __attribute__((noinline)) int f(int x) {\ntotal[1] = x;\nputs(\"\");\nreturn x + 1;\n}\n\
        int main(int n, char **words) { return f(n + 8); }";
    let folder = Folder::with("a.c", source);
    // The last pipeline would keep the variables, if the optimiser had not changed the code first.
    let late = r#"Pipeline(steps: [FrontEnds, Include("optimise.ron"), Pass("keep-variables"),
        Pass("lower-checks"), Include("x86-naive.ron"), Include("link.ron")])"#;
    folder.write("late.ron", late);
    for pipeline in OPTIMISED.into_iter().chain(["late.ron"]) {
        folder.sic_line(&format!("-g --pipeline {pipeline} a.c")).ok();
        let output = session(&folder, "break 6; run; print x; print ::x; print total; finish");
        let expected = "$1 = <optimized out>\n$2 = 5\n$3 = {0, 9}\nValue returned is $4 = 10\n";
        assert_eq!(output, expected, "{pipeline}");
    }
}

#[test]
fn the_description_survives_dumps_and_outside_passes() {
    let folder = Folder::with("a.c", OTHER.to_owned() + "int main(void) { return other(4); }");
    folder.sic_line("-g --pipeline quick.ron a.c -o whole").ok();
    for (pass, format) in [("check-types", "ron"), ("lower-to-tac", "json"), ("lower-calls", "ron")]
    {
        let dump = format!("--dump-after {pass} --dump-format {format} --dump-dir {pass}");
        let outside = format!("--insert-after {pass}=cat");
        folder.sic_line(&format!("-g --pipeline quick.ron a.c {dump} {outside}")).ok();
        folder.sic_line(&format!("{pass}/{} -o resumed", folder.list(pass)[0])).ok();
        assert!(folder.read("whole") == folder.read("a"), "{pass}");
        assert!(folder.read("whole") == folder.read("resumed"), "{pass}");
    }
}

#[test]
fn keeping_variables_changes_no_behaviour() {
    let source = "int f(signed char c, int n) { while (n) { c += 100; n--; } return c; }\n\
        int main(void) { return f(1, 2) != -55; }";
    let folder = Folder::with("a.c", source);
    let dump = "--dump-after keep-variables --dump-function f";
    insta::assert_snapshot!(folder.sic_line(&format!("-g -O0 --check a.c {dump}")).ok());
    folder.run("a").ok();
}
