; A process that MinGW's C library starts: calls into that library, and standard input through it.

%define O_BINARY 0x8000

; libc FUNCTION calls that function, with the arguments that are in the registers.
%macro libc 1
    system %1
%endmacro

; stream REGISTER, NAME loads `stdin` or `stdout`. It preserves rdi, rsi and rdx.
%define stdin.number STDIN
%define stdout.number STDOUT
%macro stream 2
    mov eax, %2.number
    call sic_libc_stream
    mov %1, rax
%endmacro

; If no file defines it, the linker makes it a word of zeros, and no function starts with those.
common si_main 8

section .rodata
sic_main_missing: db "the program has no `main`", 0

section .text

; MinGW calls this in a program that has no `main` in C. So one object serves both kinds.
[global WinMain]
WinMain:
    lea rdi, [sic_main_missing]
    cmp word [si_main], 0
    je strict near sic_fail
    ; C would write a carriage return before each newline, and drop them from the input.
    mov edi, STDIN
    mov esi, O_BINARY
    libc _setmode
    mov edi, STDOUT
    mov esi, O_BINARY
    libc _setmode
    jmp strict near sic_start

; sic_os_exit(edi: status): lets C run its exit handlers and close its files.
sic_os_exit:
    libc exit

; sic_libc_stream(eax: number) -> rax: that `FILE`.
sic_libc_stream:
    push rdi
    push rsi
    push rdx
    mov edi, eax
    libc __acrt_iob_func
    pop rdx
    pop rsi
    pop rdi
    ret

; sic_read_byte() -> eax: the next byte, or -1 at the end.
sic_read_byte:
    call sic_out_flush              ; Nothing tells whether C will wait, so any prompt must show.
    stream rdi, stdin
    libc getc
    ret

; sic_in_put_back(edi: the byte that was read last): makes it unread.
sic_in_put_back:
    stream rsi, stdin
    libc ungetc
    ret
