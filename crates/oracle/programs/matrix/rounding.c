// needs: rounding modes
// Strict floating point: results follow the rounding mode, and raise the flags that they should.
#include <fenv.h>

#include "common.h"

#pragma STDC FENV_ACCESS ON

APART void interval(double a, double b, volatile u64 n) {
  fesetround(FE_DOWNWARD);
  double low = a / b, root = __builtin_sqrt(b), down = n;
  float narrow = a / b;
  fesetround(FE_UPWARD);
  double high = a / b, up = n, whole = __builtin_rint(a / b);
  fesetround(FE_TONEAREST);
  printf("%a %a %a %a %a %a %a\n", low, high, root, narrow, down, up, whole);
}

#define RAISES(expression)                            \
  do {                                                \
    feclearexcept(FE_ALL_EXCEPT);                     \
    mix((i64)(expression));                           \
    printf("%x ", fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_INEXACT)); \
  } while (0)

APART void flags(double zero, double nan, double large) {
  RAISES(1 / zero > 0);
  RAISES(nan == zero);
  RAISES(__builtin_isless(nan, zero));
  RAISES((u64)large);
  RAISES((unsigned)(zero + 3));
  RAISES(large + 0.1 > 0);
  show("flags");
}

int main(void) {
  volatile double one = 1, three = 3, zero = 0, nan = __builtin_nan(""), large = 0x1p60;
  interval(one, three, 0), interval(three, 7 * one, -3ull);
  flags(zero, nan, large);
  return 0;
}
