//! Dumps: every stage can be shown, stored and resumed.

use insta::assert_snapshot;

use crate::support::{Folder, PIPELINES};

const PROGRAM: &str = "// é
fn ratio(a: int, b: int): int { return a / b; }
fn many(a: int, b: int, c: int, d: int, e: int, f: int, g: bool): int {
    if (!g) { return many(b, c, d, e, f, -a, true); }
    return a + f / 10;
}
fn main(): int {
    let n: int = 3;
    while (true) { out(ratio(many(n, 2, 3, 4, 5, 6, false), n)); n = n - 1; }
    return 0;
}
";

#[test]
fn resuming_from_any_dump_gives_the_same_executable() {
    for (pipeline, format) in PIPELINES.into_iter().flat_map(|p| [(p, "ron"), (p, "json")]) {
        let folder = Folder::with("a.si", PROGRAM);
        folder
            .sic_line(&format!(
                "a.si --pipeline {pipeline} --dump-after all --dump-format {format} --dump-dir d"
            ))
            .ok();
        std::fs::remove_file(folder.path("a.si")).unwrap();
        let dumps = folder.list("d");
        assert_eq!(dumps[0], format!("001-load-imports.{format}"));
        // Most of the optimiser's many dumps are in one language, so there the formats take turns.
        let turns = if pipeline == "default.ron" { 2 } else { 1 };
        for dump in dumps.iter().skip(usize::from(format == "json") % turns).step_by(turns) {
            folder.sic_line(&format!("d/{dump} -o resumed")).ok();
            assert!(folder.read("resumed") == folder.read("a"), "{pipeline}: {dump}");
        }
    }
}

#[test]
fn a_resumed_build_writes_the_same_later_dumps() {
    let folder = Folder::with("a.si", PROGRAM);
    folder.sic_line("a.si --dump-after all --dump-format ron --dump-dir first").ok();
    folder
        .write("a.json", folder.sic_line("a.si --dump-after load-imports --dump-format json").ok());
    folder.sic_line("a.json --dump-after all --dump-format ron --dump-dir second").ok();
    let texts = |dir: &str| -> Vec<_> {
        folder.list(dir).iter().map(|name| folder.text(&format!("{dir}/{name}"))).collect()
    };
    assert!(texts("first")[1..] == texts("second"));
}

#[test]
fn a_dump_remembers_a_changed_pipeline_and_can_be_given_another() {
    let folder = Folder::with("a.si", PROGRAM);
    folder.write(
        "a.ron",
        folder.sic_line("a.si --skip inline-calls --dump-after parse --dump-format ron").ok(),
    );
    let assembly = |line: &str| folder.sic_line(&format!("{line} -S -o -")).ok();
    assert_eq!(assembly("a.ron"), assembly("a.si --skip inline-calls"));
    assert_ne!(assembly("a.ron"), assembly("a.si"));
    assert_eq!(assembly("a.ron --pipeline naive.ron"), assembly("a.si --pipeline naive.ron"));
}

#[test]
fn watching_passes_and_the_number_of_threads_change_nothing() {
    let function = |n: usize| {
        format!(
            "fn f{n}(x: int): int {{ if (x < {n}) {{ return {n} / x; }} return f{}(x / 7); }}\n",
            n / 2
        )
    };
    let source: String =
        (0..100).map(function).chain(["fn main(): int { return f99(5); }".into()]).collect();
    let folder = Folder::with("a.si", source);
    let expected = folder.sic_line("a.si -S -o - -j 1").ok();
    for options in ["-j 2", "-j 7", "--verify"] {
        assert!(folder.sic_line(&format!("a.si -S -o - {options}")).ok() == expected, "{options}");
    }
}

