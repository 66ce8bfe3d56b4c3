//! The data of `sic explore`'s page, and graphs as DOT. `tests/browser` tests what the page does.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sic::framework::{Language, Pos, Program, Span, Verdict};

use crate::support::{Folder, Ran, repository};

const GCD: &str = "\
fn gcd(a: int, b: int): int {
    while (b != 0) {
        let rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

fn main(): int {
    out(gcd(read_int(), 462));
    return 0;
}
";

const NAIVE: &str = "--pipeline naive.ron";

fn gcd() -> Folder {
    let mut folder = Folder::with("gcd.si", GCD);
    folder.write("input", "1071\n");
    folder.input = Some(folder.path("input"));
    folder
}

/// The JSON in a page, read as `model.js` reads it.
struct Page(Value);

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list"))
}

fn index(number: &Value) -> usize {
    number.as_u64().unwrap() as usize
}

fn expand(runs: &Value) -> impl Iterator<Item = usize> {
    items(runs).chunks(2).flat_map(|run| index(&run[0])..index(&run[0]) + index(&run[1]))
}

impl Page {
    fn read(html: &str) -> Page {
        let (_, rest) = html.split_once(r#"id="data">"#).unwrap();
        Page(serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap())
    }

    fn of(folder: &Folder, arguments: &str) -> Page {
        Page::read(&folder.sic_line(&format!("explore {arguments} -o -")).ok())
    }

    fn stage(&self, pass: &str) -> &Value {
        items(&self.0["stages"]).iter().find(|stage| stage["pass"] == pass).expect(pass)
    }

    fn chunks<'a>(&'a self, runs: &'a Value) -> impl Iterator<Item = &'a Value> {
        expand(runs).map(|id| &self.0["chunks"][id])
    }

    /// Each line of a stage, with its place. In the first file, that is the number of a line.
    fn lines<'a>(&'a self, stage: &'a Value) -> Vec<(&'a str, usize)> {
        let ids = self.chunks(&stage["chunks"]).flat_map(|chunk| expand(&chunk["lines"]));
        let line = |id: usize| &self.0["lines"][id];
        ids.map(|id| (line(id)[0].as_str().unwrap(), index(&line(id)[1]))).collect()
    }

    /// What a source line has become after a pass.
    fn became(&self, pass: &str, place: usize) -> Vec<&str> {
        let lines = self.lines(self.stage(pass)).into_iter();
        lines.filter(|line| line.1 == place).map(|line| line.0.trim()).collect()
    }

    /// A picture of `gcd`, among a stage's `chunks` or its `sketches`.
    fn picture(&self, pass: &str, among: &str, kind: &str) -> &Value {
        let gcd = self.chunks(&self.stage(pass)[among]).find(|it| it["function"] == "gcd");
        let mut pictures =
            items(&gcd.unwrap()["pictures"]).iter().map(|id| &self.0["pictures"][index(id)]);
        pictures.find(|picture| picture["kind"] == kind).expect(kind)
    }

    fn culprit(&self) -> &Value {
        &self.0["stages"][index(&self.0["failure"]["stage"])]
    }
}

#[test]
fn each_stage_has_the_text_of_its_dump_and_a_line_can_be_followed_to_the_assembly() {
    let folder = gcd();
    let page = Page::of(&folder, &format!("gcd.si {NAIVE} --dump-after all --dump-dir dumps"));
    let (stages, dumps) = (&items(&page.0["stages"])[1..], folder.list("dumps"));
    assert_eq!(stages.len(), dumps.len());
    for (stage, dump) in stages.iter().zip(dumps) {
        let dumped = folder.text(&format!("dumps/{dump}"));
        let shown = page.lines(stage).into_iter().map(|line| line.0);
        let has_text = |line: &&str| !line.is_empty();
        assert!(shown.filter(has_text).eq(dumped.lines().filter(has_text)), "{dump}");
        let pass = stage["pass"].as_str().unwrap();
        assert!(["assemble", "link"].contains(&pass) || !page.became(pass, 3).is_empty(), "{pass}");
    }
    assert_eq!(page.became("parse", 3), ["let rest = a % b;"]);
    let assembly = page.became("emit-nasm", 3);
    assert!(assembly.iter().any(|line| line.starts_with("idiv")), "{assembly:?}");
    assert!(page.became("emit-nasm", 11).iter().any(|line| line.starts_with("call $si_gcd")));
    assert_eq!(page.stage("check-returns")["chunks"], page.stage("type-check")["chunks"]);
}

