// Constant moduli: recursive powers for Fermat's test, and counts of multiples.
static void out(int value); // Build with -fwrapv.

static int rem(int a, int b) {
    return a - a / b * b;
}

static int power(int base, int exponent, int modulus) {
    if (exponent == 0) {
        return 1;
    }
    int half = power(base, exponent / 2, modulus);
    int square = rem(half * half, modulus);
    if (rem(exponent, 2) == 1) {
        return rem(square * base, modulus);
    }
    return square;
}

static int liars(int rounds, int modulus) {
    int count = 0;
    int i = 0;
    while (i < rounds) {
        if (power(rem(i, modulus), modulus - 1, modulus) == 1) {
            count = count + 1;
        }
        i = i + 1;
    }
    return count;
}

static int multiples(int limit) {
    int hash = 0;
    int n = -limit;
    while (n < limit) {
        if (rem(n, 15) == 0) {
            hash = hash * 3;
        } else if (rem(n, 5) == 0 || rem(n, 6) == 0) {
            hash = hash + n;
        }
        n = n + 1;
    }
    return hash;
}

int main(void) {
    out(liars(2500000, 41041));
    out(multiples(40000000));
    return 0;
}

int putchar(int c);

static void out(int value) {
    char digits[10];
    int count = 0;
    long rest = value;
    if (rest < 0) {
        putchar('-');
        rest = -rest;
    }
    do {
        digits[count++] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    while (count > 0) {
        putchar(digits[--count]);
    }
    putchar('\n');
}
