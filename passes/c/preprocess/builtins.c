/* Each paragraph declares the first built-in that it names, and may use those above it.
   It has no comments or directives, since the preprocessor does not see it. */

typedef struct { unsigned gp_offset, fp_offset; void *overflow_arg_area, *reg_save_area; } __builtin_va_list[1];

typedef __typeof__(sizeof 0) __builtin_word;

static inline int __builtin_isnan(double __x) { return __x != __x; }

static inline int __builtin_isinf_sign(double __x) { return (__x == 1e999) - (__x == -1e999); }

static inline int __builtin_isinf(double __x) { return __builtin_isinf_sign(__x); }

static inline int __builtin_isfinite(double __x) { return __x > -1e999 && __x < 1e999; }

static inline int __builtin_signbit(double __x) {
    return (union { double __value; long long __bits; }){__x}.__bits < 0;
}

static inline int __builtin_signbitf(float __x) { return __builtin_signbit(__x); }

static inline int __builtin_isnanf(float __x) { return __x != __x; }

static inline int __builtin_isinff(float __x) { return __builtin_isinf_sign(__x); }

static inline int __builtin_finite(double __x) { return __builtin_isfinite(__x); }

static inline int __builtin_finitef(float __x) { return __builtin_isfinite(__x); }

double __builtin_fabs(double) __asm__("__operator.fabs");

float __builtin_fabsf(float) __asm__("__operator.fabs");

static inline double __builtin_copysign(double __x, double __sign) {
    return __builtin_signbit(__sign) ? -__builtin_fabs(__x) : __builtin_fabs(__x);
}

static inline float __builtin_copysignf(float __x, float __sign) {
    return __builtin_signbit(__sign) ? -__builtin_fabsf(__x) : __builtin_fabsf(__x);
}

double __builtin_powi(double, int) __asm__("__powidf2");

float __builtin_powif(float, int) __asm__("__powisf2");

static inline int __builtin_classify(int __nan, int __infinite, int __normal, int __subnormal,
                                     int __zero, double __x, double __least) {
    if (!__builtin_isfinite(__x)) return __x != __x ? __nan : __infinite;
    return __x >= __least || __x <= -__least ? __normal : __x ? __subnormal : __zero;
}

static inline int __builtin_isunordered(double __a, double __b) { return __a != __a || __b != __b; }

static inline int __builtin_isgreater(double __a, double __b) { return __a > __b; }

static inline int __builtin_isgreaterequal(double __a, double __b) { return __a >= __b; }

static inline int __builtin_isless(double __a, double __b) { return __a < __b; }

static inline int __builtin_islessequal(double __a, double __b) { return __a <= __b; }

static inline int __builtin_islessgreater(double __a, double __b) { return __a < __b || __a > __b; }

static inline int __builtin_signbitl(long double __x) {
    return (union { long double __value; short __words[8]; }){__x}.__words[4] < 0;
}

static inline int __builtin_isnanl(long double __x) { return __x != __x; }

static inline int __builtin_isinfl(long double __x) { return (__x == 1e9999l) - (__x == -1e9999l); }

static inline int __builtin_finitel(long double __x) { return __x > -1e9999l && __x < 1e9999l; }

static inline int __builtin_classifyl(int __nan, int __infinite, int __normal, int __subnormal,
                                      int __zero, long double __x, long double __least) {
    if (!__builtin_finitel(__x)) return __x != __x ? __nan : __infinite;
    return __x >= __least || __x <= -__least ? __normal : __x ? __subnormal : __zero;
}

static inline int __builtin_isunorderedl(long double __a, long double __b) { return __a != __a || __b != __b; }

static inline int __builtin_isgreaterl(long double __a, long double __b) { return __a > __b; }

static inline int __builtin_isgreaterequall(long double __a, long double __b) { return __a >= __b; }

static inline int __builtin_islessl(long double __a, long double __b) { return __a < __b; }

static inline int __builtin_islessequall(long double __a, long double __b) { return __a <= __b; }

static inline int __builtin_islessgreaterl(long double __a, long double __b) { return __a < __b || __a > __b; }

unsigned __builtin_bswap32(unsigned) __asm__("__operator.swap_bytes");

extern __typeof__(sizeof 0) __builtin_bswap64(__builtin_word) __asm__("__operator.swap_bytes");

static inline unsigned short __builtin_bswap16(unsigned short __x) { return __builtin_bswap32(__x) >> 16; }

