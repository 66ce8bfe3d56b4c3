; Asks the system for the bytes of files. Windows spells paths in UTF-16, and programs in UTF-8.

%define CP_UTF8 65001
%define MB_ERR_INVALID_CHARS 8
%define LONGEST_PATH 32768          ; in units of UTF-16
%define GENERIC_READ 0x80000000
%define FILE_SHARE_ALL 7            ; Others may go on reading, writing and deleting it.
%define OPEN_EXISTING 3

section .bss
alignb 2
sic_os_wide_path: resw LONGEST_PATH

section .text

; sic_os_open(rdi: path, ending in a zero byte) -> rax: the open file, or a negative number.
sic_os_open:
    mov rdx, rdi
    mov edi, CP_UTF8
    mov esi, MB_ERR_INVALID_CHARS
    mov ecx, -1                     ; up to the zero, and with it
    lea r8, [sic_os_wide_path]
    mov r9d, LONGEST_PATH
    system MultiByteToWideChar
    test eax, eax
    jz short .failed
    lea rdi, [sic_os_wide_path]
    mov esi, GENERIC_READ
    mov edx, FILE_SHARE_ALL
    xor ecx, ecx
    mov r8d, OPEN_EXISTING
    xor r9d, r9d
    system CreateFileW
    ret
.failed:
    mov rax, -1
    ret

; sic_os_read_file(rdi: file, rsi: buffer, rdx: its size) -> rax: how many bytes came; 0 at the end,
; and a negative number on an error.
sic_os_read_file:
    push 0                          ; the count that was read
    mov rcx, rsp
    xor r8d, r8d
    system ReadFile
    test eax, eax
    pop rax
    mov rcx, -1
    cmovz rax, rcx
    ret

; sic_os_close(rdi: file)
sic_os_close:
    system CloseHandle
    ret