#[test]
fn statements_keep_their_lines_inside_closures_and_after_else() {
    let source = "fn main(): int {\nlet f = fn(x: int): int {\nreturn x;\n};\nif (f(1) > 1) {\n\
                  out(1);\n} else if (f(2) > 1) {\nout(2);\n}\nreturn 0;\n}\n";
    let page = Page::of(&Folder::with("a.si", source), "a.si --stop-after parse");
    let places: Vec<usize> = page.lines(page.stage("parse")).iter().map(|line| line.1).collect();
    assert_eq!(places, [1, 2, 3, 0, 5, 6, 7, 8, 0, 10, 11]);
}

#[test]
fn a_page_of_c_has_its_own_headers_and_not_the_systems() {
    let source =
        "#include <stdbool.h>\n#include \"half.h\"\nint main(void) {\n  return half(true);\n}\n";
    let folder = Folder::with("a.c", source);
    folder.write("half.h", "static int half(int n) { return n / 2; }\n");
    let page = Page::of(&folder, "a.c --pipeline quick.ron -c");
    let names: Vec<_> =
        items(&page.0["files"]).iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert!(matches!(names[..], ["a.c", header] if header.ends_with("half.h")), "{names:?}");
    assert_eq!(page.became("parse-c", 4), ["return half(1);"]);
    assert!(page.became("size-jumps", 4).iter().any(|line| line.starts_with("call half")));
    let header = index(&page.0["files"][1]["first"]);
    assert!(page.became("lower-to-tac", header).iter().any(|line| line.contains("/ 2")));
}

#[test]
fn source_text_and_paths_stay_text() {
    let nasty = "</script><!-- <script>\u{2028}\u{2029} /* SCRIPT */ 'DATA' &lt;";
    let source =
        format!("// \"DATA\" {nasty}\nfn main(): int {{ print(\"{nasty}\"); return 0; }}\n");
    let name = "<!--</script>\u{2028}.si";
    let folder = Folder::with(name, &source);
    folder.sic(&["explore", name, "--pipeline", "quick.ron", "-o", "page.html"]).ok();
    let html = folder.text("page.html");
    assert_eq!(html.matches("</script").count(), 2);
    assert!(!html.contains("<!--") && !html.contains(['\u{2028}', '\u{2029}']));
    let page = Page::read(&html);
    assert_eq!((&page.0["title"], &page.0["files"][0]["text"]), (&name.into(), &source.into()));
}

#[test]
fn the_run_reads_the_input_that_the_check_read_and_names_its_slots() {
    let page = Page::of(&gcd(), &format!("gcd.si {NAIVE} --check --stop-after size-jumps"));
    let run = &page.0["run"];
    let printed: String =
        items(&run["steps"]).iter().map(|step| step[4].as_str().unwrap()).collect();
    assert_eq!((&*printed, &run["ending"]), ("21\n", &"exits with status 0".into()));
    let rows = items(&run["rows"]);
    assert!(rows.iter().any(|row| row["label"] == "rest.3" && row["value"] == "147"), "{rows:?}");
    assert!(
        rows.iter().any(|row| row["frame"] == "gcd" && row["label"] == "return address (line 11)")
    );
}