static inline int __builtin_popcountll(unsigned long long __x) {
    __x -= __x >> 1 & 0x5555555555555555;
    __x = (__x & 0x3333333333333333) + (__x >> 2 & 0x3333333333333333);
    return ((__x + (__x >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

static inline int __builtin_popcountl(unsigned long __x) { return __builtin_popcountll(__x); }

static inline int __builtin_popcount(unsigned __x) { return __builtin_popcountll(__x); }

static inline int __builtin_parityll(unsigned long long __x) { return __builtin_popcountll(__x) & 1; }

static inline int __builtin_parityl(unsigned long __x) { return __builtin_parityll(__x); }

static inline int __builtin_parity(unsigned __x) { return __builtin_parityll(__x); }

long long __builtin_trailing_zeros(unsigned long long) __asm__("__operator.trailing_zeros");

static inline int __builtin_ctzll(unsigned long long __x) { return __builtin_trailing_zeros(__x); }

static inline int __builtin_ctzl(unsigned long __x) { return __builtin_ctzll(__x); }

int __builtin_ctz(unsigned) __asm__("__operator.trailing_zeros");

static inline int __builtin_ffsll(long long __x) { return __x ? __builtin_ctzll(__x) + 1 : 0; }

static inline int __builtin_ffsl(long __x) { return __builtin_ffsll(__x); }

static inline int __builtin_ffs(int __x) { return __builtin_ffsll(__x); }

long long __builtin_highest_bitll(unsigned long long) __asm__("__operator.highest_bit");

static inline int __builtin_clzll(unsigned long long __x) { return (int)__builtin_highest_bitll(__x) ^ 63; }

static inline int __builtin_clzl(unsigned long __x) { return __builtin_clzll(__x) - (64 - 8 * (int)sizeof __x); }

int __builtin_highest_bit(unsigned) __asm__("__operator.highest_bit");

static inline int __builtin_clz(unsigned __x) { return __builtin_highest_bit(__x) ^ 31; }

static inline int __builtin_clrsbll(long long __x) { return __builtin_clzll((unsigned long long)(__x ^ __x >> 63) << 1 | 1); }

static inline int __builtin_clrsbl(long __x) { return __builtin_clrsbll(__x) - (64 - 8 * (int)sizeof __x); }

static inline int __builtin_clrsb(int __x) { return __builtin_clrsbll(__x) - 32; }

static inline __uint128_t __builtin_bswap128(__uint128_t __x) {
    return (__uint128_t)__builtin_bswap64(__x) << 64 | __builtin_bswap64(__x >> 64);
}

static inline _Bool __builtin_wide_misfits(int __top, __uint128_t __rest, __uint128_t __least, int __width) {
    return __top + (__least != 0) - (__rest < __least) != 0 || (__rest - __least) >> (__width - 1) >> 1;
}

static inline _Bool __builtin_wide_add(__uint128_t __a, int __a_is_signed, __uint128_t __b, int __b_is_signed,
                                       __uint128_t __least, int __width) {
    int __a_top = -(__a_is_signed && __a >> 127), __b_top = -(__b_is_signed && __b >> 127);
    return __builtin_wide_misfits(__a_top + __b_top + (__a + __b < __a), __a + __b, __least, __width);
}

static inline _Bool __builtin_wide_sub(__uint128_t __a, int __a_is_signed, __uint128_t __b, int __b_is_signed,
                                       __uint128_t __least, int __width) {
    int __a_top = -(__a_is_signed && __a >> 127), __b_top = -(__b_is_signed && __b >> 127);
    return __builtin_wide_misfits(__a_top - __b_top - (__a < __b), __a - __b, __least, __width);
}

static inline _Bool __builtin_wide_mul(__uint128_t __a, int __a_is_signed, __uint128_t __b, int __b_is_signed,
                                       __uint128_t __least, int __width) {
    int __a_top = -(__a_is_signed && __a >> 127), __b_top = -(__b_is_signed && __b >> 127);
    __uint128_t __a_size = __a_top ? -__a : __a, __b_size = __b_top ? -__b : __b;
    if (!__a || !__b) return 0;
    return __b_size > ~(__uint128_t)0 / __a_size || __builtin_wide_misfits(__a_top ^ __b_top, __a * __b, __least, __width);
}

int __builtin_type_class(int, ...);

static inline __attribute__((__noreturn__)) void __builtin_unreachable(void) {}

static inline void __builtin_fence(int __is_full) {
    int __unused;
    if (__is_full) __atomic_store_n(&__unused, 0, 5);
    __asm__ __volatile__("" ::: "memory");
}

static inline void __builtin_ia32_pause(void) { __builtin_fence(0); }

static inline _Bool __builtin_is_lock_free(__builtin_word __size, const volatile void *__object) {
    return __size - 1 < 8 && ((__size | (__builtin_word)__object) & (__size - 1)) == 0;
}

void __builtin_trap(void) __asm__("abort") __attribute__((__noreturn__));

void *__builtin_alloca(__builtin_word) __asm__("__intrinsic.allocate_stack");

static inline void *__builtin_round_up_address(void *__address, __builtin_word __align) {
    return (char *)__address + (-(__builtin_word)__address & (__align - 1));
}

void *__builtin_own_frame_address(void) __asm__("__intrinsic.frame_address");

void *__builtin_own_return_address(void) __asm__("__intrinsic.return_address");
