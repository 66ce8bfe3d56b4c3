//! Passes are found by the names that textbooks have for them.

use crate::support::Folder;

const PROGRAM: &str = "fn main(): int { return 0; }";

/// The passes that `sic explain` describes for a name.
fn explained(name: &str) -> Vec<String> {
    let text = Folder::new().sic_line(&format!("explain {name}")).ok();
    let registry = sic::registry();
    let is_described = |name: &&str| text.lines().any(|it| it.starts_with(&format!("{name}: ")));
    registry.passes().iter().map(|pass| pass.name).filter(is_described).map(String::from).collect()
}

#[test]
fn case_spaces_and_hyphens_do_not_matter() {
    for name in ["licm", "LICM", "Loop-Invariant-code-motion", "loop invariant code motion"] {
        assert_eq!(explained(name), ["hoist-invariants"], "{name}");
    }
}

#[test]
fn the_best_known_abbreviations_are_explained_and_listed() {
    let folder = Folder::new();
    let all = folder.sic_line("passes").ok();
    let completions = folder.sic_line("completions bash").ok();
    for name in ["licm", "gvn", "cse", "sccp", "dce", "mem2reg", "sroa"] {
        let rows = folder.sic(&["passes", name]).ok();
        let listed: Vec<_> = rows.lines().filter_map(|row| row.split(' ').next()).collect();
        assert_eq!(explained(name), listed, "{name}");
        assert!(all.to_lowercase().contains(name), "{name}");
        assert!(completions.contains(&format!(" {name} ")), "{name}");
    }
}

#[test]
fn a_name_that_several_passes_have_shows_them_all() {
    let registry = sic::registry();
    let mut names = registry.passes().iter().flat_map(|pass| pass.known_as);
    let shared = names.find(|name| registry.passes_called(name).len() > 1).unwrap();
    let owners = registry.passes_called(shared);
    assert_eq!(explained(shared), Vec::from_iter(owners.iter().map(|pass| pass.name)));
}

#[test]
fn where_a_pass_is_named_the_error_says_which_is_meant() {
    let folder = Folder::with("a.si", PROGRAM);
    folder.write("p.ron", "Pipeline(steps: [Pass(\"licm\")])");
    for option in ["--dump-after licm", "--skip licm", "--replace licm=cat", "--pipeline p.ron"] {
        let error = folder.sic_line(&format!("a.si {option}")).fails(2);
        assert!(error.contains("`licm` is done by `hoist-invariants`"), "{error}");
    }
}

#[test]
fn explain_keeps_the_layout_of_an_example() {
    let about = sic::registry().pass("hoist-invariants").unwrap().about;
    assert!(about.contains("\n\n    "));
    assert!(Folder::new().sic_line("explain licm").ok().contains(about));
}

#[test]
fn a_part_of_a_name_finds_a_pass_and_an_unknown_name_is_no_missing_file() {
    assert!(explained("dead code").contains(&"remove-dead-code".to_owned()));
    let folder = Folder::new();
    assert!(folder.sic(&["passes", "value numbering"]).ok().contains("number-values"));
    assert!(folder.sic_line("passes inline-cals").fails(2).contains("`inline-calls`"));
    assert!(folder.sic_line("passes absent.si").fails(1).contains("cannot read"));
}
