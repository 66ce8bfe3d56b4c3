//! A bit-field wider than 32 bits computes in its own width, as gcc has it.

use std::fmt::Write;

use crate::abi_c::seeds;
use crate::support::Folder;
use crate::x86_native::generate::Random;

const FIELDS: [&str; 8] = [
    "unsigned long m0 : 33",
    "unsigned long long m1 : 40",
    "long m2 : 40",
    "long long m3 : 47",
    "unsigned long m4 : 63",
    "unsigned long m5 : 64",
    "unsigned long m6 : 32",
    "long m7 : 20",
];

fn pick<'a>(random: &mut Random, words: &'a str) -> &'a str {
    let words: Vec<&str> = words.split(' ').collect();
    words[random.below(words.len())]
}

/// An expression with no side effects, which is defined if signed arithmetic wraps.
fn expression(random: &mut Random, depth: usize) -> String {
    if depth == 0 {
        return match random.below(4) {
            0 => pick(random, "1 -1 -7 4000000000u 0xffffffffffl -1ul minus").to_owned(),
            _ => format!("s.m{}", random.below(FIELDS.len())),
        };
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = random.below(depth);
        expression(random, depth)
    });
    match random.below(12) {
        0 => format!("({} {a})", pick(random, "- ~ + !")),
        1 => format!("({a} {} {})", pick(random, "<< >>"), random.below(32)),
        2 => format!("({a} {} ({b} & -4 | 2))", pick(random, "/ %")),
        3 => format!("({a} {} {b})", pick(random, "< >= == !=")),
        4 => format!("({a} & 1 ? {b} : {c})"),
        5 => format!("(({}){a})", pick(random, "long unsigned int")),
        6 => format!("({a}, {b})"),
        _ => format!("({a} {} {b})", pick(random, "+ + - - * * & | ^")),
    }
}

fn statement(random: &mut Random) -> String {
    let (value, target) = (expression(random, 3), format!("t.m{}", random.below(FIELDS.len())));
    match random.below(8) {
        0 => format!("SHOW(({target} {} {value}) * 3);", pick(random, "= += -= *= ^=")),
        1 => format!("SHOW({target} {} {value} & -4 | 2);", pick(random, "/= %=")),
        2 => format!("SHOW(~{target}{});", pick(random, "++ --")),
        3 => format!("SHOW((double){value} > 1e11);"),
        _ => format!("SHOW({value});"),
    }
}

#[test]
fn generated_expressions_have_the_values_that_gcc_gives_them() {
    seeds(1).for_each(|seed| compare_with_gcc(Random(seed + 1)));
}

fn compare_with_gcc(mut random: Random) {
    let statements: Vec<String> = (0..300).map(|_| statement(&mut random)).collect();
    let mut source = format!(
        r#"int printf(const char *, ...);
        #define SHOW(value) printf("%llx\n", (unsigned long long)(value))
        struct {{ {}; }} t, s = {{-1, -2, -3, 0x3fedcba98765, -5, -6, -7, -8}};
        int minus = -3;
        "#,
        FIELDS.join("; ")
    );
    for (index, chunk) in statements.chunks(10).enumerate() {
        writeln!(source, "void f{index}(void) {{ t = s; {} }}", chunk.join("\n")).unwrap();
    }
    source += "int main(void) {";
    (0..statements.len() / 10).for_each(|index| write!(source, "f{index}();").unwrap());
    let folder = Folder::with("a.c", source + "}");
    folder.gcc("-w -fwrapv a.c -o theirs");
    let theirs = folder.run("theirs").ok();
    for level in ["-O0", "-O2"] {
        let ours = folder.sic_line(&format!("run a.c -fwrapv {level}")).ok();
        assert_eq!(ours.lines().count(), statements.len());
        for ((ours, theirs), statement) in ours.lines().zip(theirs.lines()).zip(&statements) {
            assert_eq!(ours, theirs, "{level}: {statement}");
        }
    }
}

#[test]
fn the_type_of_a_wide_field_survives_a_dump() {
    let source = "struct { unsigned long n : 40; } s = {-1};
        int main(void) { switch (s.n + 1) case 0: return sizeof(s.n + 1); }";
    let folder = Folder::with("a.c", source);
    folder
        .sic_line("a.c --tacky --verify --dump-after check-types --dump-format ron --dump-dir d")
        .ok();
    let dump = format!("d/{}", folder.list("d")[0]);
    assert!(folder.text(&dump).contains("unsigned long:40"));
    assert_eq!(folder.sic(&["run", &dump, "--verify"]).status, Some(8));
}
