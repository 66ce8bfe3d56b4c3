; target x86_64-windows
global main
main:
    sub rsp, 8
    call seven
    add rsp, 8
    ret

seven:
    mov eax, 7
    ret
