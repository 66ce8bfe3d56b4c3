//! `__int128` and the built-ins. Set `SIC_SEEDS` to try more random expressions than usual.

use std::fmt::Write;

use insta::assert_snapshot;
use sic::passes::c::builtin_names;
use sic::testing::Tester;

use crate::abi_c::seeds;
use crate::support::{Folder, PIPELINES};
use crate::x86_native::generate::Random;

const WIDE: [&str; 2] = ["i128", "u128"];
const TYPES: [&str; 10] =
    ["i128", "i128", "u128", "u128", "long", "unsigned long", "int", "unsigned", "short", "u8"];
const VARIABLES: usize = 12;

const PRELUDE: &str = r#"typedef __int128 i128; typedef unsigned __int128 u128; typedef unsigned char u8;
int printf(const char *, ...);
__attribute__((noinline)) void show(int line, u128 n) { printf("%d %lx %lx\n", line, (long)(n >> 64), (long)n); }
#define SHOW(n) show(__LINE__, n)
"#;

/// An expression with no undefined behaviour under `-fwrapv`. `@` starts the name of a variable.
fn expression(depth: u32, random: &mut Random) -> String {
    if depth == 0 {
        return format!("@{}", random.below(VARIABLES));
    }
    let [a, b] = [depth - 1, random.below(depth as usize) as u32].map(|it| expression(it, random));
    let (wide, any) = (random.pick(&WIDE), random.pick(&TYPES));
    match random.below(12) {
        0..=3 => format!("({a} {} {b})", random.pick(&["+", "-", "*", "*", "&", "|", "^"])),
        4 => format!("({a} {} {b})", random.pick(&["<", "<=", ">", ">=", "==", "!=", "&&", "||"])),
        5 => format!("({a} {} (({b} & ~2) | 1))", random.pick(&["/", "%"])),
        6 => format!("(({wide}){a} {} ({b} & 127))", random.pick(&["<<", ">>"])),
        7 => {
            let count = random.pick(&[0, 1, 37, 63, 64, 65, 127]);
            format!("(({wide}){a} {} {count})", random.pick(&["<<", ">>"]))
        }
        8 => format!("({}{a})", random.pick(&["-", "~", "!", &format!("({any})")])),
        9 => format!("(({wide})({})(({wide}){a} >> 1))", random.pick(&["float", "double"])),
        10 => format!("(({wide})({any}){a} * ({}){b})", random.pick(&TYPES)),
        _ => format!("({b} & 1 ? {a} : @0)"),
    }
}

/// Each expression is worked out twice: from variables as it runs, and from constants before.
fn program(seed: u64) -> String {
    let (random, mut source) = (&mut Random(seed), PRELUDE.to_owned());
    for number in 0..VARIABLES {
        let ty = random.pick(&TYPES);
        let [high, low] = [(); 2].map(|()| {
            let any = random.next();
            random.pick(&[0, 0, 1, u64::MAX, u64::MAX, 1 << 63, u64::MAX >> 1, any, any])
        });
        writeln!(source, "#define C{number} (({ty})((u128){high}ul << 64 | {low}ul))").unwrap();
        writeln!(source, "{ty} v{number} = C{number};").unwrap();
    }
    let mut calls = String::new();
    for number in 0..40 {
        let (value, ty) = (expression(3, random), random.pick(&TYPES));
        let (running, constant) = (value.replace('@', "v"), value.replace('@', "C"));
        let [a, b] = [(); 2].map(|()| random.below(VARIABLES));
        let (name, op) = random.pick(&[("add", "+"), ("sub", "-"), ("mul", "*")]);
        writeln!(
            source,
            "void f{number}(void) {{ static u128 known = {constant}; SHOW(known); SHOW({running});
            {ty} r; SHOW(__builtin_{name}_overflow(v{a}, v{b}, &r)); SHOW(r {op}= v{a});
            SHOW(__builtin_{name}_overflow_p(v{a}, v{b}, r)); }}"
        )
        .unwrap();
        write!(calls, "f{number}(); ").unwrap();
    }
    format!("{source}int main(void) {{ {calls}}}")
}

#[test]
fn random_expressions_agree_with_gcc() {
    for seed in seeds(1) {
        let source = program(seed);
        let folder = Folder::with("a.c", &source);
        folder.gcc("-w -fwrapv a.c -o theirs");
        let theirs = folder.run("theirs").ok();
        for pipeline in PIPELINES {
            folder.sic_line(&format!("a.c -fwrapv --pipeline {pipeline} -o ours")).ok();
            let ours = folder.run("ours").ok();
            assert_eq!(ours.lines().count(), 200);
            for (ours, theirs) in ours.lines().zip(theirs.lines()) {
                assert_eq!(ours, theirs, "seed {seed}, {pipeline}:\n{source}");
            }
        }
    }
}

#[test]
fn lower_int128() {
    let source = "unsigned __int128 total = -2;\nvoid add(unsigned long n) { total = total + n; }";
    assert_snapshot!(Tester::default().file("test.c").after("lower-int128", source));
}

#[test]
fn a_product_of_two_words_needs_no_call_and_no_memory() {
    let source = "unsigned long mix(unsigned long a, unsigned long b) {
        unsigned __int128 product = a; product *= b; return product ^ product >> 64; }";
    let folder = Folder::with("a.c", source);
    folder.sic_line("-S a.c -o a.asm").ok();
    let assembly = folder.text("a.asm");
    assert!(assembly.contains(" mul "), "{assembly}");
    assert!(!assembly.contains("call") && !assembly.contains("[rsp"), "{assembly}");
}

#[test]
fn check_follows_the_calls_of_libgcc() {
    let source = "int main(int one, char **words) { __int128 n = 1e30 * one;
        return (double)(n / -7) < -1e29 && (unsigned __int128)n % (one - DIFFERENCE) == 0; }";
    let folder = Folder::with("a.c", source);
    let ran = folder.sic_line("a.c --check -DDIFFERENCE=-1");
    assert_eq!((ran.status, &*ran.stderr), (Some(0), ""));
    assert_eq!(folder.run("a").status, Some(1));
    assert!(folder.sic_line("a.c --check -DDIFFERENCE=1").fails(1).contains("divides by zero"));
}

#[test]
fn what_cannot_be_done_with_the_type_is_refused() {
    let refusals = [
        ("struct s { __int128 n : 70; };", "a bit-field of `__int128` is not supported"),
        (
            "int f(__int128 n) { switch (n) case (__int128)1 << 64: case (__int128)2 << 63:; }",
            "18446744073709551616",
        ),
        ("void f(unsigned __int128 n) { switch (n) case 1 ... -1:; }", "crosses the middle"),
        ("int n; __int128 address = (long)&n;", "not a constant"),
        ("int f(int n) { return __builtin_choose_expr(n, 1, 2); }", "not a constant"),
    ];
    for (source, message) in refusals {
        let stderr = Folder::with("a.c", source).sic_line("a.c --validate").fails(1);
        assert!(stderr.contains(message), "{stderr}");
    }
    let folder = Folder::with("a.c", "__int128 third(__int128 n) { return n / 3; }");
    let stderr = folder.sic_line("a.c --validate --target x86_64-windows").fails(1);
    assert!(stderr.contains("returning an `__int128`") && stderr.contains("dividing"), "{stderr}");
}

#[test]
fn every_built_in_is_declared_with_the_type_that_gcc_gives_it() {
    let names = builtin_names();
    let sample = ["__builtin_add_overflow", "__builtin_expect", "__builtin_clz", "__builtin_sinf"];
    assert!(sample.iter().all(|name| names.contains(&name.to_string())));

    // Declaring them all at once shows that each declaration is well formed.
    let all = format!("char *names = \"{}\";", names.join(" "));
    let folder = Folder::with("a.c", all);
    let declarations = folder.sic_line("a.c --validate --dump-after preprocess").ok();
    let mut assertions = String::new();
    // gcc has types of its own for a `FILE *` and a `va_list`.
    let is_plain = |line: &&str| !line.contains("void *,") && !line.contains(", void *)");
    for line in declarations.lines().filter(|it| it.starts_with("__typeof__(")).filter(is_plain) {
        let (ty, rest) = line.split_once(" __builtin_").unwrap();
        let name = rest.split(' ').next().unwrap();
        let agree = format!("__builtin_types_compatible_p({ty}, __typeof__(__builtin_{name}))");
        writeln!(assertions, "_Static_assert({agree}, \"{name}\");").unwrap();
    }
    assert!(assertions.lines().count() > 200);
    folder.write("b.c", assertions);
    folder.gcc("-fsyntax-only b.c");
}
