//! What a C compiler writes does in `sic sim` what it does on the processor.

use std::fmt::Write;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::{Folder, repository};

/// Runs `a.s` in both ways, and gives what the processor and the machine printed.
fn outputs(folder: &Folder, compiler: &str) -> [String; 2] {
    folder.shell(&format!("{compiler} -no-pie a.s -o a -lm")).ok();
    let native = folder.run("a");
    let simulated = folder.sic_line("sim a.s").ok();
    let (printed, rax) = simulated.rsplit_once("rax = ").unwrap();
    assert_eq!(native.status, Some(i32::from(rax.trim().parse::<i64>().unwrap() as u8)));
    [native.stdout, printed.to_owned()]
}

fn assert_runs(compiler: &str, options: &str) {
    let folder = Folder::with("a.c", std::fs::read(repository("tests/suite/sim/tour.c")).unwrap());
    folder.shell(&format!("{compiler} -march=x86-64 -S {options} a.c")).ok();
    let [native, simulated] = outputs(&folder, compiler);
    assert_eq!(native, simulated, "{compiler} {options}");
}

#[test]
fn gccs_assembly_runs() {
    assert_runs("gcc", "-O0 -g -fcf-protection -fstack-protector-all");
    assert_runs("gcc", "-O2 -fPIC -D_FORTIFY_SOURCE=2");
}

#[test]
#[ignore = "it needs clang"]
fn the_assembly_of_gcc_and_clang_runs_under_many_options() {
    for compiler in ["gcc", "clang"] {
        for level in ["-O0", "-O1", "-O2", "-O3", "-Os"] {
            for more in ["", "-g -fPIC -fno-plt", "-fno-pie -fcommon -fcf-protection"] {
                assert_runs(compiler, &format!("{level} {more}"));
            }
        }
    }
}

/// Instructions, with the flags that they define. `?` is any byte, and `N` a count from 1 to 15.
const ON_INTEGERS: &[(&str, &str)] = &[
    ("czsop", "adcq %rcx, %rax; adcl (%rbx), %edx; adcb $?, %ah; sbbq %rcx, %rax; sbbw %cx, %dx"),
    ("czsop", "sbbl %eax, %eax; bswapq %rax; bswap %ecx; cbtw; cwtl; cwtd; popcntq %rcx, %rax"),
    ("czsop", "movzbl %ah, %eax; movb %ch, (%rbx); xorb %dh, %al; rorq %rax; shldq $1, %rcx, %rax"),
    ("czsp", "shldq $N, %rcx, %rax; shrdl $N, %ecx, %eax; shrdq $N, %rdx, (%rbx); rorw $N, %ax"),
    ("cz", "btq %rcx, %rax; btsl %ecx, %eax; btrq $?, %rax; btcl $?, (%rbx)"),
    ("c", "rorl %cl, %eax; shldq %cl, %rdx, %rax; shrdq %rdx, %rax; mulb %cl; imulb %cl; mulw %cx"),
    ("z", "bsfq %rcx, %rax; bsrl %ecx, %eax"),
    ("", "orb $1, %cl\n rep bsfl %ecx, %eax; orb $1, %cl\n movzbl %al, %eax\n divb %cl"),
    (
        "",
        "movl $2, %ecx\n rep stosq; movl $3, %ecx\n rep stosl; movl $1, %ecx\n rep movsq; movsw; stosb",
    ),
];

/// Each runs with a register for its source, and with memory.
const ON_VECTORS: &str = "pshufd $?,; pshuflw $?,; pshufhw $?,; shufps $?,; shufpd $?,; punpcklbw; \
    punpckhbw; punpcklwd; punpckhwd; punpckldq; punpckhdq; unpcklps; unpckhps; unpcklpd; unpckhpd; \
    packsswb; packuswb; packssdw; pmulhw; pmulhuw; pavgb; pavgw; psadbw; paddsb; paddusw; psubsw; \
    psubusb; cvtdq2ps; cvtdq2pd; cvttps2dq; cvttpd2dq; cvtps2pd; cvtpd2ps; sqrtps; sqrtpd; orps; \
    andnpd; cmpeqsd; cmpltss; cmplesd; cmpunordps; cmpneqpd; cmpnltsd; cmpnleps; cmpordss; cmpps $1,; \
    movq; movsd; addsd";

const OTHERS: &str = "pslldq $N, %xmm0; psrldq $N, %xmm0; psrad $N, %xmm0; psllq $?, %xmm0; \
    movlhps %xmm1, %xmm0; movhlps %xmm1, %xmm0; movhps (%rbx), %xmm0; movlpd (%rbx), %xmm0; \
    movhpd %xmm0, (%rbx); movlps %xmm0, (%rbx); pextrw $?, %xmm0, %eax; pinsrw $?, %eax, %xmm0; \
    pinsrw $?, (%rbx), %xmm0; pmovmskb %xmm0, %eax; movmskps %xmm0, %eax; movmskpd %xmm0, %eax; \
    movd %xmm0, %rax; movq %rax, %xmm0; movd (%rbx), %xmm0; movq %xmm0, (%rbx); \
    cvtsi2sdl (%rbx), %xmm0; cvtsi2ssq (%rbx), %xmm0; cvtsi2sdq %rax, %xmm0; cvttsd2siq %xmm0, %rax";

/// `load` takes the state from `rbx`, and `report` prints it on a line.
const HARNESS: &str = r#"
load: movq 16(%rbx), %rax; movq 24(%rbx), %rcx; movq 32(%rbx), %rdx
    movaps 16(%rbx), %xmm0; movaps 32(%rbx), %xmm1; movq %rbx, %rdi; leaq 32(%rbx), %rsi
    cmpq %rax, (%rbx); ret
report: pushq 48(%rbx); pushq 8(%rbx); pushq (%rbx); subq $16, %rsp; movups %xmm0, (%rsp)
    movq %rax, %rsi; subq %rbx, %rdi; movq %rdi, %r8; xorl %r9d, %r9d
    leaq format(%rip), %rdi; xorl %eax, %eax; call printf; addq $40, %rsp; ret
.data
format: .asciz "%lx %lx %lx %lx %lx %lx %lx %lx %lx %lx\n"
.section .note.GNU-stack,"",@progbits
"#;

#[test]
fn the_instructions_of_compilers_give_the_results_and_flags_of_the_processor() {
    let mut cases: Vec<(&str, String)> = Vec::new();
    for (flags, list) in ON_INTEGERS.iter().chain(&[("czsop", OTHERS)]) {
        cases.extend(list.split("; ").map(|code| (*flags, code.to_owned())));
    }
    for start in ON_VECTORS.split("; ") {
        cases.extend(["%xmm1", "(%rbx)"].map(|source| ("", format!("{start} {source}, %xmm0"))));
    }
    let cases: Vec<_> = cases.iter().flat_map(|case| [case; 6]).collect();

    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut text = ".globl main\nmain: pushq %rbx\n".to_owned();
    for (number, (flags, code)) in cases.iter().enumerate() {
        let edges = [0, 1, u64::MAX, 1 << 63, u64::MAX >> 1, 0x8000_7fff_0080_007f];
        let word = |_| *edges.get(rng.next_u32() as usize % 14).unwrap_or(&rng.next_u64());
        let words = [0; 6].map(word).map(|word| word.to_string()).join(", ");
        let code = code.replace('?', &(rng.next_u32() as u8).to_string());
        let code = code.replace('N', &(1 + rng.next_u32() % 15).to_string());
        writeln!(text, ".data\n.balign 16\ns{number}: .quad {words}, 0\n.text").unwrap();
        writeln!(text, "leaq s{number}(%rip), %rbx\ncall load\n{code}").unwrap();
        for (offset, flag) in (48..).zip(flags.chars()) {
            writeln!(text, "set{flag} {offset}(%rbx)").unwrap();
        }
        text += "call report\n";
    }
    let folder = Folder::with("a.s", text + "popq %rbx\nxorl %eax, %eax\nret" + HARNESS);
    let [native, simulated] = outputs(&folder, "gcc");
    assert_eq!([&native, &simulated].map(|output| output.lines().count()), [cases.len(); 2]);
    for ((_, code), (native, simulated)) in cases.iter().zip(native.lines().zip(simulated.lines()))
    {
        assert_eq!(native, simulated, "{code}");
    }
}
