// Strings: builds a text of sums, evaluates it by recursive descent, and finds longest common subsequences.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { char *bytes; int length; } Text;
typedef struct { Text text; int at; } Reader;

static int seed = 1;

static int next_random(int bound) {
    seed = seed * 1103515245 + 12345;
    return (seed >> 16 & 0x7FFF) % bound;
}

static Text number(int n) {
    Text text = {malloc(4), n > 99 ? 3 : n > 9 ? 2 : 1};
    for (int i = text.length - 1; i >= 0; i--, n /= 10) text.bytes[i] = (char)('0' + n % 10);
    return text;
}

static Text formula(int depth) {
    if (depth == 0) return number(next_random(1000));
    Text left = formula(depth - 1), right = formula(depth - 1);
    int kind = next_random(3);
    char *start = malloc(left.length + right.length + 3), *end = start;
    if (kind != 0) *end++ = '(';
    memcpy(end, left.bytes, left.length);
    end += left.length;
    *end++ = "*+-"[kind];
    memcpy(end, right.bytes, right.length);
    end += right.length;
    if (kind != 0) *end++ = ')';
    free(left.bytes);
    free(right.bytes);
    return (Text){start, (int)(end - start)};
}

static char peek(Reader *reader) {
    return reader->at < reader->text.length ? reader->text.bytes[reader->at] : 0;
}

static int sum(Reader *reader);

static int factor(Reader *reader) {
    int value = 0;
    if (peek(reader) == '(') {
        reader->at++;
        value = sum(reader);
        reader->at++;
        return value;
    }
    while (peek(reader) >= '0' && peek(reader) <= '9') {
        value = value * 10 + (peek(reader) - '0');
        reader->at++;
    }
    return value;
}

static int product(Reader *reader) {
    int value = factor(reader);
    while (peek(reader) == '*') {
        reader->at++;
        value *= factor(reader);
    }
    return value;
}

static int sum(Reader *reader) {
    int value = product(reader);
    while (peek(reader) == '+' || peek(reader) == '-') {
        char sign = peek(reader);
        reader->at++;
        if (sign == '+') value += product(reader); else value -= product(reader);
    }
    return value;
}

static int max(int a, int b) { return a > b ? a : b; }

static int common(Text a, Text b) {
    int *above = calloc(b.length + 1, sizeof(int)), *row = calloc(b.length + 1, sizeof(int));
    for (int i = 0; i < a.length; i++) {
        for (int j = 0; j < b.length; j++) {
            if (a.bytes[i] == b.bytes[j]) row[j + 1] = above[j] + 1; else row[j + 1] = max(row[j], above[j + 1]);
        }
        int *old = above;
        above = row;
        row = old;
    }
    int longest = above[b.length];
    free(above);
    free(row);
    return longest;
}

int main(void) {
    int hash = 0, total = 0;
    for (int round = 0; round < 300; round++) {
        Text text = formula(10);
        for (int again = 0; again < 20; again++) hash = hash * 31 + sum(&(Reader){text, 0});
        free(text.bytes);
    }
    printf("%d\n", hash);
    for (int round = 0; round < 30; round++) {
        Text a = formula(8), b = formula(8);
        total += common(a, b);
        free(a.bytes);
        free(b.bytes);
    }
    printf("%d\n", total);
    return 0;
}
