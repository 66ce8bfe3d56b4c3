// With _GNU_SOURCE the socket functions take a transparent union, and programs treat them as if
// they took the pointer that is its first member.
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/socket.h>

int getpeername(int socket, struct sockaddr *address, socklen_t *length) {
    return socket + address->sa_family + *length;
}

int main(void) {
    int (*both[])(int, struct sockaddr *, socklen_t *) = {getsockname, getpeername};
    struct sockaddr address = {.sa_family = 3};
    socklen_t length = 4;
    for (int i = 0; i < 2; i++) printf("%d\n", both[i](-1, &address, &length));
}
