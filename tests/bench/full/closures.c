// Calls through values: closures over an array, composed functions, and generators with state.
#include <stdio.h>
#include <stdlib.h>

// A function that outlives its maker is on the heap, and owns those that it is composed of.
typedef struct Function Function;
struct Function {
    int (*call)(Function *self, int x);
    int a, b;
    Function *f, *g;
};

static Function *make(Function function) {
    Function *made = malloc(sizeof *made);
    *made = function;
    return made;
}

static void release(Function *function) {
    if (function->f) {
        release(function->f);
        release(function->g);
    }
    free(function);
}

static void map(int *a, int length, Function *f) {
    for (int i = 0; i < length; i++) a[i] = f->call(f, a[i]);
}

static void each(const int *a, int length, void (*visit)(void *context, int x), void *context) {
    for (int i = 0; i < length; i++) visit(context, a[i]);
}

static int call_affine(Function *self, int x) { return x * self->a + self->b; }
static int call_mixer(Function *self, int x) { return x ^ x >> self->a; }
static int call_adder(Function *self, int x) { return x + self->a; }

static int call_composed(Function *self, int x) {
    return self->g->call(self->g, self->f->call(self->f, x));
}

static Function *affine(int scale, int offset) {
    return make((Function){.call = call_affine, .a = scale, .b = offset});
}

static Function *mixer(int shift) {
    return make((Function){.call = call_mixer, .a = shift});
}

static Function *compose(Function *f, Function *g) {
    return make((Function){.call = call_composed, .f = f, .g = g});
}

static Function *chain(int depth, int salt) {
    if (depth == 0) return compose(affine(2 * salt + 1, salt), mixer(salt % 13 + 3));
    return compose(chain(depth - 1, salt + 1), chain(depth - 1, salt * 3 & 0xFFFF));
}

typedef struct Generator { int (*next)(struct Generator *self); int state; } Generator;

static int next_random(Generator *self) {
    self->state = self->state * 1103515245 + 12345;
    return self->state >> 8;
}

static Generator *generator(int state) {
    Generator *made = malloc(sizeof *made);
    *made = (Generator){next_random, state};
    return made;
}

typedef struct { int limit, above; } Tally;

static void count_above(void *context, int x) {
    Tally *tally = context;
    tally->above += x > tally->limit;
}

int main(void) {
    int length = 1000, hash = 0;
    int *a = calloc(length, sizeof *a);
    for (int round = 0; round < 8000; round++) {
        Generator *random = generator(round);
        for (int i = 0; i < length; i++) a[i] = random->next(random);
        free(random);
        Function *chained = chain(2, round);
        map(a, length, chained);
        release(chained);
        map(a, length, &(Function){.call = call_adder, .a = round});
        Tally tally = {round, 0};
        each(a, length, count_above, &tally);
        for (int i = 0; i < 200; i++) {
            Function *step = compose(affine(31, tally.above), mixer((i & 7) | 8));
            hash = step->call(step, hash);
            release(step);
        }
    }
    printf("%d\n", hash);
    free(a);
    return 0;
}
