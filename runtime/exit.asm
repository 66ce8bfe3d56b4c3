; The two ways for a program to end: with a status of its own, or with a runtime error.

%define FAIL_STATUS 101

section .rodata
sic_fail_prefix:  db "runtime error: ", 0
sic_fail_newline: db `\n`, 0
sic_fail_lost:    db "cannot write to standard output", 0

section .text

; sic_exit(edi: status): sends the last of the output, and exits with the low byte of the status.
global sic_exit:function (sic_exit.end - sic_exit)
sic_exit:
    push rbx
    movzx ebx, dil
    call sic_out_flush
    mov edi, ebx
    call sic_os_exit
    frame_gone
.end:

; sic_out_flush(): sends all that was printed. Losing any of it is a runtime error.
static sic_out_flush:function (sic_out_flush.end - sic_out_flush)
sic_out_flush:
    sub rsp, 8
    call sic_out_try_flush
    test eax, eax
    jz short .lost
    frame_keep
    add rsp, 8
    ret
    frame_resume
.lost:
    lea rdi, [sic_fail_lost]
    call sic_fail
    frame_gone
.end:

; sic_fail(rdi: message, ending in a zero byte): reports a runtime error, and exits.
;
; A write that fails here is ignored: the exit status shows the failure in any case.
global sic_fail:function (sic_fail.end - sic_fail)
sic_fail:
    push rbx
    mov rbx, rdi
    call sic_out_try_flush

    lea rdi, [sic_fail_prefix]
    call sic_fail_print
    mov rdi, rbx
    call sic_fail_print
    lea rdi, [sic_fail_newline]
    call sic_fail_print

    mov edi, FAIL_STATUS
    call sic_os_exit
    frame_gone
.end:

; sic_fail_print(rdi: text, ending in a zero byte): writes to standard error.
static sic_fail_print:function (sic_fail_print.end - sic_fail_print)
sic_fail_print:
    mov rsi, rdi
    mov rdx, -1
.measure:
    inc rdx
    cmp byte [rsi + rdx], 0
    jne short .measure
    mov edi, STDERR
    jmp strict near sic_os_write
.end:
