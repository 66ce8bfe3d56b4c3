//! `sic sim` runs assembly as people write it, and points at what is wrong with it.

mod compilers;

use proptest::prelude::{ProptestConfig, any, prop, prop_assert, proptest};
use proptest::test_runner::RngSeed;
use sic::framework::{Host, Limits, Replay, Sources};
use sic::lang::x86::assembly;
use sic::lang::x86::machine::{Machine, Recorder, Rules};

use crate::support::{Folder, PIPELINES, Ran, repository};

/// In `code`, `/` ends a line.
fn sim(code: &str, options: &str) -> Ran {
    Folder::with("a.s", code.replace(" / ", "\n")).sic_line(&format!("sim a.s {options}"))
}

#[track_caller]
fn gives(code: &str, rax: i64) {
    assert_eq!(sim(code, "").ok(), format!("rax = {rax}\n"), "{code}");
}

fn example(name: &str) -> String {
    std::fs::read_to_string(repository("book/examples").join(name)).unwrap()
}

#[test]
fn x86lite_runs_in_the_spellings_that_people_type() {
    gives(
        "main: mov $5, %rax / salq $2, %rax / movq $1, %rcx / shr %cl, %rax / shlq %rcx, %rax / ret",
        20,
    );
    gives("main: movq $-256, %rax / cmpq $0, %rax / setl %al / retq", -255);
    gives("main: MOVQ $0x10, %RAX; incq %rax ; add one to it / ret // done", 17);
    gives(
        "main: movq $f, %rbx / call *%rbx / leaq g(%rip), %rbx / jmp *%rbx / f: incq %rax / g: incq %rax / ret",
        3,
    );
    gives(
        ".data / a: .quad 1, 2, b / b: .quad -7 / .text / main: movq $2, %rcx / movq a(,%rcx,8), %rax / movq (%rax), %rax / addq a+8(%rip), %rax / ret",
        -5,
    );
    gives(
        ".global go / s: .string \"a#\\n\" / go: leaq s(%rip), %r08 / movzbq 2(%r8), %rax / ret",
        10,
    );
    gives(
        "main: pushq $1 / pushq $2 / movq (%rsp), 8(%rsp) / popq %rax / popq %rax / addq $4294967296, %rax / ret",
        4294967298,
    );
    gives(
        "main: movq $3, -8(%rsp) / xorq %rcx, %rcx / jz next / ud2 / next: movq -8(%rsp), %rax / ret",
        3,
    );
    gives("main: pushq $on / ret / on: movl $-1, %eax / cltq / ret", -1);
}

#[test]
fn x86lite_calls_the_library_in_the_spellings_of_linux_and_macos() {
    let calls = ["callq NAME", "call NAME@PLT", "callq _NAME", "call *NAME@GOTPCREL(%rip)"];
    for call in calls.into_iter().chain(["movq $NAME, %r11 / callq *%r11"]) {
        let [malloc, puts, printf] =
            ["malloc", "puts", "printf"].map(|it| call.replace("NAME", it));
        let code = format!(
            r#".data / s: .asciz "%s %ld\n" / .text / main: pushq %rbx / movq $8, %rdi / {malloc}
            movq %rax, %rbx / movq $0x6968, (%rbx) / movq %rbx, %rdi / {puts} / leaq s(%rip), %rdi
            movq %rbx, %rsi / movq $-7, %rdx / xorl %eax, %eax / {printf} / popq %rbx / retq"#
        );
        assert_eq!(sim(&code, "").ok(), "hi\nhi -7\nrax = 6\n", "{call}");
    }
    gives(".data / f: .quad labs / .text / main: movq $-4, %rdi / jmp *f", 4);
    gives("main: callq puts / retq / puts: movq $9, %rax / retq", 9);
    let print = "main: movl $65, %edi / movq stdout(%rip), %rsi / jmp fputc";
    assert_eq!(sim(print, "--check-convention").ok(), "A\nrax = 65\n");
    assert!(sim("main: callq qsort", "").fails(1).contains("`qsort` is not defined"));
}

#[test]
fn x86lite_has_the_memory_of_the_simulators_of_courses() {
    gives("main: movq %rsp, %rax / retq", 0x40fff8);
    gives("main: movq (%rsp), %rax / retq", 0xfdead);
    gives("main: movq $5, %rax / jmp 0xfdead", 5);
    gives("main: pushq $6 / movq 0x40fff0, %rax / popq %rcx / retq", 6);
    gives(".data / a: .quad 1 / .text / main: leaq a, %rax / retq", 0x400010);
    gives(".data / a: .quad 1, 2 / .text / main: movq 0x400018, %rax / retq", 2);
    let store = "main: movq $0x408000, %rdi / movq $-7, (%rdi) / movq 0x408000, %rdi";
    gives(&format!("{store} / jmp labs"), 7);
    let copy = format!("{store} / movq %rdi, %rax / retq");
    for options in ["", "--check-convention", "--trace"] {
        assert!(sim(&copy, options).ok().ends_with("rax = -7\n"), "{options}");
    }
    for address in ["0x3ffff8", "0x40fff9", "0x410000"] {
        let message = sim(&format!("main: movq {address}, %rax / retq"), "").fails(1);
        assert!(message.contains("outside the program's memory"), "{message}");
    }
}

