//! The shortcuts of Si's front end give what the passes that they stand for would.

use sic::framework::{Input, Pipeline, Registry, on_large_stacks};
use sic::lang::si::{assigning, wrapped};

use crate::support::Folder;

const PLAIN: &str = "
    struct P { x: int }
    let total: long = 7;
    fn f(a: int, s: str, p: P, v: [int], g: fn(int): int): int {
        while (a > 0) {
            if (!(a % 2 == 0)) { a = a - 1; continue; }
            total = total + (a as long << 2);
            a = -a / 3;
        }
        // more
        return twice(a);
    }
    fn twice(n: int): int { return 2 * n; }
    fn main(): int { return twice(0); }
";

/// The names of the shortcuts that a build of `source` takes. The program that it makes must
/// be the one that the passes make one by one, as they do under `--verify`.
fn taken(source: &str) -> Vec<&'static str> {
    let folder = Folder::with("a.si", source);
    let line = "a.si --pipeline quick.ron --stop-after explicate-control --time-passes \
                --dump-after explicate-control --dump-format ron --dump-dir";
    let [direct, watched] =
        ["direct", "watched --verify"].map(|rest| folder.sic_line(&format!("{line} {rest}")));
    assert_eq!(direct.status, Some(0), "{}", direct.stderr);
    assert_eq!(watched.status, Some(0), "{}", watched.stderr);
    assert!(!watched.stderr.contains("skip-"), "{}", watched.stderr);
    let dump = |name: &str| folder.text(&format!("{name}/{}", folder.list(name)[0]));
    assert_eq!(dump("direct"), dump("watched"));
    let shortcuts = ["skip-desugaring", "skip-layout"].into_iter();
    shortcuts.filter(|name| direct.stderr.contains(name)).collect()
}

#[test]
fn code_that_computes_with_integers_takes_both() {
    assert_eq!(taken(PLAIN), ["skip-desugaring", "skip-layout"]);
}

#[test]
fn one_form_that_a_pass_changes_is_enough_to_run_the_passes() {
    let (desugaring, layout) = (&["skip-desugaring"][..], &["skip-layout"][..]);
    let cases = [
        ("a = a.twice();", layout),
        ("a += 1;", layout),
        ("if (a > 1 && a < 5) { a = 0; }", layout),
        ("for (i in 0..3) { a = i; }", layout),
        ("out(total);", layout),
        ("s = s + s;", layout),
        ("a = p.x;", desugaring),
        ("v[0] = a;", desugaring),
        ("a = g(a);", desugaring),
        ("p = new P { x: a };", desugaring),
        ("v = [a];", desugaring),
        ("v = new [int](a);", desugaring),
        ("for (i in v) { a = i; }", &[]),
        ("g = twice;", &[]),
        ("g = fn(n: int): int { a = n; return n; };", &[]),
        ("s = to_str(new [byte](1));", &[]),
    ];
    for (statement, expected) in cases {
        assert_eq!(taken(&PLAIN.replace("// more", statement)), expected, "{statement}");
    }
}

#[test]
fn an_overload_in_another_piece_is_still_renamed() {
    let between: String = (0..20).map(|n| format!("fn h{n}(): int {{ return {n}; }}\n")).collect();
    let source = format!("{PLAIN}{between}fn twice(n: long): long {{ return n + n; }}");
    assert_eq!(taken(&source), ["skip-layout"]);
}

/// Takes the place of the built-in pass of this name, and turns every `continue` into a `break`.
#[sic::pass(wrapped -> assigning, by_pieces)]
fn lower_updates(stmt: Stmt) -> Stmt {
    match stmt {
        Update(..) | Continue => Break,
    }
}

#[test]
fn a_replaced_pass_is_never_skipped() {
    let text = |registry: Registry| {
        let pipeline = Pipeline::built_in(&registry, "si.ron").unwrap();
        let input = Input::from_bytes(&registry, "a.si", PLAIN.into()).unwrap();
        let build = input.into_build(&registry, &pipeline).unwrap();
        on_large_stacks(Some(1), || build.run(&mut []).unwrap().text()).unwrap()
    };
    assert_ne!(text(sic::registry().with::<LowerUpdates>()), text(sic::registry()));
}
