; A process with no C library: how it starts and ends, and where its input comes from.

section .text

; The system calls this as a function.
[global _start]
_start:
    jmp strict near sic_start

; sic_os_exit(edi: status)
sic_os_exit:
    system ExitProcess

; sic_os_is_terminal(edi: stream) -> eax
sic_os_is_terminal:
    call sic_os_handle
    push rax
    mov rdi, rax
    mov rsi, rsp
    system GetConsoleMode           ; Only a console has one.
    pop rcx
    test eax, eax
    setnz al
    movzx eax, al
    ret

; sic_os_read(rdi: buffer, rsi: its size) -> rax: how many bytes came; 0 at the end, or on an error.
sic_os_read:
    push rdi
    push rsi
    mov edi, STDIN
    call sic_os_handle
    mov rdi, rax
    pop rdx
    pop rsi
    push 0                          ; the count that was read
    mov rcx, rsp
    xor r8d, r8d
    system ReadFile
    pop rax
    ret
