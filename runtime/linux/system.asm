; The system calls of Linux, and the one that every program needs: writing.
;
; A system call takes its number in rax and its arguments in rdi, rsi, rdx and r10. It clobbers rcx
; and r11, and leaves a result or a negated error number in rax.

%define SYS_READ 0
%define SYS_WRITE 1
%define SYS_OPEN 2
%define SYS_CLOSE 3
%define SYS_POLL 7
%define SYS_MMAP 9
%define SYS_RT_SIGACTION 13
%define SYS_RT_SIGRETURN 15
%define SYS_IOCTL 16
%define SYS_ACCESS 21
%define SYS_MADVISE 28
%define SYS_GETPID 39
%define SYS_KILL 62
%define SYS_GETRLIMIT 97
%define SYS_SYSINFO 99
%define SYS_SIGALTSTACK 131
%define SYS_SETRLIMIT 160
%define SYS_GETTID 186
%define SYS_EXIT_GROUP 231
%define SYS_OPENAT 257

%define EINTR 4
%define EAGAIN 11
%define POLLIN 1
%define POLLOUT 4
%define RED_ZONE 128                ; A function may use this much below rsp.

section .bss
alignb 8
sic_os_poll_entry: resq 1           ; struct pollfd
sic_os_argv:       resq 1           ; C's `argv`

section .text

; sic_os_write(edi: stream, rsi: bytes, rdx: count) -> eax: whether all of them were written.
;
; It uses no stack, so an overflow cannot strike when only some are written.
static sic_os_write:function (sic_os_write.end - sic_os_write)
sic_os_write:
    mov r8d, edi
    mov r9, rsi                     ; the next byte
    lea r10, [rsi + rdx]            ; the end
.rest:
    mov rdx, r10
    sub rdx, r9
    jz short .done
    mov edi, r8d
    mov rsi, r9
    mov eax, SYS_WRITE
    syscall
    test rax, rax
    jle short .nothing_written
    add r9, rax
    jmp short .rest

.nothing_written:
    cmp rax, -EINTR
    je short .rest
    cmp rax, -EAGAIN
    jne short .failed

    ; The stream is non-blocking and full. Sleep until it has room, or its reader has gone.
    lea rdi, [sic_os_poll_entry]
    mov [rdi], r8d
    mov dword [rdi + 4], POLLOUT
    mov esi, 1
    mov edx, -1                     ; no time limit
    mov eax, SYS_POLL
    syscall
    test rax, rax
    jns short .rest
    cmp rax, -EINTR
    je short .rest
.failed:
    xor eax, eax
    ret
.done:
    mov eax, 1
    ret
.end:
