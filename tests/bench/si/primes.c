// Division by variables: trial division, Euler's totient, and sums of divisors.
static void out(int value); // Build with -fwrapv.

static int rem(int a, int b) {
    return a - a / b * b;
}

static int is_prime(int n) {
    if (n < 2) {
        return 0;
    }
    if (rem(n, 2) == 0) {
        return n == 2;
    }
    int d = 3;
    while (d * d <= n) {
        if (rem(n, d) == 0) {
            return 0;
        }
        d = d + 2;
    }
    return 1;
}

static int totient(int n) {
    int result = n;
    int rest = n;
    int p = 2;
    while (p * p <= rest) {
        if (rem(rest, p) == 0) {
            while (rem(rest, p) == 0) {
                rest = rest / p;
            }
            result = result - result / p;
        }
        p = p + 1;
    }
    if (rest > 1) {
        result = result - result / rest;
    }
    return result;
}

static int root(int n) {
    int low = 0;
    int high = 46340;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (middle * middle <= n) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

static int divisor_sum(int n) {
    int sum = 1;
    int limit = root(n);
    int d = 2;
    while (d <= limit) {
        if (rem(n, d) == 0) {
            sum = sum + d;
            if (d != n / d) {
                sum = sum + n / d;
            }
        }
        d = d + 1;
    }
    return sum;
}

int main(void) {
    int primes = 0;
    int n = 0;
    while (n < 900000) {
        if (is_prime(n)) {
            primes = primes + 1;
        }
        n = n + 1;
    }
    out(primes);
    int hash = 0;
    int abundant = 0;
    n = 2;
    while (n < 120000) {
        hash = hash * 31 + totient(n);
        if (divisor_sum(n) > n) {
            abundant = abundant + 1;
        }
        n = n + 1;
    }
    out(hash);
    out(abundant);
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
