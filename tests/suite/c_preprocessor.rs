//! The preprocessor: macros, conditions, headers, its options and its limits.

use crate::support::{Folder, Ran};

/// What `-E -P` makes of a text, on one line and with single spaces.
#[track_caller]
fn expanded(source: &str, options: &str) -> String {
    let ran = Folder::with("a.c", source).sic_line(format!("-E -P a.c {options}").trim_end());
    words(&ran.ok())
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_expands(source: &str, expected: &str) {
    assert_eq!(expanded(source, ""), words(expected), "{source}");
}

fn shell(folder: &Folder, line: &str) -> Ran {
    folder.shell(&line.replace("SIC ", &format!("'{}' ", env!("CARGO_BIN_EXE_sic"))))
}

/// C17, 6.10.3.5, example 3.
#[test]
fn replacements_are_scanned_again_as_in_the_standard() {
    assert_expands(
        "#define x 3\n#define f(a) f(x * (a))\n#undef x\n#define x 2\n#define g f\n#define z z[0]
        #define h g(~\n#define m(a) a(w)\n#define w 0,1\n#define t(a) a\n#define p() int
        #define q(x) x\n#define r(x,y) x ## y\n#define str(x) # x
        f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);
        g(x+(3,4)-w) | h 5) & m\n(f)^m(m);
        p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };
        char c[2][6] = { str(hello), str() };",
        r#"f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1);
        f(2 * (2 +(3,4)-0,1)) | f(2 * (~ 5)) & f(2 * (0,1))^m(0,1);
        int i[] = { 1, 23, 4, 5, };
        char c[2][6] = { "hello", "" };"#,
    );
}

/// C17, 6.10.3.3 and 6.10.3.5, examples 4 and 5.
#[test]
fn strings_and_pastes_are_as_in_the_standard() {
    assert_expands(
        r#"#define str(s) # s
        #define xstr(s) str(s)
        #define INCFILE(n) vers ## n
        #define glue(a, b) a ## b
        #define xglue(a, b) glue(a, b)
        #define HIGHLOW "hello"
        #define LOW LOW ", world"
        #define t(x,y,z) x ## y ## z
        #define hash_hash # ## #
        #define join(c, d) xstr(c hash_hash d)
        str(strncmp("abc\0d", "abc", '\4') // this goes away
            == 0) str(: @\n) xstr(INCFILE(2).h) glue(HIGH, LOW) xglue(HIGH, LOW) join(x, y)
        t(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)"#,
        r#""strncmp(\"abc\\0d\", \"abc\", '\\4') == 0" ": @\n" "vers2.h" "hello" "hello" ", world"
        "x ## y" 123, 45, 67, 89, 10, 11, 12,"#,
    );
}

/// C23, 6.10.5.2, and gcc's older ways.
#[test]
fn variable_arguments_may_be_left_out() {
    assert_expands(
        "#define F(...) f(0 __VA_OPT__(,) __VA_ARGS__)\n#define EMP
        #define H2(X, Y, ...) __VA_OPT__(X ## Y,) __VA_ARGS__
        #define H3(X, ...) #__VA_OPT__(X##X X##X)
        #define H4(X, ...) __VA_OPT__(a X ## X) ## b
        #define G(x, rest...) g(x, ## rest)\n#define ONLY(...) o(0, ##__VA_ARGS__)
        F(a,b) F() F(EMP) H2(a, b, c, d) H3(, 0) H4(, 1) G(1) G(1,) G(1, 2, 3) ONLY() ONLY(1)",
        r#"f(0 , a,b) f(0 ) f(0 ) ab, c, d "" a b g(1) g(1,) g(1, 2, 3) o(0) o(0,1)"#,
    );
}

#[test]
fn a_painted_name_stays_and_tokens_do_not_merge() {
    assert_expands("#define f(x) x\n#define g f(g\ng) f(f)(1)", "g f(1)");
    assert_expands("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g");
    assert_expands(
        "#define E\n#define I(x) x\n+E+ -I(-) I(a)I(b) I(/)* I(1)I(.) I(<<)= I(L)\"\" I(.)5",
        "+ + - - a b / * 1 . << = L \"\" . 5",
    );
    assert_expands(
        "#define f(x) [x]\nf(\n#ifdef f\n1\n#else\n2\n#endif\n) f\n#undef f\n(3)",
        "[1] f (3)",
    );
}

