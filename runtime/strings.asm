; Makes strings. A string never changes, so each of these allocates a new one and fills it.
;
; The collector may run meanwhile. It finds the operands on the stack, or in callee-saved registers.

%define LONGEST_STRING 0x7fffffff

section .text

; sic_str_concat(rdi: string, rsi: string) -> rax
global sic_str_concat:function (sic_str_concat.end - sic_str_concat)
sic_str_concat:
    push rbx
    push rsi
    push rdi
    mov edi, [rdi]
    add edi, [rsi]                  ; Two lengths of 31 bits fit in 32.
    call sic_str_new
    mov rbx, rax
    add rax, ELEMENTS
%rep 2
    mov rdi, rax
    pop rsi
    mov edx, [rsi]
    add rsi, ELEMENTS
    call sic_copy
%endrep
    mov rax, rbx
    pop rbx
    ret
.end:

; sic_bytes_to_str(rdi: array of bytes) -> rax
global sic_bytes_to_str:function (sic_bytes_to_str.end - sic_bytes_to_str)
sic_bytes_to_str:
    mov esi, [rdi]
    add rdi, ELEMENTS
    jmp short sic_str_of
.end:

; sic_long_to_str(rdi: value) -> rax
global sic_long_to_str:function (sic_long_to_str.end - sic_long_to_str)
sic_long_to_str:
    sub rsp, DECIMAL_ROOM
    lea rsi, [rsp + DECIMAL_ROOM]
    call sic_decimal
    mov rdi, rax
    lea rsi, [rsp + DECIMAL_ROOM]
    sub rsi, rax
    call sic_str_of
    add rsp, DECIMAL_ROOM
    ret
.end:

; sic_str_of(rdi: bytes, rsi: count) -> rax: a string of them.
static sic_str_of:function (sic_str_of.end - sic_str_of)
sic_str_of:
    push rdi
    mov rdi, rsi
    call sic_str_new
    pop rsi
    push rax
    lea rdi, [rax + ELEMENTS]
    mov edx, [rax]
    call sic_copy
    pop rax
    ret
.end:

; sic_str_new(rdi: length) -> rax: a string of zeros.
static sic_str_new:function (sic_str_new.end - sic_str_new)
sic_str_new:
    cmp rdi, LONGEST_STRING
    ja strict near sic_out_of_memory
    push rdi
    add rdi, ELEMENTS
    call sic_alloc_plain
    pop qword [rax]
    ret
.end:
