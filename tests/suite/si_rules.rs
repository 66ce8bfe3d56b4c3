//! The verifiers of the Si languages, on JSON dumps such as a student's pass would write.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sic::framework::{Blame, Input, Pipeline, Verify, on_large_stacks};

use crate::si_errors::front_end;
use crate::support::Folder;

const SOURCE: &str = "fn f(n: int): int {
    if (n < 1) { let n: bool = true; n = !n; }
    while (n > 0) { out(n - 1); }
    return n;
}
fn main(): int { return f(2 * 3); }";

/// A program with a little of every feature.
const FULL: &str = r#"struct P { n: byte, next: P }
const N: int = 2;
let text: str = "a";
fn add(p: P, n: int): long { p.n += 1; return n as long; }
fn add(a: [str]): bool { return len(a) > 0 && a[0] == text; }
fn main(): int {
    let count = 0;
    let f = fn(n: int): int { count += n; return count; };
    for (i in [1, N]) { out(new P { n: 'a', next: null }.add(f(i))); }
    let g: fn([str]): bool = add;
    out(g(new [str](1)));
    return count;
}"#;

fn dump(pass: &str) -> Value {
    json_after(pass, SOURCE)
}

pub fn json_after(pass: &str, source: &str) -> Value {
    let line = format!("test.si --pipeline si.ron --stop-after {pass} --dump-after {pass}");
    let ran = Folder::with("test.si", source).sic_line(&(line + " --dump-format json"));
    serde_json::from_str(&ran.ok()).unwrap()
}

fn resume(dump: &Value) -> Result<String, sic::framework::Error> {
    front_end("test.json", &dump.to_string())
}

/// Calls `edit` on every object in the program.
fn each_object(value: &mut Value, edit: &impl Fn(&mut serde_json::Map<String, Value>)) {
    match value {
        Value::Object(fields) => {
            edit(fields);
            fields.values_mut().for_each(|field| each_object(field, edit));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| each_object(item, edit)),
        _ => {}
    }
}

#[test]
fn each_broken_promise_is_pointed_at() {
    let int = |value: i64| json!({"form": "Int", "value": value, "ty": "Int"});
    let breakages = [
        ("lex", "/tokens/1/text", json!("while")),
        ("lex", "/tokens/1", json!({"form": "Integer", "digits": "-1"})),
        ("parse", "/functions/0/name", json!("f g")),
        ("parse", "/functions/0/params/0/name", json!("n.1")),
        ("uniquify", "/functions/0/body/0/then/0/binding/name", json!("n.1")),
        ("uniquify", "/functions/0/body/2/value/name", json!("n.2")),
        ("uniquify", "/functions/0/body/0/then/1/var", json!("m")),
        ("uniquify", "/functions/0/body/0/then/0/init", json!({"form": "Var", "name": "n.2"})),
        ("type-check", "/functions/0/name", json!("g")),
        ("type-check", "/functions/1/params", json!([{"name": "n", "ty": "Int"}])),
        ("type-check", "/functions/1/result", json!("Bool")),
        ("type-check", "/functions/0/params/0/ty", json!("Void")),
        ("type-check", "/functions/0/body/0/cond/ty", json!("Int")),
        ("type-check", "/functions/0/body/0/cond", int(1)),
        ("type-check", "/functions/0/body/0/cond/right", int(1 << 31)),
        ("type-check", "/functions/0/body/2/value", json!(null)),
        ("type-check", "/functions/1/body/0/value/args", json!([])),
        ("check-returns", "/functions/1/body", json!([])),
        ("lower-loops", "/functions/0/body/0/otherwise", json!([{"form": "Break"}])),
        ("flatten", "/functions/0/body/1/body/1/binding/ty", json!("Bool")),
    ];
    let mut report = String::new();
    for (pass, path, value) in breakages {
        let mut dump = dump(pass);
        *dump["program"].pointer_mut(path).expect(path) = value;
        report += &format!("{}\n\n", resume(&dump).expect_err(path));
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_pass_that_does_nothing_is_refused() {
    let idle = [
        ("parse", "si-unique", "is declared twice"),
        ("uniquify", "si-typed", "needs the field `ty`"),
        ("convert-closures", "si-looped", "has no form `While`"),
        ("lower-loops", "si-flat", "the operand `n.1 - 1` is not an atom"),
    ];
    for (before, language, complaint) in idle {
        let dump = json!({"language": language, "program": dump(before)["program"]});
        let message = resume(&dump).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn a_pass_for_the_full_language_that_does_nothing_is_refused() {
    let idle = [
        ("check-returns", "si-evaluated", "has no field `constants`"),
        ("lower-short-circuits", "si-primitive", "`==` does not take `str`"),
        ("lower-built-ins", "si-mangled", "there is already a function `add`"),
        ("lower-for", "si-boxed", "`count.1` is assigned, and a closure uses it"),
        ("box-variables", "si-closed", "has no form `Lambda`"),
        ("flatten", "si-checked", "has no form `Field`"),
        ("insert-checks", "si-allocated", "has no form `NewBox`"),
    ];
    for (before, language, complaint) in idle {
        let mut program = json_after(before, FULL)["program"].take();
        if before == "lower-short-circuits" {
            program["functions"].as_array_mut().unwrap().truncate(2);
            program["functions"][1]["body"][0]["value"]["cond"] =
                json!({"form": "Bool", "value": true, "ty": "Bool"});
        }
        let dump = json!({"language": language, "program": program});
        let message = resume(&dump).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn a_core_program_has_no_field_that_only_the_full_language_needs() {
    for pass in ["parse", "uniquify", "lower-loops", "flatten", "lay-out-closures"] {
        let keys = |node: &Value| node.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
        let program = &dump(pass)["program"];
        assert_eq!(keys(program), ["functions"]);
        assert!(!keys(&program["functions"][0]).contains(&"export".to_owned()));
    }
}

#[test]
fn any_fresh_names_will_do_and_positions_are_optional() {
    let schemes = [["outer", "inner"], ["t.1", "u.1"], ["t.4000000000", "t$"], ["if", "t.1"]];
    for pass in ["uniquify", "lower-loops", "flatten"] {
        for [outer, inner] in schemes {
            let mut dump = dump(pass);
            let text = dump["program"]["functions"][0].to_string();
            let renamed = text.replace("n.1", outer).replace("n.2", inner);
            dump["program"]["functions"][0] = serde_json::from_str(&renamed).unwrap();
            each_object(&mut dump["program"], &|node| {
                node.retain(|key, _| !key.ends_with("span") && key != "locals");
            });
            assert!(resume(&dump).unwrap().contains("export fn si_f("));
        }
    }
}

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| pointers(field, format!("{path}/{key}"), all));
        }
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| pointers(item, format!("{path}/{at}"), all));
        }
        _ => {}
    }
    all.push(path);
}

