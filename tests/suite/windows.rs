//! The Windows target, as far as it can be tested with neither MinGW nor wine. See also `wine`.

use crate::abi_c::{Program, seeds};
use crate::programs::Case;
use crate::support::{Folder, PIPELINES, Ran};

pub const TARGET: &str = "--target x86_64-windows";

const ANSWER: &str = "fn main(): int { out(6 * 7); return 3; }";

/// Doubles that outlive calls, long copies, a large frame, a table of jumps and outside data.
pub const DEMANDING: &str = r#"int printf(const char *, ...);
    struct big { long long words[40]; };
    static double mix(double x, int depth) {
        double a = x + 1, b = x * 2, c = x - 3, d = x / 4, e = x * x, f = a * b, g = c * d;
        return depth ? mix(x + 1, depth - 1) * 0.5 + a + b + c + d + e + f + g : x;
    }
    static struct big changed(struct big copy, int at) { copy.words[at] = 7; return copy; }
    static int pick(int n) {
        volatile char page[9000];
        page[0] = n;
        switch (page[0]) {
            case 0: return printf("a"); case 1: return printf("bb"); case 2: return 5;
            case 3: return printf("%d", n); case 4: return n * n; case 5: return -n;
        }
        return 0;
    }
    int main(int count, char **words) {
        struct big zeros = {0}, (*volatile change)(struct big, int) = changed;
        struct big seven = change(zeros, 39);
        int sum = 0;
        for (int n = 0; n < 6 + count; n++) sum += pick(n);
        printf(" %d %.2f %lld %lld %ld\n", sum, mix(count, 5), zeros.words[39], seven.words[39], -1L);
    }"#;
pub const DEMANDING_OUTPUT: &str = "abb3 20 44.55 0 7 -1\n";

/// Runs sic for Windows. MinGW may be missing, so a program may include only sic's own headers.
pub fn sic(folder: &Folder, line: &str) -> Ran {
    folder.shell(&format!("'{}' {line} {TARGET}", env!("CARGO_BIN_EXE_sic")))
}

#[test]
fn no_pass_changes_what_a_program_does() {
    let names = ["forty_parameters.si", "many_live_values.si", "function_values.si"];
    let cases: Vec<Case> =
        Case::all().into_iter().filter(|it| names.contains(&&*it.name)).collect();
    assert_eq!(cases.len(), names.len());
    for (case, pipeline) in cases.iter().zip(PIPELINES.iter().cycle()) {
        let folder = Folder::with("a.si", &case.source);
        sic(&folder, &format!("-c a.si --check --pipeline {pipeline}")).ok();
    }
}

#[test]
fn c_runs_the_same_on_the_machine_after_every_pass() {
    let folder = Folder::with("a.c", DEMANDING);
    sic(&folder, "-c a.c --check").ok();
    assert_eq!(sic(&folder, "interp a.c --after emit-nasm").ok(), DEMANDING_OUTPUT);
    let assembly = sic(&folder, "-S a.c -o -").ok();
    for needed in ["xmm6", "push rsi", "call $___chkstk_ms", "jmp r11"] {
        assert!(assembly.contains(needed), "no {needed} in\n{assembly}");
    }

    for seed in seeds(1) {
        let Program { shared, callers, callees, checks } = Program::for_windows(2000 + seed);
        folder.write("both.c", [shared, callees, callers].concat());
        let pipeline = PIPELINES[seed as usize % 2];
        sic(&folder, &format!("-S both.c --check --pipeline {pipeline}")).ok();
        assert_eq!(sic(&folder, "interp both.c").ok(), format!("{checks}\n"), "seed {seed}");
    }
}

#[test]
fn c_has_the_types_and_the_layouts_of_mingw() {
    let source = r#"
        #define IS(value, type) _Static_assert(_Generic(value, type: 1, default: 0), #value)
        #define TAKES(bytes, ...) _Static_assert(sizeof(struct { __VA_ARGS__ }) == bytes, "")
        IS(1L, long); IS(2147483648, long long); IS(0xffffffffL, unsigned long);
        IS(1L + 1U, unsigned long); IS(1UL + 1LL, long long); IS(L'a', unsigned short);
        IS(sizeof 0, unsigned long long); IS((char *)8 - (char *)0, long long);
        IS((__builtin_va_list)0, char *);
        TAKES(4, long n;); TAKES(8, char a : 1; int b : 1;); TAKES(2, char a; int : 0; char b;);
        TAKES(8, char a : 1; int : 0; char b;); TAKES(8, int a : 20; long b : 20;);
        __attribute__((dllimport)) int outside;
        int main(void) { return outside; }"#;
    let folder = Folder::with("a.c", source);
    assert!(sic(&folder, "-S a.c -o -").ok().contains("extern outside"));

    sic(&folder, "a.c --stop-after check-types --dump-after check-types --dump-format ron > a.ron")
        .ok();
    folder.sic_line("-S a.ron --verify").ok();
    folder.write("b.c", "long *p = (int *)0;");
    assert!(sic(&folder, "-S b.c").fails(1).contains("`long *`"));
}

#[test]
fn a_dump_keeps_its_target() {
    let folder = Folder::with("a.si", ANSWER);
    let whole = sic(&folder, "-S a.si -o -").ok();
    for pass in ["parse", "lower-calls"] {
        let line = format!("a.si --stop-after {pass} --dump-after {pass} --dump-format json");
        folder.write("a.json", sic(&folder, &line).ok());
        assert_eq!(folder.sic_line("-S a.json -o -").ok(), whole);
        let refusal = folder.sic_line("-S a.json --target x86_64-linux").fails(2);
        assert!(refusal.contains("is of a build for x86_64-windows"), "{refusal}");
    }
    folder.write("a.json", folder.text("a.json").replace("\"Microsoft\"", "\"SystemV\""));
    assert_ne!(folder.sic_line("-S a.json").status, Some(0));
}

#[test]
fn files_of_the_two_systems_do_not_mix() {
    let folder = Folder::with("a.si", ANSWER);
    sic(&folder, "-c a.si").ok();
    sic(&folder, "-S a.si").ok();
    folder.sic_line("-c a.si").ok();
    let error = folder.sic_line("a.obj").fails(1);
    assert!(error.contains("`a.obj` is for x86_64-windows"), "{error}");
    assert!(sic(&folder, "a.o").fails(1).contains("`a.o` is for x86_64-linux"));
    assert!(folder.sic_line("a.asm").fails(2).contains("give `--target x86_64-windows`"));
    assert_eq!(folder.sic_line("sim a.asm --check-convention").ok(), "42\nrax = 3\n");
}

#[test]
fn what_cannot_serve_windows_says_so() {
    let folder = Folder::with("a.si", ANSWER);
    assert!(sic(&folder, "run a.si").fails(2).contains("cannot run a program for x86_64-windows"));
    for pipeline in ["direct.ron", "quick.ron"] {
        let error = sic(&folder, &format!("a.si --pipeline {pipeline}")).fails(2);
        assert!(error.contains("use `default.ron` or `naive.ron`"), "{error}");
    }

    sic(&folder, "-c a.si").ok();
    folder.write("b.c", "#include <stdio.h>");
    let cases = [
        ("a.obj", 4, "cannot find `x86_64-w64-mingw32-ld`"),
        ("b.c --sysroot=nowhere", 1, "MinGW's headers were not found"),
    ];
    for (line, status, words) in cases {
        let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
        command.env("PATH", folder.path("nowhere")).args(line.split(' ')).args(TARGET.split(' '));
        let error = Ran::of(&mut command).fails(status);
        assert!(error.contains(words), "{error}");
        assert!(error.contains("install gcc-mingw-w64-x86-64-win32"), "{error}");
    }
}

#[test]
fn the_runtime_has_a_gate_for_each_of_its_functions() {
    let folder = Folder::new();
    sic(&folder, "runtime").ok();
    let object = sic::lang::toolchain::Object { bytes: folder.read("runtime.obj") };
    for function in sic::lang::toolchain::Runtime::functions() {
        assert!(object.definitions().iter().any(|it| it == function), "{function}");
    }
}

#[test]
fn a_function_may_not_hide_one_of_kernel32_that_the_runtime_calls() {
    let source = "export fn WriteFile() {} fn main(): int { out(1); return 0; }";
    let error = Folder::with("a.si", source).sic_line(&format!("a.si {TARGET}")).fails(1);
    assert!(error.contains("defines `WriteFile`, which would hide the system's"), "{error}");
}

#[test]
fn a_host_runs_its_own_target_and_simulates_linux() {
    use sic::framework::{HostMachine, Target};
    let runnable = |architecture, os| {
        let host = HostMachine::new(architecture, os);
        Vec::from_iter(Target::ALL.into_iter().filter(|&target| host.can_run(target)))
    };
    assert_eq!(runnable("x86_64", "linux"), [Target::X86_64_LINUX]);
    assert_eq!(runnable("x86_64", "windows"), Target::ALL);
    assert_eq!(runnable("x86_64", "macos"), [Target::X86_64_LINUX]);
    assert_eq!(runnable("aarch64", "linux"), [Target::X86_64_LINUX]);
    assert!(HostMachine::new("aarch64", "linux").simulates(Target::X86_64_LINUX));
    assert!(!HostMachine::new("x86_64", "linux").simulates(Target::X86_64_LINUX));
}

#[test]
fn a_pass_may_still_match_the_target_against_system() {
    use sic::framework::{System, Target};
    let format = |system: System| match system {
        System::Linux => "elf64",
        System::Windows => "win64",
    };
    assert_eq!(Target::ALL.map(format), ["elf64", "win64"]);
}
