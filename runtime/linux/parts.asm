; The parts for Linux. Each comes after those whose macros it uses.

%define SHADOW_SPACE 0
%define PLT wrt ..plt

%include "linux/unwind.asm"

; part FILE includes that file, in which the usual names then stand for sections of its own.
%assign PART 0
%macro part 1
    %assign PART PART + 1
    %xdefine .text .text.%[PART]
    %xdefine .rodata .rodata.%[PART]
    %xdefine .bss .bss.%[PART]
    section .text progbits alloc exec nowrite align=1
    section .rodata progbits alloc noexec nowrite align=1
    section .bss nobits alloc noexec write align=8
    frames_open
    %include %1
    frames_close
%endmacro

; Without this section, a linker makes the stack executable.
section .note.GNU-stack noalloc noexec nowrite progbits

; The collector does not scan the runtime's own variables, from here to `sic_variables_end`.
section .bss.first nobits alloc noexec write align=8
sic_variables: resq 1

part "linux/system.asm"
part "linux/overflow.asm"
part "linux/cgroup.asm"
part "linux/memory.asm"
part "linux/reserve.asm"
part "linux/files.asm"
%ifdef LIBC
    part "libc/call.asm"
    part "libc/main.asm"
    part "libc/input.asm"
    part "libc/stack.asm"
%else
    part "linux/process.asm"
    part "linux/read.asm"
    part "linux/stack.asm"
%endif
