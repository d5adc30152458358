// build: clang-22 -O2 -g -std=gnu23 -fsanitize=signed-integer-overflow -fsanitize-trap=all -fPIC -emit-llvm -c $IN -o $OUT
// Builtins whose intrinsics have been renamed or reshaped, wide atomics, and 16-bit floats in aggregates.
#include <stdarg.h>
#include <stdio.h>

volatile int three = 3;
volatile _Float16 tenth = 0.1;
_Atomic __int128 wide;
_Atomic float sum;
_Atomic _Float16 small;

struct colour { _Float16 red, green, blue; };
struct tagged { char tag; _BitInt(200) big; __int128 value; };

__attribute__((noinline)) struct colour scale(struct colour colour, _Float16 by) {
  return (struct colour){colour.red * by, colour.green * by, colour.blue * by};
}

__attribute__((noinline)) _Complex _Float16 square(_Complex _Float16 z) { return z + z; }

__attribute__((noinline)) double second_half(int count, ...) {
  va_list list;
  va_start(list, count);
  va_arg(list, _Float16);
  double value = va_arg(list, _Float16);
  va_end(list);
  return value;
}

__attribute__((noinline)) long bounded(int count) {
  int values[count];
  for (int i = 0; i < count; i++) values[i] = i * three;
  __builtin_prefetch(values);
  return values[count - 1] + (long)__builtin_dynamic_object_size(values, 0);
}

__attribute__((noinline)) __int128 field(struct tagged *tagged) { return tagged[1].value + (__int128)(tagged[1].big / three); }

int main(void) {
  int noted __attribute__((annotate("noted"))) = three;
  struct colour colour = scale((struct colour){1, 2, tenth}, three);
  printf("%a %a %a\n", (double)colour.red, (double)colour.green, (double)colour.blue);
  printf("%a %a\n", (double)__imag__ square(__builtin_complex(tenth, tenth)), second_half(2, tenth, -tenth));
  printf("%ld %d %d\n", bounded(noted), __builtin_flt_rounds(), __builtin_frame_address(0) != 0);
  wide = (__int128)three << 64;
  wide += 5;
  sum += three;
  small += tenth;
  printf("%ld %ld %a %a\n", (long)(wide >> 64), (long)wide, (double)sum, (double)small);
  struct tagged tagged[2] = {{0}, {'t', (_BitInt(200))three << 70, (__int128)three << 64}};
  printf("%ld\n", (long)(field(tagged) >> 64));
  printf("%d\n", (int)(__builtin_sqrtf128(three * 3) + __builtin_floorf128(three / 2.0)));
}
