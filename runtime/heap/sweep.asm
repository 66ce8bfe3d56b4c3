; The sweep phase: frees what was not marked. It walks the tags, and skips dead objects 16 words at
; a time.
;
; Everything between one marked object and the next becomes one hole, so dead neighbours are
; coalesced. Everything above the last marked object goes back to the top of the heap.

section .bss
alignb 8
sic_sweep_last_top: resq 1          ; the top of the heap when the last sweep began

section .text

; sic_sweep() -> rax: the live words, rdx: the free words in their pages. No object stays marked.
static sic_sweep:function (sic_sweep.end - sic_sweep)
sic_sweep:
    push rbx
    push r12
    push r13
    push r14
    push r15
    call sic_holes_forget
    mov r13, TAGS
    xor r14d, r14d                  ; the words that are live
    xor r15d, r15d                  ; the words that are free, but in a page with some of those
    mov r12d, FIRST_PLACE           ; the end of the last live object
    mov rbx, r12                    ; the next place to look at

.dead:
    cmp rbx, [sic_heap_top]
    jae strict near .finish
    movdqu xmm0, [r13 + rbx]
    pmovmskb ecx, xmm0              ; TAG_MARKED is the top bit.
    test ecx, ecx
    jnz short .last_dead
    pxor xmm1, xmm1
    pcmpeqb xmm0, xmm1
    pmovmskb ecx, xmm0
    cmp ecx, 0xffff
    je short .blank
    movdqu [r13 + rbx], xmm1
    add rbx, 16
    jmp short .dead

.blank:
    ; Tags that were never written take no memory, so do not write them. Only a used page has tags
    ; that are set.
    mov rax, rbx
    page_entry rax
    cmp byte [rax + PAGE_STATE], USED
    je short .next_tags
    or rbx, PAGE_WORDS - 1
    sub rbx, 15
.next_tags:
    add rbx, 16
    jmp short .dead

.clear:
    mov byte [r13 + rbx], 0
    inc rbx
.last_dead:
    test byte [r13 + rbx], TAG_MARKED
    jz short .clear

    mov rsi, rbx
    sub rsi, r12
    cmp rsi, PAGE_WORDS
    jb short .hole
    lea rdi, [r12 + SMALLEST_HOLE]
    mov rsi, rbx
    call sic_pages_age
    mov esi, PAGE_WORDS             ; about as much as its two ends share with live objects
.hole:
    add r15, rsi
    mov rdi, r12
    mov rsi, rbx
    sub rsi, r12
    call sic_holes_add

    mov r12, rbx
    movzx eax, byte [r13 + rbx]
.live:
    lea edx, [rax - TAG_MARKED]
    mov ecx, eax
    and ecx, TAG_WORDS
    cmp ecx, LARGE
    je short .large
.alike:
    ; Neighbours are often alike, and then the processor need not wait for a tag to find the next.
    mov [r13 + rbx], dl
    add rbx, rcx
    cmp [r13 + rbx], al
    je short .alike
.neighbour:
    movzx eax, byte [r13 + rbx]
    test al, TAG_MARKED
    jnz short .live
    add r14, rbx
    sub r14, r12
    mov r12, rbx
    jmp strict near .dead
.large:
    mov [r13 + rbx], dl
    mov rcx, HEAP
    add rbx, [rcx + 8 * rbx]
    jmp short .neighbour

.finish:
    ; There may be used pages up to the old top, and idle ones up to the top before that.
    mov rax, [sic_heap_top]
    mov rsi, [sic_sweep_last_top]
    mov [sic_sweep_last_top], rax
    mov [sic_heap_top], r12
    cmp rsi, rax
    cmovb rsi, rax
    add rsi, PAGE_WORDS - 1
    mov rdi, r12
    call sic_pages_age

    mov rax, r14
    mov rdx, r15
    pop r15
    pop r14
    pop r13
    pop r12
    pop rbx
    ret
.end:
