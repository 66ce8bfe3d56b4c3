; Notices a stack overflow, at no cost to the program: it is a fault at the end of the stack.

%define RLIMIT_STACK 3
%define RLIM_INFINITY -1
%define SIGSEGV 11
%define SEGV_MAPERR 1
%define SA_SIGINFO 0x00000004
%define SA_RESTORER 0x04000000
%define SA_ONSTACK 0x08000000
%define SA_RESETHAND 0x80000000

; Offsets in the `siginfo_t` and the `ucontext_t` that a signal handler is given.
%define SIGINFO_CODE 8
%define SIGINFO_ADDRESS 16
%define UCONTEXT_RSP 160

%define SPARE_STACK_SIZE (64 << 10)
%define UNLIMITED_STACK_SIZE (512 << 20)
%define LARGEST_FRAME (1 << 30)     ; One frame may reach this far past the end of the stack.

section .bss
alignb 16
sic_os_spare_stack: resb SPARE_STACK_SIZE
sic_os_stack_top:   resq 1
sic_os_stack_limit: resq 2          ; struct rlimit: the soft limit, then the hard one
sic_os_on_overflow: resq 1

section .text

; sic_os_catch_overflow(rdi: function): has that function called, on an alternate signal stack, when
; the stack overflows. It must not return.
static sic_os_catch_overflow:function (sic_os_catch_overflow.end - sic_os_catch_overflow)
sic_os_catch_overflow:
    mov [sic_os_on_overflow], rdi
    mov [sic_os_stack_top], rsp

    ; With no limit, endless recursion would take all of the machine's memory.
    mov edi, RLIMIT_STACK
    lea rsi, [sic_os_stack_limit]
    mov eax, SYS_GETRLIMIT
    syscall
    cmp qword [rsi], RLIM_INFINITY
    jne short .limited
    mov qword [rsi], UNLIMITED_STACK_SIZE
    mov eax, SYS_SETRLIMIT
    syscall
.limited:

    sub rsp, 32
    lea rax, [sic_os_spare_stack]
    mov [rsp], rax                  ; stack_t: start, flags, size
    mov qword [rsp + 8], 0
    mov qword [rsp + 16], SPARE_STACK_SIZE
    mov rdi, rsp
    xor esi, esi
    mov eax, SYS_SIGALTSTACK
    syscall

    lea rax, [sic_os_fault]
    mov [rsp], rax                  ; struct sigaction: handler, flags, restorer, mask
    mov eax, SA_SIGINFO | SA_RESTORER | SA_ONSTACK | SA_RESETHAND
    mov [rsp + 8], rax
    lea rax, [sic_os_fault.resume]
    mov [rsp + 16], rax
    mov qword [rsp + 24], 0
    mov edi, SIGSEGV
    mov rsi, rsp
    xor edx, edx
    mov r10d, 8                     ; the size of the mask
    mov eax, SYS_RT_SIGACTION
    syscall
    add rsp, 32
    ret
.end:

; The handler of SIGSEGV (edi: signal, rsi: siginfo_t, rdx: ucontext_t).
;
; An overflow touches an unmapped address in the newest frame, where the stack ends. Any other
; fault is a bug in a pass or in linked code, and must look like one.
static sic_os_fault:function (sic_os_fault.end - sic_os_fault)
sic_os_fault:
    cmp dword [rsi + SIGINFO_CODE], SEGV_MAPERR
    jne short .other
    mov rcx, [rsi + SIGINFO_ADDRESS]
    lea rax, [rcx + RED_ZONE]
    cmp rax, [rdx + UCONTEXT_RSP]
    jb short .other
    mov rax, [sic_os_stack_top]
    sub rax, rcx                    ; the depth of the address
    jb short .other
    sub rax, [sic_os_stack_limit]
    jb short .overflow
    cmp rax, LARGEST_FRAME
    ja short .other
.overflow:
    jmp [sic_os_on_overflow]

.other:
    ; The default action is back in force. The signal waits until this handler has returned, and
    ; then ends the program at the place of the fault.
    mov eax, SYS_GETPID
    syscall
    mov edi, eax
    mov esi, SIGSEGV
    mov eax, SYS_KILL
    syscall
    ret
.resume:
    mov eax, SYS_RT_SIGRETURN
    syscall
.end:
