//! What the C front end says of wrong programs, and where its limits lie.

use insta::assert_snapshot;
use sic::framework::{Blame, Error, Input, Pipeline, Verify, on_large_stacks};
use sic::lang::c::{MAX_DEPTH, WarningSettings};

use crate::support::Folder;

/// Runs the front end on a source or a dump, with every verifier and with `-pedantic-errors`.
pub fn front_end(file: &str, text: &str) -> Result<(), Error> {
    let compile = || {
        let registry = sic::registry();
        let mut input = Input::from_bytes(&registry, file, text.into())?;
        let warning_options = vec!["-pedantic-errors".to_owned()];
        input.cx.settings.set(&WarningSettings { warning_options, ..input.cx.settings.get() })?;
        let build = input.into_build(&registry, &Pipeline::built_in(&registry, "c.ron")?)?;
        build.run(&mut [&mut Verify]).map(drop)
    };
    on_large_stacks(Some(1), compile)?
}

fn failure(source: &str) -> Error {
    let error = front_end("test.c", source).expect_err(source);
    assert_eq!(error.blame, Blame::Input, "{error}");
    error
}

/// The messages for a program that has one mistake on each of these lines.
fn one_message_each(start: &str, lines: &[&str], end: &str) -> String {
    let error = failure(format!("{start}\n{}\n{end}", lines.join("\n")).trim_end());
    assert_eq!(error.diagnostics.len(), lines.len(), "{error}");
    error.to_string()
}

#[test]
fn after_a_mistake_a_declaration_is_skipped_with_its_other_declarators() {
    one_message_each("", &["int a[] = { 1 2 }, b;", "int c[] = { 1, 2 { }, d;"], "");
}

#[test]
fn text_that_is_no_token() {
    let lines = [
        "1foo",
        "08",
        "1e+",
        "0x1.8",
        "99999999999999999999",
        "''",
        r"'\q'",
        r#""\x100""#,
        "@",
        "pair.1",
        "\"open",
        "\\",
    ];
    assert_snapshot!(one_message_each("", &lines, ""));
}

#[test]
fn the_parser_goes_on_after_a_mistake() {
    let lines = [
        "n = (1 + ;",
        "itn x = 1;",
        "unsigned double d;",
        "static extern int e;",
        "int a[2] = {,};",
        "if (n) int b;",
        "for (n = 0; n < ; n++) { n--; }",
        "switch (n) { case : ; }",
        "int g(void)[2];",
        "return n",
    ];
    assert_snapshot!(one_message_each("int f(int n) {", &lines, "}"));
}

#[test]
fn names_labels_and_cases() {
    let lines = [
        "cuont++;",
        "int count;",
        "struct s; union s *u;",
        "break;",
        "case 1: ;",
        "goto nowhere;",
        "twice: twice: ;",
        "goto inside; ({ inside: 0; });",
        "switch (count) { case 1: case 0x100000001: ; }",
        "switch (count) { default: default: ; }",
    ];
    assert_snapshot!(one_message_each("void f(int count) {", &lines, "}"));
}

#[test]
fn expressions_that_break_a_constraint() {
    let start = "struct s { int bits : 2; const int fixed; };\nint f(struct s s, const char *text, void *any, register int r) {";
    let lines = [
        "s + 1;",
        "any * 2;",
        "*text = 0;",
        "s = s;",
        "(int)r = 1;",
        "any = text;",
        "r = text;",
        "text == &s;",
        "r ? s : 1;",
        "&s.bits;",
        "&r;",
        "s.bit;",
        "f(s);",
        "(float)any;",
        "_Generic(r, long: 0);",
        "if (s) {}",
        "return;",
    ];
    assert_snapshot!(one_message_each(start, &lines, "}"));
}

#[test]
fn declarations_that_break_a_constraint() {
    let lines = [
        "int a; long a;",
        "int b = 1; int b = 2;",
        "int c; static int c;",
        "int d(); int d(char);",
        "struct unknown e;",
        "struct f { int x; struct { int x; }; };",
        "struct g { int x[]; int y; };",
        "struct h { char x : 9; };",
        "enum { I = -1, J = ~0ul };",
        "int j[2] = {1, 2, 3};",
        "int k[2] = {[2] = 1};",
        "char l[2] = \"abc\";",
        "_Alignas(1) int m;",
        "_Static_assert(sizeof(int) == 2, \"16 bits\");",
        "static void n(void); void o(void) { n(); }",
        "void p(int local) { static int *q = &local; }",
    ];
    assert_snapshot!(one_message_each("", &lines, ""));
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let while_checking = [
        "struct { int a[n]; } a;",
        "_Complex double b;",
        "_Float16 c;",
        "_Float128 d;",
        "static int e __attribute__((cleanup(f)));",
        "typedef int v __attribute__((vector_size(16))); v g;",
        "struct s { _Complex float n; }; sizeof(struct s);",
        "__builtin_frame_address(1);",
    ];
    let afterwards = ["__asm__ goto(\"\" : : : : end); end:;"];
    let messages = [&while_checking[..], &afterwards]
        .map(|lines| one_message_each("void f(int n) {", lines, "}"));
    let others =
        ["#pragma redefine_extname f g", "int f(void); int x = f();", "char big[1L << 31];"];
    let others = others.map(|source| failure(source).to_string());
    assert_snapshot!([&messages[..], &others].concat().join("\n\n"));
}

#[test]
fn errors_point_at_the_original_file_line_and_column() {
    let source = "#include \"b.h\"\n#define HALF(x) ((x) / two)\nint f(int *p) {\n\treturn   ONE /* ! */ +  p * ONE + HALF(2);\n}\n";
    let folder = Folder::with("src/a.c", source);
    folder.write("src/b.h", "#define ONE 1\n\n   int   g = *ONE;\n");
    folder.write("src/c.c", "\n  #include \"missing.h\"\n");
    let messages = ["src/a.c", "src/c.c"].map(|file| folder.sic(&[file]).fails(1));
    assert_snapshot!(messages.join("\n"));
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let shapes = [
        ("(", "n", ")"),
        ("", "n", "+n"),
        ("n?n:", "n", ""),
        ("{", "n;", "}"),
        ("if(n);else ", "n", ""),
    ];
    for (open, middle, close) in shapes {
        let source = |depth| {
            format!("void f(char n) {{ {}{middle}{}; }}", open.repeat(depth), close.repeat(depth))
        };
        front_end("test.c", &source(MAX_DEPTH - 5)).unwrap();
        assert!(failure(&source(MAX_DEPTH + 5)).diagnostics[0].message.contains("limit of 10000"));
    }
}

#[test]
fn a_type_that_doubles_with_each_typedef_is_refused() {
    let line = |n: usize| format!("typedef void t{}(t{n} *, t{n} *);\n", n + 1);
    let source = format!("typedef int t0;\n{}", (0..60).map(line).collect::<String>());
    assert!(failure(&source).to_string().contains("10000 parts"));
}

#[test]
fn mistakes_around_a_program_name_their_cause() {
    let cases: [(&[u8], &str); 4] = [
        (b"#line 70 \"grammar.y\"\nint x = y;\n", "grammar.y:70:9"),
        (b"int sic_alloc(long n) { return n; }", "belongs to sic's runtime"),
        (b"\xFF\xFEi\0n\0t\0", "UTF-16"),
        (b"double pow(double, double); int main(void) { return pow(2, 3); }", "`-lm`"),
    ];
    for (source, words) in cases {
        let message = Folder::with("a.c", source).sic_line("a.c").fails(1);
        assert!(message.contains(words), "{message}");
    }
}
