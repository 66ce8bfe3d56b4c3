//! Vectorised loops do what the scalar ones did, and every later pass takes their vectors.

use insta::assert_snapshot;
use sic::testing::{Tester, run};

use crate::opt_support::REGISTRY;
use crate::support::Folder;
use crate::x86_native::generate::Random;

/// The fewest passes that give a loop the shape that is wanted, and then the pass.
const PASSES: &str = "propagate-copies; number-values; remove-dead-code; merge-blocks; \
    convert-ifs; merge-blocks; rotate-loops; propagate-copies; merge-blocks; \
    remove-dead-code; vectorise-loops";

/// Each type of element, and the one that it is compared as.
const TYPES: [[&str; 2]; 6] = [
    ["unsigned char", "signed char"],
    ["unsigned short", "short"],
    ["unsigned", "int"],
    ["unsigned long", "long"],
    ["float", "float"],
    ["double", "double"],
];

/// Operators on `L` and `R`. The type `T` is that of the elements, and `S` its signed twin.
const ON_NUMBERS: &str = "L + R;L - R;1u * L * R;-L;(L < R ? L : R);(L > R ? L : R)";
const ON_FLOATS: &str = "L / R;(L <= R) + 0 * R";
const ON_INTEGERS: &str = "L & R;L | R;L ^ R;~L;L << 3;L >> 5;(S)L >> 2;L << (x & 7);L * 8u;L * 10u;\
    L + i;(S)L >= (S)R;(L == x ? R : 7);((S)L < (S)R ? x : R)";

/// What may be done with the value `V`.
const STORES: &str = "a[i] = V;a[i] += V;c[i + 1] = V";
const TOTALS: &str = "w += V;w += V > x;w += (S)a[i] < 0 ? 3 : 0;s += V;s -= V;s ^= V;s &= V;s |= V;s += a[i] > x ? V : 0;\
    T v = V, t = s = v > s ? v : s;S v = V, t = s, u = s = v < t ? v : t";

const LOOPS: [&str; 6] = [
    "for (long i = 0; i < n; i++)",
    "for (int i = 1; i <= n; i++)",
    "for (unsigned i = 0; i != n; i++)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (unsigned long i = n; i--;)",
    "for (int i = 0, left = 2 * n; left > 1; i++, left -= 2)",
];

fn operators([ty, signed]: [&str; 2]) -> Vec<&'static str> {
    ON_NUMBERS
        .split(';')
        .chain(if ty == signed { ON_FLOATS } else { ON_INTEGERS }.split(';'))
        .collect()
}

/// A program that runs each loop for each of `counts`, on arrays that lie each of `gaps` apart, and
/// prints a hash for each loop.
fn program(loops: &[([&str; 2], String)], counts: &str, gaps: &str) -> String {
    let mut text = format!(
        "int printf(const char *, ...); int counts[] = {{{counts}, -1}}, gaps[] = {{{gaps}, 99}};\n"
    );
    let mut calls = String::new();
    for (number, [ty, signed]) in TYPES.into_iter().enumerate() {
        let own = loops.iter().enumerate().filter(|(_, (it, _))| it[0] == ty);
        if own.clone().next().is_none() {
            continue;
        }
        let (start, bits) = match ty == signed {
            true => {
                ("i * 37 % 23 - 7.5", "v != v ? 1 : v > 1e9 || v < -1e9 ? 2 : (long)(v * 4096)")
            }
            false => ("i % 5 ? i * 0x9e3779b97f4a7c15u >> 7 : 3", "v"),
        };
        text += &format!(
            "void try{number}({ty} (*f)({ty} *, {ty} *, {ty} *, {ty}, int)) {{
                static {ty} all[160]; unsigned long hash = 0;
                for (int *n = counts; *n >= 0; n++) for (int *gap = gaps; *gap != 99; gap++) {{
                    for (int i = 0; i < 160; i++) all[i] = {start};
                    all[0] = f(all + 41, all + 41 + *gap, all + 41 + (*n & 1 ? *gap + 1 : 77), 3, *n);
                    for (int i = 0; i < 160; i++) {{ {ty} v = all[i]; hash = hash * 31 + ({bits}); }}
                }}
                printf(\"%lx\\n\", hash);
            }}\n"
        );
        for (at, (_, code)) in own {
            text += &format!(
                "{ty} f{at}({ty} *a, {ty} *b, {ty} *c, {ty} x, int n) {{
                    typedef {ty} T; typedef {signed} S; T s = x; unsigned w = 0;
                    {code} return s + w + (w >> 8);
                }}\n"
            );
            calls += &format!("try{number}(f{at}); ");
        }
    }
    text + &format!("int main(void) {{ {calls} return 0; }}\n")
}

/// A folder with the program, and what gcc's build of it prints.
fn with_gcc(source: &str) -> (Folder, String) {
    let folder = Folder::with("a.c", source);
    folder.gcc("-w a.c -o expected");
    let expected = folder.shell("./expected").ok();
    (folder, expected)
}

/// Writes a pipeline that runs [`PASSES`], then `middle`, and leaves SSA for `back_end`.
fn write_pipeline(folder: &Folder, middle: &str, back_end: &str) {
    let passes: String = PASSES.split("; ").map(|name| format!("Pass({name:?}), ")).collect();
    let steps = format!(
        r#"Include("c.ron"), Pass("enter-ssa"), Pass("promote-objects"), {passes} {middle} Pass("leave-ssa")"#
    );
    folder.write("p.ron", format!("Pipeline(steps: [{steps}, {back_end}])"));
}

fn vectorised(folder: &Folder, line: &str) -> usize {
    let ran = folder.sic_line(&format!("{line} --stats"));
    let stats = ran.stdout + &ran.stderr;
    assert_eq!(ran.status, Some(0), "{stats}");
    let count = stats.lines().find_map(|line| line.strip_prefix("loops vectorised"));
    count.map_or(0, |count| count.trim().parse().unwrap())
}

/// Builds the loops with these options, of which at least `least` must be vectorised.
fn assert_as_gcc(loops: &[([&str; 2], String)], options: &str, least: usize) {
    let counts = "0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15, 16, 17, 32, 35";
    let (folder, expected) = with_gcc(&program(loops, counts, "-40, -16, -3, -1, 0, 1, 2, 15, 38"));
    write_pipeline(
        &folder,
        "",
        r#"Pass("lower-checks"), Include("x86-naive.ron"), Include("link.ron")"#,
    );
    let count = vectorised(&folder, &format!("a.c -o found {options}"));
    assert!(count >= least, "only {count} of {}", loops.len());
    assert_eq!(folder.shell("./found").ok(), expected);
}

/// A few loops that have each kind of vector among them.
fn small_program() -> String {
    let codes = [
        (0, "for (int i = 0; i < n; i++) a[i] = b[i] + x + i >> 1;"),
        (2, "for (int i = n; i > 0; i--) { a[i] = b[i] * x + b[i - 1] - i; s += a[i] > x; }"),
        (5, "for (long i = 0; i < n; i++) { a[i] = b[i] * x - 1.5; c[i] = 0; }"),
    ];
    program(&codes.map(|(ty, code)| (TYPES[ty], code.to_owned())), "34", "38")
}

#[test]
fn a_loop_gets_guards_and_a_copy_that_works_on_vectors() {
    let source = "long f(long *a, long *b, long x, long n) {
        long sum = 0, i = 0; do sum += a[i] = b[i] ^ x; while (++i < n); return sum; }";
    let passes = format!("{PASSES}; propagate-copies; remove-dead-code");
    assert_snapshot!(Tester::default().file("a.c").after(&passes, source));
}

#[test]
fn each_operator_works_on_each_type_even_with_every_vector_in_a_slot() {
    let mut loops = Vec::new();
    for ty in TYPES {
        for operator in operators(ty) {
            let value = operator.replace('L', "l").replace('R', "r");
            loops.push((ty, format!("{} {{ T l = a[i], r = b[i]; a[i] = {value}; }}", LOOPS[0])));
        }
    }
    assert_as_gcc(&loops, "--pipeline p.ron", 70);
}

