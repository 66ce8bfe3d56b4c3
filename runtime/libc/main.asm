; The `main` that the C library calls, for a program that starts in Si.
;
; Both symbols are weak, so that one object serves a program that starts in C as well.

extern si_main:weak

section .rodata
sic_main_missing: db "the program has no `main`", 0

section .text

global main:function weak (main.end - main)
main:
    mov [sic_os_argv], rsi
    cmp qword [si_main wrt ..got], 0
    jne strict near sic_start
    lea rdi, [sic_main_missing]
    jmp strict near sic_fail
.end:
