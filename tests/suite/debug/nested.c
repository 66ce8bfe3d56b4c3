// Frames of each form that Windows's unwind codes have, one inside the other.

int walk(int n);

int same(int n) { return n; }
int (*volatile unknown)(int) = same;

// The calls go through a table, so that none is inlined.
extern int (*volatile inner[])(int);

int outer(int n) { return inner[0](n) + 1; }

int floats(int n) {
    double a = unknown(n) * 0.5, b = unknown(n) * 1.5, c = unknown(n) * 2.5;
    return inner[1](n) * a + b * c + a / b - c;
}

int large(int n) {
    volatile char bytes[20000];
    bytes[n] = 7;
    return inner[2](n) + bytes[n];
}

int huge(int n) {
    volatile char bytes[1200000];
    double a = unknown(n) * 0.25;
    bytes[n] = 7;
    return inner[3](n) * a + bytes[n];
}

int crowded(int n) {
    int a = unknown(n), b = unknown(a), c = unknown(b), d = unknown(c), e = unknown(d);
    return walk(n) * a + b * c + d * e + (a ^ b ^ c ^ d ^ e);
}

int (*volatile inner[])(int) = {floats, large, huge, crowded};
