/* Each definition is one line, and takes arguments. Those that need a declaration are in
   builtins.c. */
#define __builtin_object_size(pointer, kind) ((kind) & 2 ? 0 * sizeof !(pointer) : ~(__SIZE_TYPE__)0)
#define __builtin_dynamic_object_size(pointer, kind) __builtin_object_size(pointer, kind)
#define __builtin_flt_rounds() 1
#define __builtin_alloca_with_align(size, bits) __builtin_round_up_address(__builtin_alloca((size) + (bits) / 8 - 1), (bits) / 8)
#define __builtin_frame_address(level) (__extension__({ _Static_assert((level) == 0, "`__builtin_frame_address` is supported only with the level 0"); __builtin_own_frame_address(); }))
#define __builtin_return_address(level) (__extension__({ _Static_assert((level) == 0, "`__builtin_return_address` is supported only with the level 0"); __builtin_own_return_address(); }))
#define __builtin_extract_return_addr(address) ((void *)(address))
#define __builtin_offsetof(type, member) ((__SIZE_TYPE__)&((__typeof__(type) *)0)->member)
#define __builtin_types_compatible_p(a, b) _Generic((const volatile __typeof__(a) *)0, const volatile __typeof__(b) *: 1, default: 0)
#define __builtin_choose_expr(which, a, ...) _Generic(__extension__ &(char[]){[!!(which)] = 0}, char (*)[2]: a, default: __VA_ARGS__)
#define __builtin_classify_type(...) __builtin_type_class(0, __VA_ARGS__)
#define __builtin_expect_with_probability(value, likely, probability) __builtin_expect(value, likely)
#define __builtin_assume_aligned(pointer, ...) ((void)(__VA_ARGS__), (void *)(pointer))
#define __builtin_prefetch(...) ((void)(__VA_ARGS__))
#define __builtin___clear_cache(start, end) ((void)(start), (void)(end))
#define __builtin_LINE() __LINE__
#define __builtin_FILE() ((const char *)__FILE__)
#define __builtin_FUNCTION() ((const char *)__func__)
#define __builtin_va_end(list) ((void)(list))
#define __builtin_va_copy(to, from) ((void)(*(to) = *(from)))
#define __builtin_huge_val() 1e999
#define __builtin_huge_valf() 1e999f
#define __builtin_huge_vall() 1e99999l
#define __builtin_huge_valf32() 1e999f
#define __builtin_huge_valf64() 1e999
#define __builtin_inf() 1e999
#define __builtin_inff() 1e999f
#define __builtin_nanf(text) ((float)__builtin_nan(text))
#define __builtin_infl() 1e99999l
#define __builtin_huge_valf64x() 1e99999l
#define __builtin_nanl(text) ((long double)__builtin_nan(text))
#define __builtin_isnan(x) _Generic((x), long double: __builtin_isnanl, default: __builtin_isnan)(x)
#define __builtin_isinf(x) _Generic((x), long double: __builtin_isinfl, default: __builtin_isinf)(x)
#define __builtin_isinf_sign(x) _Generic((x), long double: __builtin_isinfl, default: __builtin_isinf_sign)(x)
#define __builtin_isfinite(x) _Generic((x), long double: __builtin_finitel, default: __builtin_isfinite)(x)
#define __builtin_signbit(x) _Generic((x), long double: __builtin_signbitl, default: __builtin_signbit)(x)
#define __builtin_isunordered(a, b) _Generic((a) + (b), long double: __builtin_isunorderedl, default: __builtin_isunordered)(a, b)
#define __builtin_isgreater(a, b) _Generic((a) + (b), long double: __builtin_isgreaterl, default: __builtin_isgreater)(a, b)
#define __builtin_isgreaterequal(a, b) _Generic((a) + (b), long double: __builtin_isgreaterequall, default: __builtin_isgreaterequal)(a, b)
#define __builtin_isless(a, b) _Generic((a) + (b), long double: __builtin_islessl, default: __builtin_isless)(a, b)
#define __builtin_islessequal(a, b) _Generic((a) + (b), long double: __builtin_islessequall, default: __builtin_islessequal)(a, b)
#define __builtin_islessgreater(a, b) _Generic((a) + (b), long double: __builtin_islessgreaterl, default: __builtin_islessgreater)(a, b)
#define __builtin_isnormal(x) __builtin_fpclassify(0, 0, 1, 0, 0, x)
#define __builtin_fpclassify(nan, infinite, normal, subnormal, zero, x) _Generic((x), long double: __builtin_classifyl, default: __builtin_classify)(nan, infinite, normal, subnormal, zero, x, _Generic((x), float: 0x1p-126, long double: 0x1p-16382l, default: 0x1p-1022))

/* Checked arithmetic is done in an unsigned type that is twice as wide as the operands and the
   result. A result that overflows is then never mistaken for one that fits. If one of the three has
   128 bits there is no such type, and a function judges. */
#define __builtin_fit_in(bytes, a, b, c) ((sizeof(+(a)) | sizeof(+(b)) | sizeof(c)) < 2 * (bytes))
#define __builtin_is_signed(x) ((__typeof__(x))-1 < 1)
#define __builtin_least(x) (-(__uint128_t)__builtin_is_signed(x) << (8 * sizeof(x) - 1))
#define __builtin_judged(judge, a, b, c) judge(a, __builtin_is_signed(+(a)), b, __builtin_is_signed(+(b)), __builtin_least(c) + ((c) & 0), 8 * sizeof(c))
#define __builtin_checked(op, judge, a, b, result) __extension__({ __typeof__(+(a)) __left = (a); __typeof__(+(b)) __right = (b); __typeof__(*(result)) __kept; __typeof__(__builtin_choose_expr(__builtin_fit_in(4, __left, __right, __kept), 0ull, (__uint128_t)0)) __exact; __exact = (__typeof__(__exact))__left op (__typeof__(__exact))__right; *(result) = __kept = __exact; __builtin_choose_expr(__builtin_fit_in(8, __left, __right, __kept), (_Bool)((__typeof__(__exact))__kept != __exact), __builtin_judged(judge, __left, __right, __kept)); })
#define __builtin_add_overflow(a, b, result) __builtin_checked(+, __builtin_wide_add, a, b, result)
#define __builtin_sub_overflow(a, b, result) __builtin_checked(-, __builtin_wide_sub, a, b, result)
#define __builtin_mul_overflow(a, b, result) __builtin_checked(*, __builtin_wide_mul, a, b, result)
#define __builtin_sadd_overflow(a, b, result) __builtin_add_overflow((int)(a), (int)(b), (int *)(result))
#define __builtin_saddl_overflow(a, b, result) __builtin_add_overflow((long)(a), (long)(b), (long *)(result))
#define __builtin_saddll_overflow(a, b, result) __builtin_add_overflow((long long)(a), (long long)(b), (long long *)(result))
#define __builtin_uadd_overflow(a, b, result) __builtin_add_overflow((unsigned int)(a), (unsigned int)(b), (unsigned int *)(result))
#define __builtin_uaddl_overflow(a, b, result) __builtin_add_overflow((unsigned long)(a), (unsigned long)(b), (unsigned long *)(result))
#define __builtin_uaddll_overflow(a, b, result) __builtin_add_overflow((unsigned long long)(a), (unsigned long long)(b), (unsigned long long *)(result))
#define __builtin_ssub_overflow(a, b, result) __builtin_sub_overflow((int)(a), (int)(b), (int *)(result))
#define __builtin_ssubl_overflow(a, b, result) __builtin_sub_overflow((long)(a), (long)(b), (long *)(result))
#define __builtin_ssubll_overflow(a, b, result) __builtin_sub_overflow((long long)(a), (long long)(b), (long long *)(result))
#define __builtin_usub_overflow(a, b, result) __builtin_sub_overflow((unsigned int)(a), (unsigned int)(b), (unsigned int *)(result))
#define __builtin_usubl_overflow(a, b, result) __builtin_sub_overflow((unsigned long)(a), (unsigned long)(b), (unsigned long *)(result))
#define __builtin_usubll_overflow(a, b, result) __builtin_sub_overflow((unsigned long long)(a), (unsigned long long)(b), (unsigned long long *)(result))
#define __builtin_smul_overflow(a, b, result) __builtin_mul_overflow((int)(a), (int)(b), (int *)(result))
#define __builtin_smull_overflow(a, b, result) __builtin_mul_overflow((long)(a), (long)(b), (long *)(result))
#define __builtin_smulll_overflow(a, b, result) __builtin_mul_overflow((long long)(a), (long long)(b), (long long *)(result))
#define __builtin_umul_overflow(a, b, result) __builtin_mul_overflow((unsigned int)(a), (unsigned int)(b), (unsigned int *)(result))
#define __builtin_umull_overflow(a, b, result) __builtin_mul_overflow((unsigned long)(a), (unsigned long)(b), (unsigned long *)(result))
#define __builtin_umulll_overflow(a, b, result) __builtin_mul_overflow((unsigned long long)(a), (unsigned long long)(b), (unsigned long long *)(result))

/* These keep no result, and are constant if their operands are. A result overflows if, less the
   least value of the type of `c`, it needs more bits than that type has. */
#define __builtin_misfits(exact, c) ((_Bool)(((exact) - __builtin_least(c) + ((c) & 0)) >> (8 * sizeof(c) - 1) >> 1))
#define __builtin_overflows(op, judge, a, b, c) __builtin_choose_expr(__builtin_fit_in(8, a, b, c), __builtin_misfits((__uint128_t)(a) op (__uint128_t)(b), c), __builtin_judged(judge, a, b, c))
#define __builtin_add_overflow_p(a, b, c) __builtin_overflows(+, __builtin_wide_add, a, b, c)
#define __builtin_sub_overflow_p(a, b, c) __builtin_overflows(-, __builtin_wide_sub, a, b, c)
#define __builtin_mul_overflow_p(a, b, c) __builtin_overflows(*, __builtin_wide_mul, a, b, c)

/* The atomic built-ins that have one type. A memory order of 3 is release, and 5 is sequential consistency. */
#define __atomic_test_and_set(flag, order) ((_Bool)__atomic_exchange_n((volatile unsigned char *)(flag), 1, order))
#define __atomic_clear(flag, order) __atomic_store_n((volatile unsigned char *)(flag), 0, order)
#define __atomic_thread_fence(order) __builtin_fence((order) == 5)
#define __atomic_signal_fence(order) __builtin_fence((order) & 0)
#define __atomic_always_lock_free(size, pointer) ((size) <= 8 && ((size) & ((size) - 1)) == 0)
#define __atomic_is_lock_free(size, pointer) __builtin_is_lock_free(size, (const volatile void *)(pointer))
#define __sync_lock_release(lock) __atomic_store_n(lock, 0, 3)
#define __sync_synchronize() __builtin_fence(1)
