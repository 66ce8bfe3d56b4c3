//! The verifiers of the C languages: a dump is refused, or else no pass goes wrong on it.

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde_json::Value;
use sic::framework::Blame;

use crate::c_errors::front_end;
use crate::support::Folder;
use crate::x86_native::generate::Random;

/// A program with a little of every feature.
pub const SOURCE: &str = r#"typedef struct s { int a : 3; union { char b[2]; float c; }; struct s *next; } S;
enum e { A = sizeof(S), B };
extern int outside(), table[];
static const S first = {1, "x", &(S){.c = 2}}, spare;
const char *name = "name" + 1;
S f(S s, enum e n, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, n);
    static long calls;
    double d[2] = {[1] = __builtin_va_arg(list, int)}, *p = d;
    for (unsigned char i = 0; i < n && !calls++; i += 1.5) {
        switch (s.a) { case B: continue; default: goto out; }
    }
    s.a = p - &d[1] ? -table[n] : ({ outside(name, *p); 1; });
out:
    return n ? f(first, A) : (s = *s.next);
}"#;

fn dump(pass: &str) -> Value {
    let line = format!(
        "test.c --pipeline c.ron --stop-after {pass} --dump-after {pass} --dump-format json"
    );
    serde_json::from_str(&Folder::with("test.c", SOURCE).sic_line(&line).ok()).unwrap()
}

/// The JSON pointer of each node under `path`, with the key that holds it.
fn nodes(value: &Value, path: &str, key: &str, found: &mut Vec<(String, String)>) {
    if key.ends_with("span") {
        return;
    }
    found.push((path.to_owned(), key.to_owned()));
    for (key, child) in value.as_object().into_iter().flatten() {
        nodes(child, &format!("{path}/{key}"), key, found);
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        nodes(child, &format!("{path}/{index}"), &format!("{key}[]"), found);
    }
}

#[test]
fn a_dump_with_one_node_put_in_anothers_place_is_refused_or_compiles() {
    let passes = [
        "lex-c",
        "parse-c",
        "resolve-names",
        "check-labels",
        "check-types",
        "make-conversions-explicit",
        "refuse-unsupported",
        "flatten-initialisers",
        "lay-out-aggregates",
    ];
    let rounds = 40;
    passes.par_iter().for_each(|pass| {
        let (original, mut random, mut places) = (dump(pass), Random(1), Vec::new());
        nodes(&original["program"], "/program", "", &mut places);
        let mut refused = 0;
        for _ in 0..rounds {
            let (target, key) = &places[random.below(places.len())];
            let is_operand = |path: &str| {
                original.pointer(path).unwrap().get("form").is_some()
                    && !path.ends_with(char::is_numeric)
            };
            let alike = places
                .iter()
                .filter(|it| it.1 == *key || (is_operand(target) && is_operand(&it.0)));
            let alike: Vec<_> = alike.collect();
            let (source, _) = alike[random.below(alike.len())];
            let mut changed = original.clone();
            *changed.pointer_mut(target).unwrap() = original.pointer(source).unwrap().clone();
            if let Err(error) = front_end("test.json", &changed.to_string()) {
                assert_eq!(
                    error.blame,
                    Blame::Input,
                    "after {pass}, {source} put at {target}: {error}"
                );
                refused += 1;
            }
        }
        assert!(0 < refused && refused < rounds, "{pass}");
    });
}

#[test]
fn a_dump_cannot_claim_a_promise_that_no_pass_has_kept() {
    let claims = [
        ("check-cases", "make-conversions-explicit", "is needed"),
        ("make-conversions-explicit", "evaluate-statics", "not a constant"),
        ("evaluate-statics", "remove-unused-declarations", "nothing mentions `spare`"),
    ];
    for (earlier, later, complaint) in claims {
        let mut claimed = dump(later);
        claimed["program"] = dump(earlier)["program"].take();
        let error = front_end("test.json", &claimed.to_string()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}
