// The idioms and builtins that become integer intrinsics, at their edge values.
#include "common.h"

static volatile const i64 EDGES[] = {0, 1, -1, 2, 127, -128, 255, 32767, -32768, 0x7fffffff, -0x80000000LL,
                                     0xffffffff, 0x123456789abcdef, 0x7fffffffffffffff, -0x7fffffffffffffffLL - 1};

#define OPERATIONS(T, U, name)                                                          \
  APART void name(T a, T b) {                                                           \
    U x = a, y = b, wrapped;                                                            \
    T result;                                                                           \
    int bits = 8 * sizeof(T), by = y % bits;                                            \
    mix(a < b ? a : b), mix(x > y ? x : y), mix((a > b) - (a < b)), mix(x > y ? x - y : 0); \
    mix((U)(x + y) < x ? (U)-1 : (U)(x + y)), mix(a < 0 ? (U)-x : x);                   \
    mix((U)((u64)x << by | x >> (-by & (bits - 1))));                                   \
    mix(__builtin_add_overflow(a, b, &result)), mix(result);                            \
    mix(__builtin_sub_overflow(x, y, &wrapped)), mix(wrapped);                          \
    mix(__builtin_mul_overflow(a, b, &result)), mix(result);                            \
    mix(__builtin_mul_overflow(x, y, &wrapped)), mix(wrapped);                          \
    mix(__builtin_mul_overflow(a, y, &result)), mix(result);                            \
    mix(__builtin_popcountg(x)), mix(__builtin_clzg(x, bits)), mix(__builtin_ctzg(x, bits)); \
    if (b != 0 && b != -1) mix(a / b), mix(a % b), mix(x / y), mix(x % 7);              \
  }

OPERATIONS(signed char, unsigned char, bytes)
OPERATIONS(short, unsigned short, shorts)
OPERATIONS(int, unsigned, ints)
OPERATIONS(i64, u64, longs)

APART void bits(u64 a, u64 b) {
  mix(__builtin_bswap64(a)), mix(__builtin_bswap32(a)), mix(__builtin_bswap16(b));
  mix(__builtin_bitreverse32(a)), mix(__builtin_bitreverse8(b)), mix(__builtin_parityll(a ^ b));
  mix(__builtin_elementwise_add_sat((int)a, (int)b)), mix(__builtin_elementwise_sub_sat((i64)a, (i64)b));
  u64 carry;
  mix(__builtin_addcll(a, b, 1, &carry)), mix(carry);
}

struct fields {
  unsigned low : 3;
  int middle : 13;
  u64 wide : 40;
  _Bool flag : 1;
} __attribute__((packed));

APART void bit_fields(struct fields *f, i64 a) {
  f->low = a, f->middle = (short)a >> 3, f->wide += a, f->flag = !f->flag;
  mix(f->low), mix(f->middle), mix(f->wide), mix(f->flag);
}

APART void odd_widths(i64 a, i64 b) {
  unsigned _BitInt(24) x = a;
  _BitInt(37) y = b >> 30;
  mix(x * x), mix(y / 3), mix(x << 5 | x >> 19);
}

#ifdef __SIZEOF_INT128__
struct mixed {
  char tag;
  __int128 value;
  int after;
};
static struct mixed table[3] = {{1, (__int128)5 << 70, 2}, {3, -7, 4}};

APART __int128 wide(int one, __int128 a, int two, __int128 b, int three, __int128 c) {
  __int128 product;
  mix(__builtin_mul_overflow(a, b, &product));
  return (product >> 3) + (c ? (a >> 2) / (c >> 2 | 1) : one) + two * three;
}
#endif

APART const char *name(int n) {
  switch (n & 7) {
  case 0: return "zero";
  case 1: return "one";
  case 2: return "two";
  case 3: return "three";
  case 5: return "five";
  default: return "many";
  }
}

int main(void) {
  struct fields f = {0};
  for (int i = 0; i < COUNT(EDGES); i++) {
    for (int j = 0; j < COUNT(EDGES); j++) {
      i64 a = EDGES[i], b = EDGES[j];
      bytes(a, b), shorts(a, b), ints(a, b), longs(a, b), bits(a, b), bit_fields(&f, a ^ b), odd_widths(a, b);
#ifdef __SIZEOF_INT128__
      struct mixed *row = &table[j % 3];
      row->value = wide(1, (__int128)a * b, 2, row->value >> 9, 3, b);
      mix(row->value), mix(row->value >> 64), mix(row->tag + row->after);
#endif
    }
    show(name(i));
  }
  return 0;
}
