//! gcc's command line, as makefiles, configure scripts and CMake write it.

use crate::support::{Folder, Ran, ran};

const SEVEN: &str = "int main(void) { return 7; }";

/// Runs a line of the shell, in which `sic` is the compiler under test.
fn shell(folder: &Folder, line: &str) -> Ran {
    folder.shell(&format!("sic() {{ '{}' \"$@\"; }}; {line}", env!("CARGO_BIN_EXE_sic")))
}

/// A source file in a folder of its own, with a header of each kind.
fn project() -> Folder {
    let source = "#include \"near.h\"\n#include <far.h>\n#include <system.h>\n\
        const char *names[] = {__FILE__, near, far}; /* kept */\nint main(void) { return FIRST; }\n";
    let folder = Folder::with("src/a.c", source);
    folder.write("src/near.h", "const char near[] = __FILE__;\n");
    folder.write("near.h", "#error the working folder is not searched\n");
    folder.write("include/far.h", "const char far[] = __FILE__;\n");
    folder.write("system/system.h", "\n");
    folder.write("first.h", "#define FIRST 7\n");
    folder
}

const SEARCH: &str = "-Iinclude -isystem system -include first.h";

#[test]
fn preprocessed_text_and_rules_for_make_are_gccs() {
    let folder = project();
    for options in ["-E -P", "-E -P -C -c", "-M", "-MM -MP -MT x -MQ $y"] {
        let line = format!("src/a.c {SEARCH} {options}");
        let theirs = Ran::of(folder.command("gcc").args(line.split(' ')));
        assert_eq!(folder.sic_line(&line), theirs, "{options}");
    }
    for (options, file) in [("-MMD", "b.d"), ("-MD -MF c.dep -MT c", "c.dep"), ("-Wp,-MMD,d", "d")]
    {
        let line = format!("-c src/a.c -o b.o -O0 {SEARCH} {options}");
        folder.gcc(&line);
        let theirs = folder.text(file);
        folder.write(file, "");
        assert_eq!(folder.sic_line(&line), ran(0, "", ""));
        assert_eq!(folder.text(file), theirs, "{options}");
    }
    folder.write("b.c", "#include \"made.h\"");
    assert_eq!(folder.sic_line("-MM -MG b.c").ok(), "b.o: b.c made.h\n");
}

#[test]
fn preprocessed_text_compiles_and_is_not_expanded_twice() {
    let source = b"#include <stddef.h>\nstruct s { int a, n; }; int N = 2;
        #define N (N + 1)\nint main(void) { return N + offsetof(struct s, n) + sizeof \"\xe9\"; }";
    let folder = Folder::with("a.c", source);
    folder.sic_line("-E a.c -o a.i").ok();
    assert_eq!(folder.sic_line("run -O0 a.i -DN=wrong").status, Some(9));
    folder.write("b.c", "#include <tgmath.h>\nint f(float x) { return sqrt(x); }");
    assert!(!folder.sic_line("-E -P b.c").ok().contains("__builtin_tgmath"));
    assert!(folder.sic_line("-E a.c -o a.c").fails(2).contains("is an input"));
}

#[test]
fn the_macros_that_are_listed_are_those_that_programs_see() {
    let macros = shell(&Folder::new(), "sic -E -dM -fPIC -std=c23 -pthread - </dev/null").ok();
    for expected in ["__sic__ 1", "__PIC__ 2", "_REENTRANT 1", "__STDC_VERSION__ 202"] {
        assert!(macros.contains(&format!("#define {expected}")), "{expected}");
    }
    assert!(!macros.contains("__PIE__"));
}

#[test]
fn files_of_each_kind_make_one_program() {
    let main = "int a(void), b(void), c(void), d(void), e(void);
        int main(void) { return a() + b() + c() + d() + e(); }";
    let folder = Folder::with("main", main);
    folder.write("a.s", ".globl a\na: movl $ONE, %eax\nret\n");
    folder.write("b.S", "#define NAME b\n.globl NAME\nNAME: movl $TWO, %eax\nret\n");
    folder.write("c.c", "int c(void) { return 4; }");
    folder.write("d.c", "int d(void) { return 8; }");
    folder.write("e.h", "int e(void);");
    folder.write("script", "INPUT(c.lo)");
    folder.write("the options", "-DTWO=2 '-Wa,--defsym,ONE=1' @more");
    folder.write("more", "-o \"a b\"");
    let line =
        "sic -O0 -c c.c -o c.lo && sic -O0 -S d.c -o d.s && echo 'int e(void) { return 16; }' |
        sic -O0 '@the options' a.s b.S script d.s e.h -x c main - && './a b'";
    assert_eq!(shell(&folder, line), ran(31, "", ""));
}

#[test]
fn the_linker_gets_its_options_and_files_in_order() {
    let folder = Folder::with("main.c", "int f(void); int main(void) { return f(); }");
    folder.write("f.c", "int f(void) { return 1; }");
    folder.write("g.c", "int f(void) { return 2; } int hidden;");
    folder.write("exports", "{ global: f; local: *; };");
    folder.gcc("-c -fPIC main.c f.c g.c");
    folder.shell("ar rc libf.a f.o && ar rcT libg.a g.o").ok();
    let library = "-shared -Wl,--whole-archive libg.a -Xlinker --no-whole-archive libf.a \
        -Wl,-soname,libh.so.1,--version-script=exports -o libh.so.1 --verify";
    assert_eq!(folder.sic_line(library), ran(0, "", ""));
    assert!(!folder.shell("nm -D libh.so.1").ok().contains("hidden"));
    folder.sic_line("-r main.o f.o -o both.o").ok();
    let links = [
        ("main.o -L. -lf libg.a", 1),
        ("libg.a -L. -lf main.o", 2),
        ("libg.a main.o libf.a -s -no-pie", 1),
        ("main.o libh.so.1 libf.a -Wl,-rpath,$ORIGIN -z now -rdynamic", 2),
        ("both.o -static", 1),
    ];
    for (line, status) in links {
        assert_eq!(folder.sic_line(&format!("{line} -o a")), ran(0, "", ""), "{line}");
        assert_eq!(folder.run("a").status, Some(status), "{line}");
        assert!(!folder.shell("nm a").stdout.contains("sic_"), "{line}");
    }
    assert!(folder.sic_line("main.o f.o -Wl,--absent").fails(4).contains("--absent"));
    assert!(folder.sic_line("main.o f.o -s --simulate").fails(1).contains("`-s`"));
}

#[test]
fn a_distributions_options_are_taken_in_silence() {
    let folder = Folder::with("a.c", SEVEN);
    let options = "-O2 -Ofast -O0 -g3 -g0 -pipe -m64 -march=native -mtune=generic -mno-avx -flto=auto \
        -fstack-protector-strong -fno-plt -fno-omit-frame-pointer -fcf-protection -W -Wall \
        -Wp,-D_FORTIFY_SOURCE=2 --param ssp-buffer-size=4 -std=iso9899:1999 -Wl,-z,relro -c -c";
    assert_eq!(folder.sic_line(&format!("{options} a.c -o /dev/null")), ran(0, "", ""));
    assert_eq!(folder.sic_line("-O0 -c -x c /dev/null -o /dev/null"), ran(0, "", ""));
    assert_eq!(folder.sic_line("-fsyntax-only a.c"), ran(0, "", ""));
    assert_eq!(folder.list(""), ["a.c"]);
}

#[test]
fn an_option_that_cannot_be_honoured_is_named() {
    let folder = Folder::with("a.c", SEVEN);
    folder.write("loop", "@loop");
    let options = "-m32 -mno-sse -fopenmp -fsanitize=address -fshort-enums -fno-signed-bitfields \
        -pg -fabsent -fno-absent -mabsent -qversion -std=c++17 -include @loop";
    for option in options.split_whitespace() {
        let message = folder.sic(&["a.c", option]).fails(2);
        assert!(message.contains(option.trim_start_matches("-std=")), "{message}");
    }
    assert!(folder.sic_line("a.c -f trapv").fails(2).contains("`-ftrapv`"));
}

