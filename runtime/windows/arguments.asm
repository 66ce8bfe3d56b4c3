; Splits the command line into arguments, since Windows gives a program only the whole line.
;
; The rules are those of Microsoft's C library. Spaces and tabs separate arguments, except between
; quotes, where `""` is one quote. Backslashes are plain, except before a quote: there each pair is
; one backslash, and an odd one makes the quote plain.

%define TAB 9
%define BACKSLASH 92
%define LONGEST_LINE (3 * 32768)    ; A unit of UTF-16 takes at most three bytes in UTF-8.
%define MOST_WORDS (32768 / 2 + 1)

section .bss
alignb 8
sic_os_words: resq MOST_WORDS + 1
sic_os_line:  resb LONGEST_LINE

section .text

; sic_os_arguments() -> rax: C's `argv`, in UTF-8.
sic_os_arguments:
    system GetCommandLineW
    mov edi, CP_UTF8
    xor esi, esi
    mov rdx, rax
    mov ecx, -1                     ; up to the zero, and with it
    lea r8, [sic_os_line]
    mov r9d, LONGEST_LINE
    system WideCharToMultiByte

    ; No word is longer than its spelling, so the words are written over the line.
    lea rsi, [sic_os_line]          ; the next byte to read
    mov rdi, rsi                    ; the next to write
    lea rdx, [sic_os_words]
.between:
    lodsb
    cmp al, ' '
    je short .between
    cmp al, TAB
    je short .between
    test al, al
    jz short .done
    dec rsi
    mov [rdx], rdi
    add rdx, 8
    xor r8d, r8d                    ; whether a quote is open
.no_backslashes:
    xor ecx, ecx                    ; the backslashes that were written last
.next:
    lodsb
    test al, al
    jz short .last_ends
    cmp al, '"'
    je short .quote
    test r8d, r8d
    jnz short .keep
    cmp al, ' '
    je short .word_ends
    cmp al, TAB
    je short .word_ends
.keep:
    stosb
    inc ecx
    cmp al, BACKSLASH
    je short .next
    jmp short .no_backslashes
.quote:
    lea r9d, [rcx + 1]
    shr r9d, 1
    sub rdi, r9
    test cl, 1
    jnz short .keep
    xor r8d, 1
    jnz short .no_backslashes       ; It opens.
    cmp byte [rsi], '"'
    jne short .no_backslashes       ; It closes.
    inc rsi
    inc r8d
    jmp short .keep
.word_ends:
    xor eax, eax
    stosb
    jmp short .between
.last_ends:
    stosb
.done:
    lea rax, [sic_os_words]
    ret
