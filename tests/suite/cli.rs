//! The command line: outputs, exit statuses and the subcommands that describe things.

use std::os::unix::fs::FileTypeExt;
use std::process::Stdio;

use crate::support::{Folder, Ran, ran};

const ADD: &str = include_str!("../programs/core/add.si");

#[test]
fn a_build_is_silent_and_writes_beside_its_input() {
    let folder = Folder::with("src/add.si", ADD);
    let silence = Ran { status: Some(0), stdout: String::new(), stderr: String::new() };
    for options in ["", "-S", "-c"] {
        assert_eq!(folder.sic_line(&format!("src/add.si {options}")), silence);
    }
    assert_eq!(folder.list("src"), ["add", "add.asm", "add.o", "add.si"]);
    assert_eq!(folder.run("src/add").ok(), "42\n-42\n0\n");
}

#[test]
fn assembly_and_objects_build_on_from_where_they_are() {
    let folder = Folder::with("add.si", ADD);
    for line in ["add.si -o whole", "add.si -S", "add.asm -c", "-o new/folder/add add.o"] {
        folder.sic_line(line).ok();
    }
    assert!(folder.read("new/folder/add") == folder.read("whole"));
}

#[test]
fn an_output_never_overwrites_an_input() {
    let folder = Folder::with("add.si", ADD);
    folder.write("p.ron", r#"Pipeline(steps: [Include("naive.ron")])"#);
    std::os::unix::fs::symlink("add.si", folder.path("link")).unwrap();
    for output in ["add.si", "./add.si", "link", "new/../add.si", "p.ron"] {
        let message = folder.sic(&["add.si", "--pipeline", "p.ron", "-o", output]).fails(2);
        assert!(message.contains("is an input"), "{message}");
    }
    assert_eq!(folder.text("add.si"), ADD);
}

#[test]
fn a_header_of_macros_alone_is_an_input_too() {
    let header = "#define STATUS 1\n";
    let folder = Folder::with("a.h", header);
    folder.write("a.c", "#include \"a.h\"\nint main(void) { return STATUS; }");
    folder.write("wrong.c", "#include \"a.h\"\n#error wrong");
    for line in ["a.c -S -o a.h", "explore a.c -S -o a.h", "explore wrong.c -o a.h"] {
        assert!(folder.sic_line(line).fails(2).contains("is an input"), "{line}");
        assert_eq!(folder.text("a.h"), header);
    }
}

#[test]
fn an_interpreted_program_ends_in_silence_when_its_reader_leaves() {
    let folder = Folder::with("lines.si", "fn main(): int { while (true) { out(1000000); } }");
    // One write that is larger than any buffer leaves nothing to flush.
    folder.write(
        "block.si",
        "fn main(): int { let s = to_str(new [byte](70000)); while (true) { print(s); } }",
    );
    folder.sic_line("block.si -S --pipeline naive.ron").ok();
    for (line, status) in [("interp lines.si", 141), ("interp block.si", 141), ("sim block.asm", 0)]
    {
        let run = |stdout: Stdio| {
            let mut sic = folder.command(env!("CARGO_BIN_EXE_sic"));
            Ran::of(sic.args(line.split(' ')).stdout(stdout))
        };
        let (_, unread) = std::io::pipe().unwrap();
        assert_eq!(run(unread.into()), ran(status, "", ""), "{line}");
        let full = std::fs::File::create("/dev/full").unwrap();
        assert!(run(full.into()).fails(4).contains("No space left"), "{line}");
    }
}

#[test]
fn a_failed_build_leaves_the_earlier_output_as_it_was() {
    let folder = Folder::with("add.si", ADD);
    folder.sic_line("add.si").ok();
    folder.write("add.si", "fn main(): int { return true; }");
    folder.sic_line("add.si").fails(1);
    assert_eq!(folder.list(""), ["add", "add.si"]);
    assert_eq!(folder.run("add").ok(), "42\n-42\n0\n");
}

#[test]
fn an_output_that_is_a_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::with("add.si", ADD);
    Ran::of(folder.command("mkfifo").arg("pipe")).ok();
    let piped = std::thread::scope(|scope| {
        let reader = scope.spawn(|| folder.text("pipe"));
        folder.sic_line("add.si -S -o pipe").ok();
        reader.join().unwrap()
    });
    assert!(piped.contains("si_main"));
    assert!(folder.path("pipe").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn each_kind_of_failure_has_its_status_and_names_its_cause() {
    let folder = Folder::with("add.si", ADD);
    folder.write("notes.txt", "");
    folder.write("hand.s", "mov rax, 1\n");
    folder.write("lib.a", "!<arch>\n");
    folder.write("latin1.si", b"// ok\n// caf\xe9\n");
    let cases = [
        ("missing.si", 1, "cannot read `missing.si`"),
        ("notes.txt", 1, "one of .si"),
        ("hand.s", 1, "`sic sim` runs"),
        ("lib.a", 1, "undefined symbol `main`"),
        ("add.si -j 10000", 2, "1..=512"),
        ("latin1.si", 1, "latin1.si:2: this line is not UTF-8"),
        ("add.si --verfy", 2, "'--verify'"),
        ("add.si --dump-after uniqify", 2, "did you mean `uniquify`?"),
        ("add.si --stop-after emit-asm", 2, "did you mean `emit-nasm`?"),
        ("add.si --skip inline-call", 2, "did you mean `inline-calls`?"),
        ("add.si --pipeline naive.ron --dump-after inline-calls", 2, "not part of this build"),
        ("add.si --pipeline niave.ron", 2, "did you mean `naive.ron`?"),
        ("explain align-frame", 2, "did you mean `align-frames`?"),
        ("pases", 2, "did you mean `passes`?"),
        ("--verify run add.si", 2, "`run` must come first"),
        ("add.si -o notes.txt/add", 4, "cannot write"),
        ("add.si -o .", 4, "cannot write"),
    ];
    for (line, status, cause) in cases {
        let message = folder.sic_line(line).fails(status);
        assert!(message.contains(cause) && !message.contains('\x1b'), "{line}: {message}");
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_executable() {
    let clean = include_str!("../programs/core/unused_division.si");
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    let [clean, saved] = [clean, &saved].map(|text| {
        let folder = Folder::with("a.si", text);
        folder.sic_line("a.si").ok();
        folder.read("a")
    });
    assert!(clean == saved);
}

#[test]
fn run_exits_as_the_program_does_and_leaves_nothing() {
    let folder = Folder::with("a.si", "fn main(): int { out(1); return 263; }");
    let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
    let ran = Ran::of(command.env("TMPDIR", folder.path("")).args(["run", "a.si", "--", "-x"]));
    assert_eq!((ran.status, ran.stdout.as_str()), (Some(7), "1\n"));
    assert_eq!(folder.list(""), ["a.si"]);
}

#[test]
fn times_and_counters_go_to_standard_error() {
    let folder = Folder::with("add.si", ADD);
    let ran = folder.sic_line("add.si --time-passes --stats");
    assert_eq!(ran.stdout, "");
    for line in folder.sic_line("passes add.si").ok().lines() {
        let pass = line.split(' ').next().unwrap();
        assert!(
            ran.stderr.lines().any(|row| row.starts_with(pass) && row.contains(" ms")),
            "{pass}"
        );
    }
    assert!(ran.stderr.contains("spill"), "{}", ran.stderr);
}

#[test]
fn every_pass_and_language_is_listed_and_explained() {
    let (folder, registry) = (Folder::new(), sic::registry());
    let listing = folder.sic_line("passes").ok();
    assert_eq!(listing.lines().count(), registry.passes().len());
    for (line, pass) in listing.lines().zip(registry.passes()) {
        assert!(line.starts_with(pass.name) && line.ends_with('.'), "{line}");
        let explanation = folder.sic(&["explain", pass.name]).ok();
        assert!(explanation.contains(pass.about.trim_end()), "{explanation}");
        assert!(pass.options.iter().all(|option| explanation.contains(option.name)));
    }
    for language in registry.languages() {
        let explanation = folder.sic(&["explain", language.name]).ok();
        assert!(
            explanation.contains("program = ") && !explanation.contains(": anything"),
            "{explanation}"
        );
    }
}

#[test]
fn an_executable_does_not_take_the_name_of_a_source_unasked() {
    let folder = Folder::with("a.si.si", "fn main(): int { return 0; }");
    folder.write("a.si", "precious");
    assert!(folder.sic_line("a.si.si").fails(2).contains("name the output"));
    assert_eq!(folder.text("a.si"), "precious");
}

#[test]
fn a_name_picks_all_its_overloads_once_they_are_mangled() {
    let source = "fn f(a: int) {} fn f(a: long) {} fn main(): int { f(1); return 0; }";
    let line = "a.si -S --dump-after explicate-control --dump-function f";
    let dump = Folder::with("a.si", source).sic_line(line).ok();
    assert!(dump.matches("fn si_f$").count() == 2 && !dump.contains("main"), "{dump}");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let folder = Folder::with("a.si", "fn main(): int { return 0; }");
    for (name, line, status) in [
        ("huge.si", "huge.si", 1),
        ("huge.json", "huge.json", 1),
        ("huge.o", "a.si huge.o", 1),
        ("huge.s", "sim huge.s", 1),
        ("huge.ron", "a.si --pipeline huge.ron", 2),
    ] {
        std::fs::File::create(folder.path(name)).unwrap().set_len(3 << 30).unwrap();
        let message = folder.sic_line(line).fails(status);
        assert!(message.contains("larger than the limit of 1 GiB"), "{message}");
    }
}

#[test]
fn a_library_cannot_be_interpreted_and_no_pass_is_blamed() {
    let message = Folder::with("a.c", "int f(void) { return 1; }").sic_line("interp a.c").fails(1);
    assert!(message.contains("`main`"), "{message}");
}

#[test]
fn bash_completes_commands_and_the_names_of_passes() {
    let folder = Folder::new();
    folder.write("sic.bash", folder.sic_line("completions bash").ok());
    let complete = |words: &[&str]| {
        let script = r#". ./sic.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _sic sic "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
        Ran::of(folder.command("bash").args(["-c", script, "bash"]).args(words)).ok()
    };
    assert_eq!(complete(&["sic", "expl"]), "explore explain\n");
    assert_eq!(complete(&["sic", "a.si", "--dump-after", "uniq"]), "uniquify\n");
    assert_eq!(complete(&["sic", "explain", "x86-fin"]), "x86-final\n");
    assert_eq!(complete(&["sic", "explain", "nai"]), "naive.ron\n");
    assert!(complete(&["sic", "a.si", "--dump-after", "all"]).ends_with(" all\n"));
    for shell in ["zsh", "fish"] {
        assert!(folder.sic(&["completions", shell]).ok().contains("uniquify"), "{shell}");
    }
}

#[test]
fn a_run_gets_the_input_that_its_check_has_read() {
    let folder =
        Folder::with("sum.si", "fn main(): int { out(read_int() + read_int()); return 0; }");
    folder.write("input", "40 2\n");
    for options in [&["--check"][..], &["--check", "--simulate"]] {
        let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
        command.args(["run", "sum.si"]).args(options);
        command.stdin(std::fs::File::open(folder.path("input")).unwrap());
        assert_eq!(Ran::of(&mut command).ok(), "42\n");
    }
}
