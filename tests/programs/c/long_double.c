// `long double` has 80 bits, wherever it appears.
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(x) printf("%s = %La\n", #x, (long double)(x))

static const long double third = 1.0L / 3;
long double table[] = {LDBL_MAX, LDBL_MIN, -LDBL_EPSILON, 0x1p-16445L, 0.1L, 0.1, 0.1f, -0.0L,
                       18446744073709551615u, 1e4000L * 1e4000L, 2 * (1.0L / 3), 0x1.23456789abcdef18p0l};
struct { char c; long double x; float f; unsigned long n; int less; } folded =
    {1, 1e-4000L, 0x1.000001000000001p0L, 1.8e19L, 1 + LDBL_EPSILON > 1};
char sized[(int)3.9L];

struct one { long double x; };
struct two { long double x, y; };
union covered { long double x; unsigned long words[2]; };

static struct one wrap(long double x) { return (struct one){x}; }
static struct two swap(struct two p) { return (struct two){p.y, p.x}; }
static union covered halve(union covered u) { u.x /= 2; return u; }
static long double power(long double x, int n) { return n ? x * power(x, n - 1) : 1; }
static long double gcd(long double a, long double b) { return b ? gcd(b, fmodl(a, b)) : a; }
static long double old(a, x, f) int a; long double x; float f; { return a + x + f; }
static long double total;
static long double bump(void) { return total += 1; }

static long double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long double all = 0;
    while (count--) {
        all += va_arg(list, int);
        all += va_arg(list, long double);
    }
    va_end(list);
    return all;
}

static void compare(long double a, long double b) {
    printf("%d%d%d%d%d%d %d%d%d %d%d%d%d\n", a < b, a <= b, a == b, a != b, a >= b, a > b, !a, a && b,
           a || b, isless(a, b), isgreaterequal(a, b), islessgreater(a, b), isunordered(a, b));
}

static void classify(long double x) {
    printf("%d %d %d %d %d %d %d\n", isnan(x), isinf(x), isfinite(x), isnormal(x), !!signbit(x),
           fpclassify(x), (_Bool)x);
}

int main(void) {
    for (unsigned i = 0; i < sizeof table / sizeof *table; i++) {
        printf("%La ", table[i]);
        classify(table[i]);
    }
    classify(nanl(""));
    printf("%La %a %lu %d %zu\n", folded.x, folded.f, folded.n, folded.less, sizeof sized);
    compare(1, 1 + LDBL_EPSILON), compare(third, third), compare(1e4000L, -0.0L), compare(NAN, 0);

    volatile long double v = third;
    long double x = v, y = x++, a[3] = {[1] = 5}, *p = a;
    SHOW(x), SHOW(y), SHOW(--v), SHOW(-v), SHOW(+x - y / v), SHOW(x > 1 ? y : 2), SHOW(fabsl(v));
    *p++ += 0.1, (*p++)--, *p = p[-1] * 3;
    SHOW(a[0]), SHOW(a[1]), SHOW(a[2]), SHOW(p - a);
    SHOW(({ y = 1; y; }) + ({ y = 2; y; }));
    for (x = 3; x; x--) y *= x;
    SHOW(y), SHOW(x = y = 7.5);

    struct { int small : 5; unsigned long long wide : 40; _Bool flag; float f; } s[1] = {{3, 1ull << 38, 0, 1}};
    int at = 0;
    s[at++].small *= 2.6L, s->wide *= 1.5L, s->flag += 1e-4000L, s->f /= 3.0L;
    printf("%d %d %lu %d %a\n", at, s->small, (unsigned long)s->wide, s->flag, s->f);
    volatile unsigned long huge = -1;
    SHOW(huge), SHOW(huge >> 1), SHOW((long)huge), SHOW((unsigned)huge), SHOW((signed char)huge);
    v = huge, x = -x;
    printf("%lu %lu %ld %u %d %d\n", (unsigned long)v, (unsigned long)(v / 3), (long)(v / -2),
           (unsigned)(v / 0x1p32), (short)x, (unsigned char)y);
    printf("%a %a\n", (double)(v / 7), (float)(v / 7));

    // A result that nothing uses must still leave the x87's eight registers.
    for (int i = 0; i < 20; i++) bump(), wrap(i), (void)strtold("1", 0);
    SHOW(total), SHOW(wrap(third).x), SHOW(swap((struct two){1, third}).x), SHOW(power(1.1L, 30));
    SHOW(gcd(0x1p70L, 6e20L)), SHOW(old(1, third, 0.5f)), SHOW(sum(7, 1, x, 2, y, 3, v, 4, x, 5, y, 6, -v, 7, third));
    long double (*volatile root)(long double) = sqrtl;
    printf("%.21Lg %.25Lf %d %Le\n", root(2), strtold("0.1", 0), 4, copysignl(HUGE_VALL, -1));

    // An assignment leaves the six bytes of padding alone.
    union covered u;
    memset(&u, 0, sizeof u);
    u.x = third * x;
    u = halve(u);
    printf("%lx %lx %zu %zu\n", u.words[0], u.words[1], sizeof x, _Alignof(struct one));
    puts(_Generic(x + 1.0, long double: "long double", default: "other"));
}
