//! The playground's compiler, built for this machine. `.ci/playground --test` tests its page.

use std::sync::LazyLock;

use serde_json::{Value, json};

static SITE: LazyLock<Value> = LazyLock::new(|| ask(json!("site")));
static CATALOGUE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(text(&SITE["catalogue.json"])).unwrap());

fn ask(request: Value) -> Value {
    let answer = || sic_playground::answer(request.to_string().as_bytes()).unwrap();
    serde_json::from_str(&sic::framework::on_large_stacks(Some(1), answer).unwrap()).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn pipeline(name: &str) -> &'static str {
    text(&CATALOGUE["pipelines"][name])
}

/// A draft for the naive pipeline, which is the quickest.
fn draft(language: &str, program: &str) -> Value {
    json!({ "language": language, "program": program, "pipeline": pipeline("naive.ron") })
}

fn example(name: &str) -> Value {
    let examples = CATALOGUE["examples"].as_array().unwrap();
    let example = examples.iter().find(|it| it["name"] == name).unwrap();
    let language = name.rsplit('.').next().map(|it| if it == "s" { "asm" } else { it }).unwrap();
    with(draft(language, text(&example["program"])), "input", example["input"].clone())
}

fn with(mut draft: Value, field: &str, value: impl Into<Value>) -> Value {
    draft[field] = value.into();
    draft
}

/// The file, line and columns of the first mark.
fn first_mark(answer: &Value) -> Value {
    let mark = &answer["messages"]["marks"][0];
    json!([mark["file"], mark["line"], mark["start"], mark["end"]])
}

#[track_caller]
fn assert_says(value: &Value, words: &str) {
    assert!(text(value).contains(words), "{value}");
}

#[test]
fn each_language_and_each_pipeline_runs() {
    for name in CATALOGUE["pipelines"].as_object().unwrap().keys() {
        for (file, output) in [("add.si", "42\n"), ("gcd.tac", "6\n"), ("sum.ssa", "420\n")] {
            let ran = ask(json!({ "run": with(example(file), "pipeline", pipeline(name)) }));
            assert_eq!(ran["output"], output, "{file} with {name}: {ran}");
            assert!(ran["instructions"].as_u64().unwrap() > 0);
        }
    }
    assert_says(&ask(json!({ "run": example("factorial.s") }))["ending"], "rax = 6");
    assert_says(&ask(json!({ "run": example("clobber.asm") }))["ending"], "rax = 42");
}

#[test]
fn a_program_reads_its_input_and_imports_only_the_books_library() {
    let ran = ask(json!({ "run": example("words.si") }));
    assert_eq!(ran["output"], include_str!("../../book/examples/words.out"));

    // The tests run where this file exists.
    let refused = ask(json!({ "explore": draft("si", "import \"book/examples/add.si\";") }));
    assert_says(&refused["messages"]["text"], "only `text.si` can be imported");
}

#[test]
fn an_error_is_marked_in_the_columns_of_an_editor() {
    let program = "\u{feff}fn main(): int {\r\n\tout(\"é😀\"); return missing;\r\n}";
    let explored = ask(json!({ "explore": draft("si", program) }));
    assert_eq!(explored["is_refused"], true);
    assert_eq!(first_mark(&explored), json!(["program.si", 2, 20, 27]));

    let explored = ask(json!({ "explore": draft("tac", "fn f() {\n    goto nowhere nowhere\n}") }));
    assert_eq!(first_mark(&explored)[1], 2);
    let explored = ask(json!({ "explore": draft("asm", "main:\n    movq $1, %rxx\n") }));
    assert_eq!(first_mark(&explored)[1], 2);
}

#[test]
fn a_runtime_error_is_marked_where_it_happens() {
    let program = "fn main(): int {\n    let zero = 0;\n    return 1 / zero;\n}";
    let ran = ask(json!({ "run": draft("si", program) }));
    assert_says(&ran["ending"], "division by zero");
    assert_eq!([&first_mark(&ran)[1], &first_mark(&ran)[2]], [3, 13]);
}

#[test]
fn standard_error_is_shown_among_the_output() {
    let program = r#"fn main(): int { print("a"); print_error("b"); print("c"); return 0; }"#;
    assert_eq!(ask(json!({ "run": draft("si", program) }))["output"], "abc");
}