#[test]
fn a_saved_register_shows_the_callers_value_if_that_is_defined() {
    let page = Page::of(&gcd(), &format!("gcd.si {NAIVE} -S"));
    let saved = items(&page.0["run"]["rows"]).iter().filter(|row| row["label"] == "saved rbp");
    let mut values: Vec<_> = saved.map(|row| row["value"].as_str().unwrap()).collect();
    values.sort_unstable();
    values.dedup();
    assert_eq!(values, ["0x7fffffff0", "?"]);
}

#[test]
fn a_language_with_no_printer_leads_from_its_data_to_the_source() {
    #[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
    struct Node {
        children: Vec<Node>,
        span: Span,
    }
    impl Language for Node {
        const NAME: &str = "node";
        const ABOUT: &str = "A tree.";

        fn verify(&self) -> Verdict {
            Ok(())
        }
    }
    let node = |at, children| Node { children, span: Pos(at).into() };
    let listing = node(3, vec![node(7, Vec::new()); 12]).listing();
    let places: Vec<u32> = listing.chunks[0].lines.iter().map(|line| line.pos.0).collect();
    assert_eq!(places, [&[3][..], &[7; 12]].concat(), "{listing:?}");
}

#[test]
fn the_recording_of_an_endless_loop_ends() {
    let folder = Folder::with("a.si", "fn main(): int { while (true) { out(1); } }");
    let page = Page::of(&folder, "a.si --pipeline quick.ron --steps 40");
    assert_eq!(items(&page.0["run"]["steps"]).len(), 1 + 40);
    assert!(page.0["run"]["ending"].as_str().unwrap().starts_with("goes on"));
}

/// It prints `1` on line 5, after some hundreds of steps, and `2` after as many again.
const SLOW: &str = "\
fn twice(n: int): int { return n * 2; }
fn main(): int {
    let sum = 0;
    for (i in 0..100) { sum = sum * 3 + i; }
    out(1);
    for (i in 0..100) { sum = sum * 3 + twice(i); }
    if (sum == 7) { out(7); }
    out(2);
    return 0;
}
";

impl Page {
    /// The place of the instruction of a step.
    fn place_of_step(&self, step: usize) -> usize {
        let (run, at) = (&self.0["run"], &self.0["run"]["steps"][step][0]);
        let chunk = self.chunks(&run["chunks"]).nth(index(&at[0])).unwrap();
        index(&self.0["lines"][expand(&chunk["lines"]).nth(index(&at[1])).unwrap()][1])
    }

    fn printed(&self) -> String {
        items(&self.0["run"]["steps"]).iter().map(|step| step[4].as_str().unwrap()).collect()
    }

    /// The registers and the stack after a step of a recording of one stretch.
    fn state(&self, step: usize) -> (BTreeMap<String, &Value>, Vec<&Value>) {
        let (run, steps) = (&self.0["run"], &items(&self.0["run"]["steps"])[..=step]);
        let changes = steps.iter().flat_map(|step| items(&run["changes"][index(&step[1])]));
        let stack = expand(&run["stacks"][index(&steps[step][2])]).map(|row| &run["rows"][row]);
        (changes.map(|it| (it[0].to_string(), &it[1])).collect(), stack.collect())
    }
}

#[test]
fn a_recording_that_would_end_before_any_output_skips_to_the_first() {
    let page = Page::of(&Folder::with("a.si", SLOW), &format!("a.si {NAIVE} -S --steps 40"));
    let run = &page.0["run"];
    assert_eq!((&run["stretches"][0], &run["stretches"][1][0]), (&json!([0, 0]), &json!(21)));
    assert_eq!((&*page.printed(), &run["later_output"]), ("1\n", &json!("2\n")));
    assert!(run["ending"].as_str().unwrap().ends_with("and exits with status 0"), "{run}");
}

#[test]
fn a_recording_from_a_function_or_a_line_has_the_states_of_a_whole_one() {
    let folder = Folder::with("a.si", SLOW);
    let whole = Page::of(&folder, &format!("a.si {NAIVE} -S --steps 9000"));
    for (start, place, printed) in [("twice", 1, "1\n"), ("5", 5, "1\n"), ("a.si:8", 8, "1\n2\n")] {
        let part = Page::of(&folder, &format!("a.si {NAIVE} -S --steps 20 --record-from {start}"));
        let skipped = index(&part.0["run"]["stretches"][0][1]);
        assert_eq!((part.place_of_step(1), &*part.printed()), (place, printed), "{start}");
        assert!((1..=skipped).all(|step| whole.place_of_step(step) != place), "{start}");
        for step in [0, 5] {
            assert_eq!(part.state(step), whole.state(skipped + step), "{start}");
        }
    }
}

#[test]
fn a_recording_can_start_at_a_function_that_was_inlined() {
    let source = "fn cube(n: int): int { return n * n * n; }\nfn main(): int {\nout(1);\n\
                  out(cube(read_int()));\nreturn 0;\n}\n";
    let folder = gcd();
    folder.write("a.si", source);
    let page = Page::of(&folder, "a.si -S --record-from cube");
    assert!(page.became("size-jumps", 4).iter().all(|line| !line.contains("cube")));
    assert_eq!((page.place_of_step(1), &page.0["run"]["steps"][0][4]), (1, &json!("1\n")));
}

#[test]
fn a_start_that_is_not_in_the_program_is_refused_and_one_that_never_runs_is_reported() {
    let folder = Folder::with("a.si", format!("// A comment.\n{SLOW}"));
    let explore =
        |start| folder.sic_line(&format!("explore a.si {NAIVE} -S --record-from {start}"));
    assert!(explore("twise").fails(2).contains("did you mean `twice`"));
    assert!(explore("12").fails(2).contains("`a.si` has no line 12"));
    assert!(explore("b.si:1").fails(2).contains("no file `b.si`"));
    assert!(explore("0").fails(2).contains("a line from 1"));
    assert_eq!(folder.list(""), ["a.si"]);
    assert!(explore("1").stderr.contains("warning: no code of line 1 runs"));
    assert_eq!(Page::read(&folder.text("a.html")).0["run"]["stretches"][0], json!([0, 0]));
}

