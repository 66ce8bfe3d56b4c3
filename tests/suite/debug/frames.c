// Frames of every shape: none, late, large, left in several places, and left by a jump.

int printf(const char *format, ...);

static volatile int seed = 5;

int leaf(int n) { return n * 3 + 1; }
int (*volatile unknown)(int) = leaf;

int early(int n) {
    if (n < 2) return n;
    return early(n - 1) + early(n - 2);
}

int crowded(int n) {
    int a = unknown(n), b = unknown(a), c = unknown(b), d = unknown(c), e = unknown(d);
    if (n & 1) return a + b + c + d + e + unknown(e) * n;
    if (n & 2) return unknown(a ^ b ^ c ^ d ^ e);
    return a - e;
}

int large(int n) {
    volatile char bytes[20000];
    bytes[n] = 7;
    return unknown(bytes[n]) + bytes[n];
}

int vast(int n) {
    volatile char bytes[70000];
    bytes[n] = 7;
    return unknown(bytes[n]) + n;
}

int chosen(int n) {
    switch (n) {
    case 0: return 4;
    case 1: return unknown(n) + 1;
    case 2: return unknown(unknown(n));
    case 3: return unknown(n) * n;
    case 4: return large(n) - n;
    default: return n;
    }
}

#define FOUR(step) step step step step
int lengthy(int n) {
    FOUR(FOUR(FOUR(n = unknown(n) & 255;)))
    return n;
}

int (*volatile all[])(int) = {early, crowded, large, vast, chosen, lengthy};

void traced(void) {
    int sum = 0;
    for (int which = 0; which < 6; which++)
        for (int n = 0; n <= seed; n++) sum += all[which](n);
    printf("%d\n", sum);
}
