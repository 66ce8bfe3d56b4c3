; Puts any number of bytes in the buffer of standard output.

section .text

; sic_print_byte(edi: byte)
global sic_print_byte:function (sic_print_byte.end - sic_print_byte)
sic_print_byte:
    mov rax, [sic_out_length]
    lea rdx, [sic_out_buffer]
    mov [rdx + rax], dil
    inc rax
    mov [sic_out_length], rax
    cmp rax, OUT_CAPACITY - OUT_LINE_ROOM
    ja strict near sic_out_flush
    cmp byte [sic_out_by_line], 0
    jne strict near sic_out_flush
    ret
.end:

; sic_print_bytes(rdi: bytes, rsi: count)
global sic_print_bytes:function (sic_print_bytes.end - sic_print_bytes)
sic_print_bytes:
    ; Nearly always the bytes fit, and nothing is to be sent yet.
    mov rcx, [sic_out_length]
    lea rax, [rcx + rsi]
    cmp rax, OUT_CAPACITY - OUT_LINE_ROOM
    ja short .in_pieces
    cmp byte [sic_out_by_line], 0
    jne short .in_pieces
    mov [sic_out_length], rax
    mov rdx, rsi
    mov rsi, rdi
    lea rdi, [sic_out_buffer]
    add rdi, rcx
    jmp strict near sic_copy

.in_pieces:
    push rbx
    push r12
    mov rbx, rdi                    ; the next byte
    mov r12, rsi                    ; how many are left
.piece:
    mov r8, [sic_out_length]
    mov edx, OUT_CAPACITY
    sub rdx, r8
    cmp rdx, r12
    cmova rdx, r12                  ; as many as fit
    lea rdi, [sic_out_buffer]
    add rdi, r8
    mov rsi, rbx
    add rbx, rdx
    sub r12, rdx
    call sic_copy
    lea rdx, [sic_out_buffer]
    sub rax, rdx
    mov [sic_out_length], rax

    cmp rax, OUT_CAPACITY - OUT_LINE_ROOM
    ja short .send
    cmp byte [sic_out_by_line], 0
    je short .done
.send:
    call sic_out_flush
    test r12, r12
    jnz short .piece
.done:
    pop r12
    pop rbx
    ret
.end:
