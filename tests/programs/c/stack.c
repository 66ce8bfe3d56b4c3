// Calls that return twice, and memory that is allocated on the stack.
#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define OPAQUE __attribute__((noipa))

static jmp_buf env;
static sigjmp_buf signalled;
OPAQUE static long id(long n) { return n; }
OPAQUE static void fail_if(long n) { if (n) longjmp(env, 7); }

// The values that only the second return needs seem dead while `busy` wants every register.
#define TEN(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9)
#define EARLY(k) long e##k = id(n + k);
#define LATE(k) long l##k = id(n * k);
#define ADD_EARLY(k) +e##k
#define ADD_LATE(k) +l##k
static inline __attribute__((always_inline)) long busy(long n) {
    TEN(LATE)
    fail_if(n);
    return 0 TEN(ADD_LATE);
}
static long pressure(long n, double x, int *results) {
    TEN(EARLY)
    volatile int changed = 1;
    results[id(1)] = setjmp(env);
    if (changed == 2) return x TEN(ADD_EARLY);
    changed = 2;
    return busy(n);
}

typedef struct { long a, b, c; } Big;
OPAQUE static Big forever(long n) {
    if (setjmp(env)) return (Big){n, n + 1, n + 2};
    for (long i = 0;; i++) id(busy(i));
}

OPAQUE static int thrower(void) { char junk[64]; memset(junk, 1, 64); fail_if(id((long)junk)); return 0; }
static int no_tail_call(void) { if (setjmp(env)) return 5; return thrower(); }

static int nested(int depth, jmp_buf *outer) {
    jmp_buf own;
    if (setjmp(own)) {
        if (!outer) return depth;
        longjmp(*outer, 1);
    }
    if (depth == 3) longjmp(own, 1);
    return nested(depth + 1, &own);
}

static void on_signal(int number) { siglongjmp(signalled, number); }

static void twice(void) {
    int results[2] = {0};
    long sum = pressure(3, 0.5, results);
    printf("%ld %d %ld %d %d\n", sum, results[1], forever(4).c, no_tail_call(), nested(1, 0));

    signal(SIGUSR1, on_signal);
    volatile int count = 0;
    if (sigsetjmp(signalled, 1)) count++;
    if (count < 3) raise(SIGUSR1);
    ucontext_t context;
    getcontext(&context);
    if (++count < 6) setcontext(&context);
    int status;
    pid_t child = vfork();
    if (child == 0) _exit(busy(0) + 9);
    waitpid(child, &status, 0);
    printf("%d %d\n", count, WEXITSTATUS(status));
}

OPAQUE static long sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long *copy = alloca(count * sizeof *copy), total = 0;
    for (int i = 0; i < count; i++) copy[i] = va_arg(list, long);
    while (count--) total += copy[count];
    va_end(list);
    return total;
}

// Arguments on the stack are passed between allocations, and must overwrite none.
static long linked(long count) {
    struct node { struct node *next; long value; } *head = 0;
    for (long i = 0; i < count; i++) {
        struct node *node = alloca(sizeof *node + i % 3);
        *node = (struct node){head, (uintptr_t)node % 16 + sum(9, i, i, i, i, i, i, i, i, i)};
        head = node;
    }
    long total = 0;
    for (; head; head = head->next) total += head->value;
    return total;
}

// If this were inlined or made a loop, its allocations would overflow the stack.
static int page(int n) { volatile char *p = alloca(4096); p[n & 4095] = 1; return p[n & 4095]; }
static int leaf(size_t n) { if (n < 2) return 0; char *p = alloca(n); p[0] = p[n - 1] = 2; return p[0] + p[n - 1]; }
static Big from_stack(void) { Big *big = alloca(sizeof *big); *big = (Big){1, 2, 3}; return *big; }
static size_t passed_on(int n) { return strlen(strcpy(alloca(n), "abc")); }
static int outlives_array(int n) {
    int *kept;
    { char first[n]; id((long)first); *(kept = alloca(4)) = 8; }
    char second[4 * n];
    id((long)memset(second, 0, sizeof second));
    return *kept;
}

OPAQUE static int knows_its_frame(char *above) {
    void **frame = __builtin_frame_address(0);
    return (char *)frame < above && frame[1] == __builtin_return_address(0);
}

int main(void) {
    twice();
    int pages = 0;
    for (int i = 0; i < 10000; i++) pages += page(i);
    printf("%ld %d %d %ld %zu\n", linked(100), pages, leaf(id(1)) + leaf(id(1 << 20)), from_stack().b, passed_on(id(4)));
    char *aligned = __builtin_alloca_with_align(id(10), 2048);
    printf("%d %d %d\n", outlives_array(id(64)), (int)((uintptr_t)aligned % 256), knows_its_frame(__builtin_frame_address(0)));
}
