//! What users have stored with a released sic still opens. `tests/stored/N` holds samples of format
//! version N, as that release wrote them. They are never written again.

use crate::support::{Folder, ran, repository};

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
        assert_eq!(Folder::new().sic(&["run", &dump]), ran(3, "42\n", ""), "{dump}");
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
