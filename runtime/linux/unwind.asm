; Unwind tables for the runtime, so that a backtrace from within it reaches the program.
;
; nasm has no directives for these. So `push`, `pop`, and `sub` and `add` on rsp are macros here,
; which follow the depth of the frame from the top of a part down, and write a rule for each change
; (see src/object/dwarf.rs). Where the line above is no guide, the code must say so:
;
;   frame_gone      after a function that ends with its frame standing
;   frame_keep      before an epilogue in the middle of a function,
;   frame_resume    and after its `ret`
;   frame_on_rbp    after `mov rbp, rsp`, if rsp is then moved in other ways
;   frame_first     in a function that has no caller

%assign FRAME_DEPTH 0
%assign FRAME_IS_ON_RSP 1

; The registers that a function saves, each with DWARF's number for it.
%define FRAME_SAVED rbx, 3, rbp, 6, r12, 12, r13, 13, r14, 14, r15, 15

; Each part has one entry, in a section of its own.
%macro frames_open 0
    section .text
    %%code:
    %xdefine FRAME_CODE %%code
    %xdefine FRAME_REACHED %%code
    section .eh_frame.%[PART] progbits alloc noexec nowrite align=4
    dd 20, 0
    db 1, "zR", 0, 1, 0x78, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0
    dd ..@rules.%[PART] - $ - 4, 28
    dd %%code - $
    dd ..@code.%[PART] - %%code
    db 0
%endmacro

%macro frames_close 0
    frame_is_gone
    section .text
    ..@code.%[PART]:
    section .eh_frame.%[PART]
    align 4, db 0
    ..@rules.%[PART]:
%endmacro

; frame_rule BYTES adds a rule that holds from here on.
%macro frame_rule 1+
    %%here:
    [section .eh_frame.%[PART]]
    db 0x03
    dw %%here - FRAME_REACHED
    db %1
    __?SECT?__
    %xdefine FRAME_REACHED %%here
%endmacro

%macro frame_grows 1
    %if FRAME_IS_ON_RSP
        %assign FRAME_DEPTH FRAME_DEPTH + (%1)
        frame_rule 0x0e, (FRAME_DEPTH + 8) & 0x7f | 0x80, (FRAME_DEPTH + 8) >> 7
    %endif
%endmacro

%macro frame_is_gone 0
    %if FRAME_DEPTH != 0
        %error "a frame seems to stand here: see unwind.asm"
    %endif
%endmacro

%macro frame_gone 0
    %assign FRAME_DEPTH 0
    %assign FRAME_IS_ON_RSP 1
    frame_rule 0x0c, 7, 8, 0x90, 1, 0xc3, 0xc6, 0xcc, 0xcd, 0xce, 0xcf
%endmacro

%macro frame_keep 0
    %assign FRAME_KEPT FRAME_DEPTH
    frame_rule 0x0a
%endmacro

%macro frame_resume 0
    %assign FRAME_DEPTH FRAME_KEPT
    frame_rule 0x0b
%endmacro

%macro frame_on_rbp 0
    %assign FRAME_IS_ON_RSP 0
    frame_rule 0x0d, 6
%endmacro

%macro frame_first 0
    frame_rule 0x07, 16
%endmacro

; frame_notes OPERAND, IS_PUSHED, FRAME_SAVED says where that register now is, if it is a saved one.
%macro frame_notes 2-*
    %xdefine %%operand %1
    %assign %%is_pushed %2
    %rep %0 / 2 - 1
        %rotate 2
        %ifnidn %%operand, %1
        %elif %%is_pushed
            frame_rule 0x80 | %2, FRAME_DEPTH / 8 + 1
        %else
            frame_rule 0xc0 | %2
        %endif
    %endrep
%endmacro

%macro push 1
    push %1
    frame_grows 8
    frame_notes %1, 1, FRAME_SAVED
%endmacro

%macro pop 1
    pop %1
    frame_grows -8
    frame_notes %1, 0, FRAME_SAVED
%endmacro

%macro sub 2
    sub %1, %2
    %ifidn %1, rsp
        frame_grows %2
    %endif
%endmacro

%macro add 2
    add %1, %2
    %ifidn %1, rsp
        frame_grows -(%2)
    %endif
%endmacro

%macro ret 0
    frame_is_gone
    ret
%endmacro
