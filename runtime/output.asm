; Standard output, through a buffer.
;
; The stack can overflow at any push or call in here, and the handler then sends what the buffer
; holds. So a line counts only once it is whole, and stops counting as soon as it is sent.

%define OUT_CAPACITY 65536
%define OUT_LINE_ROOM 16            ; The longest line, "-2147483648\n", takes 12 bytes.

section .bss
alignb 16
sic_out_buffer:  resb OUT_CAPACITY
sic_out_length:  resq 1
sic_out_by_line: resb 1             ; Whether someone at a terminal waits for each line.

section .text

; sic_out_open(): decides when output is sent.
static sic_out_open:function (sic_out_open.end - sic_out_open)
sic_out_open:
    sub rsp, 8
    mov edi, STDOUT
    call sic_os_is_terminal
    mov [sic_out_by_line], al
    add rsp, 8
    ret
.end:

; sic_out_int(edi: value): prints a signed decimal and a newline.
global sic_out_int:function (sic_out_int.end - sic_out_int)
sic_out_int:
    ; The line is built backwards, from rsi, and ends in the middle of this space.
    sub rsp, 2 * OUT_LINE_ROOM + 8
    lea rsi, [rsp + OUT_LINE_ROOM - 1]
    mov byte [rsi], `\n`

    mov eax, edi
    neg eax
    cmovs eax, edi                  ; eax is the magnitude, read as unsigned.
    mov r8d, 0xcccccccd             ; 2^35 / 10, rounded up: a division would be slower.
.digit:
    mov edx, eax
    imul rdx, r8
    shr rdx, 35                     ; edx = eax / 10
    imul ecx, edx, -10
    lea eax, [rax + rcx + '0']
    dec rsi
    mov [rsi], al
    mov eax, edx
    test eax, eax
    jnz short .digit

    test edi, edi
    jns short .append
    dec rsi
    mov byte [rsi], '-'

.append:
    ; One wide move copies the line, and some bytes after it that do not count.
    mov rax, [sic_out_length]
    lea rdx, [sic_out_buffer]
    movups xmm0, [rsi]
    movups [rdx + rax], xmm0
    lea rax, [rax + rsp + OUT_LINE_ROOM]
    sub rax, rsi
    mov [sic_out_length], rax
    add rsp, 2 * OUT_LINE_ROOM + 8

    ; Always leave room for the next line.
    cmp rax, OUT_CAPACITY - OUT_LINE_ROOM
    ja strict near sic_out_flush
    cmp byte [sic_out_by_line], 0
    jne strict near sic_out_flush
    ret
.end:

; sic_out_try_flush() -> eax: empties the buffer, and tells whether all of it was written.
static sic_out_try_flush:function (sic_out_try_flush.end - sic_out_try_flush)
sic_out_try_flush:
    sub rsp, 8
    mov edi, STDOUT
    lea rsi, [sic_out_buffer]
    mov rdx, [sic_out_length]
    call sic_os_write
    mov qword [sic_out_length], 0
    add rsp, 8
    ret
.end:
