//! A program of several source files is one program to dumps, checks, reports and the explorer.

use insta::assert_snapshot;

use crate::support::{DIRECT_PIPELINES, Folder, PIPELINES, ran};

const MAIN: &str = "extern fn twice(n: int): int; extern fn third(n: int): int;
fn main(): int { out(twice(22) - third(6)); return 0; }";
const TWICE: &str = "export fn twice(n: int): int { return n + n; }";
const THIRD: &str = "int puts(const char *); int third(int n) { puts(\"C\"); return n / 3; }";
const FILES: &str = "main.si twice.si third.c";

fn mixed() -> Folder {
    let folder = Folder::with("main.si", MAIN);
    folder.write("twice.si", TWICE);
    folder.write("third.c", THIRD);
    folder
}

#[test]
fn a_check_runs_all_the_files_together() {
    let folder = mixed();
    for files in [FILES, "third.c twice.si main.si --pipeline naive.ron"] {
        assert_eq!(folder.sic_line(&format!("run {files} --check")), ran(0, "C\n42\n", ""));
    }
    for stage in ["", "--after flatten", "--after parse-c", "--after assign-slots"] {
        assert_eq!(folder.sic_line(&format!("interp {FILES} {stage}")), ran(0, "C\n42\n", ""));
    }
}

#[test]
fn a_check_blames_a_pass_that_breaks_only_a_later_file() {
    let folder = mixed();
    let bugs = [
        ("lower-to-tac", "s/\"Div\"/\"Mul\"/", "third"),
        ("enter-ssa", "s/\"Div\"/\"Mul\"/", "third"),
        ("flatten", "s/\"Add\"/\"Multiply\"/", "twice"),
    ];
    for (pass, script, function) in bugs {
        let bug = format!("--insert-after={pass}=sed '{script}'");
        let mut sic = folder.command(env!("CARGO_BIN_EXE_sic"));
        sic.args(FILES.split(' ')).args(["--check", &bug]).env("TMPDIR", folder.path(""));
        let report = crate::support::Ran::of(&mut sic).fails(3);
        assert!(report.starts_with("error: the pass `sed` changed"), "{report}");
        assert!(report.contains(&format!("`{function}` before")), "{report}");

        let (finding, command) = report.split_once("To see it again:").unwrap();
        let again = folder.shell(&format!("TMPDIR=$PWD {}", command.trim())).fails(3);
        assert!(again.starts_with(finding), "{again}");
    }
}

#[test]
fn a_dump_shows_each_file_that_the_pass_worked_on() {
    let dumps = "--dump-after parse --dump-after parse-c --dump-after join-files";
    assert_snapshot!(mixed().sic_line(&format!("{FILES} {dumps}")).ok());
    let one = mixed().sic_line(&format!("{FILES} --dump-after parse --dump-function twice")).ok();
    assert!(one.starts_with("== file twice.si ==\nexport fn twice") && !one.contains("main"));
}

#[test]
fn a_dump_from_before_the_join_resumes_to_the_same_executable() {
    for format in ["ron", "json"] {
        let folder = mixed();
        let passes = ["lex", "flatten", "preprocess", "check-types", "lower-to-tac", "join-files"];
        let dumps: String = passes.map(|pass| format!(" --dump-after {pass}")).concat();
        folder.sic_line(&format!("{FILES} {dumps} --dump-format {format} --dump-dir d")).ok();
        folder.shell("rm *.si *.c").ok();
        assert_eq!(folder.list("d").len(), passes.len());
        for dump in folder.list("d") {
            folder.sic_line(&format!("d/{dump} -o resumed")).ok();
            assert!(folder.read("resumed") == folder.read("main"), "{dump}");
        }
    }
}

#[test]
fn sources_join_a_dump_and_link_with_assembly_in_any_order() {
    let folder = mixed();
    for pass in ["flatten", "inline-calls:1", "assign-slots"] {
        let dump = folder.sic_line(&format!("-c twice.si --dump-after {pass} --dump-format ron"));
        folder.write("twice.ron", dump.ok());
        assert_eq!(folder.sic_line("run main.si twice.ron third.c").ok(), "C\n42\n", "{pass}");
    }
    folder.sic_line("-S twice.si").ok();
    let run = folder.sic_line("run twice.asm main.si third.c --dump-after join-files").ok();
    assert!(run.contains("fn third") && run.ends_with("C\n42\n"), "{run}");
}

