; Prints a string on standard error.

section .text

; sic_print_error_str(rdi: string)
global sic_print_error_str:function (sic_print_error_str.end - sic_print_error_str)
sic_print_error_str:
    mov esi, [rdi]
    add rdi, ELEMENTS
    jmp strict near sic_print_error
.end:
