// Inline assembly: barriers, and each kind of operand.
#include <cpuid.h>
#include <stdio.h>

static unsigned swapped(unsigned x) {
    __asm__("bswap %0" : "=r"(x) : "0"(x));
    return x;
}

int main(void) {
    int n = 5, copy, numbers[3] = {1, 2, 3}, next = 0;
    __asm__ volatile("" : "+r"(n) : : "memory");
    __asm__("# nothing" : "=r"(copy) : "0"(n + 1));
    printf("%d %d %x\n", n, copy, swapped(0x11223344));

    unsigned long low, high;
    __asm__("mulq %[by]" : "=a"(low), "=d"(high) : "a"(1ul << 63 | 1), [by] "rm"(6ul) : "cc");
    __asm__("lock; add%z0 %1, %0" : "+m"(numbers[next++]) : "ir"(40));
    __asm__("rol %b1, %0" : "+r"(numbers[next++]) : "cI"(n));
    printf("%lu %lu %d %d %d\n", low, high, numbers[0], numbers[1], next);

    double root;
    short halves = 0x0102;
    __asm__("sqrtsd {%1, %0|%0, %1}" : "=x"(root) : "x"(81.0));
    __asm__("xchg %b0, %h0" : "+Q"(halves));
    __asm__("xor %%ebx, %%ebx\n.Lagain%=: add $%c1, %%ebx; dec %0; jnz .Lagain%=; mov %%ebx, %0"
            : "+r"(n) : "i"(2 + 1) : "rbx", "cc");
    __asm__("mov %rsp, %rsp # does not leave");
    __asm__("ret_%=: mov %[ret], %[ret]" : [ret] "+r"(n));
    register long tenth __asm__("r10") = 7;
    __asm__("lea (%%r10, %%r10), %0" : "=r"(low) : "r"(tenth));
    printf("%lu\n", low);
    unsigned a, b, c, d;
    printf("%g %x %d %d\n", root, halves, n, __get_cpuid(1, &a, &b, &c, &d) && (d & bit_SSE2));
}