#[test]
fn each_stage_knows_the_parts_of_the_pipeline_that_it_lies_in() {
    let folder = gcd();
    folder.write("tidy.ron", r#"Pipeline(about: "Tidies.", steps: [Pass("merge-blocks")])"#);
    let steps = r#"FrontEnds, Pass("enter-ssa"), Repeat(max: 1, steps: [Include("tidy.ron")])"#;
    folder.write("own.ron", format!(r#"Pipeline(steps: [{steps}, Include("tidy.ron")])"#));
    let page = Page::of(&folder, "gcd.si --pipeline own.ron --insert-after merge-blocks=cat");
    let parts = |stage: &Value| -> Vec<_> {
        items(&stage["parts"]).iter().map(|id| page.0["parts"][index(id)]["file"].clone()).collect()
    };
    assert_eq!(parts(page.stage("parse")), ["si.ron"]);
    assert!(parts(page.stage("enter-ssa")).is_empty());
    let [.., repeated, inserted, again, _] = items(&page.0["stages"]) else { panic!() };
    assert_eq!(
        (parts(repeated), &repeated["iterations"]),
        (vec![json!(null), json!("tidy.ron")], &json!([1]))
    );
    assert_eq!(inserted["parts"], repeated["parts"]);
    assert_ne!(again["parts"][0], repeated["parts"][1]);
}

#[test]
fn an_array_is_one_region_of_its_frame() {
    let source = "void use(int *, int *);\n\
                  void gcd(void) { int few[4] = {1, 2, 3, 4}, many[8] = {5, 6, 7}; use(few, many); }";
    let folder = Folder::with("a.c", source);
    let locals = |arguments: &str| -> Vec<String> {
        let page = Page::of(&folder, arguments);
        let regions = items(&page.picture("size-jumps", "chunks", "frame")["regions"]).iter();
        let shown = |it: &Value| {
            format!("{} {}", it["label"].as_str().unwrap().split('.').next().unwrap(), it["bytes"])
        };
        regions.filter(|it| it["purpose"] == "local").map(shown).collect()
    };
    assert_eq!(locals("a.c -S"), ["many 32", "few 16"]);
    // A dump that was made without the explorer does not say where its objects lie.
    let dump = "a.c -S --stop-after lower-calls --dump-after lower-calls --dump-format json";
    folder.write("a.json", folder.sic_line(dump).ok());
    assert!(matches!(&locals("a.json -S")[..], [all] if all.starts_with("arrays and structs")));
}

#[test]
fn a_frame_is_drawn_without_holes() {
    let page = Page::of(&gcd(), &format!("gcd.si {NAIVE} --stop-after align-frames"));
    let regions = items(&page.picture("align-frames", "chunks", "frame")["regions"]);
    assert_eq!(
        (&regions[0]["label"], &regions[0]["address"]),
        (&"return address".into(), &"rbp+8".into())
    );
    let offset = |region: &Value| region["address"].as_str().unwrap()[3..].parse().unwrap_or(0);
    for pair in regions.windows(2) {
        assert_eq!(
            offset(&pair[1]) + index(&pair[1]["bytes"]) as i64,
            offset(&pair[0]),
            "{regions:?}"
        );
    }
    assert!(regions.iter().any(|region| region["label"] == "rest.3"));
}

#[test]
fn variables_that_interfere_overlap_and_have_different_registers() {
    let page = Page::of(&gcd(), "gcd.si --stop-after allocate-registers");
    let variables =
        items(&page.picture("allocate-registers", "sketches", "variables")["variables"]);
    let mut conflicts = 0;
    for variable in variables {
        for neighbour in
            items(&variable["neighbours"]).iter().map(|neighbour| &variables[index(neighbour)])
        {
            assert_ne!(variable["storage"], neighbour["storage"]);
            let meets = |ours: &Value| {
                let overlaps =
                    |it: &Value| index(&it[0]) < index(&ours[1]) && index(&ours[0]) < index(&it[1]);
                items(&neighbour["live"]).iter().any(overlaps)
            };
            assert!(items(&variable["live"]).iter().any(meets), "{variable} and {neighbour}");
            conflicts += 1;
        }
    }
    assert!(conflicts > 0);
}

#[test]
fn the_colours_of_an_outside_allocator_are_worked_out() {
    let folder = gcd();
    let stop = "gcd.si --stop-after allocate-registers --dump-after allocate-registers";
    let dump = folder.sic_line(&format!("{stop} --dump-format json")).ok();
    folder.write("allocated.json", dump);
    folder.write("allocate.sh", "cat >/dev/null; cat allocated.json");
    let words = format!("{stop} --dump-format dot --dump-graph interference --dump-function gcd");
    let words: Vec<&str> = words.split(' ').collect();
    let told = folder.sic(&words).ok();
    assert!(
        told.starts_with("graph interference {") && told.contains("\\nrax\", fillcolor="),
        "{told}"
    );
    let replaced = [&words[..], &["--replace", "allocate-registers=sh allocate.sh"]].concat();
    assert_eq!(folder.sic(&replaced).ok(), told);
}

#[test]
fn a_failed_build_leaves_a_page_that_names_the_pass() {
    let folder = gcd();
    let explore = |options: &[&str]| {
        let words =
            [&["explore", "gcd.si", "--pipeline", "quick.ron", "-o", "-"], options].concat();
        let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
        let ran = Ran::of(command.env("TMPDIR", folder.path("")).args(words));
        (ran.status, Page::read(&ran.stdout))
    };
    let (status, page) =
        explore(&["--check", "--insert-after", "explicate-control=sed s/Rem/Div/"]);
    assert_eq!((status, &page.culprit()["pass"]), (Some(3), &"sed".into()));
    assert_eq!(page.0["failure"]["function"], "gcd");
    assert!(page.became("sed", 3).iter().any(|line| line.contains("= a.1 / b.2")));

    let (status, page) = explore(&["--replace", "flatten=false"]);
    assert_eq!((status, &page.culprit()["pass"]), (Some(3), &"flatten".into()));
    assert!(page.culprit()["chunks"].is_null());

    folder.write("gcd.si", "fn main(): int { return true; }");
    let (status, page) = explore(&[]);
    assert_eq!((status, &page.culprit()["pass"]), (Some(1), &"type-check".into()));
}

#[test]
fn the_page_goes_beside_its_source_and_never_over_an_input() {
    let folder = Folder::with("a.si", "import \"b.si\";\nfn main(): int { return wrong; }\n");
    folder.write("b.si", "// A library.\n");
    for input in ["a.si", "b.si"] {
        assert!(folder.sic(&["explore", "a.si", "-o", input]).fails(2).contains("is an input"));
    }
    assert_eq!(folder.text("b.si"), "// A library.\n");
    folder.sic_line("explore b.si --stop-after nothing").fails(2);
    assert!(folder.sic_line("explore a.si").fails(1).contains("`a.html` shows"));
    assert_eq!(folder.list(""), ["a.html", "a.si", "b.si"]);
}

#[test]
fn a_program_past_the_limit_is_refused() {
    let folder = Folder::with("a.si", "\n".repeat(200_001));
    assert!(folder.sic_line("explore a.si").fails(1).contains("over 200000 lines"));
    assert_eq!(folder.list(""), ["a.si"]);
}

#[test]
fn every_file_of_the_page_is_in_it() {
    let html = gcd().sic_line("explore gcd.si --stop-after lex -o -").ok();
    for entry in
        std::fs::read_dir(repository("src/tools/explore/page")).unwrap().map(Result::unwrap)
    {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        assert!(entry.file_name() == "page.html" || html.contains(&text), "{entry:?}");
    }
}

#[test]
fn dot_has_an_edge_for_each_jump_and_escapes_its_labels() {
    let dot = "--dump-format dot --stop-after explicate-control --dump-after";
    let graph = gcd().sic_line(&format!("gcd.si {dot} explicate-control --dump-function gcd")).ok();
    insta::assert_snapshot!(graph);

    let folder = Folder::with("a.si", "fn main(): int { let a = [1]; return a[0] & 1; }");
    let graph = folder.sic_line(&format!("a.si {dot} explicate-control")).ok();
    assert!(graph.contains(r#"else \"index"#) && graph.contains(" &amp; 1"), "{graph}");
    folder.sic_line(&format!("a.si {dot} all --dump-dir graphs")).ok();
    assert_eq!(folder.list("graphs"), ["001-explicate-control.dot"]);
    assert!(folder.sic_line(&format!("a.si {dot} parse")).fails(2).contains("has that graph"));
    folder.sic_line("a.si --dump-after parse --dump-graph cfg").fails(2);
}

#[test]
fn the_page_shows_what_a_pass_wrote_as_it_crashed() {
    let folder = gcd();
    let crash = "--replace=uniquify=sh -c 'echo $((6 * 1111)) >&2; exit 1'";
    for option in ["--verify", "--check"] {
        folder
            .sic(&["explore", "gcd.si", crash, option, "--dump-dir=dumps", "--dump-after=lex"])
            .fails(3);
        let page = Page::read(&folder.text("gcd.html"));
        let message = page.0["failure"]["message"].as_str().unwrap();
        assert!(message.ends_with("6666"), "{message}");
    }
}

#[test]
fn a_float_on_the_stack_shows_as_one() {
    let source = "main:\n sub rsp, 24\n mov eax, 3\n cvtsi2sd xmm0, eax\n movsd [rsp], xmm0
        cvtsi2ss xmm1, eax\n movss [rsp+8], xmm1\n add rsp, 24\n ret";
    let trace = Folder::with("a.asm", source).sic_line("sim a.asm --trace").ok();
    assert!(trace.contains(" 3.0  from xmm0") && trace.contains(" 3.0  from xmm1"), "{trace}");
}
