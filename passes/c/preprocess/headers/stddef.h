#ifdef __MINGW32__
#if __has_include_next(<stddef.h>)
#define __SIC_MINGW_STDDEF
#endif
#endif

#ifdef __SIC_MINGW_STDDEF
#include_next <stddef.h>
#else

/* The C library asks for single names, with macros such as `__need_size_t`. */
#if !defined __need_size_t && !defined __need_wchar_t && !defined __need_ptrdiff_t \
    && !defined __need_wint_t && !defined __need_NULL
#define __need_size_t
#define __need_wchar_t
#define __need_ptrdiff_t
#define __need_NULL
#ifndef _STDDEF_H
#define _STDDEF_H
/* A program may repeat a definition only if it is spelt alike, so this is spelt as in gcc. */
#define offsetof(TYPE, MEMBER) __builtin_offsetof (TYPE, MEMBER)
#if __STDC_VERSION__ >= 201112L
typedef struct { long long __integer; long double __real; } max_align_t;
#endif
#if __STDC_VERSION__ >= 202311L
#define unreachable() __builtin_unreachable()
#endif
#endif
#endif

/* Programs that define these types themselves test for, and set, the same macros. */
#if defined __need_ptrdiff_t && !defined _PTRDIFF_T
#define _PTRDIFF_T
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#endif
#if defined __need_size_t && !defined _SIZE_T
#define _SIZE_T
#define __size_t
typedef __SIZE_TYPE__ size_t;
#endif
#if defined __need_wchar_t && !defined _WCHAR_T
#define _WCHAR_T
typedef __WCHAR_TYPE__ wchar_t;
#endif
#if defined __need_wint_t && !defined _WINT_T
#define _WINT_T
typedef __WINT_TYPE__ wint_t;
#endif
#ifdef __need_NULL
#define NULL ((void *)0)
#endif

#undef __need_size_t
#undef __need_wchar_t
#undef __need_ptrdiff_t
#undef __need_wint_t
#undef __need_NULL
#endif
