// Loops that the optimiser vectorises, and vectors that the source spells.
#include "common.h"

enum { N = 67 };
typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(32)));
typedef unsigned char bytes __attribute__((vector_size(16)));

struct holder {
  char tag;
  ints lanes;
  short after;
};

static unsigned char a8[N], b8[N];
static short a16[N];
static int a32[N], order[N];
static i64 a64[N];
static float af[N];
static double ad[N];
static struct holder holders[2] = {{1, {2, 3, 4, 5}, 6}, {7, {8, 9, 10, 11}, 12}};

#define LOOP(name, ...) \
  APART void name(int n) { for (int i = 0; i < n; i++) { __VA_ARGS__; } }
#define REDUCE(name, T, start, step) \
  APART void name(int n) { T r = start; for (int i = 0; i < n; i++) step; mix((i64)r); }

LOOP(average, a8[i] = (a8[i] + b8[i] + 1) >> 1)
LOOP(saturate, int s = a8[i] + b8[i]; b8[i] = s > 255 ? 255 : s)
LOOP(clamp, a16[i] = a32[i] > 999 ? 999 : a32[i] < -999 ? -999 : a32[i])
LOOP(conditional, if (a8[i] & 1) a32[i] += i)
LOOP(gather, a64[i] += a32[order[i]])
LOOP(reverse, af[i] = a16[n - 1 - i] / 4.0f)
LOOP(convert, ad[i] = __builtin_fabsf(af[i]) + (unsigned)a32[i])
LOOP(rotate, unsigned u = a32[i]; a32[i] = (int)(u << 7 | u >> 25) / 64)
LOOP(interleave, if (i < n / 2) a16[2 * i] = a8[i], a16[2 * i + 1] = b8[i])
REDUCE(add, i64, 0, r += a32[i])
REDUCE(least, short, 1000, r = a16[i] < r ? a16[i] : r)
REDUCE(distance, unsigned, 0, r += __builtin_abs(a8[i] - b8[i]))
REDUCE(any, _Bool, 0, r |= a64[i] == 77)
REDUCE(halves, double, 0, r += ad[i])
REDUCE(last, int, -1, r = a16[i] > 5 ? i : r)

APART ints blend(ints a, ints b) {
  ints less = a < b;
  return (__builtin_shufflevector(a, b, 5, 0, 7, 2) & less) + __builtin_elementwise_max(a, b) * 3 / 2;
}

APART void explicit_vectors(struct holder *h, const floats *in) {
  floats f = *in * 2 + __builtin_elementwise_floor(*in);
  bytes b = __builtin_elementwise_add_sat((bytes)h->lanes, (bytes)h->lanes);
  h->lanes = blend(h->lanes, __builtin_convertvector(__builtin_shufflevector(f, f, 7, 5, 3, 1), ints));
  mix(__builtin_reduce_add(h->lanes)), mix(__builtin_reduce_max(b)), mix(h->tag + h->after);
}

int main(void) {
  volatile int count = N;
  for (int i = 0; i < N; i++)
    a8[i] = i * 37, b8[i] = 250 - i * 11, a32[i] = (i - 30) * (i * 5 - 7), order[i] = i * 13 % N;
  void (*const loops[])(int) = {average, saturate, clamp, conditional, gather, reverse, convert, rotate,
                                interleave, add, least, distance, any, halves, last};
  for (int k = 0; k < COUNT(loops); k++) {
    loops[k](count);
    for (int i = 0; i < N; i++) mix(a8[i] + b8[i] + a16[i] + a32[i] + a64[i] + (i64)(af[i] * 4) + (i64)(ad[i] * 4));
    show("loop");
  }
  floats in = {0.5f, 1.5f, -2.25f, 3, 4, 5.75f, 6, -7};
  for (int i = 0; i < 4; i++) explicit_vectors(&holders[i % 2], &in);
  show("vectors");
  return 0;
}
