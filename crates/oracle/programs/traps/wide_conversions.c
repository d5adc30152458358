// build: clang-22 -O1 -std=c23 -fPIC -emit-llvm -c $IN -o $OUT
// Integers above 128 bits must round to floats at run time as the compiler rounds constants: at ties, just
// above them, and past the largest float.
#include <stdio.h>

typedef unsigned _BitInt(200) Unsigned;
typedef _BitInt(200) Signed;

#define SAME(From, To, value) ({ volatile From stored = (value); (To)stored == (To)(From)(value); })
#define TIE(precision) ((Unsigned)1 << 190 | (Unsigned)1 << (190 - precision))
#define CHECK(To, precision)                                                                              \
  printf("%s %d %d %d %d %d %d\n", #To, SAME(Unsigned, To, TIE(precision)), SAME(Unsigned, To, TIE(precision) + 1), \
         SAME(Signed, To, -TIE(precision) - 1), SAME(Signed, To, TIE(precision) >> 70 | 1), SAME(Unsigned, To, -1), \
         SAME(Signed, To, 0))

int main(void) {
  CHECK(float, 24);
  CHECK(double, 53);
  CHECK(long double, 64);
  CHECK(__float128, 113);
}
