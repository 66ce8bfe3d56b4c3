//! C programs run as gcc's build of them does. `NAME.out` is what tests/programs/c/NAME.c prints.

use std::fmt::Write;
use std::fs;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::support::{Folder, PIPELINES, repository};
use crate::x86_native::generate::Random;

#[test]
fn every_program_prints_the_same_under_each_pipeline_and_under_gcc() {
    let files = fs::read_dir(repository("tests/programs/c")).unwrap().map(|it| it.unwrap().path());
    let sources: Vec<_> = files.filter(|path| path.extension().unwrap() == "c").collect();
    assert!(!sources.is_empty());
    sources.par_iter().for_each(|path| {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        let folder = Folder::with("a.c", fs::read(path).unwrap());
        folder.gcc("-w a.c -o a -lm");
        assert_eq!(folder.run("a").ok(), expected, "{path:?}, gcc");
        for pipeline in PIPELINES {
            folder.sic_line(&format!("a.c --pipeline {pipeline} --verify -lm")).ok();
            assert_eq!(folder.run("a").ok(), expected, "{path:?}, {pipeline}");
        }
    });
}

/// Declares `r{number}`, and adds statements that show its layout, filled in two ways.
fn random_record(number: usize, random: &mut Random, types: &mut String, statements: &mut String) {
    let integers = [
        ("_Bool", 1),
        ("char", 8),
        ("unsigned short", 16),
        ("int", 32),
        ("unsigned", 32),
        ("long long", 64),
    ];
    let (mut members, mut values, mut reads) = (String::new(), String::new(), String::new());
    let is_union = random.below(5) == 0;
    for index in 0..1 + random.below(7) {
        let (ty, bits) = integers[random.below(integers.len())];
        let (width, attribute) = (
            1 + random.below(bits),
            ["packed", "aligned(4)", "", "", "", "", "", ""][random.below(8)],
        );
        match random.below(8) {
            0 if index > 0 => write!(members, "{ty} : {};", width * random.below(2)),
            1 if index > 0 && number > 0 => write!(members, "r{} m{index};", random.below(number)),
            kind => {
                let width = if kind < 4 { String::new() } else { format!(": {width}") };
                if !is_union || index == 0 {
                    write!(values, ".m{index} = 0x9E3779B97F4A7C15 * {},", 1 + random.below(99))
                        .unwrap();
                    write!(reads, "printf(\"%lld \", (long long)a.m{index}); a.m{index} ^= 5;")
                        .unwrap();
                }
                write!(members, "{ty} m{index} {width} __attribute__(({attribute}));")
            }
        }
        .unwrap();
    }
    let keyword = if is_union { "union" } else { "struct" };
    let (pack, packed) =
        (["1", "2", "4", "", "", "", ""][random.below(7)], ["packed", "", "", ""][random.below(4)]);
    writeln!(types, "#pragma pack({pack})\ntypedef {keyword} {{ {members} }} __attribute__(({packed})) r{number};").unwrap();
    writeln!(statements, "{{ static r{number} a = {{ {values} }}; SHOW(a); {reads} SHOW(a); }}")
        .unwrap();
}

/// The definitions of 120 random records, and a program that prints two lines about each.
pub fn records(seed: u64) -> (String, String) {
    let (mut random, mut types, mut statements) = (Random(seed), String::new(), String::new());
    (0..120).for_each(|number| random_record(number, &mut random, &mut types, &mut statements));
    let source = format!(
        r#"int printf(const char *, ...);
        static void show(void *start, int size, int align) {{
            for (int i = 0; i < size; i++) printf("%02x", ((unsigned char *)start)[i]);
            printf(" %d\n", align);
        }}
        #define SHOW(a) show(&a, sizeof a, _Alignof(__typeof__(a)))
        {types}
        int main(void) {{ {statements} }}"#
    );
    (types, source)
}

#[test]
fn generated_records_are_laid_out_as_gcc_lays_them_out() {
    let (types, source) = records(1);
    let folder = Folder::with("a.c", source);
    folder.gcc("-w a.c -o theirs");
    folder.sic_line("a.c --pipeline naive.ron -o ours").ok();
    let (ours, theirs) = (folder.run("ours").ok(), folder.run("theirs").ok());
    assert_eq!(ours.lines().count(), 240);
    for (index, (ours, theirs)) in ours.lines().zip(theirs.lines()).enumerate() {
        assert_eq!(ours, theirs, "{}", types.lines().nth(index | 1).unwrap());
    }
}

#[test]
fn files_share_what_has_linkage_and_find_headers_beside_themselves() {
    let folder =
        Folder::with("my src/shared.h", "extern int rax; inline int next(void) { return ++rax; }");
    folder.write("include/step.h", "#define STEP (BASE + 1)");
    folder.write("my src/a.c", "#include \"shared.h\"\n#include <step.h>\nint rax = STEP; static int byte = 1;\nint other(void) { return next() + byte; }");
    folder.write("my src/b.c", "#include \"shared.h\"\nstatic int byte = 20; int other(void);\nint main(void) { next(); return other() + byte; }");
    folder.sic(&["my src/a.c", "my src/b.c", "-Iinclude", "-DBASE=9", "-o", "both"]).ok();
    assert_eq!(folder.run("both").status, Some(33));
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let source = b"\xef\xbb\xbf// caf\xe9\r\nint main(void) {\r\n\treturn sizeof \"\xe9\" \\\r\n + (\"\xe9\"[0] & 0xf0);\r\n}";
    let folder = Folder::with("a \"b\\.c", source);
    folder.sic(&["a \"b\\.c", "-o", "a"]).ok();
    assert_eq!(folder.run("a").status, Some(0xe2));
}

#[test]
fn check_follows_a_program_that_needs_every_pass_of_the_front_end() {
    let source = "#include <stdarg.h>\n#pragma pack(1)\nstruct s { char c; int n; };
        static inline long double unused(void) { return 1; }
        int main(void) { va_list list; return sizeof list + sizeof(struct s); }";
    let folder = Folder::with("a.c", source);
    folder.sic_line("a.c --pipeline naive.ron --check").ok();
    assert_eq!(folder.run("a").status, Some(29));
}

#[test]
fn options_choose_how_strict_the_front_end_is() {
    let folder = Folder::with(
        "a.c",
        "#include <math.h>\nint main(void) { int n = M_PI; return *(char *){&n}; }",
    );
    assert!(folder.sic_line("a.c --validate").fails(1).contains("-fpermissive"));
    assert!(
        folder
            .sic_line("a.c --validate -fpermissive -std=c17")
            .fails(1)
            .contains("`M_PI` is not declared")
    );
    assert_eq!(folder.sic_line("run a.c -fpermissive").status, Some(3));
}

#[test]
fn a_program_may_use_posixs_names_or_have_its_own() {
    let source = "#include <math.h>\n#include <stdio.h>\n#include <string.h>\nstatic int y1 = 2;
        int getline(char line[]) { return strlen(line); }
        int main(void) { return y1 + getline(strdup(\"abc\")); }";
    assert_eq!(Folder::with("a.c", source).sic_line("run a.c").status, Some(5));
}

#[test]
fn what_headers_only_declare_reaches_no_further() {
    let headers = "assert complex ctype errno fcntl float inttypes limits locale math pthread regex setjmp signal \
        stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string sys/socket sys/stat \
        sys/time threads time uchar unistd wchar wctype";
    let includes: String =
        headers.split(' ').map(|name| format!("#include <{name}.h>\n")).collect();
    let unused = "static inline long double unused(void) { __asm__(\"nop\"); return 1; }
        struct odd { _Atomic int counts[2]; }; extern _Thread_local struct odd odds[2];
        void multiply(int n, double matrix[n][n]);";
    let folder = Folder::with("a.c", format!("{includes}{unused}\nint main(void) {{ return 0; }}"));
    let tac = folder.sic_line("a.c -D_GNU_SOURCE --tacky --dump-after lower-to-tac").ok();
    assert!(tac.lines().count() < 8, "{tac}");
}

#[test]
fn flags_take_back_what_c_lets_a_compiler_assume() {
    let source = "#include <pthread.h>
        int printf(const char *, ...);
        int pun(int *a, float *b) { *a = 1; *b = 0; return *a; }
        long widen(int n) { long sum = 0; for (int i = n; i != n + 2; i++) sum += i; return sum; }
        int (*volatile punning)(int *, float *) = pun;
        long (*volatile widening)(int) = widen;
        void *work(void *cell) {
            printf(\"%d %ld\", punning(cell, cell), widening(2147483647));
            return 0;
        }
        int main(void) {
            pthread_t thread;
            int cell;
            return pthread_create(&thread, 0, work, &cell) || pthread_join(thread, 0) || !_REENTRANT;
        }";
    let folder = Folder::with("a.c", source);
    let flags = "run a.c -pthread -fPIE -fwrapv -fno-strict-aliasing";
    assert_eq!(folder.sic_line(flags).ok(), "0 -1");
    let dump = "a.c -pthread --dump-after lower-to-tac --stop-after lower-to-tac";
    let with = |flags: &str| folder.sic_line(&format!("{dump} {flags}")).ok();
    assert_ne!(with("-fwrapv"), with(""));
    assert_ne!(with("-fno-strict-aliasing"), with(""));
    assert_eq!(with("-fwrapv -fno-strict-aliasing -fno-wrapv -fstrict-aliasing"), with(""));
}
