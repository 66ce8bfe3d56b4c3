//! `long double` has gcc's bits: in constants, in arithmetic, and across calls.

use std::fmt::Write;

use insta::assert_snapshot;
use sic::testing::Tester;

use crate::abi_c::seeds;
use crate::support::Folder;
use crate::x86_native::generate::Random;

#[test]
fn lower_long_double() {
    let source = "int f(long double *p, int n) { *p++ += n; return *p ? -*p < 0.1L : *p; }";
    assert_snapshot!(Tester::default().file("test.c").after("lower-long-double", source));
}

/// Constants of every arithmetic type, and variables that start from them.
const LEAVES: [(&str, &str); 14] = [
    ("long double", "0.1L"),
    ("long double", "0x1.fffffffffffffffep16383L"),
    ("long double", "0x1.8p-16440L"),
    ("long double", "1e-300L"),
    ("long double", "123456789012345678901234.5L"),
    ("long double", "-0.0L"),
    ("long double", "0x1.0000000000000002p0L"),
    ("double", "-2.7e10"),
    ("float", "0.3f"),
    ("unsigned long", "0xfedcba9876543211"),
    ("long", "-0x7edcba9876543211"),
    ("unsigned", "4000000001"),
    ("signed char", "-3"),
    ("_Bool", "1"),
];

/// An expression of type `long double`, in which `L(n)` stands for a leaf.
fn expression(depth: u32, random: &mut Random) -> String {
    if depth == 0 {
        return format!("(long double)L({})", random.below(LEAVES.len()));
    }
    let [a, b] = [depth - 1, random.below(depth as usize) as u32].map(|it| expression(it, random));
    let leaf = random.below(LEAVES.len());
    match random.below(10) {
        0 => format!("-({a})"),
        1 => format!("(long double)({})({a})", random.pick(&["float", "double", "_Bool"])),
        2 => {
            let relation = random.pick(&["<", "<=", "==", "!=", ">", ">=", "&&", "||"]);
            format!("({a} {relation} L({leaf}) ? {b} : L({leaf}))")
        }
        3 => {
            let (ty, bound) = random.pick(&[
                ("unsigned long", "0x1p64L"),
                ("long", "0x1p63L"),
                ("unsigned", "0x1p32L"),
                ("short", "0x1p15L"),
            ]);
            format!("({a} >= 0 && {a} < {bound} ? ({ty})({a}) : {b})")
        }
        4 => format!("(L({leaf}) {} {a})", random.pick(&["+", "-", "*", "/"])),
        _ => format!("({a} {} {b})", random.pick(&["+", "-", "*", "/"])),
    }
}

/// A program that shows each expression as it is worked out at run time, and at compile time.
fn expressions(seed: u64, count: usize) -> String {
    let mut source = String::from(
        r#"int printf(const char *, ...);
        static void show(long double x) {
            union { long double x; struct { unsigned long low; unsigned short top; }; } u = {x};
            if (x != x) printf("nan\n");
            else printf("%x %lx %.25Lg %.0Le %.3Lf\n", u.top, u.low, x, x, x < 1e30 && x > -1e30 ? x : 0);
        }
        "#,
    );
    for (number, (ty, value)) in LEAVES.iter().enumerate() {
        writeln!(source, "{ty} v{number} = {value};\n#define c{number} ({ty}){value}").unwrap();
    }
    let mut random = Random(seed);
    let all: Vec<String> = (0..count).map(|_| expression(3, &mut random)).collect();
    let statements: String = all.iter().map(|it| format!("show({it});\n")).collect();
    source
        + &format!(
            "#define L(n) c##n\nlong double folded[] = {{{}}};\n#undef L\n#define L(n) v##n
            int main(void) {{\n{statements}for (int i = 0; i < {count}; i++) show(folded[i]); }}",
            all.join(",\n")
        )
}