#[test]
fn a_stack_that_outgrows_that_memory_does_not_touch_the_data() {
    let start =
        ".data / a: .quad 7 / .text / main: movq $20000, %rdi / callq f / movq a, %rax / retq";
    gives(&format!("{start} / f: decq %rdi / jz 1f / callq f / 1: retq"), 7);
    // This frame would end just at `a`.
    let code =
        format!("{start} / f: subq $0xffb0, %rsp / movq $0, (%rsp) / addq $0xffb0, %rsp / retq");
    gives(&code, 7);
    assert_eq!(sim(&code, "--trace").ok().matches("callq f").count(), 1);
    gives(".data / .zero 100000 / a: .quad 3 / .text / main: pushq a / popq %rax / retq", 3);
}

#[test]
fn x86lite_reads_the_directives_of_compilers() {
    let load = "main: endbr64 / movq a(%rip), %rax / retq";
    for (data, rax) in [
        (".data / a: .zero 2, 1 / .space 1, 255 / .fill 2, 2, 3 / .skip 1", 0x0300_03ff_0101),
        (".data / a: .value 1 / .2byte 2 / .4byte 3 / .addrsig / .addrsig_sym a", 0x3_0002_0001),
        (".comm b, 1, 1 / .local a / .comm a, 8, 8", 0),
        (".zerofill __DATA,__bss,a,8,3 / .subsections_via_symbols", 0),
        (".set a, b + 8 / .section .rodata / b: .quad 1, 2", 2),
        (".data / a: .pushsection .debug_x / 1: .uleb128 9 / .popsection / .quad 4", 4),
        (".section __TEXT,__literal8 / a: .double -2.5e-1", (-0.25_f64).to_bits() as i64),
        (".data / a: .base64 \"AQID/w==\" / .long 0", 0xff03_0201),
        (".data / a: .quad main - a / .section \".note.GNU-stack\",\"\",@progbits", -24),
        (".comm a, 8 / .section __DWARF,__debug_info / .set n, e - s / s: .long n / e:", 0),
        (".weak absent / .data / a: .quad absent", 0),
    ] {
        gives(&format!("{load} / {data}"), rax);
    }
    gives(
        ".comm a, 8 / main: movq a@GOTPCREL(%rip), %rax / movq $3, (%rax) / movq a, %rax / ret",
        3,
    );
    let constructor = sim("main: ret / .section .init_array / .quad main", "").fails(1);
    assert!(constructor.contains("no constructors"), "{constructor}");
}

#[test]
fn a_fault_in_assembly_that_is_interpreted_is_the_users() {
    for text in ["", "global si_main\nsi_main: ud2"] {
        Folder::with("a.asm", text).sic_line("interp a.asm").fails(1);
    }
}