#[test]
fn no_dump_that_loads_makes_a_later_pass_misbehave() {
    let core = ["parse", "uniquify", "type-check", "check-returns", "lower-loops", "flatten"];
    let more = "fn g(a: int, b: int): int { let c: int = a / b; return c + 4; }";
    edit_dumps(&format!("{SOURCE} {more}"), &core, 3);
}

#[test]
fn no_dump_of_the_full_language_that_loads_makes_a_later_pass_misbehave() {
    let full =
        ["uniquify", "type-check", "convert-closures", "expose-allocation", "lay-out-closures"];
    edit_dumps(FULL, &full, 1);
}

/// Resumes from the dump after each pass, with each of its parts replaced in turn by `tries` others,
/// or by more if it takes more to get enough dumps past the verifier.
fn edit_dumps(source: &str, passes: &[&str], tries: usize) {
    const ENOUGH: usize = 51;
    let registry = sic::registry();
    let pipeline = Pipeline::built_in(&registry, "si.ron").unwrap();
    let compile = |dump: &Value| {
        let input = Input::from_bytes(&registry, "test.json", dump.to_string().into())?;
        input.into_build(&registry, &pipeline)?.run(&mut [&mut Verify]).map(|it| it.text())
    };
    for pass in passes {
        let dump = json_after(pass, source);
        let (mut edited, mut loaded) = (dump.clone(), 0);
        let try_each = || {
            for (rank, target, part) in edits(&dump) {
                if rank >= tries && loaded >= ENOUGH {
                    break;
                }
                let own = std::mem::replace(edited.pointer_mut(&target).unwrap(), part.clone());
                match compile(&edited) {
                    Ok(_) => loaded += 1,
                    Err(error) => assert_eq!(error.blame, Blame::Input, "{error}"),
                }
                *edited.pointer_mut(&target).unwrap() = own;
            }
        };
        on_large_stacks(Some(1), try_each).unwrap();
        assert!(loaded >= ENOUGH, "{pass}: only {loaded} edited dumps compiled");
    }
}

/// Each part's pointer, with each different part that stands under the same key, so that most edits
/// stay grammatical. A number ranks the edits of one part, and all those of rank 0 come first.
fn edits(dump: &Value) -> Vec<(usize, String, &Value)> {
    let mut paths = Vec::new();
    pointers(&dump["program"], "/program".to_owned(), &mut paths);
    paths.retain(|path| !path.contains("span"));
    let mut by_key: BTreeMap<String, Vec<(&String, &Value)>> = BTreeMap::new();
    for path in &paths {
        let key = path.rsplit('/').next().unwrap().replace(char::is_numeric, "");
        by_key.entry(key).or_default().push((path, dump.pointer(path).unwrap()));
    }
    let mut edits = Vec::new();
    for alike in by_key.values() {
        for (index, &(target, own)) in alike.iter().enumerate() {
            let mut seen = vec![own];
            for &(_, part) in alike[index..].iter().chain(&alike[..index]) {
                if seen.len() <= 12 && !seen.contains(&part) {
                    edits.push((seen.len() - 1, target.clone(), part));
                    seen.push(part);
                }
            }
        }
    }
    edits.sort_by_key(|&(rank, ..)| rank);
    edits
}

#[test]
fn a_dump_deeper_than_the_limit_is_refused() {
    let levels = sic::lang::si::MAX_DEPTH + 1;
    let open = r#"{"form": "Unary", "op": "Not", "operand": "#.repeat(levels);
    let value = format!(r#"{open}{{"form": "Bool", "value": true}}{}"#, "}".repeat(levels));
    let body = json!([{"form": "Eval", "value": "VALUE"}]);
    let function = json!({"name": "f", "params": [], "result": "Void", "body": body});
    let dump = json!({"language": "si-surface", "program": {"functions": [function]}});
    let error = front_end("test.json", &dump.to_string().replace("\"VALUE\"", &value)).unwrap_err();
    assert!(error.to_string().contains("more than 10000 deep"), "{error}");
}
