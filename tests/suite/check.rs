//! `--check` and `sic interp`, as users meet them. `wrong_passes` has the bugs that are caught.

use sic::check::{Failure, Options, check};
use sic::framework::{
    Context, Ending, Error, Input, Interpreter, Language, Pass, Pipeline, Printer, Registry,
    Replay, Verdict,
};
use sic::schemars::JsonSchema;
use sic::serde::{Deserialize, Serialize};

use crate::support::{Folder, PIPELINES, Ran};

const DIVISION: &str = include_str!("../programs/core/unused_division.si");

#[test]
fn every_stage_prints_and_exits_as_the_executable_does_with_no_tools() {
    let folder = Folder::with("a.si", DIVISION);
    let native = folder.sic_line("run a.si");
    for pipeline in PIPELINES {
        let listing = folder.sic(&["passes", "a.si", "--pipeline", pipeline]).ok();
        let passes = listing.lines().map(|line| line.split(' ').next().unwrap());
        for pass in passes.take_while(|&pass| pass != "assemble") {
            let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
            command.env("PATH", "").args([
                "interp",
                "a.si",
                "--pipeline",
                pipeline,
                "--after",
                pass,
            ]);
            assert_eq!(Ran::of(&mut command), native, "{pipeline}, after {pass}");
        }
    }
    assert!(folder.sic_line("interp a.si --after link").fails(2).contains("sic run"));
}

#[test]
fn an_interpreter_reports_a_wrong_program_as_the_compiler_does() {
    let folder =
        Folder::with("a.si", "fn main(): int { out(1); if (false) { return true; } return 0; }");
    let expected = folder.sic_line("a.si");
    for line in ["interp a.si", "interp a.si --after parse", "a.si --check"] {
        assert_eq!(folder.sic_line(line), expected);
    }
}

#[test]
fn endless_loops_and_recursions_end_at_every_kind_of_stage() {
    let folder = Folder::with("loop.si", "fn main(): int { while (true) {} }");
    folder.write(
        "deep.si",
        "fn f(n: int): int { return f(n + 1) / n; } fn main(): int { out(1); return f(0); }",
    );
    let native = folder.sic_line("run deep.si --pipeline naive.ron");
    for pass in ["parse", "explicate-control", "lower-calls", "size-jumps", "emit-nasm"] {
        let stage = format!("--pipeline naive.ron --after {pass}");
        assert!(
            folder
                .sic_line(&format!("interp loop.si {stage} --max-steps 1000"))
                .fails(1)
                .contains("out of steps")
        );
        assert_eq!(folder.sic_line(&format!("interp deep.si {stage}")), native, "{pass}");
    }
}

#[test]
fn running_out_of_steps_on_the_source_is_inconclusive() {
    let folder = Folder::with("a.si", "fn main(): int { while (true) {} }");
    insta::assert_snapshot!(folder.sic_line("a.si --check --max-steps 1000").fails(1));
    assert_eq!(folder.list(""), ["a.si"]);
}

#[test]
fn a_check_that_passes_is_silent_and_builds_the_same_executable() {
    let folder = Folder::with("a.si", DIVISION);
    folder.sic_line("a.si -o plain").ok();
    assert_eq!(
        folder.sic_line("a.si --check"),
        Ran { status: Some(0), stdout: String::new(), stderr: String::new() }
    );
    assert!(folder.read("a") == folder.read("plain"));
    let counts = folder.sic_line("a.si --check --stats").stderr;
    assert!(counts.contains("instructions") && counts.contains("memory reads"), "{counts}");
}

#[test]
fn the_command_in_a_report_shows_the_same_finding_again() {
    let folder = Folder::with("it's.si", include_str!("../programs/core/add.si"));
    let bug = "enter-ssa=sed 's/\"Add\"/\"Sub\"/'";
    let report = folder
        .sic(&[
            "it's.si",
            "--check",
            "--skip=inline-calls",
            "--insert-after",
            bug,
            "--dump-after=lex",
            "--dump-dir=my dumps",
        ])
        .fails(3);
    assert!(report.starts_with("error: the pass `sed` changed what the program does"), "{report}");
    assert_eq!(folder.list(""), ["it's.si", "my dumps"]);

    let (finding, command) = report.split_once("To see it again:").unwrap();
    let again =
        Ran::of(folder.command("sh").env("TMPDIR", folder.path("")).args(["-c", command])).fails(3);
    assert!(again.starts_with(finding), "{again}");
}

/// A program that prints its input, each byte raised by `shift`.
#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
struct Echo {
    shift: u8,
}

impl Language for Echo {
    const NAME: &str = "echo";
    const ABOUT: &str = "Prints its input.";
    const INTERPRETER: Option<Interpreter<Echo>> = Some(|echo, host| {
        while let Some(byte) = host.read_byte() {
            if let Err(ending) = host.step().and_then(|()| host.write(&[byte + echo.shift % 10])) {
                return ending;
            }
        }
        Ending::Exit(0)
    });

    fn print(&self, out: &mut Printer) {
        out.line(self.shift);
    }

    fn verify(&self) -> Verdict {
        sic::require!(self.shift < 100, "the shift is too large");
        Ok(())
    }
}

/// Raises the shift, which is harmless by tens.
#[sic::pass]
struct Raise {
    by: u8,
}

impl Pass for Raise {
    const NAME: &str = "raise";
    type Input = Echo;
    type Output = Echo;

    fn run(&self, echo: Echo, _: &mut Context) -> Result<Echo, Error> {
        Ok(Echo { shift: echo.shift + self.by })
    }
}

#[test]
fn a_language_of_ones_own_is_checked_with_the_same_input_at_every_stage() {
    let registry = Registry::default().with::<Raise>();
    let checked = |last: u8| {
        let text =
            format!(r#"Pipeline(steps: [With("raise", (by: 10)), With("raise", (by: {last}))])"#);
        let pipeline = Pipeline::parse(&registry, "p.ron", &text).unwrap();
        let build = Input::new(Echo { shift: 0 }).into_build(&registry, &pipeline).unwrap();
        check(
            &registry,
            build,
            Options { input: Replay::new(&b"abc"[..]), ..Options::default() },
            &mut [],
        )
    };
    assert_eq!(checked(20).unwrap().behaviour.output, b"abc");
    let Err(Failure::Found(finding)) = checked(1) else { panic!("the change was missed") };
    assert_eq!(finding.input, b"abc");
    assert!(finding.error().to_string().contains("actual:   it prints \"bcd\""));
}