#[test]
fn configure_scripts_get_answers() {
    let folder = Folder::with("a.c", SEVEN);
    assert_eq!(folder.sic_line("-dumpmachine").ok(), "x86_64-linux-gnu\n");
    assert!(folder.sic_line("-print-libgcc-file-name").ok().ends_with("/libgcc.a\n"));
    assert!(folder.sic_line("-Wl,--version").ok().contains("GNU"));
    let alone = folder.sic_line("-v");
    assert!(alone.status == Some(0) && alone.stderr.contains("gcc version"));
    let build = folder.sic_line("-v -O0 a.c").stderr;
    assert!(build.contains("search starts here") && build.contains("crti.o"), "{build}");
}

#[test]
fn in_the_place_of_cc_an_output_also_has_the_name_that_cc_gives_it() {
    let folder = Folder::with("src/b.c", SEVEN);
    shell(&folder, "unset CC MAKELEVEL; sic -O0 -c src/b.c").ok();
    assert_eq!(folder.list(""), ["src"]);
    shell(&folder, "export CC=sic; sic -O0 -c src/b.c && sic src/b.o").ok();
    assert_eq!(folder.list(""), ["a.out", "b.o", "src"]);
    assert_eq!(folder.list("src"), ["b", "b.c", "b.o"]);
}

#[test]
fn plain_char_may_be_unsigned_and_is_still_a_type_of_its_own() {
    let source = r#"#include <limits.h>
        int printf(const char *, ...);
        #define KIND(x) _Generic(x, char: 1, signed char: 2, unsigned char: 3)
        struct { char bits : 2; } field = {3};
        char fixed = 200, text[] = "\xff";
        int main(void) {
            const char *name = __func__;
            char c = 127;
            c += 2;
            printf("%d %d %d %d %d %d %d ", c, fixed, *text, "\x80"[0], '\xfe', field.bits, CHAR_MIN);
            printf("%d%d%d %s", KIND(c), KIND(*"a"), KIND((unsigned char)c), name);
        }"#;
    let folder = Folder::with("a.c", source);
    let unsigned = folder.sic_line("run a.c -O0 --check -Wall -Werror -funsigned-char");
    assert_eq!(unsigned, ran(0, "129 200 255 128 254 3 0 113 main", ""));
    let signed = folder.sic_line("run a.c -O0 -w -funsigned-char -fsigned-char");
    assert_eq!(signed.ok(), "-127 -56 -1 -128 -2 -1 -128 113 main");
}

#[test]
fn rounding_math_heeds_the_rounding_mode() {
    let source = "#include <fenv.h>
        int main(void) { double one = 1, tiny = 1e-30; fesetround(FE_UPWARD); return one + tiny > 1; }";
    let folder = Folder::with("a.c", source);
    assert_eq!(folder.sic_line("run a.c -lm -frounding-math").status, Some(1));
}

#[test]
fn no_builtin_calls_the_programs_own_library() {
    let folder = Folder::with("a.c", "int abs(int); int main(void) { return abs(-3); }");
    folder.write("b.c", "int abs(int n) { return 7; }");
    folder.sic_line("-c b.c").ok();
    for option in ["-fno-builtin", "-fno-builtin-abs", "-ffreestanding"] {
        assert_eq!(folder.sic_line(&format!("run {option} a.c b.o")).status, Some(7), "{option}");
    }
}

#[test]
fn exceptions_are_refused_only_where_they_would_run_a_cleanup() {
    let folder = Folder::with("a.c", "void f(int *p) { int n ATTRIBUTE; }");
    folder.sic_line("-fexceptions -fsyntax-only -DATTRIBUTE= a.c").ok();
    let line = "-fexceptions -fsyntax-only -DATTRIBUTE=__attribute__((cleanup(f))) a.c";
    assert!(folder.sic_line(line).fails(1).contains("`-fexceptions`"));
}
