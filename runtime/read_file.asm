; Reads a whole file into a new array of bytes.
;
; A pipe has no size to ask for, so the bytes go into a buffer that doubles whenever it is full.

%define LARGEST_FILE (256 << 20)    ; as in src/core/framework/invocation.rs
%define FIRST_BUFFER 4096

section .text

; sic_read_file(rdi: path, a string) -> rax: the array, or 0 if the file cannot be read.
global sic_read_file:function (sic_read_file.end - sic_read_file)
sic_read_file:
    ; The system takes a path that ends at a zero, so it must hold none.
    mov ecx, [rdi]
.check:
    sub ecx, 1
    jb short .is_text
    cmp byte [rdi + rcx + ELEMENTS], 0
    jne short .check
.missing:
    xor eax, eax
    ret
.is_text:
    push rdi
    mov edi, [rdi]
    inc rdi
    call sic_alloc_plain
    pop rsi
    push rax
    mov rdi, rax
    mov edx, [rsi]
    add rsi, ELEMENTS
    call sic_copy
    pop rdi
    call sic_os_open
    test rax, rax
    js short .missing

    push rax
    mov rdi, rax
    call sic_file_contents
    pop rdi
    push rax
    call sic_os_close
    pop rax
    ret
.end:

; sic_file_contents(rdi: open file) -> rax: as above.
static sic_file_contents:function (sic_file_contents.end - sic_file_contents)
sic_file_contents:
    push rbx
    push r12
    push r13
    push r14
    mov rbx, rdi
    xor r12d, r12d                  ; the buffer
    xor r13d, r13d                  ; the bytes in it
.grow:
    lea r14, [2 * r13 + FIRST_BUFFER]       ; its size
    mov eax, LARGEST_FILE + 1
    cmp r14, rax
    cmova r14, rax
    mov rdi, r14
    call sic_alloc_plain
    mov rsi, r12
    mov r12, rax
    mov rdi, rax
    mov rdx, r13
    call sic_copy
.read:
    mov rdi, rbx
    lea rsi, [r12 + r13]
    mov rdx, r14
    sub rdx, r13
    jz short .grow
    call sic_os_read_file
    test rax, rax
    jz short .ended
    js short .failed
    add r13, rax
    cmp r13, LARGEST_FILE
    jbe short .read
.failed:
    xor eax, eax
    jmp short .done
.ended:
    mov rdi, r12
    mov rsi, r13
    call sic_str_of                 ; An array of bytes is laid out as a string is.
.done:
    pop r14
    pop r13
    pop r12
    pop rbx
    ret
.end:
