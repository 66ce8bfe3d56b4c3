/* With second.c: sections, weak and common symbols, aliases, constructors and destructors. */
#include <stdio.h>

struct entry { char name[3]; };
static const struct entry one __attribute__((used, section("entries"))) = {"a"};
extern const struct entry __start_entries[], __stop_entries[];
extern char __start_fast[], __stop_fast[];

static int twice(int n) { return 2 * n; }
__attribute__((section("fast"))) int pick(int n) {
    switch (n) {
    case 0: return twice(n + 3);
    case 1: return puts("one");
    case 2: return twice(n) + 1;
    case 3: return printf("three");
    case 4: return pick(2) * 3;
    default: return 0;
    }
}
/* mov eax, 42; ret */
static const unsigned char code[] __attribute__((section(".text"))) = {0xb8, 42, 0, 0, 0, 0xc3};
int plain __attribute__((section(".data"))) = 4;

int replaced(void) { return 1; }
int replaced(void) __attribute__((weak));
__attribute__((weak)) int kept(void) { return 2; }
__attribute__((weak)) const int limit = 3;
static const int *const limits[] = {&limit};
#pragma weak absent
int absent(void);
extern int missing __attribute__((weak));
static int (*const maybe)(void) = absent;
static int nowhere(void) __attribute__((weakref("no_such_function")));

int original(void) __attribute__((alias("replaced")));
static int fallback(void) { return 5; }
int handler(void) __attribute__((weak, alias("fallback")));
#pragma weak idle = fallback
int idle(void);
static int cell = 6;
extern int other_name __attribute__((alias("cell")));

int tentative __attribute__((common)), grown[1] __attribute__((common));
int sum_grown(void);

enum { EARLY = 200 };
__attribute__((constructor)) static void usual(void) { printf("usual "); }
__attribute__((constructor(EARLY + 100))) static void late(void) { printf("300 "); }
__attribute__((destructor(EARLY))) static void last(void) { puts("last"); }
__attribute__((destructor)) static void leaving(void) { printf("leaving "); }

int main(void) {
    for (const struct entry *it = __start_entries; it < __stop_entries; it++) printf("%s ", it->name);
    printf("%d %d ", pick(4), __start_fast <= (char *)pick && (char *)pick < __stop_fast);
    printf("%d %d\n", ((int (*)(void))code)(), plain++);
    printf("%d %d %d %d ", replaced(), kept(), limit, *limits[0]);
    printf("%d %d %d %d\n", (absent ?: kept)() - 2, &missing != 0, !maybe, !nowhere);
    cell++, other_name *= 2;
    printf("%d %d %d %d %d\n", original(), handler(), idle(), cell, &cell == &other_name);
    grown[0] = 1;
    printf("%d %d\n", tentative, sum_grown());
}
