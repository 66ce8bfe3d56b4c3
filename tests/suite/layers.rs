//! Imports point one way, as the book's page on architecture says. Cargo enforces that between
//! crates, and these tests do within them.

use crate::support::repository;

/// Fails if the code in these files and folders names any of `others`.
fn assert_never_names(paths: &[&str], others: &[&str]) {
    for path in paths {
        let entries = walkdir::WalkDir::new(repository(path)).into_iter().map(Result::unwrap);
        for file in entries.filter(|it| it.path().extension() == Some("rs".as_ref())) {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let code: String =
                text.lines().filter(|it| !it.trim_start().starts_with("//")).collect();
            for other in others {
                assert!(!code.contains(other), "{} names {other}", file.path().display());
            }
        }
    }
}

#[test]
fn the_framework_needs_no_analysis_and_the_checker_no_explorer() {
    assert_never_names(&["src/core/framework"], &["crate::analysis"]);
    assert_never_names(&["src/tools/check", "src/tools/native.rs"], &["crate::explore"]);
}

#[test]
fn the_ir_lies_below_the_model_of_the_runtime_and_that_below_the_interpreter() {
    assert_never_names(&["src/tac/ir"], &["crate::", "super::super"]);
    let beside_the_ir = ["src/tac/verify", "src/tac/analysis", "src/tac/transform"];
    assert_never_names(&beside_the_ir, &["runtime", "interpret"]);
    assert_never_names(&["src/tac/runtime"], &["interpret::", "crate::interpret"]);
}

#[test]
fn the_optimiser_knows_externs_by_their_attributes_and_not_by_name() {
    let names = ["sic_alloc", "strlen", "service(", "allocates(", "allocator(", "library::"];
    assert_never_names(&["passes/opt", "src/tac/ir", "src/tac/analysis"], &names);
}

#[test]
fn no_pass_names_another() {
    for folder in std::fs::read_dir(repository("passes")).unwrap().map(Result::unwrap) {
        let folder = format!("passes/{}", folder.file_name().display());
        let root = std::fs::read_to_string(repository(&folder).join("lib.rs")).unwrap();
        let exports =
            root.lines().filter_map(|line| line.strip_prefix("pub use ")?.split_once("::"));
        let names: Vec<String> = exports
            .flat_map(|(module, pass)| [module, pass.trim_end_matches(';')])
            .map(|name| format!("crate::{name}"))
            .collect();
        assert!(!names.is_empty());
        assert_never_names(&[&folder], &names.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

/// So the instructions can be compiled without the feature `simulator`. `routine.rs` is the one
/// exception, since it gives the x86 languages their interpreter.
#[test]
fn the_x86_instructions_need_no_simulator() {
    let entries = std::fs::read_dir(repository("src/x86")).unwrap().map(Result::unwrap);
    let paths: Vec<String> = entries
        .map(|entry| entry.file_name().into_string().unwrap())
        .filter(|name| !["assembly", "machine", "routine.rs"].contains(&name.as_str()))
        .map(|name| format!("src/x86/{name}"))
        .collect();
    assert!(paths.iter().any(|path| path == "src/x86/inst.rs"));
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    assert_never_names(&paths, &["assembly::", "machine::"]);
}

#[test]
fn the_map_of_the_code_lists_every_crate_with_what_it_uses() {
    let page = std::fs::read_to_string(repository("book/src/architecture.md")).unwrap();
    let entries = ["src", "passes"].into_iter().flat_map(|it| repository(it).read_dir().unwrap());
    let folders = entries.map(|entry| entry.unwrap().path()).chain([repository("runtime")]);
    for folder in folders.filter(|folder| folder.is_dir()) {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let used =
            manifest.lines().filter_map(|line| line.strip_prefix("sic-")?.split([' ', '.']).next());
        let used: Vec<String> = used.map(|name| format!("`{name}`")).collect();

        let start = format!("| `{}` |", folder.strip_prefix(repository("")).unwrap().display());
        let row = page.lines().find(|line| line.starts_with(&start)).expect(&start);
        assert_eq!(row.split('|').nth(3).unwrap().trim(), used.join(", "), "{start}");
    }
}
