//! Runs programs for Windows under wine. `.ci/windows` installs what they need, and runs them.

use sic::framework::{Input, Language, Os, Target};
use sic::lang::toolchain::Executable;

use crate::abi_c::{Program, seeds};
use crate::c_programs::records;
use crate::programs::{Case, check_all};
use crate::support::{Folder, PIPELINES, Ran, ran, repository};
use crate::tail_calls::Ring;
use crate::windows::{DEMANDING, DEMANDING_OUTPUT, TARGET};
use crate::{arguments_and_files, builder, services};

/// Declares tests that `cargo test` lists as left out, with the reason.
macro_rules! tests {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        #[ignore = "it needs MinGW and wine, and `.ci/windows` runs it"]
        fn $name() $body
    )*};
}

fn sic(folder: &Folder, line: &str) {
    folder.sic_line(&format!("{line} {TARGET}")).ok();
}

fn gcc(folder: &Folder, line: &str) {
    Ran::of(folder.command("x86_64-w64-mingw32-gcc").args(line.split_whitespace())).ok();
}

fn wine(folder: &Folder, program: &str) -> Ran {
    // Wine's own processes would inherit a pipe, and keep it open.
    let status = folder.shell(&format!("LC_ALL=C.UTF-8 wine {program} > stdout 2> stderr")).status;
    Ran { status, stdout: folder.text("stdout"), stderr: folder.text("stderr") }
}

/// What a C program prints, without the carriage returns that its library adds.
fn lines(folder: &Folder, program: &str) -> String {
    wine(folder, program).ok().replace("\r\n", "\n")
}

fn example(name: &str) -> Vec<u8> {
    std::fs::read(repository("book/examples").join(name)).unwrap()
}

const HEADERS: &str = r#"#include <assert.h>
    #include <ctype.h>
    #include <errno.h>
    #include <float.h>
    #include <inttypes.h>
    #include <limits.h>
    #include <locale.h>
    #include <math.h>
    #include <signal.h>
    #include <stdarg.h>
    #include <stddef.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <time.h>
    #include <wchar.h>
    static int order(const void *a, const void *b) { return *(long *)a - *(long *)b; }
    static void twice(const char *format, ...) {
        va_list list, again;
        va_start(list, format);
        va_copy(again, list);
        vprintf(format, list);
        vfprintf(stdout, format, again);
    }
    int main(void) {
        long numbers[] = {3, -1, 2};
        qsort(numbers, 3, sizeof *numbers, order);
        assert(numbers[0] == -1);
        twice("%ld %g %s %" PRId64 " %f\n", numbers[2], pow(2, 0.5), strchr("a-b", '-'), INT64_MIN, 1.5);
        long most = strtol("99999999999", NULL, 10);
        printf("%ld %d %zu %d\n", most, errno == ERANGE, wcslen(L"a\U0001F600"), MB_CUR_MAX);
        printf("%d %d %d %c %d\n", !!isnan(NAN), !!signbit(-0.0), !!isinf(1.0), toupper('a'), (int)lldiv(7, 2).rem);
        printf("%d %d\n", environ != NULL, (int)offsetof(struct tm, tm_year));
    }"#;

/// It keeps its own values in every kind of callee-saved register while it calls `theirs`.
const KEEPER: &str = "double theirs(double, int);
    double ours(double x, int n) {
        double a = x + 1, b = x * 2, c = x - 3, d = x / 4, e = x * x, f = a * b, g = c * d, h = e - f, i = g + h, j = a * i;
        int p = n + 1, q = n * 3, r = n ^ 5, s = n - 7, t = n * n, u = p * q, v = r + s, w = t - u;
        double z = n ? theirs(x + 1, n - 1) : 0;
        int k = z > 0;
        return ((z + a) * b + c) * d + (z - e) * f + (z + g) * h + (z - i) * j + (((p + k) * q ^ r) * s ^ t) + ((u + k) * v ^ w);
    }";

