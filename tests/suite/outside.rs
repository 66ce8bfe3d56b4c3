//! Passes that are other programs.

use std::time::Duration;

use insta::assert_snapshot;

use crate::support::{Folder, PIPELINES};

const SCOPES: &str = include_str!("../programs/core/scopes.si");

#[test]
fn cat_can_be_inserted_after_every_pass() {
    let folder = Folder::with("a.si", SCOPES);
    for pipeline in PIPELINES {
        let build = format!("a.si --pipeline {pipeline}");
        let listing = folder.sic_line(&format!("passes {build}")).ok();
        let names: std::collections::BTreeSet<_> =
            listing.lines().map(|line| line.split(' ').next().unwrap()).collect();
        let cats: String = names.iter().map(|name| format!(" --insert-after {name}=cat")).collect();
        folder.sic_line(&format!("{build} -o plain")).ok();
        folder.sic_line(&format!("{build} -o catted {cats}")).ok();
        assert!(folder.read("plain") == folder.read("catted"));
    }
}

#[test]
fn cat_is_rejected_in_place_of_a_pass_whose_promise_it_does_not_keep() {
    let folder = Folder::with("a.si", format!("{SCOPES} fn nested() {{ out(1 + 2 / 3); }}"));
    let passes = [
        "uniquify",
        "type-check",
        "flatten",
        "lower-checks",
        "lower-calls",
        "assign-slots",
        "align-frames",
        "emit-nasm",
    ];
    let headlines = passes.map(|pass| {
        let message = folder
            .sic(&["a.si", "--pipeline=naive.ron", "--replace", &format!("{pass}=cat")])
            .fails(3);
        assert!(message.starts_with(&format!("error: the pass `{pass}` ")), "{message}");
        message.lines().next().unwrap().to_owned()
    });
    assert_snapshot!(headlines.join("\n"));
}

#[test]
fn a_tree_that_does_not_fit_its_language_is_reported_with_the_path_to_the_node() {
    let source = "fn f() {} fn main(): int { f(); if (true) { out(1 + 2 * 3); } return 0; }";
    let message = Folder::with("a.si", source).sic_line("a.si --replace flatten=cat").fails(3);
    let place = "at program.functions[1].body[1].then[0].value.args[0]: the operand";
    assert!(message.contains(place), "{message}");
}

#[test]
fn a_script_finds_empty_lists_of_parameters_and_arguments_in_its_input() {
    let folder = Folder::with("a.si", "fn main(): int { while (true) {} return 0; }");
    let dump = folder.sic_line("a.si --dump-after enter-ssa --dump-format json -S").ok();
    let dump: serde_json::Value = serde_json::from_str(&dump).unwrap();
    let entry = &dump["program"]["functions"][0]["blocks"][0];
    assert_eq!(entry["params"], serde_json::json!([]));
    assert_eq!(entry["end"]["target"]["args"], serde_json::json!([]));
}

#[test]
fn each_way_of_failing_names_the_pass_and_the_cause() {
    let folder = Folder::with("a.si", SCOPES);
    let commands = [
        "sh -c 'echo oops >&2; exit 7'",
        "sh -c 'kill -s KILL $$'",
        "sleep 1000",
        "yes",
        "true",
        "echo debugging",
        "echo {}",
        r#"echo '{"program": {"functions": [{"name": 1}]}}'"#,
    ];
    let messages = commands.map(|command| {
        let timeout = if command.starts_with("sleep") { "1" } else { "1000" };
        folder
            .sic(&["a.si", "--pass-timeout", timeout, "--replace", &format!("uniquify={command}")])
            .fails(3)
    });
    assert_snapshot!(messages.join("\n"));
    assert_eq!(folder.list(""), ["a.si"]);
    assert!(
        folder
            .sic_line("a.si --replace uniquify=./missing")
            .fails(4)
            .contains("cannot start `./missing`")
    );
}

#[test]
fn the_check_shows_what_a_crashed_script_said_before_it_lists_the_program() {
    let replace = "uniquify=sh -c 'echo Traceback | tr T t >&2; exit 1'";
    let ran = Folder::with("a.si", SCOPES).sic(&["a.si", "--check", "--replace", replace]);
    let message = ran.fails(3);
    let (_, rest) = message.split_once("traceback").expect(&message);
    assert!(rest.contains("before `uniquify`"), "{message}");
}

