//! What the Si front end says of wrong programs, and where its limits lie.

use insta::assert_snapshot;
use proptest::prelude::{ProptestConfig, any, prop, prop_assert, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;
use sic::framework::{Blame, Error, Input, Pipeline, Verify, on_large_stacks};
use sic::lang::si::{MAX_DEPTH, MAX_NAME_LENGTH};

/// Runs the front end, with every verifier.
pub fn front_end(file: &str, text: &str) -> Result<String, Error> {
    let compile = || {
        let registry = sic::registry();
        let input = Input::from_bytes(&registry, file, text.into())?;
        let build = input.into_build(&registry, &Pipeline::built_in(&registry, "si.ron")?)?;
        Ok(build.run(&mut [&mut Verify])?.text())
    };
    on_large_stacks(Some(1), compile)?
}

pub fn failure(source: &str) -> Error {
    let error = front_end("test.si", source).expect_err(source);
    assert_eq!(error.blame, Blame::Input, "{error}");
    error
}

pub fn in_main(statements: &str) -> String {
    format!("fn main(): int {{\n    {statements}\n    return 0;\n}}\n")
}

/// The messages for programs that have one mistake each.
pub fn one_message_each(sources: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut messages = Vec::new();
    for source in sources {
        let error = failure(source.as_ref());
        assert_eq!(error.diagnostics.len(), 1, "{error}");
        messages.push(error.to_string());
    }
    messages.join("\n\n")
}

#[test]
fn text_that_is_no_token_gets_one_message() {
    let statements = [
        "out(1 @@ 2);",
        "let größe: int = 1;",
        "out(\u{a0}1);",
        "out(0xFG);",
        "out(0x);",
        "out(\"\\q}\");",
        "out(\"\\x4\");",
        "out('é');",
        "out('');",
        "out(\"oops);",
        "/* { out(1);",
        "x++;",
    ];
    assert_snapshot!(one_message_each(statements.map(in_main)));
}

#[test]
fn a_wrong_statement_gets_one_message() {
    let statements = [
        "out(1)",
        "out(1;",
        "out(1 +);",
        "out(,);",
        "let x: int;",
        "let x: lnog = 1; x = x + 1;",
        "let new: int = 1;",
        "int x = 1;",
        "retrun 1;",
        "whlie (true) { out(1); }",
        "if (true) {} esle if (true) {} else {}",
        "if (1 = 2) { out(1); } else { out(2); }",
        "if true { out(1); }",
        "if (true) out(1); else out(2);",
        "if (true)\n        return 1;\n    }",
        "for (let i: int = 0; i < 9; i = i + 1) { break; }",
        "break;",
        "while (true) { let f = fn() { continue; }; }",
        "out(1) = 2;",
        "const N: int = 1;",
        "struct P { x: int }",
        "let x = new int(3);",
    ];
    assert_snapshot!(one_message_each(statements.map(in_main)));
}

#[test]
fn a_wrong_outline_gets_one_message() {
    assert_snapshot!(one_message_each([
        "",
        "fn mian(): int { return 0; }",
        "fn main() {}",
        "fn main() -> int { return 0; }",
        "int main() { return 0; }",
        "struct P { x: int; y: int; }\nfn main(): int { return 0; }",
        "struct P { x: int }\nfn main(): int { let p = new P { x = 1 }; return 0; }",
        "struct str {}\nfn main(): int { return 0; }",
        "const N = 1;\nfn main(): int { return 0; }",
        "import lib;\nfn main(): int { return 0; }",
        "fn main(): int {\n    if (true) {\n    return 0;\n",
        "fn f() {\nfn main(): int { return 0; }",
        "fn main(): int { return 0; } }",
        "fn out(x: int) {}\nfn main(): int { out(1); return 0; }",
        "fn f(y: int) {}\nfn f(x: int) {}\nfn main(): int { f(1); return 0; }",
        "fn f(x: int) { let x: int = 1; }\nfn main(): int { return 0; }",
    ]));
}

#[test]
fn a_wrong_name_or_type_gets_one_message() {
    let statements = [
        "let count: int = 1; cuont = cuont + -cuont;",
        "if (true) { let x: int = 1; } out(x);",
        "let x: int = x;",
        "if (otu(1)) {}",
        "out(1, true);",
        "let x: bool = 1;",
        "let x: void = 1; x = x + 1;",
        "let x: int = out(1);",
        "while (1) {}",
        "out((1 < 2) * 3);",
        "if (-true) {}",
        "1 == true;",
        "out(1) == out(2);",
        "return true;",
        "return;",
        "exit(2147483648);",
        "exit(-(2147483648));",
        "exit(-2147483649);",
        "out(999999999999999999999999999999999999999999);",
    ];
    assert_snapshot!(one_message_each(statements.map(in_main)));
}

#[test]
fn a_path_with_no_return_is_shown() {
    assert_snapshot!(one_message_each([
        "fn main(): int {\n    out(1);\n}",
        "fn main(): int {\n    if (1 < 2) { return 1; }\n    else if (2 < 1) { return 2; }\n}",
        "fn main(): int {\n    while (1 < 2) { return 1; }\n}",
    ]));
}

#[test]
fn the_parser_goes_on_to_find_every_syntax_error() {
    let source = "fn f(x int) {\n    out(*);\n}\nfn main(): int {\n    if (1 2) {\n        \
                  let = 1;\n    }\n    return 1 ? 2;\n}";
    assert_snapshot!(failure(source));
}

#[test]
fn mistakes_of_every_kind_come_together_in_the_order_of_the_file() {
    let source = "fn f(): int {\n    exit(true)\n}\nfn main(): int {\n    return y;\n}";
    assert_snapshot!(failure(source));
}

#[test]
fn a_hundred_thousand_mistakes_are_all_found() {
    let lines = (0..50_000).map(|n| format!("let a{n}: int = b{n} + g{n}();\n"));
    assert_eq!(failure(&in_main(&lines.collect::<String>())).diagnostics.len(), 100_000);
    assert_eq!(failure(&in_main(&"1 + ;".repeat(100_000))).diagnostics.len(), 100_000);
}

#[test]
fn every_kind_of_nesting_compiles_up_to_the_limit_and_no_further() {
    let nestings: [fn(usize) -> String; 15] = [
        |n| format!("{}1{};", "(".repeat(n), ")".repeat(n)),
        |n| format!("1{};", "+1".repeat(n)),
        |n| format!("{}true;", "!".repeat(n)),
        |n| format!("{}1{};", "f(".repeat(n), ")".repeat(n)),
        |n| format!("{}true{};", "!".repeat(n / 2), "==true".repeat(n - n / 2)),
        |n| format!("true{};", "&&true".repeat(n)),
        |n| format!("1{};", " as long".repeat(n)),
        |n| format!("1{};", ".f()".repeat(n)),
        |n| format!("let g = f; {}1{};", "g(".repeat(n), ")".repeat(n)),
        |n| format!("{}{}", "{".repeat(n), "}".repeat(n)),
        |n| format!("for (i in [1]) {{ {}i += 1;{} }}", "{".repeat(n - 1), "}".repeat(n - 1)),
        |n| {
            let closures = "let g = fn() {".repeat(n / 2 - 1) + &"};".repeat(n / 2 - 1);
            format!("fn() {{ {closures} }}{};", "()".repeat(n % 2))
        },
        |n| format!("{}{}", "while (false) {".repeat(n), "}".repeat(n)),
        |n| format!("{}{{}}", "if (true) {} else ".repeat(n)),
        |n| format!("{}1{};{}", "if (true) {".repeat(9), "*1".repeat(n - 9), "}".repeat(9)),
    ];
    for nest in nestings {
        let source = |depth| in_main(&nest(depth)) + "fn f(x: int): int { return x; }";
        front_end("test.si", &source(MAX_DEPTH)).unwrap();
        let errors = failure(&source(MAX_DEPTH + 1)).diagnostics;
        assert_eq!(errors.len(), 1);
        assert!(errors[0].message.contains("limit of 10000"), "{}", errors[0].message);
    }
}

#[test]
fn a_million_parentheses_get_one_short_message() {
    let message = failure(&in_main(&"(".repeat(1_000_000))).to_string();
    assert!(message.contains("limit of 10000") && message.len() < 1000, "{message}");
}

#[test]
fn a_name_may_be_as_long_as_the_limit_and_no_longer() {
    let source = |length| format!("fn {0}({0}: int) {{}} {1}", "n".repeat(length), in_main(""));
    front_end("test.si", &source(MAX_NAME_LENGTH)).unwrap();
    assert!(failure(&source(MAX_NAME_LENGTH + 1)).to_string().contains("limit of 1024"));
}

const WORDS: &str = "struct P { a : [ long ] , g : fn ( int ) : P } const N : int = 1 << 2 ; \
    let s = \"\" ; extern fn c ( b : byte ) ; fn f ( n : int , b : bool ) : int { \
    let x : int = - n / N ; while ( ! b && true ) { if ( x < 1 ) { return f ( x , true ) ; } \
    else if ( b == b ) { out ( x ) ; break ; } x = 1 ; } return x ; } fn main ( ) : int { \
    let p = new P { a : [ 1 ] , g : null } ; p . g = fn ( i : int ) : P { p . a [ i ] += 1 ; \
    return p ; } ; for ( e in s ) { c ( e ) ; } for ( i in 0 .. len ( p . g ( 0 ) . a ) ) { \
    s += to_str ( i as long ) ; } return 0 ; } void export \" é \n 99999999999";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_program_compiles_or_is_refused_with_a_place(
        edits in prop::collection::vec(any::<(prop::sample::Index, prop::sample::Index, bool)>(), 1..4),
    ) {
        let words: Vec<&str> = WORDS.split(' ').collect();
        let mut program = words[..words.len() - 6].to_vec();
        for (place, word, deletes) in edits {
            *place.get_mut(&mut program) = if deletes { "" } else { words[word.index(words.len())] };
        }
        if let Err(error) = front_end("test.si", &program.join(" ")) {
            prop_assert_eq!(error.blame, Blame::Input, "{}", error);
            prop_assert!(error.to_string().contains("--> test.si:"), "{}", error);
        }
    }
}