#[test]
fn conditions_compute_in_64_bits() {
    let truths = [
        "-1 < 0 && -1 > 0u && 0xffffffff > -1 && 0xffffffffffffffff > 0 && (1 ? -1 : 0u) > 0",
        "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4 && -7 / 2 == -3 && -7 % 2 == -1 && (1 | 2 ^ 3 & 2) == 1",
        "1 << 62 > 0 && -8 >> 1 == -4 && -8 >> 1u < 0 && ~0u >> 63 == 1 && (0, 1)",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (0 ? 1 / 0 : 0 ? 0 : 1)",
        r"'a' == 97 && '\377' < 0 && L'\0' - 1 < 0 && 0b11 == 03 && 1'000 == 1000",
        "!unknown && !true && defined ONE && defined(ONE) && !defined TWO && HAS_ONE",
        "__has_include(<stddef.h>) && __has_include(SELF) && !__has_include(\"no.h\")",
        "__has_include(<cpuid.h>) && !__has_include(<immintrin.h>)",
        "__has_builtin(__builtin_strchr) && __has_attribute(gnu::packed) && defined __has_include",
        "__has_c_attribute(nodiscard) > 201900 && !__has_c_attribute(packed)",
    ];
    let mut source =
        "#define ONE 1\n#define HAS_ONE defined(ONE)\n#define SELF \"a.c\"\n".to_owned();
    source.extend(truths.map(|truth| format!("#if {truth}\nyes\n#else\nno\n#endif\n")));
    assert_expands(&source, &"yes ".repeat(truths.len()));
}

#[test]
fn a_dead_group_may_hold_anything() {
    assert_expands(
        "#if 0\ndon't\n#bad\n#if 1 +\n#else\n#endif\n/*\n#endif\n*/ \"/*\"\n1'0 /*\n#else\n*/
        #elifdef NO\n1\n/**/ %: elifndef NO\n2\n#elif 1 / 0\n3\n#else\n4\n#endif",
        "2",
    );
}

#[test]
fn lines_are_joined_before_all_else() {
    let source = "#def\\\nine A\\ \nB 1 // \\\nhidden\nAB __LI\\\nNE__ __LINE__ ??=";
    assert_expands(source, "1 5 6 ??=");
    assert_eq!(expanded("??=define A ??/\n ??( ???-\nA __LINE__", "-std=c99"), "[ ?~ 3");
    let folder = Folder::with("a.c", "#include \"b.h\"\nint main(void) { return S[0] + *T + x; }");
    folder.write(
        "b.h",
        b"\xef\xbb\xbf#define S \\\r\n \"\xe9\"\r\n#define T \\\r\n\"a\"\r\n\r\nint x =\\\r\n 1;",
    );
    assert_eq!(folder.sic_line("run -O0 a.c").status, Some(97 - 23 + 1));
    folder.write("c.c", "int a = 1 + \\\n  2 + /*\n*/ missing;");
    assert!(folder.sic_line("-c c.c").fails(1).contains("c.c:3:4"));
}

#[test]
fn computed_macros_tell_the_place_and_the_time() {
    let source = "#define TWICE(x) x x\nTWICE(__COUNTER__) __COUNTER__ __DATE__ __TIME__
        #define N 70\n#line N \"d/\\\\.y\"\n__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__";
    let line = "SOURCE_DATE_EPOCH=951872523 SIC -E -P a.c -fmacro-prefix-map=d=e";
    assert_eq!(
        words(&shell(&Folder::with("a.c", source), line).ok()),
        r#"0 0 1 "Mar 1 2000" "01:02:03" 70 "e/\\.y" "\\.y" "a.c" 0"#
    );
}

#[test]
fn headers_are_searched_for_in_gccs_order() {
    let source = "#define H <h.h>\n#include \"h.h\"\n-\n#include H";
    let folder = Folder::with("a.c", source);
    for name in ["quote", "user", "path", "system", "env", "after"] {
        let next = "#if __has_include_next(<h.h>)\n#include_next <h.h>\n#endif";
        folder.write(&format!("{name}/h.h"), format!("{name}\n{next}"));
    }
    let line = "CPATH=path C_INCLUDE_PATH=env SIC -E -P a.c \
        -idirafter after -I./system -isystem system -Wp,-Iuser -iquote quote -Iuser/";
    let rest = "user path system env after";
    assert_eq!(words(&shell(&folder, line).ok()), format!("quote {rest} - {rest}"));
}

#[test]
fn only_a_true_guard_or_once_keeps_a_header_out() {
    let headers = [
        ("#ifndef A\n#define A\na\n#endif // A\n", "a"),
        ("#ifndef B\n#define B\n#endif\nb", "b b"),
        ("c\n#ifndef C\n#define C\n#endif", "c c"),
        ("#if !defined D\n#define D\n#else\nd\n#endif", "d"),
        ("#if !defined E || 1\n#define E\ne\n#endif", "e e"),
        ("#ifndef F\nf\n#endif", "f f"),
    ];
    let folder = Folder::with("once.h", "_Pragma(\"once\") once");
    let mut source = "#include \"once.h\"\n#include \"./once.h\"\n".to_owned();
    for (index, (text, _)) in headers.iter().enumerate() {
        folder.write(&format!("{index}.h"), text);
        source += &format!("#include \"{index}.h\"\n").repeat(2);
    }
    folder.write("a.c", source + "#undef A\n#include \"0.h\"");
    let expected = format!("once {} a", headers.map(|header| header.1).join(" "));
    assert_eq!(words(&folder.sic_line("-E -P a.c").ok()), expected);
}

#[test]
fn the_c_compiler_is_asked_only_where_the_usual_folders_will_not_do() {
    let folder = Folder::with("a.c", "#include <limits.h>\n#include <stdio.h>\nINT_MAX OWN");
    folder.write("store/gcc/limits.h", "#error this is the compiler's own");
    folder.write("store/libc/limits.h", "#define OWN 7");
    folder.write("store/libc/stdio.h", "");
    let answer = "#include <...> search starts here:\n store/gcc\n store/libc\nEnd of search list.";
    folder.write("bin/cc", format!("#!/bin/sh\necho '{answer}' >&2; : >asked"));
    let line = "chmod +x bin/cc && PATH=\"$PWD/bin\" SIC -E -P a.c";
    assert_eq!(words(&shell(&folder, line).ok()), "0x7fffffff 7");
    folder.shell("rm asked").ok();
    // By this path the same compiler seems to be installed in the usual place.
    let usual = "PATH=\"/usr/..$PWD/bin\" SIC -E -P b.c";
    let headers = ["float.h", "limits.h", "stdarg.h", "stddef.h", "stdint.h", "stdio.h"];
    folder.write("b.c", headers.map(|name| format!("#include <{name}>\n")).concat());
    assert!(shell(&folder, usual).ok().contains("printf") && !folder.path("asked").exists());
    folder.write("store/gcc/rare.h", "rare");
    folder.write("b.c", "#include <rare.h>");
    assert!(shell(&folder, usual).ok() == "rare\n" && folder.path("asked").exists());
    let error = shell(&folder, "PATH=nowhere SIC -E a.c --sysroot=store").fails(1);
    assert!(error.contains("install libc6-dev"), "{error}");
}

#[test]
fn sics_own_headers_have_gccs_values() {
    let source = r#"#include <float.h>
        #include <limits.h>
        #include <stddef.h>
        #include <stdint.h>
        int printf(const char *, ...);
        #define REAL(T) printf("%La %La %La %La %d %d\n", T##_MAX + 0.0L, T##_MIN + 0.0L, \
            T##_EPSILON + 0.0L, T##_TRUE_MIN + 0.0L, T##_MIN_EXP, T##_MAX_10_EXP);
        #define WHOLE(n) printf("%lld %zu %d\n", (long long)(n), sizeof(n), (n) * 0 - 1 < 0);
        int main(void) {
            REAL(FLT) REAL(DBL) REAL(LDBL)
            WHOLE(LONG_MIN) WHOLE(UINT_MAX) WHOLE(ULLONG_MAX) WHOLE(INT_FAST16_MIN) WHOLE(UINT8_MAX)
            WHOLE(SIZE_MAX) WHOLE(WCHAR_MIN) WHOLE(UINT64_C(1)) WHOLE((uint_least16_t)-1)
            WHOLE(sizeof(max_align_t)) WHOLE(_Alignof(max_align_t))
        }"#;
    let folder = Folder::with("a.c", source);
    folder.gcc("a.c -o theirs");
    assert_eq!(folder.sic_line("run -O0 -ffreestanding a.c"), folder.run("theirs"));
}

#[test]
fn line_markers_and_definitions_are_shown() {
    let source =
        "#define F(a, ...)  a /**/ + 1\n#include <b.h>\n\n  F(\n2) x _Pragma(\"p \\\"q\\\"\") y";
    let folder = Folder::with("a.c", source);
    folder.write("system/b.h", "\n".repeat(20) + "b");
    let ran = folder.sic_line("-E a.c -isystem system -H");
    let expected =
        "# 1 \"system/b.h\" 1 3 4\n# 21 \"system/b.h\" 3 4\nb\n# 3 \"a.c\" 2\n\n  2 + 1\n   x\n";
    assert!(ran.stdout.contains(expected), "{ran:?}");
    assert!(ran.stdout.contains("\n#pragma p \"q\"\n# 5 \"a.c\"\n"), "{ran:?}");
    assert_eq!(ran.stderr, ". system/b.h\n");
    for option in ["-dD", "-dM"] {
        let text = folder.sic_line(&format!("-E a.c -Isystem {option}")).ok();
        assert!(text.contains("#define F(a,...) a + 1\n"), "{text}");
    }
    folder.write("m.h", "#define M 1\nhidden");
    folder.write("c.c", "M N(2) O");
    let text = folder.sic_line("-E -P c.c -imacros m.h -DN(x)=-x -DO -Wp,-UO").ok();
    assert_eq!(text, "1 -2 O\n");
}

#[test]
fn assembly_keeps_its_comments_and_its_lines() {
    let source = "#define R(n) %r ## n ## d\n# it's 1\n# 2\nmov $N, \\\n R(8) /*\n*/ ; jmp 1f\n__ASSEMBLER__";
    let text = Folder::with("a.S", source).sic_line("-E -P a.S -DN=5").ok();
    assert_eq!(text, "# it's 1\n# 2\nmov $5, %r8d ; jmp 1f\n1\n");
}

#[test]
fn each_spelling_of_a_letter_is_the_same_name() {
    let source = r"int été = 7; int main(void) { return \u00e9t\U000000E9; }";
    assert_eq!(Folder::with("a.c", source).sic_line("run -O0 a.c").status, Some(7));
}

#[test]
fn mistakes_have_a_place_and_the_chain_of_includes() {
    let cases = [
        ("#if 1", "no `#endif`", "1:1"),
        ("#endif", "has no `#if`", "1:1"),
        ("#if 0\n#else\n#elif 1\n#endif", "cannot follow `#else`", "3:1"),
        ("#if 1 +\n#endif", "expected a value", "1:1"),
        ("#if 1 2\n#endif", "expected an operator", "1:7"),
        ("#if 2 / 0\n#endif", "division by zero", "1:7"),
        ("#if defined(\n#endif", "`defined(NAME)`", "1:5"),
        ("#define 1", "name of a macro", "1:9"),
        ("#define F(a, a)", "two parameters", "1:14"),
        ("#define F(a) #b", "followed by a parameter", "1:1"),
        ("#define F(a) a ##", "a token on each side", "1:1"),
        ("#define F(a) a\n F(1, 2)", "takes 1 argument, but is given 2", "2:2"),
        ("#define F(a) a\n F(1", "have no `)`", "2:2"),
        ("#define F(a) a ## +\n F(x)", "pasting `x` and `+`", "2:2"),
        ("#include <é", "name of a header", "1:10"),
        ("#line x", "number of a line", "1:1"),
        ("#incline", "not a directive", "1:1"),
        ("#pragma GCC poison gets\nint gets;", "`gets` is poisoned", "2:5"),
        ("#pragma GCC error \"no\"", "error: no", "1:1"),
        ("x /* é", "unterminated comment", "1:3"),
    ];
    let folder = Folder::with("a.c", "\n#include \"b.h\"\n)");
    for (text, words, place) in cases {
        folder.write("b.h", text);
        let error = folder.sic_line("-E a.c").fails(1);
        for part in [words, &format!("b.h:{place}\n"), "included from a.c:2"] {
            assert!(error.contains(part), "{text}: {error}");
        }
    }
}

#[test]
fn only_the_programs_own_files_get_warnings() {
    let text =
        "#define A 1 + 2\n#define A 1  + /**/ 2\n#define A 1+2\n#ifdef A B\n#endif A\n\"??!\"";
    let folder = Folder::with("a.c", "#include <b.h>");
    folder.write("include/b.h", text);
    let warnings = folder.sic_line("-E a.c -Iinclude").stderr;
    let headlines: Vec<&str> =
        warnings.lines().filter_map(|it| it.strip_prefix("warning: ")).collect();
    let expected = [
        "\"A\" redefined",
        "extra tokens at end of #ifdef directive",
        "extra tokens at end of #endif directive [-Wendif-labels]",
        "trigraph ??! ignored, use -trigraphs to enable [-Wtrigraphs]",
    ];
    assert_eq!(headlines, expected);
    assert_eq!(folder.sic_line("-E a.c -isystem include").stderr, "");
}

