// Loops and choices at the edges of what the optimiser may do: wrapping counters, no rounds at all,
// overlapping arrays, and tables of every kind of constant.
#include <limits.h>
#include <stdio.h>

// Nothing can be assumed about what comes out of these.
static volatile long opaque;
static long hide(long value) { opaque = value; return opaque; }

static unsigned long hash;
static void note(unsigned long value) { hash = hash * 1000003 + value; }
static void show(const char *what) { printf("%s %lu\n", what, hash); hash = 0; }

#define COUNT(name, type, test, step) \
    unsigned name(type i, type n) { unsigned s = 1; for (; i test n; i step) s = s * 3 + (unsigned)i; return s; }
COUNT(up, int, <, ++)
COUNT(up_to, int, <=, += 3)
COUNT(down, int, >, --)
COUNT(down_to, long, >=, -= 2)
COUNT(unsigned_up, unsigned, <, += 2)
COUNT(unsigned_down, unsigned, >=, -= 3)
COUNT(wide_down, unsigned long, >, --)
COUNT(narrow_up, unsigned char, <, += 7)

static void counters(void) {
    for (int k = 0; k < 7; k++) {
        note(up(INT_MIN, INT_MIN + hide(k)) + up(INT_MAX - k, INT_MAX) + up(hide(k), 0));
        note(up_to(INT_MIN, INT_MIN + hide(3 * k)) + up_to(INT_MAX - 3 * k, INT_MAX - 3));
        note(down(INT_MAX, INT_MAX - hide(k)) + down(INT_MIN + k, INT_MIN));
        note(down_to(LONG_MAX, LONG_MAX - hide(2 * k)) + down_to(LONG_MIN + 2 * k + 1, LONG_MIN + 2));
        note(unsigned_up(0, hide(k)) + unsigned_up(UINT_MAX - 2 * k, UINT_MAX) + unsigned_up(INT_MAX - k, INT_MAX + 9u));
        note(unsigned_down(UINT_MAX, UINT_MAX - hide(3 * k)) + unsigned_down(3 * k, 3));
        note(wide_down(-1, -1 - hide(k)) + wide_down(k, 0) + narrow_up(200, 245 + k));
    }
    show("counters");
}

void sums(int *a, int *other, long n) { for (long i = 1; i < n; i++) { a[i] = a[i - 1] + 5; *other += 1; } }
void bytes(signed char *a, long n) { for (long i = 1; i < n; i++) a[i] = a[i - 1] * 5 + 100; }
void smear(unsigned *a, unsigned char *raw, long n) { for (long i = 1; i < n; i++) { a[i] = a[i - 1] + 9; raw[4 * i] ^= 6; } }
void back(short *a, long n) { for (long i = n - 1; i > 0; i--) { short x = a[i]; if (x & 1) a[i - 1] = x * 301; } }
void first(int *a, int *b, long n) { for (long i = 1; i < n; i++) { b[i] = 7; a[i] = a[i - 1] + 1; } }
void shaky(volatile int *a, long n) { for (long i = 1; i < n; i++) a[i] = a[i - 1] + 2; }

static void stores(void) {
    sums(0, 0, hide(1));
    bytes(0, hide(0));
    for (int n = 0; n < 8; n++) {
        int a[10] = {3, 1, 4};
        signed char c[8] = {77};
        unsigned u[8] = {250};
        short s[8] = {1, 2, 3, 4, 5, 6, 7, 9};
        sums(a, a + 2, hide(n)), note(a[2] + a[5]);
        first(a + 1, a, hide(n)), note(a[3] + a[6]);
        shaky(a, hide(n)), bytes(c, hide(n)), back(s, hide(n));
        smear(u, (unsigned char *)u, hide(n));
        for (int i = 0; i < 8; i++) note(a[i] + c[i] * 3 + u[i] * 5 + s[i] * 7);
    }
    show("stores");
}

unsigned multiples(unsigned i, unsigned k, int rounds) {
    unsigned s = 0;
    for (; rounds > 0; rounds--, i -= k) s ^= rounds & 1 ? (i * 0x80000001u + 5) * k : (7 - i << 31) * 3 + i * k;
    return s;
}
int rare_product(int i, int n) { int s = 0; for (; i < n; i++) if (i < 2) s ^= i * 1000000000; return s; }

int outside(int x) { return x < INT_MIN + 1 || x > INT_MAX - 1 ? 3 : 4; }
int empty(int x) { return x >= 5 && x <= 4 ? 5 : 6; }
int always(long x) { return x >= LONG_MIN && x <= LONG_MAX ? 7 : 8; }
int signs(int x, long y) { return (x < 0 || y < 0 ? 1 : 2) + (x >= 0 || (int)y >= 0 ? 4 : 8) + (x || y ? 16 : 32); }
int guarded(int x, int y) { return y != 0 && y != -1 && x / y > 1 ? 1 : 2; }
int difference(unsigned x, unsigned y) { return (int)(x - y) < 0 ? 9 : (int)(x + y) <= 0 ? 10 : 11; }
unsigned magnitude(int x) { return x < 0 ? -(unsigned)x : (unsigned)x; }
int square(int x) { x %= 50000; return (int)((unsigned)x * x) / 16 + (x % 100) * (x % 100) / 8; }

#define TABLE(name, from, to, base, a, b) \
    to name(from x) { switch (x) { case base: return a; case base + 1: return b; case base + 2: return -a; \
                                   case base + 4: return b; case base + 5: return 0; } return 1; }
TABLE(lowest, int, float, INT_MIN, 1.5f, -2.25f)
TABLE(highest, long, double, LONG_MAX - 5, 1e10, 0.5)
TABLE(astride, unsigned, long, INT_MAX - 1u, LONG_MAX, LONG_MIN)
TABLE(about_zero, signed char, short, -2, 300, -7)

unsigned power(unsigned base, int exponent, unsigned modulus) {
    return exponent == 0 ? 1 : (base * power(base * base % modulus, exponent / 2, modulus) + exponent) % modulus;
}
int euclid(int a, int b) { return b == 0 ? a : 1 + euclid(b, a % b); }

#define DIVIDES(name, type, d) int name(type x) { return (x % d == 0) + 2 * ((type)(x ^ 1) % d != 0); }
DIVIDES(by_seven, int, 7)
DIVIDES(by_twelve, int, 12)
DIVIDES(by_greatest, int, INT_MAX)
DIVIDES(by_large, int, (3 << 29))
DIVIDES(unsigned_by_five, unsigned, 5)
DIVIDES(unsigned_by_six, unsigned, 6)
DIVIDES(long_by_hundred, long, 100)
DIVIDES(wide_by_twenty, unsigned long, 20)

static void divisors(void) {
    static const unsigned long around[] = {0, INT_MAX, 3 << 29, -(3 << 29), LONG_MAX};
    for (int i = 0; i < 5 * 28; i++) {
        long x = hide(around[i / 28] + i % 28 - 14);
        note(by_seven(x) + 4 * by_twelve(x) + 16 * by_greatest(x) + 64 * by_large(x));
        note(unsigned_by_five(x) + 4 * unsigned_by_six(x) + 16 * long_by_hundred(x) + 64 * wide_by_twenty(x));
    }
    show("divisors");
}

int main(void) {
    counters();
    stores();
    divisors();
    static const long values[] = {0, 1, -1, 4, 5, 49999, INT_MIN, INT_MAX, 1L << 32, LONG_MIN};
    for (int i = 0; i < 10; i++) {
        long x = hide(values[i]);
        note(outside(x) + empty(x) + always(x) + magnitude(x) + square(x) + multiples(x, x + 3, i));
        for (int j = 0; j < 10; j += 1 + i % 2) note(signs(x, values[j]) + guarded(x, values[j]) + difference(x, values[j]));
    }
    note(rare_product(hide(-2), hide(9)));
    show("tests");
    for (int k = 0; k < 8; k++) {
        note((long)(4 * lowest(INT_MIN + hide(k - 1))) + (long)(2 * highest(LONG_MAX - hide(k))));
        note(astride(INT_MAX + hide(k - 2)) ^ about_zero(hide(k - 3)));
        note(power(hide(k), 9, 101) + power(k, hide(5), 4000000000u) + euclid(hide(1000 + k), 89));
    }
    show("tables");
    return 0;
}
