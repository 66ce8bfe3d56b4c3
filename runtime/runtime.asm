; The runtime: all that a compiled program needs beside its own code.
;
; sic embeds the objects that `.ci/runtime` makes of this file, so run that after any change here.
;
; It is made of parts, and on Linux a program gets only those that it uses (see
; src/object/runtime.rs). Only the parts in linux/ and windows/ know the operating system,
; and for the second WINDOWS is defined. Those in libc/ take the place of others when the program
; has the C library, and then LIBC is defined.
;
; Global functions follow the System V calling convention; on Windows they are called through
; thunks. Static ones do too, but may leave a second result in rdx and do not keep the stack
; aligned. Every symbol but the entry point and the probe starts with `sic_`, so none can collide
; with a program's, which start with `si_`.
;
; nasm 2.15 to 3.02 must all make the same bytes of it. So each jump is `short` or `strict near`.

default rel
[warning -ea-absolute]              ; nasm 3.00 gives it for any later label.

%define STDIN 0
%define STDOUT 1
%define STDERR 2

; A string or an array points at its length, in 32 bits. Its elements start at this offset.
%define ELEMENTS 8

%ifdef WINDOWS
    %include "windows/parts.asm"
%else
    %include "linux/parts.asm"
%endif
%ifdef LIBC
    part "libc/output.asm"
%else
    part "output.asm"
    part "output_bytes.asm"
    part "input.asm"
%endif
part "start.asm"
part "exit.asm"
part "copy.asm"
part "tail_call.asm"
part "decimal.asm"
part "print.asm"
part "read_int.asm"
part "equal.asm"
part "strings.asm"
part "print_error.asm"
part "arguments.asm"
part "read_file.asm"
part "heap/layout.asm"
part "heap/objects.asm"
part "heap/pages.asm"
part "heap/holes.asm"
part "heap/allocate.asm"
part "heap/mark.asm"
part "heap/sweep.asm"
part "heap/collect.asm"

%ifdef WINDOWS
    section .bss
%else
    section .bss.last nobits alloc noexec write align=8
%endif
alignb 8
sic_variables_end: resq 1
