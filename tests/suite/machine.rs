//! The x86 machine stops at each kind of mistake, and at nothing that is right.

mod encodings;
mod processor;
mod recordings;
mod stages;

use sic::framework::{Ending, Host, Limits, Replay, Resource, Sources};
use sic::lang::x86::assembly;

use crate::support::{Folder, PIPELINES};

/// Runs a file of NASM on the machine.
fn run(text: &str) -> (Ending, String) {
    let (sources, mut input, mut output) =
        (Sources::default(), Replay::new(std::io::empty()), Vec::new());
    let limits = Limits { steps: 1_000_000, ..Limits::default() };
    let ending =
        assembly::interpret(text, &mut Host::new(limits, &sources, &mut input, &mut output));
    (ending, String::from_utf8(output).unwrap())
}

/// A file whose `si_main` starts with `code`, in which `/` ends a line.
fn file(code: &str) -> String {
    format!(
        "default rel\nextern sic_out_int\nglobal si_main\nsi_main:\n{}\n",
        code.replace(" / ", "\n")
    )
}

#[track_caller]
fn faults(code: &str, instruction: &str, words: &str) {
    let (Ending::Fault(fault), _) = run(&file(code)) else {
        panic!("{code}: {}", run(&file(code)).0)
    };
    let diagnostic = format!("{:?}", fault.diagnostic(""));
    assert!(
        diagnostic.contains(words) && diagnostic.contains(&format!("at `{instruction}`")),
        "{diagnostic}"
    );
}

#[track_caller]
fn exits(code: &str, status: u8) {
    let (ending, _) = run(&file(code));
    assert!(matches!(ending, Ending::Exit(actual) if actual == status), "{code}: {ending}");
}

#[test]
fn each_breach_of_the_convention_is_blamed_on_its_instruction() {
    faults("call f / ret / f: ret", "call f", "misaligned");
    faults("mov ebx, 3 / mov eax, 0 / ret", "ret", "rbx is callee-saved");
    faults(
        "push rbx / push r12 / pop rbx / pop r12 / mov eax, 0 / ret",
        "ret",
        "rbx is callee-saved",
    );
    faults("push rax / mov eax, 0 / ret", "ret", "8 bytes below the return address");
    faults("mov qword [rsp], 0 / ret", "mov qword [rsp], 0", "overwrites a return address");
    faults("pop rax / push 0 / ret", "ret", "return address has been overwritten");
    faults("mov qword [rsp-8], 0 / ret", "mov qword [rsp-8], 0", "below rsp");
    faults("push 1 / call f / f: mov eax, [rsp+24]", "mov eax, [rsp+24]", "outside the frame");
    faults("push 1 / mov edi, 1 / jmp sic_out_int", "jmp sic_out_int", "misaligned");
}

#[test]
fn a_vector_must_be_aligned_and_does_not_outlive_a_call() {
    let zero = "sub rsp, 40 / pxor xmm1, xmm1";
    faults(&format!("{zero} / movaps [rsp+8], xmm1"), "movaps [rsp+8], xmm1", "multiple of 16");
    faults(&format!("{zero} / paddd xmm1, [rsp+8]"), "paddd xmm1, [rsp+8]", "multiple of 16");
    let high_half = "punpckhqdq xmm1, xmm1 / movq rax, xmm1 / add rsp, 40 / ret";
    exits(&format!("{zero} / movups [rsp+3], xmm1 / {high_half}"), 0);
    faults(
        &format!("{zero} / mov edi, 1 / call sic_out_int / {high_half}"),
        "punpckhqdq xmm1, xmm1",
        "xmm1 is caller-saved",
    );
}

#[test]
fn an_undefined_value_is_blamed_on_the_instruction_that_first_read_it() {
    let after_call = "push 1 / mov ecx, 5 / mov edi, 1 / call sic_out_int / pop rdx";
    faults(
        &format!("{after_call} / mov eax, ecx / ret"),
        "mov eax, ecx",
        "after `call sic_out_int`",
    );
    faults(
        &format!("{after_call} / jz si_main"),
        "jz si_main",
        "flag is read that `call sic_out_int`",
    );
    faults("mov eax, 1 / add eax, esi / ret", "add eax, esi", "rsi is uninitialised");
    faults("mov eax, 1 / add eax, ebx / ret", "add eax, ebx", "the caller's value");
    faults("push 1 / call sic_out_int", "call sic_out_int", "as argument 1");
    faults("push 1 / pop rax / sub rsp, 8 / pop rax / ret", "pop rax", "uninitialised slot");
    faults("mov al, 1 / cmp eax, 1 / sete al / ret", "cmp eax, 1", "rax is uninitialised");
    faults("mov eax, 1 / mov ecx, 1 / idiv ecx", "idiv ecx", "upper half of a dividend");
    faults("mov [x], rsi / mov eax, [x] / ret / section .bss / x: resq 1", "mov [x], rsi", "rsi");
}

#[test]
fn a_flag_that_the_processor_leaves_undefined_cannot_be_read() {
    let cases = [
        ("imul eax, eax", "z"),
        ("imul eax, eax", "s"),
        ("shl eax, 2", "o"),
        ("shl al, 9", "c"),
        ("div eax", "c"),
    ];
    for (instruction, flag) in cases {
        let code = format!("mov eax, 3 / xor edx, edx / {instruction} / set{flag} al / ret");
        faults(&code, &format!("set{flag} al"), &format!("`{instruction}` has left undefined"));
    }
}

#[test]
fn what_the_processor_refuses_is_a_fault() {
    faults("xor eax, eax / cdq / idiv eax", "idiv eax", "divisor is zero");
    faults("mov eax, 0x80000000 / cdq / mov ecx, -1 / idiv ecx", "idiv ecx", "does not fit");
    faults("xor eax, eax / mov eax, [rax]", "mov eax, [rax]", "outside the program's memory");
    faults("mov byte [x], 1 / section .rodata / x: db 0", "mov byte [x], 1", "read-only");
    faults("mov eax, 1 / jmp rax", "jmp rax", "no instruction at 0x1");
    faults("mov eax, 1", "mov eax, 1", "runs off the end");
}

#[test]
fn code_that_only_carries_undefined_bits_along_is_right() {
    exits(
        "push rax / call f / pop rcx / ret / f: push rbx / mov ebx, 7 / mov eax, ebx / pop rbx / ret",
        7,
    );
    exits("mov ecx, 1 / cmp ecx, 1 / sete al / and eax, 1 / add eax, eax / jz si_main / ret", 2);
    exits("sub rsp, 8 / mov dword [rsp], 4 / pop rax / add rax, rax / lea rax, [rax+1] / ret", 9);
    exits("sub eax, eax / xor esi, esi / or edx, -1 / add eax, edx / ret", 255);
    exits(
        "mov [x], rbx / mov ebx, 3 / mov eax, ebx / mov rbx, [x] / ret / section .bss / x: resq 1",
        3,
    );
}

#[test]
fn a_callee_reaches_its_callers_frame_through_a_pointer() {
    let callees = "f: push rbp / mov rbp, rdi / call g / inc dword [rbp] / pop rbp / ret / g: inc dword [rdi] / ret";
    exits(&format!("push 1 / mov rdi, rsp / call f / pop rax / ret / {callees}"), 3);
}

#[test]
fn a_run_is_bounded() {
    assert!(matches!(run(&file("jmp si_main")).0, Ending::Exhausted(Resource::Steps)));
    assert!(matches!(
        run(&file("sub rsp, 4088 / call si_main")).0,
        Ending::Exhausted(Resource::Stack)
    ));
}

#[test]
fn text_that_nasm_or_ld_would_refuse_is_a_fault() {
    faults("ret / rax: ret", "rax: ret", "write `$rax`");
    faults("call sic_fail", "call sic_fail", "add `extern sic_fail`");
    faults("f: nop / f: ret", "f: ret", "defined twice");
    faults("f: jmp .a / g: / .a: ret", "f: jmp .a", "`f.a` is not defined");
    faults("call si_main wrt ..plt", "call si_main wrt ..plt", "another file");
    faults("global _start / _start: ret", "global _start", "the runtime's");
    assert!(run("si_main:\nret").0.to_string().contains("`global si_main`"));
}

#[test]
fn text_beyond_the_machine_is_refused_before_it_runs() {
    let lines = [
        "cpuid",
        "rep ret",
        "%define rax rbx",
        "db 0x90",
        "syscall",
        "extern puts / call puts",
        "section: ret",
        "mov eax, $ - si_main",
        "call xmm0",
        "section .data / ret",
    ];
    for line in lines {
        let (ending, output) =
            run(&file(&format!("push 0 / mov edi, 1 / call sic_out_int / {line}")));
        assert!(matches!(ending, Ending::Unsupported(_)) && output.is_empty(), "{line}: {ending}");
    }
}

#[test]
fn the_counts_fall_once_values_are_in_registers() {
    let source =
        "fn main(): int { let i: int = 0; while (i < 100) { out(i); i = i + 1; } return 0; }";
    let folder = Folder::with("a.si", source);
    let reads = |pipeline: &str, pass: &str| -> u64 {
        let ran =
            folder.sic_line(&format!("interp a.si --stats --pipeline {pipeline} --after {pass}"));
        assert_eq!(ran.stdout.lines().count(), 100, "{}", ran.stderr);
        let count = ran.stderr.lines().find_map(|line| line.strip_prefix("memory reads"));
        count.unwrap().trim().parse().unwrap()
    };
    let [naive, default] = PIPELINES;
    assert_eq!(reads(naive, "lower-calls"), reads(naive, "assign-slots"));
    assert_eq!(reads(default, "allocate-registers"), reads(default, "emit-nasm"));
    assert!(reads(default, "allocate-registers") + 300 <= reads(default, "lower-calls"));
}
