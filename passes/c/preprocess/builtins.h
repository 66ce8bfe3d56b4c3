/* Each definition is one line, and takes arguments. Those that need a declaration are in
   builtins.c. */
#define __builtin_object_size(pointer, kind) ((kind) & 2 ? 0 : ~(__SIZE_TYPE__)0)
#define __builtin_dynamic_object_size(pointer, kind) __builtin_object_size(pointer, kind)
#define __builtin_flt_rounds() 1
#define __builtin_alloca_with_align(size, bits) __builtin_round_up_address(__builtin_alloca((size) + (bits) / 8 - 1), (bits) / 8)
#define __builtin_frame_address(level) (__extension__({ _Static_assert((level) == 0, "`__builtin_frame_address` is supported only with the level 0"); __builtin_own_frame_address(); }))
#define __builtin_return_address(level) (__extension__({ _Static_assert((level) == 0, "`__builtin_return_address` is supported only with the level 0"); __builtin_own_return_address(); }))
#define __builtin_extract_return_addr(address) ((void *)(address))
#define __builtin_offsetof(type, member) ((__SIZE_TYPE__)&((__typeof__(type) *)0)->member)
#define __builtin_types_compatible_p(a, b) _Generic((const volatile __typeof__(a) *)0, const volatile __typeof__(b) *: 1, default: 0)
#define __builtin_choose_expr(which, a, b) _Generic((char (*)[1 + !!(which)])0, char (*)[2]: a, default: b)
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
