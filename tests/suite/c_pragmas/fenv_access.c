/* Returns the line of the first claim that fails, or 0. */
#include <fenv.h>
#include <float.h>
#include <math.h>

#define CLAIM(holds) if (!(holds)) return __LINE__
#define RAISES(flags, code) \
    feclearexcept(FE_ALL_EXCEPT); code; CLAIM(fetestexcept(FE_ALL_EXCEPT) == (flags))
#define ROUNDS(type, value) { \
    fesetround(FE_DOWNWARD); type low = value; \
    fesetround(FE_UPWARD); type high = value; \
    fesetround(FE_TONEAREST); CLAIM(low < high); }

/* The pragma is off here, and this looks pure and small. */
static double third(double x) { return x / 3; }

static int in_a_block(double one) {
    if (one) {
#pragma STDC FENV_ACCESS ON
        ROUNDS(double, one / 3);
    }
    return 0;
}

#pragma STDC FENV_ACCESS ON

static double quotient(double a, double b) { return a / b; }
static const double before_running = 1.0 / 3.0;

static int rounding(double one) {
    ROUNDS(double, 1.0 / 3.0);
    ROUNDS(double, one / 3);
    ROUNDS(double, one + 1e-30);
    ROUNDS(float, 0.1);
    ROUNDS(float, 16777217);
    ROUNDS(double, 9007199254740993);
    ROUNDS(double, 18446744073709551615u);
    ROUNDS(double, sqrt(2));
    ROUNDS(double, quotient(1, 3));
    ROUNDS(double, third(one));
    ROUNDS(double, ((double[]){1.0 / 3.0})[0]);

    const int modes[] = {FE_DOWNWARD, FE_UPWARD};
    double thirds[2], sum = 1;
    for (int i = 0; i < 2; i++) {
        fesetround(modes[i]);
        thirds[i] = one / 3;
        sum += 1e-30;
    }
    fesetround(FE_DOWNWARD);
    double zero = one - one;
    fesetround(FE_TONEAREST);
    CLAIM(thirds[0] < thirds[1] && thirds[0] == before_running && sum > 1 && signbit(zero));
    return 0;
}

static int flags(double zero) {
    double nan = NAN, sum = 0;
    RAISES(FE_DIVBYZERO, 1 / zero);
    RAISES(FE_DIVBYZERO, 1.0 / 0.0);
    RAISES(FE_DIVBYZERO, quotient(1, 0));
    RAISES(FE_INVALID, zero / zero);
    RAISES(FE_OVERFLOW | FE_INEXACT, DBL_MAX * 2);
    RAISES(FE_UNDERFLOW | FE_INEXACT, (float)1e-300);
    RAISES(FE_INVALID, nan < 1);
    RAISES(FE_INVALID, if (1 >= nan) sum++);
    RAISES(0, zero < 1; nan == 1; nan != 1; -nan; isless(nan, 1); isnan(nan); isfinite(nan));
    RAISES(0, for (int i = 0; i < 9; i++) sum += zero ? 1 / zero : 0);
    CLAIM(sum == 0);
    return 0;
}

int main(int count, char **words) {
    int failed = in_a_block(count);
    if (!failed) failed = rounding(count);
    return failed ? failed : flags(count - 1);
}
