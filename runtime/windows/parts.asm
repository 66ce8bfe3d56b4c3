; The parts for Windows, where a program gets all of the runtime or none of it.

%define SHADOW_SPACE 32
%define PLT

; These are for the unwind tables of Linux.
%define frame_gone
%define frame_keep
%define frame_resume
%define frame_on_rbp

%macro part 1
    %include %1
%endmacro

part "windows/format.asm"

; The collector does not scan the runtime's own variables, from here to `sic_variables_end`.
section .bss
sic_variables: resq 1

part "windows/gates.asm"
part "windows/system.asm"
part "windows/overflow.asm"
part "windows/memory.asm"
part "windows/files.asm"
part "windows/arguments.asm"
%ifdef LIBC
    part "windows/libc.asm"
%else
    part "windows/process.asm"
%endif
