//! The files of the site that are made from the compiler: the explorer's page, and a catalogue of
//! examples and pipelines. The others are copied from the folder `page`.

use serde_json::{Map, Value, json};

use crate::REGISTRY;
use sic_core::framework::Pipeline;
use sic_tools::explore::empty_page;

/// The pipelines that the page offers. The first is its default.
const PIPELINES: [&str; 3] = ["default.ron", "naive.ron", "quick.ron"];

/// One of the book's examples, what it shows, and the file that holds its standard input.
macro_rules! example {
    ($name:literal, $about:literal $(, $input:literal)?) => {
        json!({
            "name": $name,
            "about": $about,
            "program": include_str!(concat!("../../book/examples/", $name)),
            "input": concat!($(include_str!(concat!("../../book/examples/", $input)))?),
        })
    };
}

/// The first is what a new visitor sees.
fn examples() -> Vec<Value> {
    vec![
        example!("collatz.si", "loops and recursion"),
        example!("add.si", "the shortest program"),
        example!("gcd.si", "Euclid's algorithm"),
        example!("walk.si", "the book's walk through every pass"),
        example!("frames.si", "arguments on the stack"),
        example!("tour.si", "structs, arrays and closures"),
        example!("sudoku.si", "backtracking", "sudoku.in"),
        example!("words.si", "a hash table", "words.in"),
        example!("json.si", "recursive descent", "json.in"),
        example!("lisp.si", "an interpreter", "lisp.in"),
        example!("gcd.tac", "three-address code"),
        example!("sum.ssa", "SSA form"),
        example!("factorial.s", "X86lite: recursion"),
        example!("tail.s", "X86lite: a tail call"),
        example!("clobber.asm", "NASM: a mistake for --check"),
    ]
}

/// The text of each file, by its name.
pub fn files() -> Value {
    let written_out = |name: &str| {
        let pipeline = Pipeline::built_in(&REGISTRY, name).expect("a built-in pipeline is right");
        let mut text = pipeline.to_ron();
        // Its description tells of an assembler and a linker, which are not here.
        text = text
            .split_inclusive('\n')
            .filter(|it| !it.trim_start().starts_with("about:"))
            .collect();
        (name.to_owned(), Value::from(text))
    };
    let pipelines = Map::from_iter(PIPELINES.map(written_out));
    json!({
        "index.html": empty_page(include_str!("page/head.html"), include_str!("page/tail.html")),
        "catalogue.json": json!({ "examples": examples(), "pipelines": pipelines }).to_string(),
    })
}
