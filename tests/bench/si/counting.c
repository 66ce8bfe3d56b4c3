// Recursion that counts: binomials, partitions, ways to give change, towers of Hanoi, and a mutual pair.
static void out(int value); // Build with -fwrapv.
static int male(int n);

static int choose(int n, int k) {
    if (k == 0 || k == n) {
        return 1;
    }
    return choose(n - 1, k - 1) + choose(n - 1, k);
}

static int partitions(int n, int largest) {
    if (n == 0) {
        return 1;
    }
    if (n < 0 || largest == 0) {
        return 0;
    }
    return partitions(n - largest, largest) + partitions(n, largest - 1);
}

static int coin(int kind) {
    if (kind == 1) {
        return 1;
    } else if (kind == 2) {
        return 5;
    } else if (kind == 3) {
        return 10;
    } else if (kind == 4) {
        return 25;
    }
    return 50;
}

static int change(int amount, int kinds) {
    if (amount == 0) {
        return 1;
    }
    if (amount < 0 || kinds == 0) {
        return 0;
    }
    return change(amount, kinds - 1) + change(amount - coin(kinds), kinds);
}

static int hanoi(int discs, int from, int to, int spare, int hash) {
    if (discs == 0) {
        return hash;
    }
    int moved = hanoi(discs - 1, from, spare, to, hash) * 3 + from - to;
    return hanoi(discs - 1, spare, to, from, moved);
}

static int female(int n) {
    if (n == 0) {
        return 1;
    }
    return n - male(female(n - 1));
}

static int male(int n) {
    if (n == 0) {
        return 0;
    }
    return n - female(male(n - 1));
}

int main(void) {
    out(choose(27, 13));
    out(partitions(70, 70));
    out(change(750, 5));
    out(hanoi(24, 1, 2, 3, 0));
    out(female(115));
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