#[test]
fn each_piece_of_a_program_sees_the_declarations_of_the_others() {
    // Mangling takes these names past the length at which a closure's name cuts them.
    let name = "f".repeat(sic::lang::si::MAX_NAME_LENGTH);
    let part = |n: usize| {
        format!(
            "struct S{n} {{ get: fn(): int }}
             fn {name}(s: S{n}): fn(): int {{ return fn(): int {{ return s.get() + len(s); }}; }}
             fn len(s: S{n}): int {{ return {n}; }}\n"
        )
    };
    let call = |n| format!("let f{n} = {name}(new S{n} {{ get: one }}); out(f{n}());\n");
    let (parts, calls): (String, String) = (0..12).map(|n| (part(n), call(n))).unzip();
    let source =
        format!("{parts} fn one(): int {{ return 1; }} fn main(): int {{ {calls} return 0; }}");
    let folder = Folder::with("a.si", source);
    let expected: String = (1..=12).map(|n| format!("{n}\n")).collect();
    assert_eq!(folder.sic_line("run a.si").ok(), expected);
    let assembly = |options: &str| folder.sic_line(&format!("a.si -S -o - {options}")).ok();
    assert!(assembly("-j 3") == assembly("-j 1 --verify"));
}

#[test]
fn the_formats_are_readable() {
    let folder = Folder::with("a.si", "fn main(): int { let x: int = 6; return x * 7; }");
    for format in ["ron", "json"] {
        let line = format!(
            "a.si --stop-after explicate-control --dump-after explicate-control --dump-format {format}"
        );
        assert_snapshot!(format!("a_dump_as_{format}"), folder.sic_line(&line).ok());
    }
    assert_eq!(folder.list(""), ["a.si"]);
}

#[test]
fn a_diff_of_one_function_shows_only_what_changed_in_it() {
    let folder = Folder::with("a.si", PROGRAM);
    assert_snapshot!(
        folder.sic_line("a.si --dump-after uniquify --dump-function ratio --diff").ok()
    );
    let message = folder.sic_line("a.si --dump-after uniquify --dump-function ration").fails(2);
    assert!(message.contains("did you mean `ratio`?"), "{message}");
}

#[test]
fn a_number_picks_one_run_of_a_repeated_pass() {
    let folder = Folder::with("a.si", PROGRAM);
    let all = folder.sic_line("a.si --dump-after remove-dead-code").ok();
    let second = folder.sic_line("a.si --dump-after remove-dead-code:2").ok();
    assert!(all.contains(&format!("== after remove-dead-code:2 (ssa) ==\n{second}")));
    assert!(folder.sic_line("a.si --dump-after parse:2").fails(2).contains("`parse:2`"));
}

#[test]
fn the_deepest_programs_survive_both_formats() {
    let sum = vec!["x"; 9900].join(" + ");
    let nest = format!("{}out(x);{}", "if (x > 0) { ".repeat(4900), "}".repeat(4900));
    let folder = Folder::with(
        "a.si",
        format!(
            "fn f(x: int): int {{ return {sum}; }} fn g(x: int) {{ {nest} }} fn main(): int {{ return 0; }}"
        ),
    );
    let expected = folder.sic_line("a.si --dump-after type-check --stop-after type-check").ok();
    for format in ["ron", "json"] {
        let dump = folder
            .sic_line(&format!(
                "a.si --dump-after uniquify --stop-after uniquify --dump-format {format}"
            ))
            .ok();
        assert!(dump.len() < 10_000_000, "indentation has made it quadratic");
        folder.write(&format!("a.{format}"), dump);
        assert!(
            folder
                .sic_line(&format!("a.{format} --dump-after type-check --stop-after type-check"))
                .ok()
                == expected
        );
    }
}

#[test]
fn a_damaged_dump_is_refused_with_the_cause() {
    let folder = Folder::with("a.si", "fn main(): int { let x: int = 6; return x * 7; }");
    let dump = |format: &str| {
        folder.sic_line(&format!("a.si --dump-after enter-ssa --dump-format {format}")).ok()
    };
    let (ron, json) = (dump("ron"), dump("json"));
    let cases = [
        ("d.ron", ron.replace("version: 1", "version: 9")),
        ("d.ron", ron.replace("\"ssa\"", "\"sas\"")),
        ("d.ron", ron.replace("op: Mul", "op: Times")),
        ("d.ron", ron.replacen("ty: I32", "ty: I64", 1)),
        ("d.ron", "Pipeline(steps: [])".to_owned()),
        ("d.json", json.replace("\"right\"", "\"rigth\"")),
        ("d.json", json[..40].to_owned()),
        ("d.json", "[".repeat(1_000_000)),
    ];
    let messages = cases.map(|(name, text)| {
        folder.write(name, text);
        folder.sic(&[name]).fails(1)
    });
    assert_snapshot!(messages.join("\n"));
}
