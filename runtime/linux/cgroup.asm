; Finds how much memory the program's container leaves it.
;
; A container's limit belongs to a control group (cgroup). Linux grants pages beyond that limit, and
; then kills the process that touches them, so the heap must ask first. Cgroups form a tree, and the
; limit of each holds for all below it. /proc/self/cgroup gives the path of ours, as in `0::/a/b`.
; The limits are then in files such as /sys/fs/cgroup/a/b/memory.max and /sys/fs/cgroup/a/memory.max.
; Version 1 of cgroups has the same under other names.

%define O_CLOEXEC 0x80000
%define NEWLINE 10
%define CGROUP_TEXT_BYTES (16 << 10)
%define CGROUP_PATH_BYTES 4096
%define NO_LIMIT_FROM 62            ; Version 1 writes "no limit" as a number with this bit set.

; The names that differ between the two versions. Each is a string in a field of this size.
%define CGROUP_FIELD 32
%define CGROUP_MARK 0 * CGROUP_FIELD        ; what precedes the path in /proc/self/cgroup
%define CGROUP_ROOT 1 * CGROUP_FIELD        ; the folder of the tree
%define CGROUP_LIMIT 2 * CGROUP_FIELD       ; the file of the limit
%define CGROUP_PRIVATE 3 * CGROUP_FIELD     ; the lines of memory.stat that count the pages
%define CGROUP_SHARED 4 * CGROUP_FIELD      ; which Linux cannot drop
%define CGROUP_INHERITED 5 * CGROUP_FIELD   ; its line for the least limit above, if it has one

%macro cgroup_fields 1-*
    %rep %0
        %strlen LENGTH %1
        db %1
        times CGROUP_FIELD - LENGTH db 0
        %rotate 1
    %endrep
%endmacro

section .rodata
sic_cgroup_version_2:
    cgroup_fields `\n0::`, "/sys/fs/cgroup", "/memory.max", `\nanon `, `\nshmem `, ""
sic_cgroup_version_1:
    cgroup_fields ":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes"
    cgroup_fields `\ntotal_rss `, `\ntotal_shmem `, `\nhierarchical_memory_limit `
sic_cgroup_list: db "/proc/self/cgroup", 0
sic_cgroup_statistics: db "/memory.stat", 0
sic_cgroup_first_line: db NEWLINE, 0

section .bss
sic_cgroup_text: resb 1 + CGROUP_TEXT_BYTES + 1
sic_cgroup_path: resb CGROUP_FIELD + CGROUP_PATH_BYTES + CGROUP_FIELD

section .text

; sic_cgroup_room(rdi: the bytes that the heap has) -> rax: the bytes that it may have, or -1.
static sic_cgroup_room:function (sic_cgroup_room.end - sic_cgroup_room)
sic_cgroup_room:
    push rdi
    lea rsi, [sic_cgroup_version_1]
    call sic_cgroup_walk
    pop rdi
    push rax
    lea rsi, [sic_cgroup_version_2]
    call sic_cgroup_walk
    pop rcx
    cmp rax, rcx
    cmova rax, rcx
    ret
.end:

; sic_cgroup_walk(rdi: as above, rsi: version) -> rax: the least room from our cgroup up to the root.
static sic_cgroup_walk:function (sic_cgroup_walk.end - sic_cgroup_walk)
sic_cgroup_walk:
    push rbx
    push rbp
    push r12
    push r13
    push r14
    push r15
    mov r15, rdi
    mov rbx, rsi
    mov r14, -1                     ; the least room so far
    mov rdi, rbx
    call sic_cgroup_find
    test rax, rax
    jz strict near .done
    mov r12, rax                    ; the end of the current folder's name
    mov r13, rdx                    ; the end of the root's
    cmp byte [rbx + CGROUP_INHERITED], 0
    je short .folder
    mov rdi, r12                    ; This also tells of cgroups that lie above the root that we see.
    lea rsi, [sic_cgroup_statistics]
    call sic_cgroup_load_from
    lea rdi, [rbx + CGROUP_INHERITED]
    mov rsi, -1
    call sic_cgroup_number
    mov r14, rax

.folder:
    mov rdi, r12
    lea rsi, [rbx + CGROUP_LIMIT]
    call sic_cgroup_load_from
    lea rdi, [sic_cgroup_first_line]
    mov rsi, -1
    call sic_cgroup_number
    bt rax, NO_LIMIT_FROM
    jc short .parent
    mov rbp, rax

    ; The room is the limit, less what is in use outside the heap: by the stack, or by other programs.
    mov rdi, r12
    lea rsi, [sic_cgroup_statistics]
    call sic_cgroup_load_from
    lea rdi, [rbx + CGROUP_PRIVATE]
    xor esi, esi
    call sic_cgroup_number
    push rax
    lea rdi, [rbx + CGROUP_SHARED]
    xor esi, esi
    call sic_cgroup_number
    pop rcx
    add rax, rcx
    xor ecx, ecx
    sub rax, r15
    cmovb rax, rcx
    sub rbp, rax
    cmovb rbp, rcx
    cmp r14, rbp
    cmova r14, rbp

.parent:
    dec r12
    cmp r12, r13
    jb short .done
    cmp byte [r12], '/'
    jne short .parent
    jmp short .folder
.done:
    mov rax, r14
    pop r15
    pop r14
    pop r13
    pop r12
    pop rbp
    pop rbx
    ret
.end:

; sic_cgroup_find(rdi: version): puts the name of our cgroup's folder in `sic_cgroup_path`.
; -> rax: the end of that name, or 0 if there is none; rdx: the end of the root's name within it.
;
; A container may see only its own part of the tree, so that /docker/c1/job is the folder `job` of
; the root. So the leading names of the path are dropped, one by one, until it leads to a folder.
static sic_cgroup_find:function (sic_cgroup_find.end - sic_cgroup_find)
sic_cgroup_find:
    push rdi
    lea rdi, [sic_cgroup_list]
    call sic_cgroup_load
    mov rdi, [rsp]
    call sic_cgroup_after
    pop rsi
    test rax, rax
    jz short .done
    mov r8, rax                     ; what is left of the path, up to the end of its line
    lea rdi, [sic_cgroup_path]
    add rsi, CGROUP_ROOT
    call sic_cgroup_copy
    mov rdx, rax

.try:
    xor r9d, r9d                    ; the length of the path
.copy:
    mov al, [r8 + r9]
    cmp al, NEWLINE
    jbe short .copied
    mov [rdx + r9], al
    inc r9
    cmp r9, CGROUP_PATH_BYTES
    jb short .copy
.copied:
    cmp r9, 1                       ; The path `/` is the root.
    mov rax, rdx
    jbe short .done
    mov byte [rdx + r9], 0
    lea rdi, [sic_cgroup_path]
    xor esi, esi
    mov eax, SYS_ACCESS
    syscall
    test rax, rax
    lea rax, [rdx + r9]
    jz short .done
.drop:
    inc r8
    cmp byte [r8], '/'
    je short .try
    cmp byte [r8], NEWLINE
    ja short .drop
    mov rax, rdx
.done:
    ret
.end:

; sic_cgroup_copy(rdi: place, rsi: string) -> rax: the end of the copy, where its zero is.
static sic_cgroup_copy:function (sic_cgroup_copy.end - sic_cgroup_copy)
sic_cgroup_copy:
    mov rax, rdi
    movsb
    cmp byte [rax], 0
    jne short sic_cgroup_copy
    ret
.end:

; sic_cgroup_load_from(rdi: the end of a folder's name in `sic_cgroup_path`, rsi: a file's name).
static sic_cgroup_load_from:function (sic_cgroup_load_from.end - sic_cgroup_load_from)
sic_cgroup_load_from:
    call sic_cgroup_copy
    lea rdi, [sic_cgroup_path]
    jmp short sic_cgroup_load
.end:

; sic_cgroup_load(rdi: path): makes `sic_cgroup_text` a newline, what can be read of the file, and a zero.
static sic_cgroup_load:function (sic_cgroup_load.end - sic_cgroup_load)
sic_cgroup_load:
    mov esi, O_CLOEXEC
    mov eax, SYS_OPEN
    syscall
    lea rsi, [sic_cgroup_text + 1]
    mov byte [rsi - 1], NEWLINE
    test rax, rax
    js short .done
    mov edi, eax
    mov edx, CGROUP_TEXT_BYTES
.read:
    mov eax, SYS_READ
    syscall
    test rax, rax
    jle short .close
    add rsi, rax
    sub rdx, rax
    jnz short .read
.close:
    mov eax, SYS_CLOSE
    syscall
.done:
    mov byte [rsi], 0
    ret
.end:

; sic_cgroup_after(rdi: string) -> rax: what follows it in `sic_cgroup_text`, or 0 if it is not there.
static sic_cgroup_after:function (sic_cgroup_after.end - sic_cgroup_after)
sic_cgroup_after:
    lea rdx, [sic_cgroup_text]
.start:
    xor ecx, ecx
.compare:
    lea rax, [rdx + rcx]
    movzx esi, byte [rdi + rcx]
    test esi, esi
    jz short .done
    inc ecx
    cmp [rax], sil
    je short .compare
    inc rdx
    cmp byte [rdx], 0
    jne short .start
    xor eax, eax
.done:
    ret
.end:

; sic_cgroup_number(rdi: string, rsi: default) -> rax: the number that follows it, or else the default.
static sic_cgroup_number:function (sic_cgroup_number.end - sic_cgroup_number)
sic_cgroup_number:
    push rsi
    call sic_cgroup_after
    mov rsi, rax
    pop rax
    test rsi, rsi
    jz short .done
    xor edx, edx
.digit:
    movzx ecx, byte [rsi]
    sub ecx, '0'
    cmp ecx, 9
    ja short .done
    imul rdx, rdx, 10
    add rdx, rcx
    mov rax, rdx
    inc rsi
    jmp short .digit
.done:
    ret
.end:
