//! Files that are long enough to be divided among threads.

use crate::support::Folder;

const FUNCTIONS: usize = 300;

/// Each function takes four lines, and has a string, a closure and a call of the one before.
fn program() -> String {
    let function = |n: usize| {
        let before = n - 1;
        format!(
            "fn f{n}(x: int): int {{\n    let add = fn(y: int): int {{ return x + y + {n}; }};\n    \
             return add(len(\"text\")) + f{before}(0);\n}}\n"
        )
    };
    let functions: String = (1..=FUNCTIONS).map(function).collect();
    format!(
        "{functions}fn f0(x: int): int {{ return x; }}\nfn main(): int {{ out(f{FUNCTIONS}(0)); return 0; }}\n"
    )
}

fn sum() -> String {
    format!("{}\n", (1..=FUNCTIONS).map(|n| n + 4).sum::<usize>())
}

#[test]
fn the_result_does_not_depend_on_threads_or_on_who_watches() {
    let folder = Folder::with("a.si", program());
    folder.sic_line("a.si --pipeline quick.ron -o alone -j1").ok();
    folder.sic_line("a.si --pipeline quick.ron -o shared -j5").ok();
    folder.sic_line("a.si --pipeline quick.ron -o watched --dump-after convert-closures").ok();
    assert_eq!(folder.run("alone").ok(), sum());
    assert!(folder.read("alone") == folder.read("shared"));
    assert!(folder.read("alone") == folder.read("watched"));
}

#[test]
fn a_comment_may_be_longer_than_a_stretch() {
    let source = format!("/*\n{}*/\n{}", program(), program());
    assert_eq!(Folder::with("a.si", source).sic_line("interp a.si").ok(), sum());
}

#[test]
fn a_mistake_far_down_is_reported_once_and_in_its_place() {
    let mistakes = [("+ 290;", "+ #;"), ("+ 290;", "+ ;"), ("f290(x: int)", "f290(\nx: Missing)")];
    for (right, wrong) in mistakes {
        let folder = Folder::with("a.si", program().replace(right, wrong));
        let message = folder.sic_line("a.si --stop-after parse").fails(1);
        assert_eq!(message.matches("error").count(), 1, "{message}");
        assert!(message.contains("a.si:1158:"), "{message}");
    }
}