#[test]
fn reports_and_the_explorer_cover_every_file() {
    let folder = mixed();
    let reports = folder.sic_line(&format!("{FILES} --stats --time-passes")).stderr;
    let lines = reports.lines().find_map(|line| line.strip_prefix("source lines")).unwrap();
    assert_eq!(lines.trim(), "4");
    assert!(reports.contains("parse-c") && reports.contains("uniquify"), "{reports}");

    let page = folder.sic_line(&format!("explore {FILES} -o -")).ok();
    for expected in ["\"function\":\"twice\"", "\"function\":\"third\"", "exits with status 0"] {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn separate_objects_keep_their_dumps_apart() {
    let folder = mixed();
    folder.sic_line("-c main.si twice.si --dump-after parse --dump-dir d").ok();
    assert_eq!(folder.list("d"), ["001-parse.txt", "002-parse.txt"]);
}

#[test]
fn private_symbols_of_one_name_stay_apart_and_hide_no_public_one() {
    let file = |name: &str, start: u32| {
        format!(
            "static int count = {start}; static int *place = &count;
             __attribute__((noinline)) static int next(void) {{ return ++*place; }}
             static int atoi(const char *text) {{ return *text; }}
             int {name}(void) {{ return next() + atoi(\"\") + \"\\{start}\"[0]; }}"
        )
    };
    let folder = Folder::with("a.c", file("a", 1));
    folder.write("b.c", file("b", 5));
    let main = "int a(void), b(void), atoi(const char *), printf(const char *, ...);
        int count = 100;
        int main(void) { a(); printf(\"%d %d %d %d\", a(), b(), count, atoi(\"7\")); }";
    folder.write("main.c", main);
    for pipeline in PIPELINES.into_iter().chain(DIRECT_PIPELINES) {
        let line = format!("run a.c b.c main.c --verify --pipeline {pipeline}");
        assert_eq!(folder.sic_line(&line), ran(0, "4 11 100 7", ""), "{pipeline}");
    }
}

#[test]
fn files_that_declare_a_symbol_differently_work_as_if_compiled_apart() {
    let main = "int low(), printf(const char *, ...); long narrow(long); extern int table[];
        int main(void) { printf(\"%d %d %d\", low(3, 4), (int)narrow(5), table[1]); }";
    let folder = Folder::with("main.c", main);
    let other = "int table[2] = {1, 2}; int low(int a, int b) { return a < b ? a : b; }
        int narrow(int n) { return n + 1; }";
    folder.write("other.c", other);
    for pipeline in PIPELINES {
        let line = format!("run main.c other.c --verify --pipeline {pipeline}");
        assert_eq!(folder.sic_line(&line), ran(0, "3 6 2", ""), "{pipeline}");
    }
}

#[test]
fn an_error_names_the_file_that_it_is_about() {
    let folder = mixed();
    folder.write("lacks.c", "int gone(void); int third(int n) { return gone(); }");
    folder.write("wrong.c", "int third(int n) { return m; }");
    folder.sic_line("-c third.c").ok();
    let mistakes = [
        ("lacks.c", "undefined symbol `gone`: `lacks.c` uses it"),
        ("wrong.c", "wrong.c:1:27"),
        ("third.c lacks.c", "`third` is defined twice: in `third.c` and in `lacks.c`"),
        ("lacks.c third.o", "`third` is defined twice: in `lacks.c` and in `third.o`"),
        ("absent.c", "cannot read `absent.c`"),
    ];
    for (files, expected) in mistakes {
        let message = folder.sic_line(&format!("main.si twice.si {files}")).fails(1);
        assert!(message.contains(expected), "{files}: {message}");
    }
}

#[test]
fn a_header_counts_once_however_many_files_include_it() {
    let folder = Folder::with("shared.h", "int one(void);\nint two(void);\n");
    folder.write("one.c", "#include \"shared.h\"\nint one(void) { return 1; }\n");
    folder.write("main.c", "#include \"shared.h\"\nint main(void) { return one(); }\n");
    let reports = folder.sic_line("main.c one.c --stats").stderr;
    let lines = reports.lines().find_map(|line| line.strip_prefix("source lines")).unwrap();
    assert_eq!(lines.trim(), "6");
}
