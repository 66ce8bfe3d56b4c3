; Copies bytes. `rep movsb` is the fastest way for many bytes, but is slow to start.

%define COPY_MANY 128

section .text

; sic_copy(rdi: to, rsi: from, rdx: count) -> rax: the end of the copy.
static sic_copy:function (sic_copy.end - sic_copy)
sic_copy:
    lea rax, [rdi + rdx]
    cmp rdx, COPY_MANY
    jae short .many
    cmp edx, 8
    jb short .few
    mov rcx, [rsi]                  ; The loop leaves out up to 8 bytes at the start.
    mov [rdi], rcx
.word:
    mov rcx, [rsi + rdx - 8]
    mov [rdi + rdx - 8], rcx
    sub edx, 8
    cmp edx, 8
    ja short .word
    ret

.few:
    cmp edx, 4
    jb short .next_byte
    mov ecx, [rsi]                  ; Two moves that overlap copy 4 to 7 bytes.
    mov [rdi], ecx
    mov ecx, [rsi + rdx - 4]
    mov [rax - 4], ecx
    ret

.byte:
    movzx ecx, byte [rsi + rdx]
    mov [rdi + rdx], cl
.next_byte:
    dec rdx
    jns short .byte
    ret

.many:
    mov rcx, rdx
    rep movsb
    ret
.end:
