; Calls into Windows, and the one service that every program needs: writing.

%define STD_INPUT_HANDLE -10        ; Those of output and of errors are -11 and -12.
%define STACK_PAGE 4096
%define SYSTEM_STACK (32 << 10)     ; more than a call to kernel32 or to stdio needs
%define MOST_AT_ONCE (1 << 30)      ; Counts of bytes have 32 bits.

; Offsets in the block of the running thread, which gs points at.
%define TEB_STACK_BASE 8
%define TEB_STACK_LIMIT 16

; system FUNCTION calls a function of a DLL, with up to six arguments as System V passes them.
; A seventh and an eighth are 0.
%macro system 1
    extern %1
    lea rax, [%1]
    call sic_os_call
%endmacro

section .text

; sic_os_call(rax: function): moves the arguments, and calls it on an aligned stack.
sic_os_call:
    push rbp
    mov rbp, rsp
    ; If the stack is to overflow, let it be here, and not while the system holds a lock.
    push rax
    mov eax, SYSTEM_STACK
    call sic_os_probe
    pop rax
    and rsp, -16
    sub rsp, SHADOW_SPACE + 32
    mov [rsp + SHADOW_SPACE], r8
    mov [rsp + SHADOW_SPACE + 8], r9
    mov qword [rsp + SHADOW_SPACE + 16], 0
    mov qword [rsp + SHADOW_SPACE + 24], 0
    mov r9, rcx
    mov r8, rdx
    mov rdx, rsi
    mov rcx, rdi
    call rax
    leave
    ret

; sic_os_probe(rax: bytes): touches each page of that many bytes below the caller's rsp, from the
; top, since the stack grows only through its guard page. It preserves every register but r10 and
; r11.
%ifndef LIBC
[global ___chkstk_ms]               ; With the C library comes MinGW's own.
___chkstk_ms:
%endif
sic_os_probe:
    lea r10, [rsp + 8]
    mov r11, r10
    sub r11, rax                    ; the lowest address
.page:
    sub r10, STACK_PAGE
    cmp r10, r11
    cmovb r10, r11
    test [r10], al
    cmp r10, r11
    ja short .page
    ret

; sic_os_handle(edi: stream) -> rax
sic_os_handle:
    neg edi
    add edi, STD_INPUT_HANDLE
    system GetStdHandle
    ret

; sic_os_write(edi: stream, rsi: bytes, rdx: count) -> eax: whether all of them were written.
;
; Every iteration needs as much stack as the first, so a stack overflow cannot happen when only some
; of the bytes are written.
sic_os_write:
    push rbx
    push r12
    push r13
    push rax                        ; room for the count that was written
    mov r12, rsi                    ; the next byte
    mov r13, rdx                    ; how many are left
    call sic_os_handle
    mov rbx, rax
.rest:
    mov eax, 1
    test r13, r13
    jz short .done
    mov rdi, rbx
    mov rsi, r12
    mov edx, MOST_AT_ONCE
    cmp rdx, r13
    cmova rdx, r13
    mov rcx, rsp
    xor r8d, r8d
    system WriteFile
    test eax, eax
    jz short .done
    mov eax, [rsp]
    add r12, rax
    sub r13, rax
    test eax, eax
    jnz short .rest
.done:
    pop rcx
    pop r13
    pop r12
    pop rbx
    ret
