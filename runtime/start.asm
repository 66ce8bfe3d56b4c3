; Runs a program whose `main` is in Si.

%ifndef LIBC
extern si_main
%endif

section .rodata
sic_start_overflow: db "stack overflow", 0

section .text

; sic_start(): sets the runtime up, runs `main`, and exits with its result.
static sic_start:function (sic_start.end - sic_start)
sic_start:
    sub rsp, 8 + SHADOW_SPACE
    lea rdi, [sic_stack_overflow]
    call sic_os_catch_overflow
    call sic_out_open

    call si_main PLT
    mov edi, eax
    call sic_exit
    frame_gone
.end:
%ifdef WINDOWS
unwind sic_start, 4, RESERVED(8 + SHADOW_SPACE)
%endif

; sic_stack_overflow(): the system calls this, on an alternate stack, when the program's runs out.
static sic_stack_overflow:function (sic_stack_overflow.end - sic_stack_overflow)
sic_stack_overflow:
    lea rdi, [sic_start_overflow]
    jmp strict near sic_fail
.end:
