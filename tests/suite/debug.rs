//! Debuggers and unwinders find their way through what sic builds.

use object::{Object as _, ObjectSection, ObjectSymbol};

use crate::support::{DIRECT_PIPELINES, Folder, PIPELINES, Ran};

const SI: &str = "\
import \"lib/twice.si\";
fn sum(n: int): int {
    let total: int = 0;
    if (n > 0) {
        total = sum(n - 1);
        out(total);
    } else {
        out(twice(n));
    }
    return total + n;
}
fn main(): int {
    out(sum(read_int() + 2));
    return 0;
}
";

const TWICE: &str = "fn twice(n: int): int { out(n); return 2 * n; }\n\
    fn twice(n: long): long { return 2 * n; }\n";

const C: &str = "\
#include <stdio.h>
#include \"show.h\"
int other(int n);
int main(int count, char **words) {
    for (int i = 0; i < count; i++) {
        show(i);
    }
    return other(count) - 1;
}
";

const SHOW: &str = "static void show(int n) {\n    printf(\"%d\\n\", n);\n    fflush(stdout);\n}\n";
const OTHER: &str = "int puts(const char *);\n__attribute__((noinline)) int other(int n) {\n    puts(\"a\");\n    return n;\n}\n";

/// The pipelines that do not optimise: one ends with nasm, and one with sic's own encoder.
pub const UNOPTIMISED: [&str; 2] = ["naive.ron", "quick.ron"];
pub const OPTIMISED: [&str; 2] = ["default.ron", "direct.ron"];

fn si_folder() -> Folder {
    let folder = Folder::with("a.si", SI);
    folder.write("lib/twice.si", TWICE);
    folder
}

/// What gdb prints for some commands.
pub fn gdb(folder: &Folder, program: &str, commands: &[&str]) -> String {
    let mut gdb = folder.command("gdb");
    gdb.args(["-nx", "-batch", "-iex", "set auto-solib-add off"]).env("LC_ALL", "C.UTF-8");
    gdb.args(commands.iter().flat_map(|command| ["-ex", command])).env_remove("DEBUGINFOD_URLS");
    let ran = Ran::of(gdb.arg(program));
    ran.stdout + &ran.stderr
}

/// The frames of all backtraces, each as its function and any place.
fn frames(output: &str) -> Vec<String> {
    let frame = |line: &str| {
        let (call, rest) = line.strip_prefix('#')?.split_once(" (")?;
        let (_arguments, place) = rest.split_once(')')?;
        Some(format!("{}{place}", call.rsplit(' ').next()?))
    };
    output.lines().filter_map(frame).collect()
}

/// The numbers of the source lines that gdb showed as it stopped.
fn stops(output: &str) -> Vec<u32> {
    output.lines().filter_map(|line| line.split_once('\t')?.0.parse().ok()).collect()
}

fn code(folder: &Folder, name: &str) -> Vec<u8> {
    let bytes = folder.read(name);
    let file = object::File::parse(bytes.as_slice()).unwrap();
    file.section_by_name(".text").unwrap().data().unwrap().to_vec()
}

#[test]
fn gdb_breaks_steps_and_finishes_in_si() {
    let folder = si_folder();
    for pipeline in UNOPTIMISED {
        folder.sic_line(&format!("-g --pipeline {pipeline} a.si")).ok();
        let commands = "break main; run; step; next; next; step; delete; break twice; continue; bt; \
        finish; next; next; next; next; next";
        let output = gdb(&folder, "a", &commands.split("; ").collect::<Vec<_>>());
        let expected =
            ["twice at lib/twice.si:1", "sum at a.si:8", "sum at a.si:5", "sum at a.si:5"];
        assert_eq!(
            frames(&output),
            [&expected[..], &["main at a.si:13"]].concat(),
            "{pipeline}: {output}"
        );
        assert_eq!(
            stops(&output),
            [13, 3, 4, 5, 3, 1, 8, 10, 6, 10, 6, 10],
            "{pipeline}: {output}"
        );
    }
}

#[test]
fn gdb_breaks_in_optimised_si() {
    let folder = si_folder();
    for pipeline in OPTIMISED {
        folder.sic_line(&format!("-g --pipeline {pipeline} --skip inline-calls a.si")).ok();
        let commands = ["tbreak sum", "break twice.si:1", "run", "bt", "continue", "bt", "finish"];
        let output = gdb(&folder, "a", &commands);
        let frames = frames(&output);
        assert!(
            frames[0].starts_with("sum at a.si:") && frames[1] == "main at a.si:13",
            "{pipeline}: {output}"
        );
        let expected =
            ["twice at lib/twice.si:1", "sum at a.si:8", "sum at a.si:5", "sum at a.si:5"];
        assert_eq!(frames[2..6], expected, "{pipeline}: {output}");
        assert_eq!(stops(&output).last(), Some(&8), "{pipeline}: {output}");
    }
}

#[test]
fn gdb_follows_c_through_headers_and_files_with_any_name() {
    const PLACE: &str = "d'é \"x\"; `y`";
    let folder = Folder::with(&format!("{PLACE}/a.c"), C.replace('\n', "\r\n"));
    folder.write(&format!("{PLACE}/show.h"), SHOW);
    folder.write("other one.c", OTHER);
    for pipeline in PIPELINES.into_iter().chain(DIRECT_PIPELINES) {
        let main = format!("{PLACE}/a.c");
        folder.sic(&["-ggdb", "--pipeline", pipeline, &main, "other one.c", "-o", "out/a"]).ok();
        // The sources are found from any folder.
        let commands = "cd /; break show.h:3; break 'other one.c':3; run; bt; continue; bt; next";
        let output = gdb(&folder, "out/a", &commands.split("; ").collect::<Vec<_>>());
        let mut expected = vec![
            format!("show at {PLACE}/show.h:3"),
            format!("main at {main}:6"),
            "other at other one.c:3".into(),
            format!("main at {main}:8"),
        ];
        if OPTIMISED.contains(&pipeline) {
            expected.splice(..2, [format!("main at {PLACE}/show.h:3")]);
        }
        assert_eq!(frames(&output), expected, "{output}");
        assert!(output.contains("3\t    fflush(stdout);\n"), "{output}");
        assert_eq!(stops(&output), [3, 3, 4], "{output}");
    }
}

#[test]
fn stepping_shows_no_line_that_does_not_run() {
    let source = "int main(int n, char **words) {\nwhile (n < 3) {\nn++;\nif (n > 2) {\n\
        if (n == 7)\nn = 0;\n} else\nwords++;\n}\nreturn 0;\n}";
    let folder = Folder::with("a.c", source);
    for pipeline in UNOPTIMISED {
        folder.sic_line(&format!("-g --pipeline {pipeline} a.c")).ok();
        let output = gdb(&folder, "a", &[&["break main", "run"][..], &["next"; 9]].concat());
        assert_eq!(stops(&output), [2, 3, 4, 8, 2, 3, 4, 5, 2, 10], "{pipeline}: {output}");
    }
}

#[test]
fn stepping_comes_to_a_continue_before_its_loop() {
    let source = "fn main(): int {\nfor (i in 0..2) {\nif (i == 0) {\ncontinue;\n}\nout(i);\n}\n\
        return 0;\n}";
    let folder = Folder::with("a.si", source);
    for pipeline in UNOPTIMISED {
        folder.sic_line(&format!("-g --pipeline {pipeline} a.si")).ok();
        let output = gdb(&folder, "a", &[&["start"][..], &["next"; 7]].concat());
        assert_eq!(stops(&output), [2, 3, 4, 2, 3, 6, 2, 8], "{pipeline}: {output}");
    }
}

/// perf asks addr2line, and takes a function for an inlined one if the answer is not its symbol.
#[test]
fn a_profiler_finds_a_function_by_its_symbol_with_g() {
    let folder = si_folder();
    for pipeline in OPTIMISED {
        folder.sic_line(&format!("-g --pipeline {pipeline} a.si")).ok();
        let bytes = folder.read("a");
        let file = object::File::parse(bytes.as_slice()).unwrap();
        let address = format!("{:#x}", file.symbol_by_name("si_main").unwrap().address());
        let answer = Ran::of(folder.command("addr2line").args(["-fise", "a", &address])).ok();
        assert!(answer.starts_with("si_main\na.si:1"), "{answer}");
    }
}

#[test]
fn a_backtrace_from_the_runtime_reaches_the_program_with_no_option() {
    let source = "fn get(n: int): int { let a = new [int](3); return a[n]; }\n\
        fn main(): int { out(get(read_int() + 3)); return 0; }";
    let folder = Folder::with("a.si", source);
    for pipeline in ["naive.ron", "quick.ron"] {
        folder.sic_line(&format!("--pipeline {pipeline} a.si")).ok();
        let commands = ["tbreak sic_sweep", "break sic_os_exit", "run", "bt", "continue", "bt"];
        let output = gdb(&folder, "a", &commands);
        let callers = "si_get si_main sic_start _start";
        let collecting =
            format!("sic_sweep sic_collect sic_alloc_claim sic_alloc_refill {callers}");
        let expected = format!("{collecting} sic_os_exit sic_fail_bytes {callers}");
        assert_eq!(frames(&output).join(" "), expected, "{output}");
    }
}

#[test]
fn the_stack_unwinds_at_every_instruction() {
    let folder = Folder::with("stepper.c", include_str!("debug/stepper.c"));
    folder.write("frames.c", include_str!("debug/frames.c"));
    let si =
        "export fn traced() { let text = \"a\" + \"b\"; out(text); out(new [long](9999)[7]); }";
    folder.write("heap.si", si);
    folder.gcc("-c stepper.c");
    for pipeline in PIPELINES.into_iter().chain(DIRECT_PIPELINES) {
        for source in ["frames.c", "heap.si"] {
            folder.sic(&["--pipeline", pipeline, source, "stepper.o", "-o", "a"]).ok();
            let ran = Ran::of(folder.command(folder.path("a")).env("LD_BIND_NOW", "1"));
            let steps: u32 = ran.fails(0).trim().parse().unwrap();
            assert!((1000..60000).contains(&steps), "{pipeline}, {source}: {steps}");
        }
    }
}

#[test]
fn the_built_in_linker_indexes_every_unwind_table() {
    let folder = si_folder();
    folder.sic_line("--pipeline quick.ron a.si").ok();
    let bytes = folder.read("a");
    let file = object::File::parse(bytes.as_slice()).unwrap();
    let index = file.section_by_name(".eh_frame_hdr").unwrap();
    let words = index.data().unwrap()[12..].chunks(4).map(|it| it.try_into().unwrap());
    let addresses: Vec<u64> = words
        .map(|it| index.address().wrapping_add_signed(i32::from_le_bytes(it).into()))
        .collect();

    let tables = file.section_by_name(".eh_frame").unwrap().address();
    let listing = Ran::of(folder.command("readelf").args(["-wf", "a"])).ok();
    let hex = |digits: &str| u64::from_str_radix(digits, 16).unwrap();
    let pair =
        |line: &str| Some([hex(&line.split_once(" pc=")?.1[..16]), tables + hex(&line[..8])]);
    let mut expected: Vec<[u64; 2]> = listing.lines().filter_map(pair).collect();
    expected.sort();
    assert!(expected.len() > 5);
    assert_eq!(addresses, expected.concat());
}

#[test]
fn labels_are_not_left_among_the_symbols() {
    let folder = si_folder();
    folder.sic_line("-g -c a.si").ok();
    let bytes = folder.read("a.o");
    let file = object::File::parse(bytes.as_slice()).unwrap();
    let names: Vec<&str> = file.symbols().map(|symbol| symbol.name().unwrap()).collect();
    assert!(names.contains(&"si_sum") && !names.concat().contains('@'), "{names:?}");
}

#[test]
fn g_changes_no_code_and_the_last_spelling_counts() {
    let folder = si_folder();
    folder.sic_line("-c a.si -o plain.o").ok();
    folder.sic_line("-g0 -g3 -g --source-comments --check -c a.si -o debug.o").ok();
    folder.sic_line("-g -g0 -c a.si -o undone.o").ok();
    assert!(folder.read("plain.o") == folder.read("undone.o"));
    assert!(folder.read("plain.o") != folder.read("debug.o"));
    assert!(code(&folder, "plain.o") == code(&folder, "debug.o"));
}

