//! Runs the `console` blocks of the README and the book, compares what they print, and follows links.
//!
//! A page's commands run in order, in a copy of `book/examples`, and a handout's in a copy of its
//! assignment. A line of `...` stands for any number of lines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Folder, Ran, repository};

/// Each `$ command` of a page, with the lines that follow it.
fn examples(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut examples: Vec<(&str, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| *line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => examples.push((command, Vec::new())),
                None => examples.last_mut().expect("a block starts with a command").1.push(line),
            }
        }
    }
    examples
}

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match expected.split_first() {
        None => actual.is_empty(),
        Some((line, rest)) if line.trim() == "..." => {
            (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..]))
        }
        Some((line, rest)) => {
            actual.first().is_some_and(|first| first.trim_end() == line.trim_end())
                && matches(rest, &actual[1..])
        }
    }
}

/// Runs a page's examples among `files`, and returns a report for each that differs.
fn failures(page: &str, files: &Path) -> Vec<String> {
    let folder = Folder::new();
    Ran::of(folder.command("cp").arg("-R").arg(files.join(".")).arg(".")).ok();
    let sic_folder = Path::new(env!("CARGO_BIN_EXE_sic")).parent().unwrap().to_owned();
    // The page's plugins are built as outside crates, and found on the path like sic.
    let plugins = fs::read_dir(repository("book/plugins")).unwrap().map(Result::unwrap);
    for plugin in
        plugins.filter(|plugin| page.contains(&format!("$ {} ", plugin.file_name().display())))
    {
        let binary = folder.path(plugin.file_name());
        Ran::of(
            folder
                .rustc()
                .arg("-Dwarnings")
                .arg(plugin.path().join("main.rs"))
                .arg("-o")
                .arg(binary),
        )
        .ok();
    }
    if page.contains("$ sic-scheme ") {
        // It is built beside sic, with its own tests. After `cargo test --workspace` this is quick.
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["test", "--offline", "--workspace", "--test", "scheme", "--no-run"]);
        Ran::of(cargo.current_dir(repository(""))).ok();
    }
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(
        [sic_folder, folder.path("")].into_iter().chain(std::env::split_paths(&inherited)),
    )
    .unwrap();

    let run = |(command, expected): (&str, Vec<&str>)| {
        let script = format!("exec 2>&1; {command}");
        let actual = Ran::of(
            folder
                .command("sh")
                .env("PATH", &path)
                .env("TMPDIR", folder.path(""))
                .args(["-c", &script]),
        )
        .stdout;
        let is_same = matches(&expected, &actual.lines().collect::<Vec<_>>());
        (!is_same).then(|| format!("$ {command}\n{actual}"))
    };
    examples(page).into_iter().filter_map(run).collect()
}

#[test]
fn every_example_prints_what_its_page_shows() {
    let pages = pages().into_iter().chain([repository("README.md")]);
    assert_current(pages.map(|page| (page, repository("book/examples"))));
}

#[test]
fn every_handout_shows_real_output() {
    let folders = fs::read_dir(repository("book/assignments")).unwrap();
    let folders = folders.map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("common"));
    assert_current(folders.map(|folder| (folder.join("handout.md"), folder)));
}

/// Runs the examples of each page among the files that go with it.
fn assert_current(pages: impl Iterator<Item = (PathBuf, PathBuf)>) {
    let mut report = String::new();
    for (page, files) in pages {
        for failure in failures(&fs::read_to_string(&page).unwrap(), &files) {
            report += &format!("{} shows something other than\n{failure}\n", page.display());
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn an_outdated_example_is_noticed() {
    let files = repository("book/examples");
    assert!(failures("```console\n$ sic run add.si\n...\n42\n```", &files).is_empty());
    assert_eq!(failures("```console\n$ sic run add.si\n...\n41\n```", &files).len(), 1);
}

/// The anchor that mdBook and GitHub give a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
}

/// The targets of a page's links to files, outside its code.
fn links(page: &str) -> Vec<&str> {
    let prose = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
    // A pass's example is indented, and not fenced.
    let prose = prose.flat_map(|text| text.split('\n')).filter(|line| !line.starts_with("    "));
    let targets = prose.flat_map(|text| text.split("](").skip(1));
    let targets = targets.filter_map(|rest| Some(rest.split_once(')')?.0));
    targets.filter(|target| !target.contains("://")).collect()
}

fn pages() -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(repository("book/src")).into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension() == Some("md".as_ref())).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in pages().into_iter().chain([repository("README.md")]) {
        for link in links(&fs::read_to_string(&page).unwrap()) {
            let (file, place) = link.split_once('#').unwrap_or((link, ""));
            // `.ci/playground` makes this one, and its tests open it from the book.
            if file == "play/index.html" {
                continue;
            }
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{} links to {link}", page.display());
            if !place.is_empty() {
                let text = fs::read_to_string(target).unwrap();
                let mut headings = text.lines().filter(|line| line.starts_with('#'));
                assert!(
                    headings.any(|it| anchor(it) == place),
                    "{} links to {link}",
                    page.display()
                );
            }
        }
    }
}

#[test]
fn the_summary_and_the_readme_list_every_page() {
    for index in ["book/src/SUMMARY.md", "README.md"].map(repository) {
        let text = fs::read_to_string(&index).unwrap();
        let listed: Vec<_> = links(&text).iter().map(|link| index.with_file_name(link)).collect();
        for page in pages().iter().filter(|page| !page.ends_with("SUMMARY.md")) {
            assert!(listed.contains(page), "{} lacks {}", index.display(), page.display());
        }
    }
}