#[test]
fn numbers_of_16_bits_are_multiplied_in_one_instruction() {
    let factors =
        ["(S)a[i] * (S)b[i]", "(S)a[i] * (b[i] & 0x7fff)", "(S)a[i] * -77", "1u * a[i] * b[i]"];
    let loops = [TYPES[0], TYPES[1]]
        .map(|ty| factors.map(|it| (ty, format!("{} w += {it}; w ^= w >> 16;", LOOPS[0]))));
    assert_as_gcc(loops.as_flattened(), "--pipeline direct.ron", 7);

    let is_short = |ty: &str| {
        let source = format!(
            "int f({ty} *a, int n) {{ int s = 0; for (int i = 0; i < n; i++) s += a[i] * a[i]; return s; }}"
        );
        Folder::with("a.c", source).sic_line("a.c -S -o -").ok().contains("pmaddwd")
    };
    assert_eq!(["char", "short", "unsigned short"].map(is_short), [true, true, false]);
}

#[test]
fn narrow_lanes_are_compared_only_if_they_hold_all_that_matters() {
    let tests = "a[i] < b[i];a[i] >= 200;(S)a[i] <= (S)b[i];(S)a[i] > b[i];(S)a[i] == b[i];a[i] != 259;\
        a[i] + b[i] > 99;a[i] - 97u <= 25;(S)a[i] - 97u <= 25;(S)a[i] - 120u <= 99;a[i] - 200u < 99";
    let mut loops = Vec::new();
    for ty in [TYPES[0], TYPES[1]] {
        let code = |test| format!("{} {{ T v = b[i]; a[i] = {test} ? v : x; }}", LOOPS[0]);
        loops.extend(tests.split(';').map(|test| (ty, code(test))));
    }
    assert_as_gcc(&loops, "--pipeline direct.ron", 14);

    let source = "void f(char *s, int n) {
        for (int i = 0; i < n; i++) { char c = s[i]; s[i] = c >= 'a' && c <= 'z' ? c - 32 : c; } }";
    assert!(Folder::with("a.c", source).sic_line("a.c -S -o -").ok().contains("pcmpgtb"));
}

#[test]
fn random_loops_do_what_they_do_with_gcc() {
    fn value(random: &mut Random, ty: [&str; 2], depth: u32) -> String {
        if depth == 0 {
            return random.pick(&["a[i]", "b[i]", "b[i + 1]", "c[i]", "x", "(T)5"]).to_owned();
        }
        let (left, right) = (value(random, ty, depth - 1), value(random, ty, 0));
        format!("(T)({})", random.pick(&operators(ty)).replace('L', &left).replace('R', &right))
    }
    let random = &mut Random(1);
    let mut one = || {
        let ty = TYPES[random.pick(&[0, 1, 2, 2, 2, 3, 4, 5])];
        let mut body = String::new();
        for _ in 0..=random.below(2) {
            let may_total = ty[0] != ty[1] && random.below(3) == 0;
            let uses: Vec<_> = if may_total { TOTALS } else { STORES }.split(';').collect();
            let (usage, depth) = (random.pick(&uses), random.below(3) as u32);
            body += &format!("{{ {}; }}", usage.replace('V', &value(random, ty, depth)));
        }
        (ty, format!("{} {{ {body} }}", random.pick(&LOOPS)))
    };
    let loops: Vec<_> = (0..40).map(|_| one()).collect();
    assert_as_gcc(&loops, "--pipeline direct.ron", 20);
}

#[test]
fn what_depends_on_the_order_of_the_iterations_stays_scalar() {
    let sources = [
        "double f(double *a, int n) { double s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }",
        "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i + 2] = a[i] + 1; }",
        "void f(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) a[i] = s += a[i]; }",
        "int f(int *a, int n) { int s = 0, t = 0; for (int i = 0; i < n; i++) t += s += a[i]; return t; }",
        "int f(int *a, int n) { int s = 0; for (int i = 0; i < n; i++) s = s + a[i] ^ 1; return s; }",
        "void f(volatile int *a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }",
        "void f(int *a, int *x, int n) { for (int i = 0; i < n; i++) a[i] = *x + 1; }",
    ];

    let numbered =
        sources.iter().enumerate().map(|(at, it)| it.replace(" f(", &format!(" f{at}(")));
    let folder = Folder::with("a.c", numbered.collect::<String>());
    assert_eq!(vectorised(&folder, "a.c -S"), 0);
}