#[test]
fn a_pipeline_that_cannot_honour_g_says_so() {
    let folder = si_folder();
    for options in [
        "--pipeline direct.ron --replace encode=cat",
        "--target x86_64-windows",
        "--pipeline quick.ron -c --replace encode=cat",
        "--replace emit-nasm=cat",
    ] {
        let message = folder.sic_line(&format!("-g {options} a.si")).fails(2);
        assert!(message.contains("cannot honour `-g`"), "{message}");
    }
    folder.sic_line("-S a.si --dump-after emit-nasm --dump-format ron --dump-dir d").ok();
    let message = folder.sic_line(&format!("-g d/{}", folder.list("d")[0])).fails(2);
    assert!(message.contains("written without it"), "{message}");

    folder.sic_line("-g -c a.si").ok();
    folder.sic_line("-g --pipeline direct.ron a.o").ok();
    assert_eq!(folder.sic_line("run -g a.si").ok(), folder.run("a").ok());
}

#[test]
fn objects_with_g_are_built_and_linked_with_no_tool() {
    let folder =
        Folder::with("a.si", "extern fn half(n: int): int;\nfn main(): int {\nreturn half(14);\n}");
    folder.write("b.c", "int half(int n) {\nreturn n / 2;\n}");
    let without_tools = |line: &str| {
        let mut sic = folder.command(env!("CARGO_BIN_EXE_sic"));
        Ran::of(sic.args(line.split(' ')).env("PATH", folder.path("nothing")))
    };
    // The tables of the second object lie after those of the first, whoever has written it.
    for pipeline in UNOPTIMISED {
        folder.sic_line(&format!("-g -c --pipeline {pipeline} b.c")).ok();
        without_tools("-g --verify --pipeline quick.ron a.si b.o").ok();
        let output = gdb(&folder, "a", &["break b.c:2", "run", "bt"]);
        assert_eq!(frames(&output), ["half at b.c:2", "main at a.si:3"], "{pipeline}: {output}");
    }
    for line in ["run -g a.si b.o", "run -O0 -g a.si b.o"] {
        assert_eq!(without_tools(line).status, Some(7), "{line}");
    }
}

#[test]
fn a_dump_of_machine_code_keeps_the_lines() {
    let folder = si_folder();
    let options = "-g --pipeline quick.ron --dump-after encode --dump-format json --dump-dir d";
    folder.sic_line(&format!("{options} a.si")).ok();
    folder.sic_line(&format!("-g d/{} -o resumed", folder.list("d")[0])).ok();
    assert!(folder.read("a") == folder.read("resumed"));

    folder.sic_line(&format!("{options} -g0 a.si")).ok();
    let message = folder.sic_line(&format!("-g d/{}", folder.list("d")[0])).fails(2);
    assert!(message.contains("written without it"), "{message}");
}

#[test]
fn the_lines_of_assembly_are_its_own() {
    let folder = Folder::with("é b.asm", "global si_main\nsi_main:\n  xor eax, eax\n  ret\n");
    folder.sic(&["-g", "é b.asm", "-o", "a"]).ok();
    let output = gdb(&folder, "a", &["break 'é b.asm':4", "run"]);
    assert!(output.contains("4\t  ret"), "{output}");
}

#[test]
fn source_lines_stand_above_their_instructions_and_stay_comments() {
    let long = "x".repeat(200);
    let source = format!(
        "fn main(): int {{ // \x1a ud2\n\tout(1); // é \\\n    out(2); // {long}\n    return 0;\n}}"
    );
    let folder = Folder::with("a.si", source);
    folder.sic_line("--pipeline naive.ron --source-comments --check -S a.si").ok();
    let text = folder.text("a.asm");
    insta::assert_snapshot!(text.split("\n\n").find(|it| it.starts_with("; function")).unwrap());
    assert_eq!(folder.sic_line("run a.asm").ok(), "1\n2\n");
}
