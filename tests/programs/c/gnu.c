/* gcc's extensions to the syntax of C. */
#include <stddef.h>
#include <stdarg.h>
int printf(const char *, ...);

static int calls;
static int next(void) { return ++calls; }

static int run(const unsigned char *code) {
    static const void *const table[] = {[0 ... 3] = &&halt, [1] = &&add, [2] = &&twice};
    int total = 0;
    goto *table[*code++];
    for (;;) {
        int history[2];
    add:
        history[0] = total += 3;
        goto *table[*code++];
    twice:
        total += history[0];
        goto *table[*code++];
    }
halt:
    return total;
}

static int relative(int which) {
    static const int offsets[] = {&&first - &&first, &&second - &&first};
    void *here = ({ __label__ first; first: &&first; });
    if (!here || here == &&second) return -1;
    goto *(&&first + offsets[which]);
first:
    return 10;
second:
    return ({ __label__ again, out; int n = 0; again: goto *(++n < 5 ? &&again : &&out); out: n; });
}

static int classify(long n) {
    switch (n) {
    case 'a' ... 'z': return 1;
    case -5000000000 ... -1: return 2;
    case 1000 ... 0x7fffffffffffffff: n = 3; break;
    case 0: return 4;
    default: return 5;
    }
    return n;
}

struct empty {};
struct holder { struct empty a; int n;; struct empty b[3]; char none[0]; };
__attribute__((noinline)) static struct empty pass(int *out, struct empty e, int n, ...) {
    va_list list;
    va_start(list, n);
    e = va_arg(list, struct empty);
    *out = n + va_arg(list, int);
    va_end(list);
    return e;
}

typedef enum later later;
enum ahead *ahead;
enum later { BELOW = -1 };
enum ahead { AHEAD };
enum wide { WIDE = 1ull << 40 };
enum __attribute__((packed)) small { SMALL __attribute__((unused)) = 200 };
enum tiny { TINY = -200 } __attribute__((packed));

struct point { int x, y; };
union number { int i; double d; };
struct text { int length; char bytes[]; };
struct list { int count; short items[]; };
static struct text text = {2, "hi"};
static const struct list list = {3, {7, 8, 9}}, none = {0, {}};
struct wrapped { int tag; struct list list; };
static const struct point origin = (struct point){y: 2, x: 1};
static struct point copy = origin, corners[] = {[0 ... 1] = {4, 5}, [1].y = 6, [3] {7}};
static int squares[] = (int[]){1, 4, 9}, one = (int){1}, letter = "abc"[1], chosen = 0 ?: 8;
static int padded[] = (int[4]){1};
static char word[] = ("word");

typedef __attribute__((aligned(1))) unsigned loose;
typedef short roomy[3] __attribute__((aligned(32)));
struct aligned { char c; loose l; roomy r; char d; char *__attribute__((aligned(2))) p; };
static roomy roomy_one;
typedef __int128 loose_wide __attribute__((aligned(4)));
static struct { char c; loose_wide n; char after; } wide = {1, 2, 3};

typedef struct point far_point __attribute__((aligned(32)));
__attribute__((noinline)) static int height(far_point p) { return p.y; }

static void nothing(void) { return (void)next(); }
__attribute__((optimize("O3", "wrapv"), target("sse2"))) static int wraps(int n) { return n + 1 > n; }

int main(void) {
    printf("%d %d %d\n", run((const unsigned char *)"\1\2\1\2"), relative(0), relative(1));
    printf("%d %d %d %d %d\n", classify('q'), classify(-7), classify(1L << 50), classify(0), classify(999));

    int grid[2][3] = {[0 ... 1][1 ... 2] = next(), [0][1] = 9};
    struct point points[4] = {[0 ... 2] = {next(), next()}, {5}};
    printf("%d %d %d %d %d %d %d\n", grid[0][1], grid[0][2], grid[1][2], points[0].x, points[2].y, points[3].x, calls);
    const char *name = NULL;
    int first = next() ?: 99;
    printf("%d %s %s %g\n", first, name ?: "none", word ?: name, 0 ?: 1.5);
    {
        __auto_type outer = word;
        __auto_type first = 2.5f;
        { const __auto_type outer_too = outer + 1; __auto_type outer = *outer_too; printf("%zu ", sizeof outer); }
        { __auto_type outer_size = sizeof outer; printf("%zu %zu\n", outer_size, sizeof first); }
    }

    static struct empty lasting;
    struct holder holder = {{}, 5}, *also = &holder;
    int sum, no_room[0];
    also->b[1] = pass(&sum, lasting, 4, holder.a, 30);
    printf("%zu %zu %zu %d %d\n", sizeof(struct empty), sizeof holder, sizeof no_room, sum, holder.n);

    later below = BELOW;
    printf("%d %zu %zu %zu %zu %d\n", below < 0, sizeof WIDE, sizeof(enum wide), sizeof(enum small), sizeof(enum tiny), !ahead);
    printf("%d %g %d\n", ((struct point)copy).y, ((union number)2.5).d, ((union number)3).i);

    void *bytes = word, *code = next;
    int (*function)(void) = code;
    bytes += 3, bytes--;
    printf("%s %td %zu %zu %d\n", (char *)bytes, bytes - (void *)word, sizeof(void), sizeof next, function == code);
    printf("%s %d %zu %zu %d\n", text.bytes, list.items[2], sizeof list, sizeof(struct wrapped), none.count);
    printf("%d %d %d %d %d %d %d\n", corners[1].x, corners[1].y, corners[3].x, squares[2], one, letter, chosen);

    unsigned char packet[] = {0, 1, 2, 0, 0};
    printf("%u %zu %zu ", *(loose *)(packet + 1), _Alignof(loose), _Alignof(roomy));
    printf("%zu %zu %zu %d\n", offsetof(struct aligned, l), offsetof(struct aligned, p), sizeof(struct aligned), (int)((size_t)roomy_one % 32));
    int $rows = 2, matrix[$rows][$rows];
    __auto_type row = matrix;
    row[1][1] = 6;
    printf("%zu %d %d %td\n", sizeof padded, matrix[1][1], (int)wide.n++, &wide.after - &wide.c);
    far_point far = {1, 2};
    printf("%d\n", height(far));
    calls ? nothing() : 0;
end: __attribute__((unused));
    printf("%d %d %s\n", function(), wraps(0x7fffffff), __FUNCTION__);
}
