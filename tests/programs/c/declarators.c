// Declarators, scopes, linkage, and functions with no prototype.
#include <stdio.h>

typedef int T, Row[3], Function(int);
enum Colour { RED = -1, GREEN, BLUE = GREEN + 5, LAST };
Function twice, negated;
int twice(int n) { return 2 * n; }
int negated(int n) { return -n; }
static int (*pick(int which))(int) { return which ? twice : &negated; }
static Row *second(Row rows[static 2]) { return rows + 1; }
static int last(int count, const int items[const count]) { return items[count - 1]; }
static int apply(int f(T), int (T)) ;
static int apply(int f(T), int g(T)) { return (**f)(g(1)); }

int later();
double old(a, b, c) char a; float b; int c; { return a + b + c; }

int tentative, tentative;
extern int sized[];
int tentative = 4;
int sized[2] = {5, 6};

inline int square(int n) { return n * n; }
extern int square(int);

static int count(void) {
    static int calls;
    { static int calls = 10; calls++; }
    return ++calls;
}

struct node;
struct list { struct node *head; };
struct node { int value; };

int main(void) {
    Row rows[2] = {1, 2, 3, 4, 5, 6};
    int (*const table[])(int) = {twice, negated};
    printf("%d %d %d\n", pick(0)(3), (*second(rows))[2], 1[table](last(3, *rows)));
    printf("%d %d %g\n", apply(twice, negated), later(2, 0.5f), old(300, 0.25f, 1));
    {
        T T = sizeof(T);
        struct node { char value[3]; } inner;
        int tentative = T * 2;
        { extern int tentative; printf("%d %zu ", tentative, sizeof inner); }
        printf("%d\n", tentative);
    }
    T: ;
    T after = sizeof sized + LAST + (enum Colour)RED;
    count();
    printf("%d %d %d %zu\n", after, count(), square(5), sizeof *(struct list){0}.head);
    _Alignas(64) char aligned[3];
    static _Alignas(double) char also;
    _Static_assert(_Alignof(Row) == 4, "a row is aligned as its elements are");
    printf("%d %d\n", (int)((unsigned long)aligned % 64), (int)((unsigned long)&also % 8));
}

int later(int n, double x) { return n / x; }
