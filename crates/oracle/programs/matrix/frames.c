// Calls and frames: structs by value, variable arguments, large and dynamic stack objects, indirect calls.
#include "common.h"

struct pair { float x, y; };
struct quad { double a[4]; };
struct blend { char c; double d; int i; };
struct large { i64 words[9]; };
struct aligned { _Alignas(32) int value; };
union either { float f; unsigned u; };

APART struct pair turn(struct pair p) { return (struct pair){-p.y, p.x}; }

APART struct quad scale(struct quad q, struct quad r, struct quad s, struct pair p) {
  for (int i = 0; i < 4; i++) q.a[i] = q.a[i] * p.x + r.a[i] - s.a[3 - i];
  return q;
}

APART struct blend stir(signed char c, struct blend b, unsigned short s, struct large l, _Bool f, union either e) {
  l.words[c & 7] += s;
  return (struct blend){b.c + c + f, b.d + e.f, b.i + (int)l.words[3]};
}

APART int many(int a, i64 b, double c, int d, float e, i64 f, int g, int h, int i, char j, double k, short l) {
  return a + b + (int)c + d + (int)e + f + g + h + i + j + (int)k + l;
}

APART double total(const char *kinds, ...) {
  __builtin_va_list list, copy;
  __builtin_va_start(list, kinds);
  __builtin_va_copy(copy, list);
  double all = 0;
  for (; *kinds; kinds++)
    all += *kinds == 'i'   ? __builtin_va_arg(copy, int)
           : *kinds == 'l' ? __builtin_va_arg(copy, i64)
           : *kinds == 'p' ? __builtin_va_arg(copy, struct pair).y
           : *kinds == 'b' ? __builtin_va_arg(copy, struct blend).i
                           : __builtin_va_arg(copy, double);
  __builtin_va_end(copy);
  __builtin_va_end(list);
  return all;
}

APART int fill(char *bytes, int size, int seed) {
  for (int i = 0; i < size; i++) bytes[i] = i * seed;
  return (unsigned char)bytes[size / 3] + (unsigned char)bytes[size - 1];
}

// The frame is needed only after a comparison whose flags are used twice.
APART int late_frame(int n) {
  if (n < 0) return 0;
  char buffer[10000];
  return n == 0 ? fill(buffer, sizeof buffer, 3) + 1 : fill(buffer, 5000, n) + 2;
}

APART int dynamic(int n) {
  struct aligned first = {n};
  int all = 0;
  for (int round = 1; round < 4; round++) {
    char bytes[n * round + 1];
    all += fill(bytes, sizeof bytes, round);
  }
  return all + fill(__builtin_alloca(n + 2), n + 2, 5) + fill((char *)&first, 4, 7) + (__UINTPTR_TYPE__)&first % 32;
}

static void copy(int *restrict to, const int *restrict from) { *to = *from; }

APART void shift(int *a, int *b) {
  for (int i = 0; i < 4; i++) copy(&b[i & 1], &a[i & 1]);
}

static int twice(int n) { return 2 * n; }
static int square(int n) { return n * n; }
static int (*volatile steps[])(int) = {twice, square, late_frame, dynamic};

APART int interpret(const unsigned char *code) {
  static const void *const labels[] = {&&stop, &&add, &&negate};
  int value = 0;
  goto *labels[*code++];
add:
  value += *code++;
  goto *labels[*code++];
negate:
  value = -value;
  goto *labels[*code++];
stop:
  return value;
}

int main(void) {
  struct pair p = turn((struct pair){1, 2});
  struct quad q = {{1, 2, 3, 4}};
  q = scale(q, q, q, p);
  struct blend b = stir(-5, (struct blend){100, 0.5, 7}, 60000, (struct large){{1, 2, 3, 4}}, 1, (union either){1.5f});
  printf("%g %g %g %d %g %d\n", p.x, q.a[0], q.a[3], b.c, b.d, b.i);
  printf("%d\n", many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, -12));
  printf("%g\n", total("idlpbdddddddddii", 1, 2.0, 3LL << 33, p, b, 1., 2., 3., 4., 5., 6., 7., 8., 9., 10, 11));
  for (int n = -1; n < 3; n++) mix(steps[2](n));
  for (int i = 0; i < 4; i++) mix(steps[i](3000));
  show("frames");
  int values[] = {0, 1, 2}, *volatile start = values;
  shift(start + 1, start);
  printf("%d %d %d\n", values[0], values[1], interpret((const unsigned char[]){1, 5, 2, 1, 9, 0}));
  return 0;
}
