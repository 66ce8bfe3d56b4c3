//! With `--simulate`, sic does as on a host that is not x86-64 Linux, and the results are the same.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use sic::framework::process::{Bounds, Stopped};
use sic::lang::toolchain::Executable;
use sic_tools::simulated;

use crate::programs::{Case, check_all};
use crate::support::{Folder, Ran, ran, repository};

/// This host's own headers serve as those of the target.
const HEADERS: &str = "/usr/include/x86_64-linux-gnu:/usr/include";

/// The programs in C that need more of the library than the machine has, and what it says it lacks.
const BEYOND_THE_MACHINE: [(&str, &str); 5] = [
    ("stack.c", "lacks: the C library's"),
    ("long_double.c", "`%L`"),
    ("arithmetic.c", "`%a`"),
    ("literals.c", "`%a`"),
    ("hidden.c", "lacks: the C library's"),
];

/// The programs in C that cannot be built with no tool, and what the error names.
const BEYOND_THE_BUILD: [(&str, &str); 4] = [
    ("assembly.c", "cpuid.h"),
    ("atomics.c", "`pthread_create`"),
    ("lenient.c", "`etext`"),
    ("transparent_functions.c", "`getsockname`"),
];

/// A command of sic that finds no tool at all.
fn sic(folder: &Folder, line: &str) -> Command {
    let mut command = folder.command(env!("CARGO_BIN_EXE_sic"));
    command.args(line.split(' ')).env("SIC_SIMULATE", "1").env("PATH", folder.path("tools"));
    command
}

fn simulate(folder: &Folder, line: &str) -> Ran {
    Ran::of(&mut sic(folder, line))
}

/// The same, with headers.
fn with_headers(folder: &Folder, line: &str) -> Ran {
    Ran::of(sic(folder, line).env("SIC_C_HEADERS", HEADERS))
}

/// What assembly does on the machine, which must be what it does after nasm and ld.
#[track_caller]
fn run_both_ways(text: &str) -> Ran {
    let folder = Folder::with("a.asm", text.replace(" / ", "\n"));
    let simulated = simulate(&folder, "run a.asm");
    let native = folder.shell(&format!("{} run a.asm", env!("CARGO_BIN_EXE_sic")));
    assert_eq!((simulated.status, &simulated.stdout), (native.status, &native.stdout), "{text}");
    simulated
}

#[test]
fn every_program_runs_right_with_no_tool() {
    let cases = Case::all();
    check_all(&cases, |case, folder| {
        let pipeline = if case.source.len() % 2 == 0 { "default.ron" } else { "naive.ron" };
        simulate(folder, &format!("run --pipeline {pipeline} {}", case.name))
    });
}

#[test]
fn a_build_writes_the_executable_for_linux_and_says_how_to_run_it() {
    let folder = Folder::with("a.si", "fn main(): int { out(6 * 7); return 3; }");
    let note =
        "note: `a` is for x86-64 Linux; to run the program here, use `sic run a.si --check`\n";
    assert_eq!(simulate(&folder, "a.si -o a --check"), ran(0, "", note));
    assert_eq!(folder.run("a"), ran(3, "42\n", ""));
    assert_eq!(simulate(&folder, "-c a.si"), ran(0, "", ""));
    assert_eq!(folder.sic_line("run --simulate a.o"), ran(3, "42\n", ""));
}

#[test]
fn the_note_on_how_to_run_repeats_the_pipeline_and_its_edits() {
    let folder = Folder::with("a.si", "fn main(): int { return 3; }");
    folder.write("my own.ron", r#"Pipeline(steps: [Include("naive.ron")])"#);
    let built = Ran::of(sic(&folder, "a.si -oa --pipeline").arg("my own.ron"));
    assert!(built.stderr.contains("`sic run a.si --pipeline 'my own.ron'`"), "{built:?}");
    let edit = "--insert-after lower-to-tac=fold-constants";
    let built = simulate(&folder, &format!("a.si {edit} --output a"));
    let command = built.stderr.split('`').nth(3).unwrap().replace('\'', "");
    assert_eq!(command, format!("sic run a.si {edit}"));
    assert_eq!(simulate(&folder, &command["sic ".len()..]), ran(3, "", ""));
}

#[test]
fn the_work_of_the_runtime_uses_up_neither_steps_nor_time() {
    let source = "fn main(): int {
        let total = 0;
        for (i in 0..read_int()) { let a = new [long](2000); total += len(a); }
        out(total);
        return 0;
    }";
    let folder = Folder::with("a.si", source);
    assert_eq!(simulate(&folder, "a.si --pipeline naive.ron").status, Some(0));
    let executable = Executable { bytes: fs::read(folder.path("a")).unwrap() };
    let bounds = Bounds { time: Duration::ZERO, output: 100 };
    let run = |count: &str| {
        simulated::run_bounded(&executable, &Default::default(), count.as_bytes(), bounds, 50_000)
    };
    // With the collector's, these are over ten times as many instructions as it may take.
    let (finished, steps) = run("500").unwrap();
    assert_eq!((finished.stopped, &*finished.stdout), (None, &b"1000000\n"[..]));
    assert!(steps > 500, "{steps}");
    assert_eq!(run("1000000000").unwrap().0.stopped, Some(Stopped::Time));
}