#[test]
fn a_library_is_compiled_but_not_run() {
    let library = draft("si", "export fn seven(): int { return 7; }");
    assert_eq!(ask(json!({ "explore": library }))["is_refused"], false);
    assert_says(&ask(json!({ "run": library }))["ending"], "has no `main`");
}

#[test]
fn a_type_error_is_marked_in_the_pipeline() {
    let edited = pipeline("naive.ron").replace("Pass(\"lower-calls\"),", "");
    let line = 1 + edited.lines().position(|it| it.contains("clear-dead-references")).unwrap();
    let explored = ask(json!({ "explore": with(example("add.si"), "pipeline", edited) }));
    assert_says(&explored["messages"]["text"], "add `Pass(\"lower-calls\")` between them");
    assert_eq!(
        [&first_mark(&explored)[0], &first_mark(&explored)[1]],
        [&json!("pipeline.ron"), &json!(line)]
    );
}

#[test]
fn a_pipeline_cannot_run_an_outside_program() {
    let outside = r#"Pipeline(steps: [Run(command: "true", name: "lex")])"#;
    let explored = ask(json!({ "explore": with(example("add.si"), "pipeline", outside) }));
    assert_says(&explored["messages"]["text"], "which a browser cannot do");
}

#[test]
fn switching_a_pass_off_costs_instructions_and_keeps_the_output() {
    let whole = example("gcd.si");
    // A name that the pipeline lacks, or cannot do without, is ignored.
    let without = with(whole.clone(), "skip", json!(["remove-jumps", "parse", "no-such-pass"]));
    let explored = ask(json!({ "explore": without }));
    let optional = explored["optional"].as_array().unwrap();
    assert!(optional.contains(&json!("remove-jumps")) && !optional.contains(&json!("parse")));
    let stages = explored["exploration"]["stages"].as_array().unwrap();
    assert!(stages.iter().all(|stage| stage["pass"] != "remove-jumps"));
    assert_eq!(stages.last().unwrap()["pass"], "emit-nasm");

    let [whole, without] = [whole, without].map(|draft| ask(json!({ "run": draft })));
    assert_eq!(whole["output"], without["output"]);
    assert!(whole["instructions"].as_u64().unwrap() < without["instructions"].as_u64().unwrap());
}

#[test]
fn assembly_is_recorded_line_by_line() {
    let explored = ask(json!({ "explore": with(example("factorial.s"), "records", true) }));
    let steps = &explored["exploration"]["run"]["steps"];
    // Lines count from 0 here: `movq $3, %rdi`, the call, and the callee's first.
    assert_eq!([&steps[1][0][1], &steps[2][0][1], &steps[3][0][1]], [4, 5, 9]);
}

#[test]
fn the_check_judges_passes_or_else_the_calling_convention() {
    assert_eq!(ask(json!({ "check": example("add.si") }))["verdict"], "passed");
    let seven = draft("asm", "main:\n    mov eax, 7\n    ret\n");
    assert_eq!(ask(json!({ "check": seven }))["verdict"], "passed");
    let chatty = draft("si", "fn main(): int { while (true) { print(\"0123456789abcdef\"); } }");
    assert_eq!(ask(json!({ "check": chatty }))["verdict"], "inconclusive");

    let checked = ask(json!({ "check": example("clobber.asm") }));
    assert_eq!(checked["verdict"], "failed");
    assert_says(&checked["messages"]["text"], "rcx is caller-saved");
    assert_eq!(first_mark(&checked)[1], 6);
}

#[test]
fn text_memory_and_output_are_bounded() {
    let explored = ask(json!({ "explore": draft("si", &" ".repeat(300_000)) }));
    assert_says(&explored["messages"]["text"], "at most 256 KiB");
    for (body, ending) in [
        ("let a = new [long](100_000_000); return len(a);", "runs out of memory"),
        ("while (true) { print(\"0123456789abcdef\"); }", "printed 64 KiB"),
        ("for (i in 0..5000) { print_error(\"0123456789abcdef\"); } return 0;", "printed 64 KiB"),
    ] {
        let ran = ask(json!({ "run": draft("si", &format!("fn main(): int {{ {body} }}")) }));
        assert_says(&ran["ending"], ending);
        assert_eq!(ran["is_complete"], false);
    }
}