#[test]
fn what_has_no_end_is_refused() {
    let nested =
        |body: &str| format!("#define F(x) {body}\n{}a{}", "F(".repeat(40), ")".repeat(40));
    let long = format!("#define S \"{}\"\n", "s".repeat(1 << 20));
    let cases = [
        ("#include \"a.c\"".to_owned(), "limit of 200"),
        ("#include \"pipe\"".to_owned(), "not a regular file"),
        (nested("x x x x x x x x"), "expands to over"),
        (long.clone() + &"S ".repeat(20), "over 16 MiB"),
        (long + "#define Q(x) #x\n#define D(x) Q(x)\n" + &nested("D(x x x x)"), "steps"),
        (format!("#if {}1\n#endif", "(".repeat(20_000)), "limit of 10000"),
        ("__has_builtin(".repeat(20_000), "limit of 10000"),
    ];
    let folder = Folder::new();
    folder.shell("mkfifo pipe").ok();
    for (source, words) in cases {
        folder.write("a.c", source);
        let error = folder.sic_line("-E a.c").fails(1);
        assert!(error.contains(words), "{words}: {error:.300}");
    }
}

#[test]
fn tokens_that_macros_make_do_not_merge() {
    let source = "#define C(a, b) a##b\n#define I(x) x\nC(a,b)C(c,d) I(__LINE__)I(__LINE__)";
    assert_expands(source, "ab cd 3 3");
}

#[test]
fn a_line_number_in_an_argument_is_the_arguments_own() {
    let source = "#define F(x) __LINE__ x\n#define L __LINE__\nF(\n__LINE__\nL\nF(\nL)\n)";
    assert_expands(source, "3 4 5 6 7");
}

#[test]
fn rules_for_make_spell_names_as_gcc_does() {
    let folder = Folder::with("a.c", "#include <b.h>\n#include \"c $#\\ d.h\"");
    folder.write("b.h", "int b = missing;");
    folder.write("c $#\\ d.h", "");
    let headers = r"b.h c\ $$\#\\\ d.h";
    assert_eq!(folder.sic_line("-MM -I.// .//a.c").ok(), format!("a.o: a.c {headers}\n"));
    let piped = shell(&folder, "SIC -MM -I. -Wp,-pedantic -xc - <a.c").ok();
    assert_eq!(piped, format!("-: {headers}\n"));
    assert!(folder.sic_line("-c -I.// a.c").fails(1).contains("--> b.h:1:9"));
}

#[test]
fn line_markers_name_only_files_and_what_gcc_names() {
    let folder = Folder::with("a.c", "#include <stddef.h>\n#include <stdarg.h>");
    let text = folder.sic_line("-E a.c").ok();
    for name in text.lines().filter_map(|line| line.strip_prefix("# ")?.split('"').nth(1)) {
        assert!(name == "<built-in>" || folder.path(name).exists(), "{name}");
    }
    assert!(text.contains("# 1 \"a.c\""), "{text}");
}

#[test]
fn sics_own_headers_leave_room_for_what_gccs_do() {
    let source = "#include <stdarg.h>\n#include <stdatomic.h>\n#include <stddef.h>
        #include <limits.h>
        #define offsetof(TYPE, MEMBER) __builtin_offsetof (TYPE, MEMBER)
        #define va_copy(d,s) __builtin_va_copy(d,s)
        typedef long long int64_t;
        void (*fence)(memory_order) = atomic_thread_fence;
        char path[PATH_MAX];";
    let folder = Folder::with("a.c", source);
    for options in ["", "-I$(gcc -print-file-name=include)"] {
        shell(&folder, &format!("SIC -fsyntax-only -Werror a.c {options}")).ok();
    }
}

#[test]
fn erasing_attributes_does_not_define_the_librarys_functions() {
    for erased in ["__attribute__(x)", "__inline"] {
        let source =
            format!("#define {erased}\n#include <stdio.h>\nint putchar(int c) {{ return c; }}");
        Folder::with("a.c", source).sic_line("-fsyntax-only a.c").ok();
    }
}

#[test]
fn an_alias_in_a_header_of_the_system_is_kept() {
    let folder = Folder::with("a.c", "#include <b.h>\nint g(void) { return 7; }");
    folder.write("system/b.h", "extern int f(void) __attribute__((alias(\"g\")));");
    folder.write("main.c", "int f(void);\nint main(void) { return f(); }");
    folder.sic_line("-O0 -isystem system a.c main.c -o program").ok();
    assert_eq!(folder.run("program").status, Some(7));
}

#[test]
fn a_mistake_in_a_generated_file_names_the_line_that_it_comes_from() {
    let folder = Folder::with("a.c", "#line 50 \"grammar.y\"\n\n#include \"missing.h\"");
    let error = folder.sic_line("-E a.c").fails(1);
    assert!(error.contains("a.c:3:1") && error.contains("comes from grammar.y:51"), "{error}");
}
