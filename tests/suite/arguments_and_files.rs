//! What a command-line tool in Si needs: its arguments, files, and standard error.

use sic::framework::{Input, Limits, Replay, on_large_stacks};

use crate::support::{Folder, Ran, ran};

/// Prints each argument, and the size and both ends of the file that it names.
pub const TOOL: &str = r#"fn main(): int {
    let paths = arguments();
    for (path in paths) {
        let bytes = read_file(path);
        if (bytes == null) {
            print_error("cannot read <" + path + ">\n");
        } else if (len(bytes) == 0) {
            out(path + " is empty");
        } else {
            bytes[0] += 1;
            out(path + " " + to_str(len(bytes)) + " " + to_str([bytes[0], bytes[len(bytes) - 1]]));
        }
        paths[0] = "";
    }
    out(read_file("a.si\0") == null);
    return len(arguments());
}"#;

pub const ARGUMENTS: [&str; 8] =
    ["größe 1", "empty", "long", "missing", ".", "", r#"a\"b\\ "c"\"#, "@long"];

pub fn tool_folder() -> Folder {
    let folder = Folder::with("a.si", TOOL);
    folder.write("größe 1", "a\r\n\0z");
    folder.write("empty", "");
    folder.write("long", "x".repeat(12_288) + "!");
    folder
}

pub fn expected() -> Ran {
    let errors: String = ARGUMENTS[3..].iter().map(|it| format!("cannot read <{it}>\n")).collect();
    ran(8, "größe 1 5 bz\nempty is empty\nlong 12289 y!\ntrue\n", &errors)
}

#[test]
fn every_way_to_run_a_program_gives_it_arguments_and_files() {
    let folder = tool_folder();
    for command in [
        "run a.si",
        "run a.si --simulate",
        "run a.si --pipeline quick.ron --check",
        "run a.si --pipeline quick.ron -lm",
        "interp a.si",
        "interp a.si --after emit-nasm --pipeline naive.ron --target x86_64-windows",
    ] {
        let words = Vec::from_iter(command.split(' ').chain(["--"]).chain(ARGUMENTS));
        assert_eq!(folder.sic(&words), expected(), "{command}");
    }
}

#[test]
fn a_pipe_is_read_to_its_end_and_makes_a_check_inconclusive() {
    let source = r#"fn main(): int { print(to_str(read_file("/dev/stdin"))); return 0; }"#;
    let folder = Folder::with("a.si", source);
    folder.sic_line("a.si --pipeline quick.ron").ok();
    assert_eq!(folder.shell("(echo a; echo b) | ./a").ok(), "a\nb\n");
    let check = format!("echo a | {} a.si --pipeline quick.ron --check", env!("CARGO_BIN_EXE_sic"));
    let errors = folder.shell(&check).stderr;
    assert!(errors.contains("inconclusive") && errors.contains("/dev/stdin"), "{errors}");
}

#[test]
fn an_interpreter_has_no_files_unless_it_is_given_them() {
    let folder = Folder::with("secret", "42");
    let source = format!(
        "fn main(): int {{ out(read_file({:?}) == null); return 0; }}",
        folder.path("secret")
    );
    let run = || {
        let registry = sic::registry();
        let Input { program, cx, .. } =
            Input::from_bytes(&registry, "a.si", source.into()).unwrap();
        let mut runner =
            sic::check::Runner { registry: &registry, input: Replay::of(b""), native: false };
        runner.run(&*program, &cx, Limits::default()).unwrap().output
    };
    assert_eq!(on_large_stacks(Some(1), run).unwrap(), b"true\n");
}

#[test]
fn a_program_keeps_its_own_functions_of_those_names() {
    let source = r#"fn arguments(n: int): int { return n + 1; }
        fn read_file(path: str): int { return len(path); }
        fn print_error(code: long) { out(code); }
        fn main(): int {
            let next = arguments;
            let report = print_error;
            report(3);
            print_error(4);
            return next(read_file("abc"));
        }"#;
    let run = Folder::with("a.si", source).sic_line("run a.si --pipeline quick.ron --check");
    assert_eq!(run, ran(4, "3\n4\n", ""));
}
