// gcc lets a static variable start from a call of <math.h>.
#include <math.h>
#include <stdio.h>

static const double pi = acos(-1), ratio = (1 + sqrt(5)) / 2;
static float half = powf(2, -1);
static int digits = log10(1e6) + 1;

int main(void) { printf("%.15f %.15f %g %d\n", pi, ratio, half, digits); }
