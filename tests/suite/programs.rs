//! Builds and runs every program under tests/programs.
//!
//! `NAME.out` is what `NAME.si` prints. Its first line is `// exit: STATUS`, and the next may be
//! `// runtime error: WHAT`. An error that has a place is on the line marked `// fails here`.
//! `NAME.in`, if there is one, is its input. Files that are only imported are under `lib`.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::support::{Folder, PIPELINES, Ran, repository};

/// A program, and what it must do.
pub struct Case {
    /// The name of its file.
    pub name: String,
    pub source: String,
    output: String,
    path: PathBuf,
}

impl Case {
    pub fn all() -> Vec<Case> {
        Case::under("tests/programs")
    }

    /// Those that keep to the core language.
    pub fn core() -> Vec<Case> {
        Case::under("tests/programs/core")
    }

    fn under(folder: &str) -> Vec<Case> {
        let sources = sources_in(&repository(folder));
        let programs =
            sources.filter(|path| !path.ancestors().take(3).any(|up| up.ends_with("lib")));
        let cases: Vec<Case> = programs.map(Case::read).collect();
        assert!(!cases.is_empty());
        cases
    }

    fn read(path: PathBuf) -> Case {
        Case {
            name: path.file_name().unwrap().to_str().unwrap().into(),
            source: fs::read_to_string(&path).unwrap(),
            output: fs::read_to_string(path.with_extension("out")).unwrap(),
            path,
        }
    }

    /// A folder with the program, what it imports, and its input.
    fn folder(&self) -> Folder {
        let mut folder = Folder::with(&self.name, &self.source);
        if self.source.contains("\nimport ") {
            let home = self.path.parent().unwrap();
            for file in sources_in(&home.join("lib")) {
                let name = file.strip_prefix(home).unwrap().to_str().unwrap();
                folder.write(name, fs::read(&file).unwrap());
            }
        }
        let input = self.path.with_extension("in");
        folder.input = input.exists().then_some(input);
        folder
    }

    pub fn runtime_error(&self) -> Option<&str> {
        self.header("// runtime error: ")
    }

    fn header(&self, prefix: &str) -> Option<&str> {
        self.source.lines().take(2).find_map(|line| line.strip_prefix(prefix))
    }

    /// Compares a run with what the program must do.
    pub fn judge(&self, ran: &Ran) -> Result<(), String> {
        let status: i32 = self.header("// exit: ").expect("a first line").parse().unwrap();
        if ran.status != Some(status) || !self.accepts_error(&ran.stderr) {
            return Err(format!("it ended with {:?} and {:?}", ran.status, ran.stderr));
        }
        if ran.stdout != self.output {
            let diff = similar::TextDiff::from_lines(&self.output, &ran.stdout);
            return Err(diff.unified_diff().header("expected", "printed").to_string());
        }
        Ok(())
    }

    fn accepts_error(&self, printed: &str) -> bool {
        let Some(what) = self.runtime_error() else { return printed.is_empty() };
        let Some(index) = self.source.lines().position(|line| line.ends_with("// fails here"))
        else {
            return printed == format!("runtime error: {what}\n");
        };
        let start = format!("runtime error: {what} at {}:{}:", self.name, index + 1);
        let column = printed.strip_prefix(&start).and_then(|rest| rest.strip_suffix('\n'));
        column.is_some_and(|column| column.parse::<u32>().is_ok())
    }
}

fn sources_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            paths.extend(sources_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "si") {
            paths.push(path);
        }
    }
    paths.sort();
    paths.into_iter()
}

/// Runs each case from a folder that holds its source, and reports all that go wrong.
pub fn check_all(cases: &[Case], run: impl Fn(&Case, &Folder) -> Ran + Sync) {
    let fault = |case: &Case| {
        let ran = run(case, &case.folder());
        case.judge(&ran).err().map(|fault| format!("{}: {fault}", case.name))
    };
    let faults: Vec<String> = cases.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn check_pipeline(pipeline: &str) {
    check_all(&Case::all(), |case, folder| {
        let build = folder.sic(&["--pipeline", pipeline, "--verify", &case.name, "-o", "program"]);
        if build.status == Some(0) { folder.run("program") } else { build }
    });
}

#[test]
fn every_program_runs_right_under_the_naive_pipeline() {
    check_pipeline("naive.ron");
}

#[test]
fn every_program_runs_right_under_the_default_pipeline() {
    check_pipeline("default.ron");
}

#[test]
fn no_pass_changes_what_a_program_of_the_full_language_does() {
    check_all(&Case::under("tests/programs/full"), |case, folder| {
        let build = folder.sic(&["--check", &case.name, "-o", "program"]);
        if build.status == Some(0) { folder.run("program") } else { build }
    });
}

#[test]
fn the_books_programs_run_right_after_every_pass_of_each_pipeline() {
    ["json", "words", "lisp", "sudoku"].par_iter().for_each(|name| {
        let source = repository(&format!("book/examples/{name}.si"));
        let expected = fs::read_to_string(source.with_extension("out")).unwrap();
        let mut folder = Folder::new();
        folder.input = Some(source.with_extension("in"));
        for pipeline in PIPELINES {
            let source = source.to_str().unwrap();
            folder.sic(&["--pipeline", pipeline, "--check", source, "-o", "program"]).ok();
            assert_eq!(folder.run("program").ok(), expected, "{name}, {pipeline}");
        }
    });
}
