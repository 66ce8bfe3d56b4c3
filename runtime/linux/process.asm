; A process with no C library: how it starts and ends, and where its output goes.

%define TCGETS 0x5401

section .text

; The kernel starts a program here, with rsp a multiple of 16. It points at the number of
; arguments, and their addresses follow.
global _start:function (_start.end - _start)
_start:
    frame_first
    xor ebp, ebp                    ; A debugger's backtrace ends at this frame.
    lea rax, [rsp + 8]
    mov [sic_os_argv], rax
    call sic_start
    frame_gone
.end:

; sic_os_exit(edi: status)
static sic_os_exit:function (sic_os_exit.end - sic_os_exit)
sic_os_exit:
    mov eax, SYS_EXIT_GROUP
    syscall
.end:

; sic_os_is_terminal(edi: stream) -> eax
static sic_os_is_terminal:function (sic_os_is_terminal.end - sic_os_is_terminal)
sic_os_is_terminal:
    mov esi, TCGETS                 ; Only a terminal has these settings to read.
    lea rdx, [rsp - RED_ZONE]
    mov eax, SYS_IOCTL
    syscall
    test rax, rax
    setz al
    movzx eax, al
    ret
.end:
