/* sic's <tgmath.h>, for real types. The system's needs built-ins of gcc, or clang's overloading. */
#line 1 "<tgmath.h>"
#ifndef __SIC_TGMATH_H
#define __SIC_TGMATH_H
#include <math.h>
#include <complex.h>

/* A zero of the type that an argument counts as. An integer counts as a double. */
#define __sic_real(x) _Generic((x), float: 0.0f, long double: 0.0l, default: 0.0)
/* The form of a function that suits the type of such a zero. */
#define __sic_choose(name, zero) _Generic(zero, float: name##f, long double: name##l, default: name)

#define acos(x) __sic_choose(acos, __sic_real(x))(x)
#define acosh(x) __sic_choose(acosh, __sic_real(x))(x)
#define asin(x) __sic_choose(asin, __sic_real(x))(x)
#define asinh(x) __sic_choose(asinh, __sic_real(x))(x)
#define atan(x) __sic_choose(atan, __sic_real(x))(x)
#define atanh(x) __sic_choose(atanh, __sic_real(x))(x)
#define cbrt(x) __sic_choose(cbrt, __sic_real(x))(x)
#define ceil(x) __sic_choose(ceil, __sic_real(x))(x)
#define cos(x) __sic_choose(cos, __sic_real(x))(x)
#define cosh(x) __sic_choose(cosh, __sic_real(x))(x)
#define erf(x) __sic_choose(erf, __sic_real(x))(x)
#define erfc(x) __sic_choose(erfc, __sic_real(x))(x)
#define exp(x) __sic_choose(exp, __sic_real(x))(x)
#define exp2(x) __sic_choose(exp2, __sic_real(x))(x)
#define expm1(x) __sic_choose(expm1, __sic_real(x))(x)
#define fabs(x) __sic_choose(fabs, __sic_real(x))(x)
#define floor(x) __sic_choose(floor, __sic_real(x))(x)
#define ilogb(x) __sic_choose(ilogb, __sic_real(x))(x)
#define lgamma(x) __sic_choose(lgamma, __sic_real(x))(x)
#define llrint(x) __sic_choose(llrint, __sic_real(x))(x)
#define llround(x) __sic_choose(llround, __sic_real(x))(x)
#define log(x) __sic_choose(log, __sic_real(x))(x)
#define log10(x) __sic_choose(log10, __sic_real(x))(x)
#define log1p(x) __sic_choose(log1p, __sic_real(x))(x)
#define log2(x) __sic_choose(log2, __sic_real(x))(x)
#define logb(x) __sic_choose(logb, __sic_real(x))(x)
#define lrint(x) __sic_choose(lrint, __sic_real(x))(x)
#define lround(x) __sic_choose(lround, __sic_real(x))(x)
#define nearbyint(x) __sic_choose(nearbyint, __sic_real(x))(x)
#define rint(x) __sic_choose(rint, __sic_real(x))(x)
#define round(x) __sic_choose(round, __sic_real(x))(x)
#define sin(x) __sic_choose(sin, __sic_real(x))(x)
#define sinh(x) __sic_choose(sinh, __sic_real(x))(x)
#define sqrt(x) __sic_choose(sqrt, __sic_real(x))(x)
#define tan(x) __sic_choose(tan, __sic_real(x))(x)
#define tanh(x) __sic_choose(tanh, __sic_real(x))(x)
#define tgamma(x) __sic_choose(tgamma, __sic_real(x))(x)
#define trunc(x) __sic_choose(trunc, __sic_real(x))(x)

#define frexp(x, y) __sic_choose(frexp, __sic_real(x))(x, y)
#define ldexp(x, y) __sic_choose(ldexp, __sic_real(x))(x, y)
#define nexttoward(x, y) __sic_choose(nexttoward, __sic_real(x))(x, y)
#define scalbln(x, y) __sic_choose(scalbln, __sic_real(x))(x, y)
#define scalbn(x, y) __sic_choose(scalbn, __sic_real(x))(x, y)

#define atan2(x, y) __sic_choose(atan2, __sic_real(x) + __sic_real(y))(x, y)
#define copysign(x, y) __sic_choose(copysign, __sic_real(x) + __sic_real(y))(x, y)
#define fdim(x, y) __sic_choose(fdim, __sic_real(x) + __sic_real(y))(x, y)
#define fmax(x, y) __sic_choose(fmax, __sic_real(x) + __sic_real(y))(x, y)
#define fmin(x, y) __sic_choose(fmin, __sic_real(x) + __sic_real(y))(x, y)
#define fmod(x, y) __sic_choose(fmod, __sic_real(x) + __sic_real(y))(x, y)
#define hypot(x, y) __sic_choose(hypot, __sic_real(x) + __sic_real(y))(x, y)
#define nextafter(x, y) __sic_choose(nextafter, __sic_real(x) + __sic_real(y))(x, y)
#define pow(x, y) __sic_choose(pow, __sic_real(x) + __sic_real(y))(x, y)
#define remainder(x, y) __sic_choose(remainder, __sic_real(x) + __sic_real(y))(x, y)

#define remquo(x, y, z) __sic_choose(remquo, __sic_real(x) + __sic_real(y))(x, y, z)
#define fma(x, y, z) __sic_choose(fma, __sic_real(x) + __sic_real(y) + __sic_real(z))(x, y, z)
#endif
