//! The rules of `simplify-algebra`: their notation, their matching and their proofs. `.ci/rules` runs
//! the tests that need z3.

use sic::lang::tac::Ty;
use sic::passes::opt::Rule;
use sic::testing::filetest;

use crate::support::Folder;

/// What is left of the body of `f(x: i32, y: i32)`, on one line and without the numbers of names.
fn simplified_by(pass: &str, body: &str) -> String {
    let arguments = ["0, 0", "1, 1", "-1, 7", "50, -3", "2147483, 255", "-36, 33"];
    let call = |(n, args)| format!("r{n} = call f({args})\ncall sic_out_int(r{n})\n");
    let calls: String = arguments.iter().enumerate().map(call).collect();
    let text = format!(
        "fn f(x: i32, y: i32): i32 {{\n{}\n}}\nexport fn si_main(): i32 {{\n{calls}return 0\n}}",
        body.replace("; ", "\n")
    );
    let output = filetest(&format!("{pass}; remove-dead-code"), &text);
    let function =
        output.split("\n\n").find(|part| part.starts_with("fn f(")).expect("`f` is kept");
    let lines = function.lines().filter_map(|line| line.strip_prefix("    "));
    let plain = |line: &str| {
        let words = line.split(' ').filter(|word| !matches!(*word, "i32" | "i64"));
        words.map(|word| word.split('.').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    lines.map(plain).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_becomes(body: &str, expected: &str) {
    assert_eq!(simplified_by("simplify-algebra", body), expected);
}

#[test]
fn nested_constants_and_common_factors_are_gathered() {
    assert_becomes("a = x >>> 3; b = a >>> 4; return b", "b = x >>> 7; return b");
    assert_becomes("a = x * 3; b = x * 2; c = a - b; return c", "return x");
}

#[test]
fn a_count_beyond_the_width_is_not_taken_for_a_long_shift() {
    let body = "a = x << 33; b = a << 2; return b";
    assert_becomes(body, body);
}

#[test]
fn known_bits_settle_a_mask() {
    assert_becomes("a = x | 15; b = a & 15; return b", "return 15");
    assert_becomes(
        "a = x & 240; b = a | 3; c = b >> 4; d = c << 4; e = d & 3; return e",
        "return 0",
    );
}

#[test]
fn known_bits_come_around_a_loop_only_if_every_jump_has_them() {
    let body = |mask| {
        format!(
            "goto again(1, 0); again(v: i32, i: i32):; low = v & 255; a = low * 77; w = a & {mask}; \
         j = i + 1; if j < 5 goto again(w, j); return low"
        )
    };
    assert!(!simplified_by("simplify-algebra", &body(127)).contains("& 255"));
    assert!(simplified_by("simplify-algebra", &body(511)).contains("& 255"));
}

#[test]
fn operands_match_in_either_order_and_a_comparison_when_negated() {
    assert_becomes("a = x + y; b = a - x; return b", "return y");
    assert_becomes("a = x + y; b = a - y; return b", "return x");
    assert_becomes("a = x - y; b = 0 != a; return b", "b = x != y; return b");
    assert_becomes("a = x & 7; b = 9 >= a; return b", "return 1");
}

#[test]
fn a_term_in_brackets_matches_only_what_has_one_reader() {
    let body = "a = x - y; b = a == 0; c = a + b; return c";
    assert_becomes(body, body);
}

#[test]
fn a_promise_not_to_wrap_is_matched_only_where_it_was_made() {
    assert_becomes("a = x -! y; b = a < 0; return b", "b = x < y; return b");
    let body = "a = x - y; b = a < 0; return b";
    assert_becomes(body, body);
}

#[test]
fn two_bounds_become_one_test() {
    assert_becomes(
        "a = x >= 48; b = x <= 57; c = b & a; return c",
        "t = x + -48; c = t <=u 9; return c",
    );
}

#[test]
fn a_branch_that_ranges_decide_is_removed() {
    let body = "a = x >>> 28; if a > 15 goto never; return a; never:; return y";
    assert_becomes(body, "a = x >>> 28; goto next; return a");
}

#[test]
fn a_test_for_a_multiple_needs_no_remainder() {
    assert_becomes(
        "a = x % 12; b = a == 0; return b",
        "t = x * -1431655765; t = t + 715827880; t = t <<rotate 30; b = t <=u 357913940; return b",
    );
}

#[test]
fn a_test_of_divisibility_is_exact_at_the_full_widths() {
    let divisors = (3..14).chain([-8, -2, 96, 1000, 1 << 30, 0x7fff_ffff]);
    let test = |d: i64| {
        format!(
        "for (int k = -3; k < 4; k++) for (int e = 0; e < 4; e++) {{
            unsigned long n = edges[e] / {d} * {d} + k * (e & 1 ? 1L : {d}L);
            volatile int v = {d};
            if (((int)n % {d} == 0) != ((int)n % v == 0) || ((long)n % {d} != 0) != ((long)n % v != 0)
                || ((unsigned)n % {d} == 0) != ((unsigned)n % v == 0) || (n % {d} == 0) != (n % v == 0)) return 1;
        }}"
    )
    };
    let source = format!(
        "volatile unsigned long edges[] = {{0, 0x7fffffff, -1UL >> 1, -1}}; int main(void) {{ {} }}",
        divisors.map(test).collect::<String>()
    );
    assert_eq!(
        Folder::with("a.c", &source).sic_line("run a.c --pipeline direct.ron").status,
        Some(0)
    );
}

#[test]
fn a_pipeline_adds_rules_and_those_that_undo_each_other_still_end() {
    let body = "a = x | y; b = x & y; c = a - b; return c";
    let pass = r#"simplify-algebra(rules: ["(x | y) - (x & y) => x ^ y"])"#;
    assert_eq!(simplified_by(pass, body), "c = x ^ y; return c");
    let pass = r#"simplify-algebra(rules: ["x * y => y * x"])"#;
    assert!(simplified_by(pass, "a = x * y; return a").contains(" * "));
}

#[test]
fn a_malformed_rule_is_refused_with_the_cause() {
    for (rule, cause) in [
        ("x + 0 => y", "the pattern has no `y`"),
        ("x + y + z => x", "`+` stands where `=>` should"),
        ("(x + 0 => x", "`=>` stands where `)` should"),
        ("x+0 => x", "`x+0` starts no term"),
        ("x => x", "must apply an operator"),
        ("x + (A + B) => x", "can compute no constant"),
        ("x + y if y == 0 => x", "only on constants"),
        ("x + y if min(x - y) == 0 => x", "only of the parts of the pattern"),
        ("truncate x => x", "both an i32 and an i64"),
        ("fneg x => x", "does not work on integers"),
        (&"(".repeat(999), "too much"),
    ] {
        let message = Rule::parse(rule).expect_err(rule);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_every_built_in_rule() {
    let rules = Rule::built_in();
    let failures: Vec<_> =
        rules.iter().filter_map(|it| Some(it.prove().err()?.to_string())).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let narrowed = rules.iter().filter(|rule| rule.proof_width(Ty::I64) < 64).count();
    println!("{} rules are proved, {narrowed} of them for 16 bits or fewer", rules.len());
}

#[test]
#[ignore = "needs z3"]
fn z3_refutes_wrong_rules() {
    let refuted = |rule| Rule::parse(rule).unwrap().prove().expect_err(rule).to_string();
    assert_eq!(
        refuted("x + 1 > x => 1"),
        "the rule `x + 1 > x => 1` is wrong for x = 2147483647 in 32 bits"
    );
    assert_eq!(
        refuted("0 - x => 0 -! x"),
        "the rule `0 - x => 0 -! x` is wrong for x = -2147483648 in 32 bits"
    );
    assert!(refuted("x >>> 31 => x >>> (BITS - 1)").ends_with("in 64 bits"));
    assert!(refuted("(x * A) / A => x").ends_with("in 8 bits"));
    assert!(refuted("(x << A) << B => x << (A + B)").contains("is wrong for x = "));
    assert!(refuted("x & A if max(x) <= A => x").contains("is wrong for x = "));
}

#[test]
#[ignore = "needs z3"]
fn z3_refuses_a_pipeline_with_a_wrong_rule() {
    let pipeline = r#"Pipeline(steps: [
        FrontEnds, Pass("enter-ssa"), With("simplify-algebra", (rules: ["x + 1 > x => 1"], prove: true)),
    ])"#;
    let folder = Folder::with("a.c", "int main(void) {}");
    folder.write("wrong.ron", pipeline);
    let run = folder.sic_line("a.c --pipeline wrong.ron");
    assert!(run.stderr.contains("is wrong for x = 2147483647"), "{run:?}");
}
