//! Damaged C, pipelines and dumps are compiled or refused, and nothing panics.
//!
//! Si and assembly have the same test beside their others. `PROPTEST_CASES` sets the number of tries.

use std::sync::LazyLock;

use proptest::prelude::{
    ProptestConfig, Strategy, any, prop, prop_assert, prop_assert_eq, proptest,
};
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sic::framework::{Blame, Error, Input, Pipeline, Registry, Verify, on_large_stacks};

use crate::support::{Folder, repository};

static REGISTRY: LazyLock<Registry> = LazyLock::new(sic::registry);

const C: &str = "typedef struct Pair { int a : 3; double b[2]; } Pair; enum { N = 2 };
static Pair one = { .b = { [1] = 2.5 } }; char *text = \"a\" \"b\"; int (*call)(int, ...);
long f(Pair p, unsigned n) { switch (n) { case N: goto end; default: p.a += sizeof p; }
for (int i = 0; i < N; i++) p.b[i] *= (long) n ? -1 : *text; end: return call(p.a, &one); }";

const SI: &str = "fn f(xs: [int]): int { let n = 0; for (x in xs) { n += 7 / x; } return n; }
fn main(): int { let k = 1; let g = fn(): int { return f([k]); }; return g(); }";

const EDGES: [&str; 6] = ["", "0", "-1", "4294967295", "9223372036854775807", "é"];

/// Each edit puts an edge value, or else another word of the text, in the place of a word.
fn damage(text: &str, edits: &[(Index, Index, bool)]) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let words: Vec<&str> = text.split_inclusive(|c| !is_in_word(c)).collect();
    let words = words.into_iter().flat_map(|word| {
        let (name, mark) = word.split_at(word.trim_end_matches(|c| !is_in_word(c)).len());
        [name, mark]
    });
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let places: Vec<usize> = (0..words.len()).filter(|&it| !words[it].trim().is_empty()).collect();
    let mut damaged = words.clone();
    for &(place, other, is_edge) in edits {
        damaged[*place.get(&places)] =
            if is_edge { *other.get(&EDGES) } else { words[*other.get(&places)] };
    }
    damaged.concat()
}

fn edits() -> impl Strategy<Value = Vec<(Index, Index, bool)>> {
    prop::collection::vec(any::<(Index, Index, bool)>(), 1..3)
}

/// Takes a file to machine code, with the verifier after every pass.
fn compile(name: &str, text: String) -> Result<(), Error> {
    on_large_stacks(Some(1), || {
        let input = Input::from_bytes(&REGISTRY, name, text.into())?;
        let mut build =
            input.into_build(&REGISTRY, &Pipeline::built_in(&REGISTRY, "quick.ron")?)?;
        build.plan.end_at(&REGISTRY, "machine-code")?;
        build.run(&mut [&mut Verify]).map(drop)
    })?
}

/// The name, header and program of a dump at each of several stages.
static DUMPS: LazyLock<Vec<(String, String, String)>> = LazyLock::new(|| {
    let folder = Folder::with("a.si", SI);
    let dump = |(pass, format): (&str, &str)| {
        let options = format!("--stop-after {pass} --dump-after {pass} --dump-format {format}");
        let text = folder.sic_line(&format!("a.si --pipeline quick.ron {options}")).ok();
        let start = text.find("\n  program:").or(text.find("\n  \"program\":")).unwrap();
        (format!("a.{format}"), text[..start].to_owned(), text[start..].to_owned())
    };
    let passes = ["parse", "flatten", "explicate-control", "lower-calls", "size-jumps"];
    passes.into_iter().zip(["ron", "json"].into_iter().cycle()).map(dump).collect()
});

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_c_is_refused_with_a_place(edits in edits()) {
        if let Err(error) = compile("a.c", damage(C, &edits)) {
            prop_assert_eq!(error.blame, Blame::Input, "{}", error);
            prop_assert!(error.to_string().contains("a.c:"), "{}", error);
        }
    }

    #[test]
    fn no_pass_is_blamed_for_a_damaged_dump(stage in any::<Index>(), edits in edits()) {
        let (name, header, program) = stage.get(&DUMPS);
        if let Err(error) = compile(name, header.clone() + &damage(program, &edits)) {
            prop_assert_eq!(error.blame, Blame::Input, "{}", error);
        }
    }

    #[test]
    fn a_damaged_pipeline_is_refused_with_a_place(edits in edits()) {
        let text = std::fs::read_to_string(repository("pipelines/quick.ron")).unwrap();
        let pipeline = Pipeline::parse(&REGISTRY, "a.ron", &damage(&text, &edits));
        if let Err(error) = pipeline.and_then(|pipeline| pipeline.check(&REGISTRY)) {
            prop_assert_eq!(error.blame, Blame::Usage, "{}", error);
            prop_assert!(error.to_string().contains(".ron:"), "{}", error);
        }
    }
}

#[test]
fn the_undamaged_inputs_compile() {
    compile("a.c", damage(C, &[])).unwrap();
    for (name, header, program) in DUMPS.iter() {
        compile(name, header.clone() + &damage(program, &[])).unwrap();
    }
}