#[test]
fn run_goes_through_assembly_for_an_outside_pass_that_works_on_it() {
    let folder = Folder::with("a.si", "fn main(): int { out(12345); return 0; }");
    let edit = "--insert-after=emit-nasm=sed s/12345/54321/";
    assert_eq!(folder.sic(&["run", "a.si", edit]).ok(), "54321\n");
}

#[test]
fn a_mistake_in_the_program_is_not_blamed_on_an_outside_pass() {
    let folder = Folder::with("a.si", "fn main(): int { return x; }");
    assert!(folder.sic_line("a.si --replace uniquify=cat").fails(1).contains("no variable `x`"));
}

/// Waits until nothing holds the other end of the pipe `held`, which is open for reading.
fn wait_for_release(mut held: std::fs::File) {
    let (sender, released) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(std::io::copy(&mut held, &mut std::io::sink())));
    released.recv_timeout(Duration::from_secs(100)).expect("a process is still running").unwrap();
}

#[test]
fn the_children_of_a_pass_end_with_it_and_all_end_with_sic() {
    let folder = Folder::with("a.si", SCOPES);
    crate::support::Ran::of(folder.command("mkfifo").arg("held")).ok();
    for (script, is_killed) in
        [("exec 3>held; sleep 999 & cat", false), ("exec 3>held; sleep 999", true)]
    {
        let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
        command.args([
            "a.si",
            "--pass-timeout=999",
            &format!("--insert-after=parse=sh -c '{script}'"),
        ]);
        let mut sic = command.spawn().unwrap();
        let held = std::fs::File::open(folder.path("held")).unwrap();
        if is_killed {
            sic.kill().unwrap();
        }
        assert_eq!(sic.wait().unwrap().success(), !is_killed);
        wait_for_release(held);
    }
}

#[test]
fn a_pipeline_runs_a_script_beside_it_and_its_standard_error_is_passed_on() {
    let folder = Folder::with("a.si", "fn main(): int { out(20); return 0; }");
    folder.write("my course/edit it.sh", "echo editing >&2; sed 's/\"value\": 20/\"value\": 42/'");
    let steps = r#"Include("si.ron"), Run(command: "sh 'edit it.sh'", input: "tac"), Pass("lower-checks"),
        Include("x86-naive.ron"), Run(name: "tidy", command: "cat", input: "nasm", timeout: 99), Include("link.ron")"#;
    folder.write("my course/p.ron", format!("Pipeline(steps: [{steps}])"));
    let ran = folder.sic(&["run", "a.si", "--pipeline", "my course/p.ron"]);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("42\n", "editing\n"));
    let listing = folder.sic(&["passes", "--pipeline", "my course/p.ron"]).ok();
    assert!(
        listing.lines().any(|line| line.starts_with("edit-it.sh ") && line.contains("tac -> tac")),
        "{listing}"
    );
}

#[test]
fn resuming_a_dump_never_runs_a_command_that_the_dump_names() {
    let folder = Folder::with("a.si", SCOPES);
    let pipeline = folder.sic_line("explain naive.ron").ok();
    folder.write(
        "p.ron",
        pipeline.replace(
            r#"Pass("size-jumps"),"#,
            r#"Pass("size-jumps"), Run(command: "tee ran", input: "x86-final"),"#,
        ),
    );
    let dump = |options: &str| {
        folder
            .sic_line(&format!(
                "a.si --stop-after parse --dump-after parse --dump-format ron {options}"
            ))
            .ok()
    };

    folder.write("a.ron", dump("--pipeline p.ron"));
    assert!(folder.sic_line("a.ron").fails(2).contains("runs an outside program, `tee ran`"));
    folder.write("b.ron", dump("--replace emit-nasm=false"));
    folder.sic_line("b.ron").ok();
    assert!(!folder.path("ran").exists());
    folder.sic_line("a.ron --pipeline p.ron").ok();
    assert!(folder.path("ran").exists());
}

