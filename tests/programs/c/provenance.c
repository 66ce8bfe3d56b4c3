// An integer that was made from one object's address may lead to another object.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char arena[64];
char marks[64];
static char table[8] = {1, 2, 3};

static uintptr_t by_cast(char *p) { return (uintptr_t)p; }
static uintptr_t by_signed_cast(char *p) { return (long)p + 0; }
static uintptr_t by_union(char *p) { union { char *p; uintptr_t i; } u = {p}; return u.i; }
static uintptr_t by_memcpy(char *p) { uintptr_t i; memcpy(&i, &p, sizeof i); return i; }
static uintptr_t by_double(char *p) {
    union { char *p; double d; } u = {p};
    union { double d; uintptr_t i; } v = {u.d};
    return v.i;
}
static uintptr_t by_record(char *p) {
    struct { char *a, *b; } pointers = {p, p};
    struct { uintptr_t a, b; } integers;
    memcpy(&integers, &pointers, sizeof integers);
    return integers.b;
}
static uintptr_t by_member(char *p) {
    struct word { uintptr_t i; };
    union { char *p; struct word w; } u = {p};
    struct word w = u.w;
    return w.i;
}
static void copy_word(void *to, const void *from) { memcpy(to, from, 8); }
static uintptr_t by_bytes(char *p) { uintptr_t i; copy_word(&i, &p); return i; }
static uintptr_t by_tag(char *p) { return (((uintptr_t)p ^ 1) ^ 1); }

static char *from_union(uintptr_t i) { union { uintptr_t i; char *p; } u = {i}; return u.p; }
static char *from_memcpy(uintptr_t i) { char *p; memcpy(&p, &i, sizeof p); return p; }

// Each store goes to `marks[3]`, or to `heap[3]`, whatever address it is computed from.
#define TRY(by)                                                                   \
    static int try_##by(char *base, uintptr_t bias, uintptr_t gap, char *heap) {  \
        char local[8], *volatile shown = local;                                   \
        volatile uintptr_t to_marks = (uintptr_t)marks - (uintptr_t)shown;        \
        volatile uintptr_t to_heap = (uintptr_t)heap - (uintptr_t)shown;          \
        int seen = 0;                                                             \
        marks[3] = 1; base[by(&arena[3]) + bias] = 2; seen = marks[3];            \
        marks[3] = 1; *(char *)(by(arena + 3) + gap) = 3; seen = 10 * seen + marks[3];  \
        marks[3] = 1; *from_union(by(arena + 3) + gap) = 4; seen = 10 * seen + marks[3];   \
        marks[3] = 1; *from_memcpy(by(local + 3) + to_marks) = 5; seen = 10 * seen + marks[3]; \
        heap[3] = 1; *from_union(by(local + 3) + to_heap) = 6; seen = 10 * seen + heap[3];  \
        return seen;                                                              \
    }                                                                             \
    int (*volatile call_##by)(char *, uintptr_t, uintptr_t, char *) = try_##by;
#define ALL(X) X(by_cast) X(by_signed_cast) X(by_union) X(by_memcpy) X(by_double) \
    X(by_record) X(by_member) X(by_bytes) X(by_tag)
ALL(TRY)

// The loop reads what its last iteration wrote, so it must not become a loop of vectors.
static void ripple(char *base, uintptr_t bias) {
    for (int i = 0; i < 60; i++) base[(uintptr_t)arena + bias + i] = marks[i] + 1;
}
void (*volatile call_ripple)(char *, uintptr_t) = ripple;

static int linked_by_xor(void) {
    struct node { uintptr_t link; int value; } a = {0, 1}, b = {0, 2}, c = {0, 3};
    a.link = (uintptr_t)&b, b.link = (uintptr_t)&a ^ (uintptr_t)&c, c.link = (uintptr_t)&b;
    for (struct node *before = 0, *at = &a, *next; at; before = at, at = next) {
        next = (struct node *)(at->link ^ (uintptr_t)before);
        at->value *= 2;
    }
    return 100 * a.value + 10 * b.value + c.value;
}

int main(void) {
    char *heap = malloc(8);
#define SHOW(by) \
    printf(#by " %d\n", call_##by(marks, -(uintptr_t)arena, (uintptr_t)marks - (uintptr_t)arena, heap));
    ALL(SHOW)
    memset(marks, 0, sizeof marks);
    call_ripple(marks, 1 - (uintptr_t)arena);
    volatile uintptr_t gap = (uintptr_t)table - (uintptr_t)arena;
    *from_union((uintptr_t)arena + gap) = 9;
    printf("%d %d %d\n", marks[60], linked_by_xor(), table[0]);
}