#[test]
fn the_sums_of_a_product_of_matrices_are_worked_out_side_by_side() {
    let (folder, expected) = with_gcc(
        r#"int printf(const char *, ...); double a[9][9], b[9][9], c[9][9];
        void multiply(int n) {
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
                c[i][j] += sum;
            }
        }
        int main(void) {
            void (*volatile f)(int) = multiply;
            for (int i = 0; i < 81; i++) a[i / 9][i % 9] = b[i % 9][i / 9] = 1.0 / (i + 1);
            for (int n = 0; n <= 9; n++) f(n);
            for (int i = 0; i < 81; i++) printf("%a\n", c[i / 9][i % 9]);
        }"#,
    );
    assert_eq!(vectorised(&folder, "a.c -o found"), 1);
    assert_eq!(folder.shell("./found").ok(), expected);
}

#[test]
fn a_loop_takes_only_the_results_of_the_loop_before_it() {
    let code = "int i = 0; do { a[i] += 3; s = x + s; } while (++i < n);
        for (i = 0; i < n; i++) b[i] = a[i] > 5 ? s : x;";
    assert_as_gcc(&[(TYPES[2], code.to_owned())], "--pipeline direct.ron", 2);
}

#[test]
fn comparisons_of_comparisons_are_each_worked_out_once() {
    let steps = "t = p > q; q = p < q; p = t;".repeat(10);
    let code = format!("{} {{ S p = a[i], q = b[i], t; {steps} a[i] = p - q; }}", LOOPS[0]);
    assert_as_gcc(&[(TYPES[2], code)], "--pipeline p.ron", 1);
}

#[test]
fn memory_may_change_its_type_as_a_loop_goes_over_it() {
    let (folder, expected) = with_gcc(
        r#"int printf(const char *, ...); void *malloc(unsigned long);
        int sum(float *done, int *todo, int n) {
            int sum = 0;
            for (int i = 0; i < n; i++) { done[i] = 1; sum += todo[i + 1]; }
            return sum;
        }
        int fill(float *first, int *last, int n) {
            for (int i = 0; i < n; i++) { first[i] = 1; last[i + 1] = 7; }
            return 0;
        }
        int main(void) {
            int (*volatile loops[])(float *, int *, int) = {sum, fill};
            for (int k = 0; k < 2; k++) {
                int *all = malloc(65 * sizeof(int));
                for (int i = 0; i < 65; i++) all[i] = i;
                printf("%d\n", loops[k]((float *)all, all, 64));
                for (int i = 0; i < 64; i++) printf("%a\n", ((float *)all)[i]);
            }
        }"#,
    );
    assert!(vectorised(&folder, "a.c -o found") >= 2);
    assert_eq!(folder.shell("./found").ok(), expected);
}

#[test]
fn an_index_out_of_bounds_is_still_found_in_its_iteration() {
    let source = "fn main(): int {
        for (n in 0..30) {
            let a = new [int](n);
            let b = new [int](20);
            for (i in 0..len(a)) { a[i] = b[i] + i; }
            let sum = 0;
            for (x in a) { sum += x; }
            out(sum);
        }
        return 0;
    }";
    assert_eq!(vectorised(&Folder::with("a.si", source), "a.si -S"), 2);
    let ran = run("default.ron", source);
    assert_eq!(ran, run("naive.ron", source));
    assert!(ran.stdout.ends_with(b"190\n") && ran.status.code() == Some(101));
}

#[test]
fn every_interpreter_runs_vectors_after_every_allocator() {
    let (folder, expected) = with_gcc(&small_program());
    for allocator in ["allocate-registers", "scan-registers", "pin-registers"] {
        let back_end = format!(
            r#"Pass("lower-checks"), Pass("select-instructions"), Pass("lower-calls"),
            With({allocator:?}, (registers: 4)), Pass("assign-slots"), Pass("align-frames"),
            Pass("patch-instructions"), Pass("apply-peepholes"), Pass("insert-prologues"),
            Pass("size-jumps"), Pass("emit-nasm"), Include("link.ron")"#
        );
        write_pipeline(&folder, "", &back_end);
        let scrutiny = if allocator == "allocate-registers" { "--check" } else { "--verify" };
        assert!(vectorised(&folder, &format!("a.c --pipeline p.ron -o found {scrutiny}")) >= 3);
        assert_eq!(folder.shell("./found").ok(), expected);
    }
}

#[test]
fn any_optimisations_may_follow() {
    let passes = REGISTRY.passes().iter().filter(|it| (it.input, it.output) == ("ssa", "ssa"));
    let names: Vec<_> = passes.map(|pass| pass.name).collect();
    let (folder, expected) = with_gcc(&small_program());
    for seed in 1..=4 {
        let mut random = Random(seed);
        let steps: String = (0..60).map(|_| format!("Pass({:?}),", random.pick(&names))).collect();
        write_pipeline(&folder, &steps, "");
        let printed = folder.sic_line("interp a.c --pipeline p.ron --after leave-ssa").ok();
        assert_eq!(printed, expected, "{steps}");
    }
}

#[test]
fn vectors_carry_unwritten_bits_until_something_depends_on_them() {
    let ending = |index: usize| {
        let source = format!(
            "int putchar(int); int main(void) {{
                static int a[16]; int b[16]; b[2] = 1;
                for (int i = 0; i < 16; i++) a[i] = b[i] + 1;
                if (a[{index}] != 2) putchar('!');
            }}"
        );
        let folder = Folder::with("a.c", source);
        write_pipeline(&folder, "", "");
        assert_eq!(vectorised(&folder, "a.c --pipeline p.ron --stop-after leave-ssa"), 1);
        folder.sic_line("interp a.c --pipeline p.ron --after leave-ssa")
    };
    ending(2).ok();
    assert!(ending(3).stderr.contains("nothing has written"));
}

#[test]
fn interleaved_sums_each_go_to_their_own_element() {
    let loop_over = |(ty, header): (usize, usize)| {
        let term = if ty < 4 { "(t ^ t << 1) + in[k][i] + i" } else { "t * x + in[k][i]" };
        let code = format!(
            "static T in[3][40], out[40];
            for (int i = 0; i < 120; i += 3) in[i % 7 % 3][i / 3] = b[i / 3];
            {} {{ T t = x; int k = 0; do t = {term}; while (++k < n % 4); out[i] = t; }}
            for (int i = 0; i < 40; i += 2) a[i] = out[i], a[i + 1] = -out[i + 1];",
            LOOPS[header]
        );
        (TYPES[ty], code)
    };
    let loops = [(2, 0), (2, 3), (3, 0), (3, 3), (4, 1), (5, 3)].map(loop_over);
    assert_as_gcc(&loops, "--pipeline direct.ron", loops.len());
}

#[test]
fn a_fill_or_a_copy_moves_whole_vectors_and_calls_no_library() {
    let sources = [
        ("a.c", "void f(char *d, int n) { while (n-- > 0) *d++ = ' '; }"),
        ("a.c", "void f(int *d, int *s, long n) { for (long i = 0; i < n; i++) d[i] = s[i]; }"),
        ("a.c", "void f(int *a, int n) { for (int i = n; i > 0; i--) a[i] = a[i - 1]; }"),
        (
            "a.si",
            "fn f(a: [int]) { for (i in 0..len(a)) { a[i] = 7; } } fn main(): int { return 0; }",
        ),
    ];
    for (name, source) in sources {
        let line = format!("{name} -S --dump-after leave-ssa --dump-function f");
        let text = Folder::with(name, source).sic_line(&line).ok();
        assert!(text.contains("store v128") && !text.contains("call"), "{text}");
    }
}