#[test]
fn a_pass_whose_output_a_later_pass_or_tool_refuses_is_named() {
    let source = "fn main(): int { let f = fn(x: int): int { return x; }; out(f(1)); return 0; }";
    let folder = Folder::with("a.si", source);
    for (option, step, pass) in [
        ("--replace", "uniquify=cat", "uniquify"),
        ("--insert-after", "emit-nasm=sed s/mov/mvo/", "sed"),
        ("--insert-after", "explicate-control=sed s/sic_out_int/sic_out_nit/g", "sed"),
    ] {
        let message = folder.sic(&["a.si", option, step]).fails(3);
        assert!(message.starts_with(&format!("error: the pass `{pass}`")), "{message}");
    }
}

/// Reads numbers as JavaScript does, and prints them as `printed` says.
fn pass_with_floats(printed: &str) -> String {
    format!(
        "import decimal, json, sys\n\
         json.dump(json.load(sys.stdin, parse_int=lambda text: {printed}), sys.stdout)"
    )
}

const LONG: &str = "fn main(): int { out(9007199254740993); return 0; }";

#[test]
fn a_pass_that_rounds_long_integers_is_refused() {
    let folder = Folder::with("long.si", LONG);
    folder.write("float.c", "double x = 1.0; int main(void) { return x != 1.0; }");
    folder.write("short.si", SCOPES);
    folder.write("all.py", pass_with_floats("int(float(text))"));
    folder.write("few.py", pass_with_floats("int(decimal.Decimal(repr(float(text))))"));
    let build = |file, pass, script| {
        folder.sic(&[
            file,
            "--pipeline=quick.ron",
            &format!("--insert-after={pass}=python3 {script}"),
        ])
    };
    assert_snapshot!(build("long.si", "explicate-control", "all.py").fails(3));
    assert!(build("long.si", "parse", "few.py").fails(3).contains("rounds integers"));
    assert!(build("float.c", "lower-to-tac", "few.py").fails(3).contains("rounds integers"));
    build("short.si", "parse", "few.py").ok();
}

#[test]
fn a_pass_may_compute_what_looks_rounded_or_give_a_long_integer_as_a_string() {
    let folder = Folder::with("a.si", LONG);
    let passes = [
        ("int(text) - (len(text) > 15)", "9007199254740992\n"),
        ("text if len(text) > 15 else int(text)", "9007199254740993\n"),
    ];
    for (printed, expected) in passes {
        folder.write("pass.py", pass_with_floats(printed));
        for pass in ["parse", "explicate-control"] {
            let option = format!("--insert-after={pass}=python3 pass.py");
            assert_eq!(folder.sic(&["run", "a.si", &option]).ok(), expected);
        }
    }
}

#[test]
fn any_name_goes_through_dumps_and_into_assembly() {
    let source = "fn main(): int {
        let total = read_int(); for (i in 0..total + 4) { total += i; } return total; }";
    let folder = Folder::with("a.si", source);
    let rename = "import re, sys\n\
        names = {'total': r'make-counter\\n ret \u{e9} \\\\', 'entry': '', 'loop': '9 .7'}\n\
        change = lambda it: '\"' + names.get(it[1], 'set! ' + it[1]) + it[2]\n\
        print(re.sub(r'\"([a-z_]+)(\\.\\d+\")', change, sys.stdin.read()))";
    folder.write("rename.py", rename);
    for (pass, pipeline) in [("uniquify", "naive.ron"), ("explicate-control", "naive.ron")]
        .into_iter()
        .chain([("explicate-control", "default.ron"), ("explicate-control", "quick.ron")])
    {
        let insert = format!("--insert-after={pass}=python3 rename.py");
        let dump =
            "--check --insert-after=lower-calls=cat --dump-after=lower-checks --dump-format=ron";
        let mut words = vec!["a.si", "--pipeline", pipeline, &insert];
        words.extend(dump.split(' '));
        let dump = folder.sic(&words).ok();
        assert!(dump.contains("set! ") || dump.contains("make-counter"), "{dump}");
        assert_eq!(folder.run("a").status, Some(6));
        folder.write("dump.ron", dump);
        assert_eq!(folder.sic_line("run dump.ron").status, Some(6));
    }
}
