/* No header is included, since built-ins need none. */
#define SHOW(...) show((long[]){__VA_ARGS__}, sizeof (long[]){__VA_ARGS__} / sizeof(long))

static void show(const long *values, int count) {
    for (int i = 0; i < count; i++) __builtin_printf("%ld ", values[i]);
    __builtin_puts("");
}

#define WIDTHS(name, n) __builtin_##name(n), __builtin_##name##l(n), __builtin_##name##ll(n)
#define BITS(n) WIDTHS(clz, n), WIDTHS(ctz, n), WIDTHS(clrsb, n), WIDTHS(ffs, n), WIDTHS(parity, n), \
    WIDTHS(popcount, n), __builtin_bswap16(n), __builtin_bswap32(n), __builtin_bswap64(n), __builtin_bswap128(n) >> 70

static const long folded[] = {BITS(0x1200000340), BITS(-8), __builtin_ffs(0), __builtin_clrsb(0), __builtin_labs(-3)};
static char sized[__builtin_strlen("four\0more") + __builtin_popcount(7)];
static const double reals[] = {__builtin_copysign(2, -0.0), __builtin_fabsf(-1.5f), -__builtin_huge_val()};
enum { OVERFLOWS = __builtin_add_overflow_p(2147483647, 1, 0), FITS = __builtin_mul_overflow_p(-16, 8, (char)0) };

struct inner { char c; short grid[3][4]; };
struct outer { int n; struct { long hidden; struct inner list[2]; }; int rest[]; };
enum { NESTED = __builtin_offsetof(struct outer, list[1].grid[2][1]), CHOSEN = __builtin_choose_expr(sizeof(int) == 4, 5, (void)0) };

int main(void) {
    volatile long wide = 0x1200000340, negative = -8;
    show(folded, sizeof folded / sizeof *folded);
    SHOW(BITS(wide), BITS(negative), __builtin_ffs(wide - wide), __builtin_clrsb(wide - wide), __builtin_labs(negative + 5));
    switch (wide) case __builtin_bswap64(0x4003000012000000): SHOW(sizeof sized, OVERFLOWS, FITS, NESTED, CHOSEN);

    int at = 0, ints[3];
    unsigned long size;
    long long product;
    unsigned char byte;
    int wrapped = __builtin_add_overflow(at + 2147483647, 1, &ints[0]);
    wrapped += 2 * __builtin_sub_overflow(at++, 1u, &size);
    wrapped += 4 * __builtin_mul_overflow(negative, -31, &byte);
    wrapped += 8 * __builtin_smulll_overflow(wide, wide, &product);
    wrapped += 16 * __builtin_sadd_overflow(wide, 1, &ints[at++]);
    wrapped += 32 * __builtin_sub_overflow_p(0, __builtin_uaddl_overflow(size, 2, &size), at++ + 0u);
    SHOW(wrapped, at, ints[0], ints[1], size, byte, product);

    SHOW(__builtin_offsetof(struct outer, rest[at]), __builtin_offsetof(struct outer, hidden),
         __builtin_types_compatible_p(int[], const int[3]), __builtin_types_compatible_p(char *, const char *),
         __builtin_types_compatible_p(__typeof__(ints), int *), __builtin_choose_expr(0, 1, (int[]){2, 3})[1],
         __builtin_constant_p(at), __builtin_constant_p(__builtin_clz(9)), __builtin_classify_type(at++),
         __builtin_classify_type(ints), __builtin_classify_type(1.f), __builtin_classify_type((struct inner){0}), at);

    char *text = __builtin_assume_aligned(__builtin_malloc(32), 16);
    __builtin_prefetch(text, 1, 3);
    __builtin_snprintf(text, 32, "%s:%d:%g", __builtin_FUNCTION(), __builtin_LINE(), __builtin_floor(__builtin_pow(wide, 0.5)));
    if (__builtin_expect_with_probability(at, 3, 0.9)) __builtin_puts(__builtin_strchr(text, 'a'));
    __builtin_free(text);
    volatile float zero = -0.0f;
    __builtin_printf("%g %g %g %g %g %d %d\n", reals[0], reals[1], reals[2], __builtin_copysignf(3, zero),
                     __builtin_fabs(zero), !!__builtin_signbitf(zero), __builtin_isnan(zero / zero));
    __builtin_exit(0);
}
