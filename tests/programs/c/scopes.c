// Objects that are alive at once keep their own bytes, however control reaches them.
#include <stdio.h>
#include <string.h>

struct big { long n[12]; };
static void *volatile sink;

static struct big make(long n) {
    struct big b;
    for (int i = 0; i < 12; i++) b.n[i] = n + i;
    return b;
}
static long sum(struct big a, struct big b) { return 1000 * a.n[11] + b.n[0]; }
static int fill(char *p, int c) { memset(p, c, 32); sink = p; return p[31]; }
static int noted(int c) { char b[32]; return fill(b, c); }
static int nested(int c) { char b[32]; fill(b, c); return noted(c + 1) + b[0]; }

#define MADE(n) ({ struct big own = make(n); sink = &own; own; })

// `late` is alive from the start of its block, and so while the inner block runs again.
static int backwards(void) {
    int seen = 0;
    {
        char *p = 0, *q = 0;
    again:
        { char early[32]; seen += fill(early, 1); }
        if (p) return seen + 10 * p[0] + 100 * q[0];
        char late[32];
        fill(p = late, 7);
        q = (char[32]){5};
        goto again;
    }
}

static int inwards(int n) {
    int seen = 0;
    char outer[32];
    fill(outer, 3);
    if (n) goto inside;
    { char a[32]; seen += fill(a, 1); }
    {
        char b[32];
    inside:
        fill(b, 2);
        switch (n) {
            char c[32];
        case 0: { char d[32]; fill(c, 4); fill(d, 5); seen += c[0] + d[0]; } break;
        default: fill(c, 6); { char e[32]; fill(e, 7); } seen += c[0];
        }
        seen += 100 * b[0];
    }
    return seen + 1000 * outer[0];
}

static double retyped(int n) {
    double total = 0;
    for (int round = 0; round < n; round++) {
        { int a[40]; for (int i = 0; i < 40; i++) a[i] = i * round; total += a[round + 7]; }
        { float f[40]; for (int i = 0; i < 40; i++) f[i] = i + round; total += f[round + 9]; }
    }
    for (int i = 0; i < n; i++) {
        int x, y;
        { int a[40]; a[i] = i; x = a[i]; }
        { float f[40]; f[i] = i; y = f[i]; }
        total += x * y;
    }
    return total;
}

int main(void) {
    printf("%ld %ld\n", sum(make(1), make(2)), sum(MADE(3), MADE(4)));
    printf("%ld\n", make(5).n[1] * 100 + (make(6).n[2] + ({ make(9); make(7).n[0]; })));
    int *kept = (int[]){1, 2};
    if (make(0).n[1]) { int *more = (int[]){3, 4}; make(8); kept[0] += more[1]; }
    for (int *p = (int[]){0, 3}; p[0] < p[1]; p[0]++) { char b[32]; kept[1] += fill(b, 1); }
    printf("%d %d\n", kept[0], kept[1]);
    printf("%d %d %d\n", backwards(), inwards(0), inwards(1));
    printf("%d %g\n", nested(1) + 10 * nested(2) + 100 * noted(3), retyped(33 - 2));
}
