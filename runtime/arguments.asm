; Gives a program its arguments, as an array of strings.

section .text

; sic_arguments() -> rax
global sic_arguments:function (sic_arguments.end - sic_arguments)
sic_arguments:
    push rbx
    push r12
    push r13
    call sic_os_arguments
    mov rbx, rax                    ; C's `argv`, in which the program's name comes first
    xor r12d, r12d                  ; how many follow the name
    test rbx, rbx
    jz short .counted
    cmp qword [rbx], 0
    je short .counted
.count:
    cmp qword [rbx + 8 * r12 + 8], 0
    je short .counted
    inc r12
    jmp short .count
.counted:
    lea rdi, [8 * r12 + ELEMENTS]
    call sic_alloc
    mov r13, rax
    mov [r13], r12d

.argument:
    test r12, r12
    jz short .done
    mov rdi, [rbx + 8 * r12]
    mov rsi, -1
.measure:
    inc rsi
    cmp byte [rdi + rsi], 0
    jne short .measure
    call sic_str_of
    dec r12
    mov [r13 + 8 * r12 + ELEMENTS], rax
    jmp short .argument
.done:
    mov rax, r13
    pop r13
    pop r12
    pop rbx
    ret
.end:
