//! Very deep nests of loops and very large frames cost no more than they must.

use crate::memory::measure_command;
use crate::support::{DIRECT_PIPELINES, Folder, PIPELINES, ran};

/// Each loop runs once if there is no argument, and has a counter that is live in all within it.
fn nest(depth: usize) -> String {
    let heads =
        (0..depth).map(|n| format!("for (long i{n} = 0; i{n} < count; i{n}++) {{ sum++;\n"));
    let (heads, ends) = (heads.collect::<String>(), "}".repeat(depth));
    format!("int main(int count, char **words) {{ int sum = 0; {heads}{ends} return sum % 256; }}")
}

#[test]
fn the_back_end_takes_little_memory_for_a_deep_nest_of_loops() {
    const DEPTH: usize = 1500;
    let folder = Folder::with("a.c", nest(DEPTH));
    let peak = |pipeline: &str| {
        let sic = env!("CARGO_BIN_EXE_sic");
        let (_, peak) = measure_command(&folder, &format!("'{sic}' a.c --pipeline {pipeline}"));
        assert_eq!(folder.run("a").status, Some(DEPTH as i32 % 256), "{pipeline}");
        peak
    };
    // `quick.ron` does not ask where variables are live.
    let (plain, optimising) = (peak("quick.ron"), peak("direct.ron"));
    assert!(optimising < plain + 50, "it took {optimising} MB, against {plain} MB");
}

#[test]
fn threading_a_long_chain_of_tests_makes_few_variables() {
    let highest = |count: usize| {
        let test = |n| {
            format!("if (a[{n}]) f = 1; else f = 0; if (a[{n} + 1] > x) g(1); if (f) g({n});\n")
        };
        let tests: String = (0..count).map(test).collect();
        let source = format!("int g(int); int h(int *a, int x) {{ int f; {tests} return f; }}");
        let line = "a.c -c --dump-after thread-jumps:1 --stop-after thread-jumps";
        let dump = Folder::with("a.c", source).sic_line(line).ok();
        // A variable's number follows its dot, and also counts the variables that were pruned.
        let numbers = dump.split(|it: char| !it.is_alphanumeric() && it != '.');
        numbers.filter_map(|word| word.split_once('.')?.1.parse::<usize>().ok()).max().unwrap()
    };
    let (short, long) = (highest(100), highest(400));
    assert!(long < short * 5, "{short} variables grew to {long}");
}

#[test]
fn the_code_that_clears_references_in_a_deep_nest_grows_with_the_depth() {
    let bytes = |depth: usize| {
        let head = |n| format!("let a{n} = new [int](1); for (i in 0..1) {{ sum += len(a{n});\n");
        let (heads, ends) = ((0..depth).map(head).collect::<String>(), "}".repeat(depth));
        let source = format!("fn main(): int {{ let sum = 0; {heads}{ends} out(sum); return 0; }}");
        let folder = Folder::with("a.si", source);
        folder.sic_line("--pipeline quick.ron a.si").ok();
        assert_eq!(folder.run("a").ok(), format!("{depth}\n"));
        folder.read("a").len()
    };
    let (shallow, deep) = (bytes(500), bytes(1000));
    assert!(deep < shallow * 5 / 2, "{shallow} bytes grew to {deep}");
}

/// It sums three bytes of a frame of that size, in a function that also has a way out with no frame.
fn with_frame(bytes: usize) -> String {
    format!(
        "int large(int n) {{
            if (n == 0) return 0;
            volatile char bytes[{bytes}];
            bytes[0] = 1; bytes[{bytes} / 2] = 2; bytes[{bytes} - 1] = n;
            return bytes[0] + bytes[{bytes} / 2] + bytes[{bytes} - 1];
        }}
        int (*volatile unknown)(int) = large;
        int main(void) {{ return unknown(0) + unknown(4); }}"
    )
}

#[test]
fn a_frame_of_60_mb_takes_little_code() {
    let folder = Folder::with("a.c", with_frame(60_000_000));
    for pipeline in PIPELINES.into_iter().chain(DIRECT_PIPELINES) {
        folder.sic_line(&format!("--verify --pipeline {pipeline} -c a.c")).ok();
        assert!(folder.read("a.o").len() < 3000, "{pipeline}");
        folder.sic_line("a.o").ok();
        assert_eq!(folder.shell("ulimit -s 70000 && ./a"), ran(7, "", ""), "{pipeline}");
    }
    crate::windows::sic(&folder, "--verify -c a.c -o a.obj").ok();
    assert!(folder.read("a.obj").len() < 3000);
}

#[test]
fn the_loop_of_probes_runs_on_the_machine() {
    let folder = Folder::with("a.c", with_frame(100_000));
    for pipeline in PIPELINES {
        folder.sic_line(&format!("--check --pipeline {pipeline} -S a.c")).ok();
        assert!(folder.text("a.asm").contains("cmp rsp, r11"));
        assert_eq!(folder.sic_line("interp a.asm"), ran(7, "", ""), "{pipeline}");
    }
}

#[test]
fn the_loop_of_probes_does_not_leap_over_the_guard_page() {
    let source = "extern fn large(n: int): int; fn main(): int { out(1); return large(4); }";
    let folder = Folder::with("a.si", source);
    folder.write("large.c", with_frame(60_000_000).replace("main", "unused"));
    folder.sic_line("-c large.c").ok();
    folder.sic_line("a.si large.o").ok();
    let overflow = ran(101, "1\n", "runtime error: stack overflow\n");
    assert_eq!(folder.shell("ulimit -s 8192 && ./a"), overflow);
}