#[test]
fn a_trace_shows_what_the_stack_holds() {
    let last_stack = |code: &str, options| {
        let trace = sim(&format!("main: {code} / ud2"), &format!("--trace {options}")).stdout;
        let rows = trace.rsplit("+- main").next().unwrap().lines().skip(2);
        let rows = rows.map_while(|row| row.trim().strip_prefix("| "));
        let words = |row: &str| row.split_whitespace().skip(1).collect::<Vec<_>>().join(" ");
        rows.map(words).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(last_stack("pushq $-1 / movl $2, (%rsp)", ""), "-1, 2 <- rsp");
    assert_eq!(last_stack("pushq $5 / popq %rax / subq $8, %rsp", ""), "5 left over <- rsp");
    assert_eq!(last_stack("movq $6, -8(%rsp) / subq $8, %rsp", ""), "6 <- rsp");
    assert_eq!(last_stack("pushq %rbx", "--check-convention"), "? saved rbx <- rsp");
}

#[test]
fn a_numbered_label_is_the_nearest_in_its_direction() {
    gives(
        "main: movq $0b11, %rcx / movq $0, %rax / 1: addq $0x1f, %rax / decq %rcx / jnz 1b / jmp 1f / ud2 / 1: jmp 1f / ud2 / 1: ret",
        93,
    );
    let message = sim("main: / 1: jmp 1f", "").fails(1);
    assert!(message.contains("`1f` finds no label in its direction"), "{message}");
}

#[test]
fn a_long_shift_keeps_the_overflow_flag_as_x86lite_says() {
    gives("main: movq $1, %rbx / shlq $63, %rbx / negq %rbx / shrq $2, %rbx / setl %al / ret", 1);
}

#[test]
fn nasm_runs_with_its_data_and_system_calls() {
    let code = "section .data / text db `hi`, '!' / size equ $ - text / section .text / global _start / _start: / mov eax, 1 / mov edi, 1 / mov rsi, text / mov edx, size / syscall / mov eax, 60 / mov edi, 3 / syscall";
    for options in ["", "--check-convention"] {
        assert_eq!(sim(code, options).ok(), "hi!\nexit status 3\nrax = 60\n");
    }
    gives(
        "main: / .a: add rax, [t + rcx*8] / inc ecx / cmp ecx, 3 / jb .a / ret / t: times 3 dq 0Ah",
        30,
    );
}

#[test]
fn what_sic_emits_keeps_the_convention() {
    let folder = Folder::with(
        "a.si",
        "fn f(n: int): int { out(n); return 84 / n; } fn main(): int { return f(2); }",
    );
    for pipeline in PIPELINES {
        folder.sic_line(&format!("a.si -S --pipeline {pipeline}")).ok();
        assert_eq!(folder.sic_line("sim a.asm --check-convention").ok(), "2\nrax = 42\n");
    }
}

#[test]
fn the_entry_is_a_usual_name_or_else_a_global_or_else_the_start() {
    let code = "f: movq $1, %rax / ret / g: movq $2, %rax / ret";
    gives(code, 1);
    gives(&format!(".globl g / {code}"), 2);
    gives(&format!(".globl g / {code} / program: movq $3, %rax / ret"), 3);
    gives("movq $4, %rax / on: ret", 4);
    assert_eq!(sim(code, "--entry g").ok(), "rax = 2\n");
    assert!(sim(code, "--entry h").fails(1).contains("no instruction is labelled `h`"));
}

#[test]
fn a_file_from_windows_gives_the_same_result() {
    gives(
        &format!("\u{feff}# é\r\n{}", example("factorial.s").replace('\n', "\r\n").trim_end()),
        6,
    );
}

#[test]
fn each_mistake_is_shown_at_its_line() {
    let mistakes = [
        ("movv $1, %rax", "did you mean `mov`?"),
        ("movq $1, %rxx", "no register `%rxx`"),
        ("movq %rax, $1", "the destination comes last"),
        ("movq %eax, %rbx", "sizes do not match"),
        ("movq $1 %rax", "expected a comma"),
        ("addq %rax", "cannot have one operand"),
        ("movq $1, rax", "written `%rax`"),
        ("jmp mian", "did you mean `main`?"),
        ("main: ret", "defined twice"),
        ("movq $99999999999999999999, %rax", "does not fit in 64 bits"),
        (".asciz \"a", "no closing quote"),
        ("movq 8, %rax", "outside the program's memory"),
        ("incq %rax", "runs off the end"),
        ("loop: jmp loop", "still running after 2000000 steps"),
        ("f: callq f", "overflows its stack"),
        ("pushq $3; retq", "no instruction at 0x3"),
    ];
    for (line, words) in mistakes {
        let errors = sim(&format!("main: movq $1, %rbx / {line}"), "--max-steps 2000000").fails(1);
        assert!(
            errors.contains(words) && errors.contains("a.s:2:") && errors.contains('^'),
            "{errors}"
        );
    }
    assert!(sim("# nothing", "").fails(1).contains("no instructions"));
    assert!(Folder::new().sic_line("sim a.s").fails(1).contains("cannot read `a.s`"));
}

#[test]
fn the_convention_is_checked_only_on_request() {
    let code = "main: callq f / retq / f: movq $1, %rbx / movq %rbx, %rax / retq";
    gives(code, 1);
    assert!(sim(code, "--check-convention").fails(1).contains("misaligned"));
}

#[test]
fn a_trace_labels_the_parts_of_each_frame() {
    let callee = "f: pushq %rbp / movq %rsp, %rbp / subq $16, %rsp / movl %edi, -4(%rbp) / movq 16(%rbp), %rax / leave / retq";
    insta::assert_snapshot!(
        sim(
            &format!("main: pushq $7 / movq $5, %rdi / callq f / addq $8, %rsp / retq / {callee}"),
            "--trace"
        )
        .ok()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_damaged_text_makes_the_reader_or_the_machine_panic(
        name in prop::sample::select(vec!["factorial.s", "tail.s", "clobber.asm"]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>()), 1..4),
        rules in prop::sample::select(vec![Rules::Processor, Rules::Convention]),
    ) {
        let text = example(name) + " %rsp rsp ( ) [ ] - * $ : ; é \" ` \\ \n 0 -1 leave times .quad equ";
        let pieces: Vec<&str> = text.split_inclusive([' ', ',', '\n']).filter(|piece| *piece != " ").collect();
        let mut damaged = pieces[..pieces.iter().rposition(|piece| *piece == "%rsp ").unwrap()].to_vec();
        for (place, piece) in edits {
            *place.get_mut(&mut damaged) = pieces[piece.index(pieces.len())];
        }
        let mut sources = Sources::default();
        let source = sources.add("a.s", damaged.concat().as_bytes()).unwrap();
        let (mut input, mut output) = (Replay::new(std::io::empty()), std::io::sink());
        let mut host = Host::new(Limits { steps: 100, ..Limits::default() }, &sources, &mut input, &mut output);
        match assembly::read(&source, None, rules, Default::default()) {
            Ok((program, memory)) => {
                let mut recorder = Recorder::new(Machine::new(&program, memory, &mut host).unwrap());
                prop_assert!((0..=100).any(|_| recorder.step().1.is_some()));
            }
            Err(error) => prop_assert!(error.within(&sources).to_string().starts_with("error")),
        }
    }
}
