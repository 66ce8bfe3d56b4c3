/* There is no `linux` and no `unix`, since a program may want those names. */
#define __linux__ 1
#define __linux 1
#define __gnu_linux__ 1
#define __unix__ 1
#define __unix 1
#define __ELF__ 1
#define __PIC__ 2
#define __pic__ 2
#define __PIE__ 2
#define __pie__ 2
#define __LP64__ 1
#define _LP64 1
#define __SIZEOF_LONG__ 8
#define __LONG_WIDTH__ 64
#define __LONG_MAX__ 0x7fffffffffffffffL
#define __SIZEOF_WCHAR_T__ 4
#define __SIZEOF_WINT_T__ 4
#define __WCHAR_MIN__ (-__WCHAR_MAX__ - 1)
#define __WINT_MIN__ 0U
#define __GNUC_WIDE_EXECUTION_CHARSET_NAME "UTF-32LE"
/* This makes glibc offer the bodies of some functions. Portable code would drop its
   `always_inline` if it saw `__NO_INLINE__`, so that is not defined. */
#define __USE_EXTERN_INLINES 1
