// Branches on random numbers: darts at a circle, a walk between walls, and games of dice.
static void out(int value); // Build with -fwrapv.

static int next(int seed) {
    return seed * 1103515245 + 12345;
}

static int below(int seed, int bound) {
    int high = seed / 65536;
    if (high < 0) {
        high = -high;
    }
    return high - high / bound * bound;
}

static int darts(int throws) {
    int seed = 7;
    int hits = 0;
    int i = 0;
    while (i < throws) {
        seed = next(seed);
        int x = below(seed, 10000);
        seed = next(seed);
        int y = below(seed, 10000);
        if (x * x + y * y < 100000000) {
            hits = hits + 1;
        }
        i = i + 1;
    }
    return hits;
}

static int walk(int steps, int wall) {
    int seed = 11;
    int x = 0;
    int y = 0;
    int returns = 0;
    int i = 0;
    while (i < steps) {
        seed = next(seed);
        int way = below(seed, 4);
        if (way == 0) {
            x = x + 1;
        } else if (way == 1) {
            x = x - 1;
        } else if (way == 2) {
            y = y + 1;
        } else {
            y = y - 1;
        }
        if (x > wall || x < -wall) {
            x = x / 2;
        }
        if (y > wall || y < -wall) {
            y = y / 2;
        }
        if (x == 0 && y == 0) {
            returns = returns + 1;
        }
        i = i + 1;
    }
    return returns;
}

static int craps(int games) {
    int seed = 13;
    int wins = 0;
    int game = 0;
    while (game < games) {
        int point = 0;
        int playing = 1;
        while (playing) {
            seed = next(seed);
            int roll = below(seed, 6) + 1;
            seed = next(seed);
            roll = roll + below(seed, 6) + 1;
            if (point == 0) {
                if (roll == 7 || roll == 11) {
                    wins = wins + 1;
                    playing = 0;
                } else if (roll == 2 || roll == 3 || roll == 12) {
                    playing = 0;
                } else {
                    point = roll;
                }
            } else if (roll == point) {
                wins = wins + 1;
                playing = 0;
            } else if (roll == 7) {
                playing = 0;
            }
        }
        game = game + 1;
    }
    return wins;
}

int main(void) {
    out(darts(20000000));
    out(walk(8000000, 20));
    out(craps(2000000));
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
