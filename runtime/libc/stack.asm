; Where the stack starts, in a process that the C library started.
;
; No code of the runtime need run before `main` to find that. The kernel leaves some random bytes
; above the first frame, and C remembers their address.

extern getauxval

%define AT_RANDOM 25

section .rodata
sic_os_other_thread: db "only the main thread may allocate", 0

section .text

; sic_os_stack_base() -> rax: an address above every frame of the program.
static sic_os_stack_base:function (sic_os_stack_base.end - sic_os_stack_base)
sic_os_stack_base:
    mov eax, SYS_GETPID
    syscall
    mov edx, eax
    mov eax, SYS_GETTID
    syscall
    lea rdi, [sic_os_other_thread]
    cmp eax, edx
    jne strict near sic_fail

    mov edi, AT_RANDOM
    libc getauxval
    ret
.end:
