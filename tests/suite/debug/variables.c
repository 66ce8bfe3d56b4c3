#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct node { int value; struct node *next; } node;
typedef const char *text;
enum colour { RED, GREEN = 5, BLUE = -1 };
struct flags { unsigned low : 3; int : 2; int high : 5; union { short half; uint8_t bytes[2]; }; };
struct pair { double weight; size_t count; };
struct big { long words[4]; };

static int count = 1;
int table[2][3] = {{1, 2, 3}, {4, 5, 6}};
extern int elsewhere;
int other(int n);

static struct pair scale(struct pair pair, struct big big, float by, signed char small, bool yes) {
    while (small < -2)
        small++;
    pair.weight *= by;
    return pair;
}

static long sum(int a, int b, int c, int d, int e, int f, long g, ...) { return a + f + g; }

int main(void) {
    node last = {2, NULL}, first = {1, &last}, *p = &first;
    text name = "sic";
    enum colour colour = GREEN;
    struct flags flags = {5, -3, {258}};
    _Alignas(64) volatile unsigned short aligned = 65535;
    int (*const call)(int) = other;
    int x = 1, unused = 99;
    for (int x = 10; x < 11; x++) {
        static int calls = 7;
        {
            char x = 'c';
            calls += x; // inner
        }
        count += x; // loop
    }
    struct pair scaled = scale((struct pair){1.5, 3}, (struct big){{1, 2, 3, 4}}, 2, -5, true);
    x += sum(1, 2, 3, 4, 5, 6, 7, 8) + call(elsewhere);
    return x; // end
}
