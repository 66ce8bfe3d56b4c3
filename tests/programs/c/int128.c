#include <stdarg.h>
#include <stdio.h>

typedef unsigned __int128 u128;
typedef int i128 __attribute__((mode(TI)));

static void show(u128 n) { printf("%lx:%lx ", (unsigned long)(n >> 64), (unsigned long)n); }

static const u128 big = (u128)1 << 100;
static i128 table[] = {-1, 18446744073709551615ul, (i128)-3e30, big / 7, [5] = ~(u128)0 >> 1};
static double rounded = ~(u128)0;
static struct mixed { char tag; __int128_t n[2]; } mixed = {'m', {[1] = -5}};
static struct __attribute__((packed)) { char tag; __uint128_t n; } packed = {1, big + 9};
static char length[(u128)1 << 100 >> 98];

static int calls;
static i128 *counted(i128 *p) { return calls++, p; }
static struct mixed copy(void) { return mixed; }
static u128 product(unsigned long a, unsigned long b) { return (u128)a * b; }

/* The fourth argument finds one register left, and so goes on the stack, aligned. */
static i128 crowded(long a, i128 b, i128 c, i128 d, long e, long f, i128 g) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;
}

static i128 sum(int count, ...) {
    va_list list;
    va_start(list, count);
    i128 total = 0;
    while (count--) total += va_arg(list, i128), total -= va_arg(list, int);
    va_end(list);
    return total;
}

static int choose(u128 n) {
    int result = 0;
    switch (n) {
    case 1: result += 1;
    case -1: result += 10; break;
    default: return 7;
    case (u128)1 << 64 | 1: return 2;
    case -1ul: return 3;
    }
    return result;
}

int main(void) {
    for (int i = 0; i < 6; i++) show(table[i]);
    show(packed.n++), show(packed.n), show(copy().n[1]);
    printf("%g %zu %zu %zu %zu %d\n", rounded, sizeof length, sizeof mixed, sizeof packed, _Alignof(u128), __SIZEOF_INT128__);

    show(product(-1, -3)), show(crowded(1, big, -big, 3, 4, 5, big)), show(sum(4, big, 1, big, 2, -big, 3, big, 4));
    printf("%d %d %d %d %d\n", choose(1), choose(-1), choose(-1ul), choose(((u128)1 << 64) + 1), choose(big));

    i128 n = -1ul, *p = table;
    show(n++), show(n--), show(++n), show(*counted(&n) *= -n / 3), show((*counted(p++))--), show(table[0]);
    n = 1000, n *= 1e20, show(n), n >>= 3, n %= 1000003, show(n);
    struct { int bits : 5; } small = {3};
    short narrow = 100;
    double real = 0.5;
    small.bits += big + 9, narrow /= (i128)-7, real += n, p += (i128)2;
    printf("%d %d %d %g %d %g\n", calls, small.bits, narrow, real, (int)(p - table), (float)-table[2]);

    volatile u128 high = big;
    _Bool truth = high;
    int rounds = 0;
    for (u128 bit = high; bit; bit <<= 9) rounds++;
    printf("%d %d %d %d %d %d ", truth, !high, high && 1, high ? 1 : 2, rounds, (char *)(u128)length == length);
    printf("%d %d %d\n", _Generic(n + 1ull, __int128: 1, default: 0), _Generic(n + big, u128: 1, default: 0), n - 2000000 < 1ul);

    union { u128 whole; unsigned parts[4]; } pun = {.parts = {1, 2, 3, 4}};
    pun.whole += big;
    u128 *literal = &(u128){pun.whole}, pair[2] = {n, ({ u128 inner = *literal; inner + 1; })};
    show(pair[0]), show(pair[1]), show((calls++, n = calls ? -n : n)), show((u128){5} + pun.parts[3]);
    puts("");
}