#[test]
fn random_expressions_have_the_bits_that_gcc_gives_them() {
    for seed in seeds(1) {
        let folder = Folder::with("a.c", expressions(seed, 60));
        folder.gcc("-w a.c -o theirs");
        let expected = folder.run("theirs").ok();
        for pipeline in ["direct.ron", "naive.ron"] {
            folder.sic_line(&format!("a.c --pipeline {pipeline} -o ours")).ok();
            assert_eq!(folder.run("ours").ok(), expected, "seed {seed}, {pipeline}");
        }
        for line in ["interp a.c", "interp a.c --after emit-nasm", "run a.c --simulate"] {
            assert_eq!(folder.sic_line(line).ok(), expected, "seed {seed}, {line}");
        }
    }
}

#[test]
fn check_runs_arithmetic_and_a_list_of_arguments_after_every_pass() {
    let source = r#"#include <stdarg.h>
        int vprintf(const char *, va_list);
        static void say(const char *format, ...) {
            va_list list;
            va_start(list, format);
            vprintf(format, list);
        }
        long double half(long double x) { return x / 2; }
        int main(void) { say("%d %.20Lf %d %Lg\n", 1, half(0.2L), (int)half(9), half(5)); }"#;
    let folder = Folder::with("a.c", source);
    let ran = folder.sic_line("a.c --check --pipeline naive.ron");
    assert_eq!((ran.status, &*ran.stderr), (Some(0), ""));
    assert_eq!(folder.run("a").ok(), "1 0.10000000000000000000 4 2.5\n");
}

#[test]
fn records_that_overlap_a_long_double_are_passed_as_gcc_passes_them() {
    let records = [
        "struct { long double x; }",
        "struct __attribute__((packed)) { long double x; }",
        "struct { union { long double x, y[1]; }; }",
        "union { long double x; long n; }",
        "union { long double x; double d[2]; }",
        "union { long double x; char c[9]; }",
        "union { long double x; struct { double d; long n; }; }",
        "union { long double x; struct { float f; int i; long n; }; }",
        "union { long double x; double d; long n[2]; }",
        "union { long n[2]; long double x; double d; }",
        "union { union { long double x; int i; }; long n[2]; }",
    ];
    let (mut shared, mut callees, mut calls) = (String::new(), String::new(), String::new());
    for (n, record) in records.iter().enumerate() {
        let heading = format!("t{n} f{n}(int a, t{n} b, long double c, t{n} d)");
        writeln!(shared, "typedef {record} t{n}; {heading};").unwrap();
        writeln!(callees, "{heading} {{ b.x = (b.x - a) * c + d.x; return b; }}").unwrap();
        let call = format!("f{n}(1, (t{n}){{.x = 5}}, 10, (t{n}){{.x = {n}}})");
        writeln!(calls, "{call}; if ({call}.x != 40 + {n}) return 1 + {n};").unwrap();
    }
    let folder = Folder::with("callers.c", format!("{shared}int main(void) {{ {calls} }}"));
    folder.write("callees.c", shared + &callees);
    folder.gcc("-c -w -Wno-psabi callers.c callees.c");
    for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
        folder.sic_line(&format!("{ours}.c {theirs}.o -o both")).ok();
        assert_eq!(folder.run("both").status, Some(0), "our {ours}");
    }
}

#[test]
fn conversions_with_128_bit_integers_are_those_of_gcc() {
    let source = r#"int printf(const char *, ...);
        #define SHOW(n) printf("%lx %lx\n", (long)((n) >> 64), (long)(n))
        long double folded = (unsigned __int128)-1 / 3, negative = -((__int128)1 << 100) - 1;
        unsigned __int128 whole = 0x1.fffffffffffffffep127L;
        int main(void) {
            __int128 n = -((__int128)12345 << 90) + 7;
            unsigned __int128 u = n;
            long double x = n, y = u;
            printf("%La %La %La %La %d\n", x, y, folded, negative, n < x);
            n *= 1.25L, u -= y / 3, x += n, y /= u;
            SHOW(n), SHOW(u), SHOW(whole), SHOW((__int128)x), SHOW((unsigned __int128)folded);
            printf("%La %La\n", x, y);
        }"#;
    let folder = Folder::with("a.c", source);
    folder.gcc("-w a.c -o theirs");
    folder.sic_line("a.c --verify -o ours").ok();
    assert_eq!(folder.run("ours").ok(), folder.run("theirs").ok());
}
