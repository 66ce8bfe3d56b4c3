#ifdef __MINGW32__
#if __has_include_next(<stdarg.h>)
#include_next <stdarg.h>
#endif
#endif

/* glibc asks for `__gnuc_va_list` alone, with `__need___va_list`. */
#ifndef __GNUC_VA_LIST
#define __GNUC_VA_LIST
typedef __builtin_va_list __gnuc_va_list;
#endif

#ifdef __need___va_list
#undef __need___va_list
#else
#define _STDARG_H
#ifndef _VA_LIST_DEFINED
#define _VA_LIST_DEFINED
typedef __gnuc_va_list va_list;
#endif
#define va_start(list, ...) __builtin_va_start(list, 0)
/* A program may repeat a definition only if it is spelt alike, so these are spelt as in gcc. */
#define va_arg(v,l) __builtin_va_arg(v,l)
#define va_end(v) __builtin_va_end(v)
#define __va_copy(d,s) __builtin_va_copy(d,s)
#if __STDC_VERSION__ >= 199901L || !defined __STRICT_ANSI__
#define va_copy(d,s) __builtin_va_copy(d,s)
#endif
#endif