#[test]
fn getline_and_perror_do_as_on_linux() {
    let source = r#"extern void *stdin;
        long getline(char **, unsigned long *, void *), getdelim(char **, unsigned long *, int, void *);
        int printf(const char *, ...);
        void perror(const char *), free(void *), *malloc(unsigned long);
        int main(void) {
            char *line = 0;
            unsigned long room = 0;
            perror("");
            long length = getdelim(&line, &room, ',', stdin);
            do printf("%ld %d [%s]", length, room > length, line);
            while ((length = getline(&line, &room, stdin)) != -1);
            free(line);
            line = malloc(-1);
            perror("malloc");
            return line != 0;
        }"#;
    let mut folder = Folder::with("a.c", source);
    folder.write("input", format!("a,b\n\n{}\nlast", "long".repeat(100)));
    folder.input = Some(folder.path("input"));
    let simulated = simulate(&folder, "run a.c");
    assert_eq!(simulated.stderr, "Success\nmalloc: Cannot allocate memory\n");
    assert_eq!(simulated, folder.sic_line("run a.c"));
}

#[test]
fn a_prompt_shows_before_the_program_waits_for_its_answer() {
    let source = "fn main(): int { out(1); out(read_int() + 1); return read_int(); }";
    let folder = Folder::with("a.si", source);
    let mut command = sic(&folder, "run a.si");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    for (prompt, answer) in [("1", "41 "), ("42", "7\n")] {
        assert_eq!(lines.next().unwrap(), prompt);
        input.write_all(answer.as_bytes()).unwrap();
    }
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn garbage_is_reclaimed() {
    let source = "fn main(): int {
        let kept = new [int](1);
        for (i in 0..40) { let a = new [int](1000000); a[i] = 1; kept[0] += a[i]; }
        out(kept[0]);
        return read_int();
    }";
    let folder = Folder::with("a.si", source);
    let mut command = sic(&folder, "run --pipeline naive.ron a.si");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "40");
    // It has allocated 160 MB, and is waiting for input.
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    assert!(peak.parse::<u64>().unwrap() < 120_000, "{peak} kB");
    assert!(child.wait().unwrap().success());
}

#[test]
fn assembly_fails_where_it_would_on_linux() {
    let main = "default rel / global si_main / extern sic_out_int / si_main:";
    let statuses = [
        ("mov eax, 5 / ret", 5),
        ("mov eax, [abs 0] / ret", 139),
        ("mov dword [x], 1 / ret / section .rodata / x: dd 0", 139),
        ("mov byte [si_main], 1 / ret", 139),
        ("jmp x / section .rodata / x: ret", 139),
        ("mov eax, [esp] / ret", 139),
        ("movaps xmm0, [rsp] / ret", 139),
        ("push 1 / ret", 139),
        ("xor ecx, ecx / idiv ecx / ret", 136),
        ("ud2", 132),
        ("call si_main", 101),
        ("jmp short x / times 127 nop / x: mov eax, 9 / ret", 9),
        ("jz x / jmp x / times 200 db 0 / x: mov eax, 9 / ret", 9),
        ("%define SLOT(x) / %define", 1),
        ("%define SLOT dword [rsp-8] / mov SLOT, 4 / mov eax, SLOT / ret", 4),
        ("jmp short x / times 128 nop / x: ret", 1),
        ("x: nop / x: ret", 1),
        ("call sic_fail", 1),
        ("extern nowhere / call nowhere", 1),
        ("ret / global sic_out_long / sic_out_long: call sic_out_int / global _start / _start:", 1),
        ("ret / section .bss / db 1", 1),
    ];
    for (code, status) in statuses {
        assert_eq!(run_both_ways(&format!("{main} / {code}\n")).status, Some(status), "{code}");
    }
    assert!(run_both_ways("si_main: ret\n").fails(1).contains("undefined symbol `main`"));
}

#[test]
fn c_runs_on_the_machine_and_its_executable_runs_on_linux() {
    let files = ["tests/programs/c", "tests/suite/simulate"].map(repository);
    let files = files.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = files.map(|it| it.unwrap().path()).filter(|it| it.extension().unwrap() == "c");
    Vec::from_iter(paths).par_iter().for_each(|path| {
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        let folder = Folder::with("a.c", fs::read(path).unwrap());
        if let Some((_, lacked)) = BEYOND_THE_BUILD.iter().find(|(name, _)| path.ends_with(name)) {
            return assert!(with_headers(&folder, "a.c").fails(1).contains(lacked), "{path:?}");
        }
        with_headers(&folder, "-c a.c").ok();
        simulate(&folder, "a.o -lm").ok();
        assert_eq!(folder.run("a").ok(), expected, "{path:?}, on Linux");
        let simulated = simulate(&folder, "run a.o -lm");
        match BEYOND_THE_MACHINE.iter().find(|(name, _)| path.ends_with(name)) {
            Some((_, lacked)) => assert!(simulated.stderr.contains(lacked), "{simulated:?}"),
            None => assert_eq!(simulated.ok(), expected, "{path:?}, on the machine"),
        }
    });
}

#[test]
fn c_with_no_directive_needs_no_tool_and_gets_its_arguments_and_input() {
    let source = "int puts(const char *), getchar(void); /* # is no\n directive here, */
        int main(int count, char **words) { puts(words[count - 1]); puts(\"/* # */\"); // nor here #
        return getchar(); }";
    let mut folder = Folder::with("a.c", source);
    folder.write("input", "A");
    folder.input = Some(folder.path("input"));
    assert_eq!(simulate(&folder, "run a.c -- one two"), ran(65, "two\n/* # */\n", ""));
    folder.write("b.c", "/* one\n two */ int main(void) { return x; }");
    assert!(simulate(&folder, "b.c").fails(1).contains("b.c:2:33"));
}

#[test]
fn the_hosts_headers_and_macros_are_not_used() {
    let source = "#include <stddef.h>\n#include <limits.h>
        #if defined __k8__ || defined __GXX_ABI_VERSION || !defined __x86_64__\n#error leak\n#endif
        int main(void) { return sizeof(size_t) + CHAR_BIT; }";
    let folder = Folder::with("a.c", source);
    assert_eq!(with_headers(&folder, "run a.c"), ran(16, "", ""));
    folder.write("b.c", "#include <stdio.h>\nint main(void) {}");
    let error = Ran::of(sic(&folder, "run b.c").env("SIC_C_HEADERS", "nowhere")).fails(1);
    assert!(error.contains("libc6-dev-amd64-cross") && error.contains("macOS"), "{error}");
    assert!(error.contains("`SIC_C_HEADERS` is `nowhere`"), "{error}");
}

#[test]
fn what_the_machine_or_the_linker_lacks_is_named() {
    let folder =
        Folder::with("a.c", "int remove(char *); int main(void) { return remove(\"x\"); }");
    let error = simulate(&folder, "run a.c").stderr;
    assert!(error.contains("lacks: the C library's `remove`") && error.contains("docker run"));
    assert!(simulate(&folder, "a.c -lz").fails(1).contains("it needs the library `z`"));
    folder.write("b.c", "int misspelt(void); int main(void) { return misspelt(); }");
    assert!(simulate(&folder, "b.c").fails(1).contains("undefined symbol `misspelt`"));
}

#[test]
fn si_shares_its_streams_with_c() {
    let source = "extern fn putchar(c: int): int;
        fn main(): int { out(read_int()); putchar(65); out(read_int()); let a = new [int](3000000); return 1 / a[5]; }";
    let mut folder = Folder::with("a.si", source);
    folder.write("input", "12 -3");
    folder.input = Some(folder.path("input"));
    let simulated = simulate(&folder, "run a.si");
    assert_eq!(simulated.stdout, "12\nA-3\n");
    assert_eq!(simulated, folder.sic_line("run a.si"));
}

#[test]
fn the_fuzzer_and_the_explorer_need_no_tool() {
    let folder = Folder::with("a.si", "fn main(): int { out(1); return 0; }");
    simulate(&folder, "fuzz --count 2").ok();
    simulate(&folder, "explore a.si -o a.html").ok();
}
