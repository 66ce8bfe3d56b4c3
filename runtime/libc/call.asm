; Calls into the C library.

extern exit

%define LIBC_STACK 4096             ; more than a function of stdio needs

; libc FUNCTION calls that function, with the arguments that are in the registers.
%macro libc 1
    mov rax, [%1 wrt ..got]
    call sic_libc_call
%endmacro

; stream REGISTER, NAME loads `stdin` or `stdout`.
%macro stream 2
    mov %1, [%2 wrt ..got]
    mov %1, [%1]
%endmacro

section .text

; sic_libc_call(rax: function): calls it on an aligned stack.
static sic_libc_call:function (sic_libc_call.end - sic_libc_call)
sic_libc_call:
    push rbp
    mov rbp, rsp
    frame_on_rbp
    ; If the stack is to overflow, let it be here, and not while a stream is half changed.
    sub rsp, LIBC_STACK
    push rax
    mov rsp, rbp
    and rsp, -16
    call rax
    leave
    frame_gone
    ret
.end:

; sic_os_exit(edi: status): lets C run its exit handlers and close its files.
static sic_os_exit:function (sic_os_exit.end - sic_os_exit)
sic_os_exit:
    libc exit
.end:
