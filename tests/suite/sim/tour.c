// Leads a compiler to write a wide choice of instructions, directives and calls.
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

struct record { char name[12]; short count; unsigned low : 3, high : 9; double weight; long history[40]; };

int tentative[50];
static unsigned char bytes[64];
static short shorts[64];
static float floats[32];
static const char *const words[] = {"zero", "one", "two\t\303\251"};
volatile int seed = 7;

APART int pick(int n) {
    switch (n) {
    case 0: return seed;
    case 1: return puts("one");
    case 2: return n * seed;
    case 3: return seed / 3;
    case 4: return seed % 5;
    case 5: return putchar('5');
    default: return -1;
    }
}

APART int is_vowel(int c) { return c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u'; }

APART double mean(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    for (int i = 0; i < count; i++) sum += va_arg(list, double);
    va_end(list);
    return sum / count;
}

APART struct record aged(struct record old) {
    old.count++, old.high += old.low, old.history[seed] = old.count;
    return old;
}

APART unsigned long mix(unsigned long x, unsigned char d) {
    unsigned __int128 wide = (unsigned __int128)x * 0x9e3779b97f4a7c15 + x;
    x = (unsigned long)(wide >> 13) ^ (x >> 7 | x << 57) ^ __builtin_bswap64(x);
    x += (unsigned char)x / d + (x >> 8 & 255) + (x < 99 ? 0 : -1);
    return (x | 1ul << d) + __builtin_ctzl(x | 64) + __builtin_clzl(x | 1);
}

APART long loops(int n) {
    long sum = 0;
    int most = 0;
    for (int i = 0; i < 64; i++) bytes[i] = i * n, shorts[i] = i * i - 300 * n;
    for (int i = 0; i < 50; i++) tentative[i] = bytes[i] * shorts[i] / 7;
    for (int i = 0; i < 48; i++) most = tentative[i] > most ? tentative[i] : most, sum += tentative[i];
    for (int i = 0; i < 32; i++) floats[i] = tentative[i] * 0.5f, bytes[i] = (bytes[i] + bytes[i + 32] + 1) / 2;
    for (int i = 0; i < 32; i++) sum += (int)floats[i] + abs(bytes[i] - bytes[63 - i]);
    return sum + most;
}

int main(int argc, char **argv) {
    struct record first = {"first", 1, 5, 300, 2.5, {0}};
    struct record second = aged(aged(first));
    char text[40], line[argc + seed + 20];
    strcpy(text, words[seed % 3]);
    strcat(text, second.name);
    snprintf(line, sizeof line, "%s-%zu", text, strlen(text));
    int (*volatile print)(const char *) = puts;
    print(line);
    for (int i = 0; i < 7; i++) printf("%d %d\n", pick(i), is_vowel(tolower('C' + i)));
    fprintf(stdout, "%d %d %ld %s\n", second.count, second.high, second.history[7], words[2]);
    unsigned long *cells = calloc(seed, sizeof *cells);
    for (int i = 1; i < seed; i++) cells[i] = mix(cells[i - 1] + i, seed);
    double angle = mean(3, 1.0, second.weight, (double)cells[6] / 1e19);
    printf("%lu %ld %.6f %.3f\n", cells[6], loops(seed), sin(angle) * cos(angle), fabs(sqrt(angle) - 9));
    free(cells);
    return argv[argc] == NULL && memcmp(text, "one", seed - 4) == 0 ? 42 : 1;
}
