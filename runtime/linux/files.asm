; Asks the system for the program's arguments, and for the bytes of files.

%define AT_FDCWD -100               ; A relative path starts at the working directory.

section .text

; sic_os_arguments() -> rax: C's `argv`, or 0 if `main` is in C and so has kept that to itself.
static sic_os_arguments:function (sic_os_arguments.end - sic_os_arguments)
sic_os_arguments:
    mov rax, [sic_os_argv]
    ret
.end:

; sic_os_open(rdi: path, ending in a zero byte) -> rax: the open file, or a negative number.
static sic_os_open:function (sic_os_open.end - sic_os_open)
sic_os_open:
    mov rsi, rdi
.again:
    mov edi, AT_FDCWD
    mov edx, O_CLOEXEC              ; and only for reading, which is 0
    mov eax, SYS_OPENAT
    syscall
    cmp rax, -EINTR
    je short .again
    ret
.end:

; sic_os_read_file(rdi: file, rsi: buffer, rdx: its size) -> rax: how many bytes came; 0 at the end,
; and a negative number on an error.
static sic_os_read_file:function (sic_os_read_file.end - sic_os_read_file)
sic_os_read_file:
    mov eax, SYS_READ
    syscall
    cmp rax, -EINTR
    je short sic_os_read_file
    ret
.end:

; sic_os_close(rdi: file)
static sic_os_close:function (sic_os_close.end - sic_os_close)
sic_os_close:
    mov eax, SYS_CLOSE
    syscall
    ret
.end:
