// Variable-length arrays and cleanups: what starts at a declaration, and ends with its block.
#include <stdint.h>
#include <stdio.h>

static int calls;
static int next(void) { return ++calls; }

static double trace(int, double[*][*]);
static double trace(int n, double a[n][n]) {
    double sum = 0;
    for (double(*row)[n] = a; row < a + n; row++) sum += (*row)[row - a];
    return sum;
}
static size_t old_style(n, m, a) int n, m; char a[n][m][3]; { n = m = 0; return sizeof *a; }
static int evaluated(int n, int m, int a[n++], int (*b)[m++]) { return n * 100 + m * 10 + sizeof *b; }

static void types(int n, int m) {
    int a[n][m], fixed_outside[2][n], fixed_inside[n][3], *pointers[n];
    typedef char Row[next()];
    Row first, second[2];
    n += 5;
    printf("%zu %zu %zu %zu %zu\n", sizeof a, sizeof a[0], sizeof fixed_outside, sizeof fixed_inside[0], sizeof pointers);
    printf("%zu %zu %zu %d\n", sizeof(Row), sizeof first, sizeof second, calls);
    n -= 5;
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i][j] = 10 * i + j;
    int (*p)[m] = a, (*whole)[n][m] = &a, (*several[2])[m] = {a, a + 1};
    p += 2, --p;
    printf("%d %d %d %td %d\n", p[1][2], (*whole)[2][1], **several[1], &a[2] - p, (*(p - 1))[3]);
    printf("%d %d %td\n", ((int(*)[m * 2])a)[1][1], (n ? p : several[0])[1][0], (char *)(&a + 1) - (char *)a);

    int i = 0;
    size_t row = sizeof a[i++], element = sizeof a[i++][0], pointer = sizeof(int(*)[i]), named = sizeof(short[i++ + 4]);
    __typeof__(a[i++]) like_a_row;
    static int (*lasting)[m];
    lasting = a;
    printf("%zu %zu %zu %zu %zu %d %d\n", row, element, pointer, named, sizeof like_a_row, i, lasting[1][1]);

    _Alignas(256) char aligned[n];
    struct { _Alignas(64) int n; } records[m];
    enum { ALIGN = _Alignof(double[n]) };
    double square[m][m], fixed[2][2] = {{1, 2}, {3, 4}};
    for (int k = 0; k < m * m; k++) square[k / m][k % m] = k;
    printf("%d %d %d %g %g\n", (int)((uintptr_t)aligned % 256), (int)((uintptr_t)records % 64), ALIGN, trace(m, square), trace(2, fixed));
    printf("%zu %d\n", old_style(1, 5, (void *)0), evaluated(1, 1, 0, 0));
}

// Each of these would take 40 MB of stack if it did not give its array back.
static long loops(int n) {
    long sum = 0;
    int i;
    for (i = 0; i < 10000; i++) { volatile char a[n]; sum += a[n - 1] = 1; }
    for (i = 0; i < 20000; i++) { if (i & 1) continue; volatile char a[n]; if ((a[0] = 1)) continue; sum--; }
    for (i = 0; i < 10000; i++) while (1) { volatile char a[n]; sum += a[0] = 1; break; }
    for (i = 0; i < 10000; i++) switch (i & 1) { case 0: default: { volatile char a[n]; sum += a[0] = 1; break; } }
    for (i = 0; i < 10000; i++) sum += ({ volatile char a[n]; a[1] = 1; a[1]; });
    for (i = 0; i < 10000; i++) for (volatile char a[n]; (a[0] = 0);) {}
    char outer[n];
    outer[0] = 7;
again:;
    volatile char a[n];
    a[0] = 1;
    if (i--) goto again;
    return sum + outer[0];
}

// A computed `goto` must not seem to leave the scope of `counts`.
static int threaded(int n) {
    static void *steps[] = {&&step, &&stop};
    int counts[n];
    counts[0] = 0;
step: { volatile int other[n]; other[0] = 9; }
    goto *steps[++counts[0] == 5];
stop:
    return counts[0];
}

#define NOTED(name) __attribute__((cleanup(note))) int name
static void note(int *n) { printf("%d ", *n); *n = -1; }
typedef struct { long a, b, c; } Big;
static void spoil(Big *big) { big->b = 0; }
static void first_of(void *array) { printf("%d ", *(int *)array); }

static Big record(void) { Big big __attribute__((cleanup(spoil))) = {1, 2, 3}; return big; }

static int cleanups(int n) {
    NOTED(a) = 1, b = 2;
    for (NOTED(i) = 10; i < 14; i++) {
        if (i == 10) continue;
        NOTED(c) = 100 + i;
        if (i == 11) continue;
        if (i == 13) break;
    }
    int tries = 0;
again:;
    NOTED(d) = 20 + tries;
    if (tries++ < 2) goto again;
    int value = ({ NOTED(e) = 30; e + 1; });
    ({ NOTED(f) = 31; if (n) goto out; (void)0; });
    switch (value) { case 31: { NOTED(g) = 32; return g + a; } }
out:;
    int array[n] __attribute__((cleanup(first_of)));
    array[0] = 40;
    return ({ NOTED(h) = 41; if (n) return h + b; 0; });
}

int main(void) {
    types(3, 4);
    printf("%ld %d %ld\n", loops(4096), threaded(3), record().b);
    for (int n = 0; n < 2; n++) printf("= %d\n", cleanups(n));
    NOTED(last) = 99;
}
