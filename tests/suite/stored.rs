//! What users have stored with a released sic still opens. `tests/stored/N` holds samples of format
//! version N, as that release wrote them. They are never written again.

use std::path::Path;

use sic::framework::{Input, Module, Pipeline, Registry};
use sic::lang::c::CSettings;
use sic::lang::tac::Ssa;
use sic::passes::opt::ThreadJumps;
use sic::testing::Tester;

use crate::support::{Folder, Ran, ran, repository};

const COURSE: &str = "tests/stored/1/course";

/// The files of one folder of samples, by their whole paths.
fn samples(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(repository(folder)).unwrap();
    let paths: Vec<_> = entries.map(|it| it.unwrap().path().display().to_string()).collect();
    assert!(!paths.is_empty());
    paths
}

#[test]
fn a_dump_in_each_language_resumes() {
    for dump in samples("tests/stored/1/dumps") {
        // One sample has C that gcc warns of.
        assert_eq!(Folder::new().sic(&["run", &dump, "-w"]), ran(3, "42\n", ""), "{dump}");
    }
}

#[test]
fn each_pipeline_that_was_written_out_builds_si_and_c() {
    for pipeline in samples("tests/stored/1/pipelines") {
        for source in samples("tests/stored/1/sources") {
            let run = Folder::new().sic(&["run", &source, "--pipeline", &pipeline]);
            assert_eq!(run, ran(3, "42\n", ""), "{source} under {pipeline}");
        }
    }
}

#[test]
fn a_pipeline_that_was_written_out_gains_the_passes_that_newer_c_needs() {
    let source = "_Atomic int n = 2;
        int main(void) { long double a[n]; a[1] = (__int128)n << 70; goto *&&end; end: return a[1] / 0x1p69L; }";
    let pipeline = repository("tests/stored/1/pipelines/naive.ron");
    let run =
        Folder::with("a.c", source).sic(&["run", "a.c", "--pipeline", pipeline.to_str().unwrap()]);
    assert_eq!(run, ran(4, "", ""));
}

/// sic as it would be if two more of the passes that the stored pipelines name were retired.
fn later_release() -> Registry {
    let optimiser =
        r#"Pipeline(steps: [Pass("enter-ssa"), Pass("thread-jumps"), Pass("leave-ssa")])"#;
    sic::registry()
        .with_merged::<ThreadJumps>("merge-tests")
        .with_removed::<Module<Ssa>>("rotate-loops")
        .with_pipeline("optimise.ron", optimiser)
}

/// The names of the steps that are left for the stored dump in `ssa`, had `pass` made it.
fn steps_after(pass: &str, pipeline: Option<&str>) -> Vec<&'static str> {
    let registry = later_release();
    let dump = std::fs::read_to_string(repository("tests/stored/1/dumps/c-ssa.ron")).unwrap();
    let dump = dump.replace("pass: \"enter-ssa\"", &format!("pass: {pass:?}"));
    let input = Input::from_bytes(&registry, "a.ron", dump.into_bytes()).unwrap();
    let pipeline = match pipeline {
        Some(path) => Pipeline::open(&registry, &repository(path)),
        None => input.pipeline(&registry).unwrap(),
    };
    let build = input.into_build(&registry, &pipeline.unwrap()).unwrap();
    build.plan.steps().iter().map(|step| step.name).collect()
}

#[test]
fn a_pipeline_that_names_retired_passes_still_runs() {
    let read = |path| std::fs::read_to_string(repository(path)).unwrap();
    let pipeline = read("tests/stored/1/pipelines/direct.ron");
    assert!(pipeline.contains(r#"With("merge-tests", "#) && pipeline.contains("rotate-loops"));
    let tester = Tester::new(later_release()).file("a.c");
    let output = tester.run(&pipeline, "int main(void) { return 3; }");
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn a_dump_that_a_retired_pass_made_resumes_after_its_step() {
    let steps = steps_after("rotate-loops", Some("tests/stored/1/pipelines/default.ron"));
    assert_eq!(steps[0], "propagate-constants");
    assert!(steps.contains(&"widen-counters") && !steps.contains(&"inline-calls"));
}

#[test]
fn a_dump_whose_step_has_left_a_built_in_pipeline_resumes_where_its_language_starts() {
    assert_eq!(steps_after("rotate-loops", None)[..2], ["thread-jumps", "leave-ssa"]);
}

#[test]
fn an_option_that_names_a_retired_pass_is_told_what_became_of_it() {
    let registry = later_release();
    let mut pipeline = Pipeline::built_in(&registry, "default.ron").unwrap();
    let mut refusal = |name| pipeline.skip(&registry, name).unwrap_err().brief();
    assert!(refusal("merge-tests").contains("is now part of `thread-jumps`"));
    assert!(refusal("rotate-loops").contains("has been removed"));
}

#[test]
fn the_options_of_c_keep_their_meaning() {
    for name in ["c-options.ron", "c-options.json"] {
        let path = repository("tests/stored/1/dumps").join(name);
        let c: CSettings = Input::open(&sic::registry(), &path).unwrap().cx.settings.get();
        assert_eq!(c.include_folders, [Path::new("inc")], "{name}");
        assert_eq!(c.macros, ["-DANSWER=42"], "{name}");
        assert!(c.strict && c.permissive && c.wraps && c.aliases_freely, "{name}");
    }
}

#[test]
fn the_plugins_of_the_released_book_compile_and_run() {
    let folder = Folder::with("answer.stack", "6 dup * 6 + .");
    let example = |name| repository("book/examples").join(name).display().to_string();
    for (plugin, args) in [
        ("stack", vec!["answer.stack".to_owned()]),
        ("shifts", vec![example("scale.si"), "--pipeline".into(), example("shifts.ron")]),
        ("unless", vec![example("unless.si"), "--pipeline".into(), example("unless.ron")]),
    ] {
        let main = repository("tests/stored/1/plugins").join(plugin).join("main.rs");
        Ran::of(folder.rustc().arg(main).args(["-o", plugin])).ok();
        let output = Ran::of(folder.command(folder.path(plugin)).arg("run").args(args));
        assert_eq!(output.ok(), "42\n", "{plugin}");
    }
}

/// `.ci/assignments` grades the submission in Rust.
#[test]
fn an_assignment_grades_a_submission_and_makes_starters() {
    let folder = Folder::new();
    let [assignment, submission] =
        ["scopes", "in-python"].map(|name| format!("{}/{name}", repository(COURSE).display()));
    assert!(folder.sic(&["assignment", "test", &submission]).ok().ends_with("tests passed.\n"));
    let marks = folder.sic(&["assignment", "grade", &submission, "--assignment", &assignment]);
    assert!(marks.ok().contains(",scopes,10,10,"));
    folder.sic(&["assignment", "new", &assignment, "ada", "--lang", "python"]).ok();
    let in_java = folder.sic(&["assignment", "new", &assignment, "bo", "--lang", "java"]);
    assert!(in_java.fails(2).contains("only in python, rust"));
}
