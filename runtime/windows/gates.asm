; The thunks, or gates, through which code that follows Microsoft's calling convention calls the
; runtime.
;
; The rest of the runtime follows System V's convention on both systems. That passes arguments in
; other registers, and treats rsi and rdi as caller-saved, so a thunk moves the arguments and saves
; those two. xmm6 to xmm15 are caller-saved there too, but the runtime never uses them.

; gate NAME... exports each function. From here on, its name stands for the body that the thunk
; calls.
%macro gate 1-*
    %rep %0
        [global %1]
        %1:
            push rsi
            push rdi
            sub rsp, 8
            mov rdi, rcx
            mov rsi, rdx
            call %1_body
            add rsp, 8
            pop rdi
            pop rsi
            ret
        .end:
        unwind %1, 6, RESERVED(8), 2, PUSHED_RDI, 1, PUSHED_RSI
        %xdefine %1 %1_body
        %rotate 1
    %endrep
%endmacro

section .text

gate sic_alloc, sic_alloc_plain, sic_alloc_refill, sic_reserve_stack
gate sic_out_int, sic_out_long, sic_out_str, sic_print_long, sic_print_str
gate sic_print_byte, sic_print_bytes, sic_print_error, sic_print_error_str
gate sic_long_to_str, sic_bytes_to_str, sic_str_concat, sic_str_equal
gate sic_read_int, sic_read_byte, sic_read_file, sic_arguments
gate sic_exit, sic_fail, sic_fail_bytes

%define sic_alloc.of_kind sic_alloc_body.of_kind
