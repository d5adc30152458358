// The builtins that become floating-point intrinsics. Results are rounded, since fusing and fast math may move them.
#include "common.h"

static volatile const double NUMBERS[] = {0.25, 1, -1.5, 2.5, 3.75, -100.125, 65000, 0.5};

// LLVM 22 does not extend the sign of a negative exponent for PowerPC's `ldexpl`.
#define BIAS(T) (sizeof(T) > sizeof(double) ? 0 : 4)

static void near(double value) { mix((i64)(value * 256 + 0.3137)); }

#define OPERATIONS(T, s, name)                                                                        \
  APART void name(T a, T b, int n) {                                                                  \
    int exponent;                                                                                     \
    T whole;                                                                                          \
    near(a + b), near(a * b / 1024), near(a / b / 64), near(-a), near(__builtin_fmod##s(a, b));       \
    near(__builtin_floor##s(a)), near(__builtin_ceil##s(a)), near(__builtin_trunc##s(a));             \
    near(__builtin_round##s(a)), near(__builtin_rint##s(a)), mix(__builtin_lround##s(a));             \
    mix(__builtin_llrint##s(a)), near(__builtin_fmin##s(a, b)), near(__builtin_fmax##s(a, b));        \
    near(__builtin_copysign##s(a, b)), near(__builtin_sqrt##s(__builtin_fabs##s(b)) / 16);            \
    near(__builtin_ldexp##s(a, n - BIAS(T))), near(__builtin_frexp##s(a, &exponent)), mix(exponent);  \
    near(__builtin_modf##s(a, &whole)), near(whole), near(__builtin_exp2##s(n - (int)BIAS(T)));       \
    near(__builtin_atan2##s(a, b) / 8), near(__builtin_tanh##s(a) / 8), near(__builtin_tan##s(n) / 8); \
    near(__builtin_powi##s(b / 4096, n % 3)), mix(a < b), mix((int)a), mix((u64)__builtin_fabs##s(a)); \
    near((T)(u64)(n * 1000)), near((T)(i64)-n);                                                       \
  }

OPERATIONS(float, f, singles)
OPERATIONS(double, , doubles)
OPERATIONS(long double, l, long_doubles)

#ifndef __FAST_MATH__
// For POWER9, LLVM 22 itself takes a subnormal `float` for an infinite one.
#ifdef __POWER9_VECTOR__
#define TINY 1e-30
#else
#define TINY 1e-40
#endif
static volatile const double ODD[] = {0.0, -0.0, 1e-310, TINY, 1, -__builtin_inf(), __builtin_nan(""), 1e300};

#define CLASSES(T, name)                                                                             \
  APART void name(T a, T b) {                                                                        \
    mix(__builtin_isnan(a)), mix(__builtin_isinf(a)), mix(__builtin_isfinite(a));                    \
    mix(__builtin_isnormal(a)), mix(__builtin_issubnormal(a)), mix(__builtin_iszero(a));             \
    mix(__builtin_fpclassify(0, 1, 2, 3, 4, a)), mix(__builtin_isunordered(a, b)), mix(a <= b);      \
    mix(!__builtin_isnan(a) && __builtin_signbit(a)), mix(__builtin_isfpclass(a, 0x1c));             \
  }

CLASSES(float, single_classes)
CLASSES(double, double_classes)
CLASSES(long double, long_double_classes)
#endif

APART _Complex double spin(_Complex double z, _Complex float w) { return z * w + z / 2; }

int main(void) {
  for (int i = 0; i < COUNT(NUMBERS); i++) {
    for (int j = 0; j < COUNT(NUMBERS); j++) {
      double a = NUMBERS[i], b = NUMBERS[j];
      singles(a, b, j), doubles(a, b, j), long_doubles(a, b, j);
      _Complex double z = spin(__builtin_complex(a, b), __builtin_complex(0.5f, (float)j));
      near(__real__ z), near(__imag__ z);
#ifndef __FAST_MATH__
      single_classes(ODD[i], ODD[j]), double_classes(ODD[i], ODD[j]), long_double_classes(ODD[i], ODD[j]);
#endif
    }
    show("floats");
  }
  return 0;
}