tests! {
    fn a_program_gets_its_arguments_and_reads_files() {
        let folder = arguments_and_files::tool_folder();
        let words = arguments_and_files::ARGUMENTS.map(|word| format!("'{word}'")).join(" ");
        for library in ["", "-lm"] {
            sic(&folder, &format!("a.si {library}"));
            assert_eq!(wine(&folder, &format!("a.exe {words}")), arguments_and_files::expected());
        }
    }

    fn ten_million_tail_calls_run_in_constant_space() {
        let ring = Ring::random(0);
        let (folder, output) = (ring.folder(10_000_000, Os::Windows), ring.output(10_000_000));
        for pipeline in PIPELINES {
            sic(&folder, &format!("ring.ron --pipeline {pipeline} -o ring.exe"));
            assert_eq!(wine(&folder, "ring.exe").ok(), output, "{pipeline}");
        }
    }

    fn services_of_the_runtime_and_of_a_plugin_work() {
        let registry = services::registry();
        for (program, expected) in [builder::with_buffers(), services::queue()] {
            for pipeline in PIPELINES {
                let mut input = Input::new(program.clone());
                input.cx.settings.target = Target::X86_64_WINDOWS;
                let build = builder::build(&registry, pipeline, input, Executable::NAME);
                let executable = build.run(&mut []).unwrap();
                let folder = Folder::with("a.exe", executable.file_bytes().unwrap());
                assert_eq!(wine(&folder, "a.exe"), expected, "{pipeline}");
            }
        }
    }

    fn a_walk_of_the_stack_goes_through_every_form_of_frame() {
        let folder = Folder::with("walker.c", include_str!("debug/walker.c"));
        folder.write("nested.c", include_str!("debug/nested.c"));
        gcc(&folder, "-c walker.c -o walker.o");
        // Only the optimised code keeps values in the registers that a callee saves.
        for (pipeline, end) in [("naive.ron", "restored, untouched"), ("default.ron", "restored")] {
            sic(&folder, &format!("--pipeline {pipeline} nested.c walker.o -o a.exe"));
            let expected = format!("crowded huge large floats outer main {end}");
            assert_eq!(lines(&folder, "a.exe"), expected, "{pipeline}");
        }
    }

    fn every_si_program_prints_the_same_bytes_and_exits_the_same() {
        for pipeline in PIPELINES {
            check_all(&Case::all(), |case, folder| {
                sic(folder, &format!("--pipeline {pipeline} --verify {} -o a.exe", case.name));
                wine(folder, "a.exe")
            });
        }
    }

    fn the_collector_finds_every_reference_and_gives_memory_back() {
        let mut folder = Folder::with("collect.ron", example("collect.ron"));
        folder.write("words.si", example("words.si"));
        folder.write("text.si", example("text.si"));
        folder.input = Some(repository("book/examples/words.in"));
        sic(&folder, "-c words.si");
        sic(&folder, "words.obj --pipeline collect.ron");
        assert_eq!(wine(&folder, "words.exe").ok().into_bytes(), example("words.out"));

        // Each array spans several mappings, and must come back as zeros once they are released.
        folder.write("large.si", "fn main(): int {
            let dirty = 0;
            for (round in 0..60) {
                let length = 1200000;
                if (round % 12 == 0) { length = 9000000; }
                let words = new [int](length);
                for (at in 0..length / 997) { dirty |= words[997 * at]; words[997 * at] = 1; }
            }
            return dirty;
        }");
        sic(&folder, "large.si");
        assert_eq!(wine(&folder, "large.exe"), ran(0, "", ""));
    }

    fn si_and_c_call_each_other() {
        let folder = Folder::with("host.c", example("host.c"));
        folder.write("digits.si", example("digits.si"));
        sic(&folder, "host.c digits.si");
        assert_eq!(lines(&folder, "host.exe"), "2024 has 4 digits\n");
        sic(&folder, "-c digits.si");
        sic(&folder, "runtime");
        gcc(&folder, "host.c digits.obj runtime.obj -o theirs.exe");
        assert_eq!(lines(&folder, "theirs.exe"), "2024 has 4 digits\n");

        folder.write("a.si", "extern fn putchar(byte: int): int;
            fn down(n: int): int { return 1 + down(n + 1) / 2; }
            fn main(): int { out(1); putchar(65); out(read_int()); return down(0); }");
        sic(&folder, "a.si");
        assert_eq!(wine(&folder, "a.exe"), ran(101, "1\nA0\n", "runtime error: stack overflow\n"));
    }

    fn an_import_library_links_when_it_is_named_as_a_file() {
        let library = "int base = 40; int one(void) { return 1; } int two(void) { return 2; }";
        let folder = Folder::with("d.c", library);
        gcc(&folder, "-shared d.c -o d.dll -Wl,--out-implib,libd.dll.a");
        folder.write("a.c", "extern int base; int two(void); int main(void) { return base + two(); }");
        sic(&folder, "libd.dll.a a.c -o a.exe");
        assert_eq!(wine(&folder, "a.exe"), ran(42, "", ""));
        folder.write("b.si", "extern fn one(): int; extern fn two(): int;
            fn main(): int { out(one() + two()); return 0; }");
        sic(&folder, "b.si libd.dll.a");
        assert_eq!(wine(&folder, "b.exe"), ran(0, "3\n", ""));
    }

    fn c_with_mingws_headers_does_what_gccs_build_does() {
        let folder = Folder::with("headers.c", HEADERS);
        folder.write("demanding.c", DEMANDING);
        gcc(&folder, "-w headers.c -o theirs.exe");
        for pipeline in PIPELINES {
            sic(&folder, &format!("headers.c --verify --pipeline {pipeline}"));
            assert_eq!(lines(&folder, "headers.exe"), lines(&folder, "theirs.exe"));
            sic(&folder, &format!("demanding.c --check --pipeline {pipeline}"));
            assert_eq!(lines(&folder, "demanding.exe"), DEMANDING_OUTPUT);
        }
        folder.write("primes.c", example("primes.c"));
        sic(&folder, "primes.c --check");
    }

    fn random_signatures_agree_with_gcc_in_both_directions() {
        for seed in seeds(3) {
            let Program { shared, callers, callees, checks } = Program::for_windows(seed);
            let folder = Folder::with("callers.c", [&*shared, &callers].concat());
            folder.write("callees.c", [&*shared, &callees].concat());
            gcc(&folder, "-c -O1 -w callers.c callees.c");
            for pipeline in PIPELINES {
                for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
                    sic(&folder, &format!("{ours}.c {theirs}.o --pipeline {pipeline} -o both.exe"));
                    let printed = lines(&folder, "both.exe");
                    assert_eq!(printed, format!("{checks}\n"), "seed {seed}, our {ours}, {pipeline}");
                }
            }
        }
    }

    fn each_compiler_keeps_the_registers_of_the_other() {
        let folder = Folder::with("ours.c", KEEPER);
        let swapped = KEEPER.replace("ours", "@").replace("theirs", "ours").replace('@', "theirs");
        let main = r#"int printf(const char *, ...); int main(void) { printf("%a", theirs(0.5, 5)); }"#;
        folder.write("theirs.c", swapped + main);
        gcc(&folder, "-O2 -c theirs.c");
        gcc(&folder, "-O2 ours.c theirs.o -o expected.exe");
        sic(&folder, "-c ours.c");
        gcc(&folder, "ours.obj theirs.o -o both.exe");
        assert_eq!(lines(&folder, "both.exe"), lines(&folder, "expected.exe"));
    }

    fn generated_records_are_laid_out_as_mingw_lays_them_out() {
        for seed in seeds(2) {
            let (types, source) = records(seed + 1);
            let folder = Folder::with("a.c", source);
            gcc(&folder, "-w a.c -o theirs.exe");
            sic(&folder, "a.c --pipeline naive.ron");
            let (ours, theirs) = (lines(&folder, "a.exe"), lines(&folder, "theirs.exe"));
            assert_eq!(ours.lines().count(), 240);
            for (index, (ours, theirs)) in ours.lines().zip(theirs.lines()).enumerate() {
                assert_eq!(ours, theirs, "{}", types.lines().nth(index | 1).unwrap());
            }
        }
    }

    fn builds_are_the_same_bit_for_bit_and_name_a_missing_symbol() {
        let folder = Folder::with("count.si", example("count.si"));
        folder.write("digits.si", example("digits.si"));
        let error = folder.sic_line(&format!("count.si {TARGET}")).fails(1);
        assert!(error.contains("undefined symbol `digits`"), "{error}");
        sic(&folder, "count.si digits.si -o first.exe");
        std::thread::sleep(std::time::Duration::from_secs(1));
        sic(&folder, "count.si digits.si -o second.exe");
        assert!(folder.read("first.exe") == folder.read("second.exe"));
    }
}
