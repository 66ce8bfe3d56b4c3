// Chains of conditions: walks a calendar day by day, checks it against a formula, and turns a vector by CORDIC.
static void out(int value); // Build with -fwrapv.

static int rem(int a, int b) {
    return a - a / b * b;
}

static int is_leap(int year) {
    return rem(year, 4) == 0 && (rem(year, 100) != 0 || rem(year, 400) == 0);
}

static int month_length(int year, int month) {
    if (month == 2) {
        if (is_leap(year)) {
            return 29;
        }
        return 28;
    }
    if (month == 4 || month == 6 || month == 9 || month == 11) {
        return 30;
    }
    return 31;
}

static int weekday(int year, int month, int day) {
    int y = year;
    int m = month;
    if (m < 3) {
        m = m + 12;
        y = y - 1;
    }
    return rem(day + 13 * (m + 1) / 5 + y + y / 4 - y / 100 + y / 400, 7);
}

static int fridays(int years) {
    int year = 1600;
    int month = 1;
    int day = 1;
    int expected = weekday(year, month, day);
    int count = 0;
    while (year < 1600 + years) {
        if (weekday(year, month, day) != expected) {
            return -1;
        }
        if (day == 13 && expected == 6) {
            count = count + 1;
        }
        expected = rem(expected + 1, 7);
        day = day + 1;
        if (day > month_length(year, month)) {
            day = 1;
            month = month + 1;
            if (month > 12) {
                month = 1;
                year = year + 1;
            }
        }
    }
    return count;
}

static int sine(int angle) {
    int x = 39797;
    int y = 0;
    int rest = angle;
    int turn = 51472;
    int scale = 1;
    while (scale < 4096) {
        int dx = y / scale;
        int dy = x / scale;
        if (rest >= 0) {
            x = x - dx;
            y = y + dy;
            rest = rest - turn;
        } else {
            x = x + dx;
            y = y - dy;
            rest = rest + turn;
        }
        turn = turn * 17 / 32;
        scale = scale * 2;
    }
    return y;
}

int main(void) {
    out(fridays(90000));
    int hash = 0;
    int i = 0;
    while (i < 1500000) {
        hash = hash * 33 + sine(rem(i, 200000) - 100000);
        i = i + 1;
    }
    out(hash);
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
