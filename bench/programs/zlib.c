#include "adler32.c"
#include "crc32.c"
#include "deflate.c"
#include "trees.c"
#include "zutil.c"
#include "compress.c"
#include <stdio.h>

enum { SIZE = 1 << 18 };
static unsigned char plain[SIZE], packed[2 * SIZE];

int main(void) {
  unsigned seed = 1;
  uLongf packed_size = sizeof packed;
  for (int i = 0; i < SIZE; i++) plain[i] = "etaoin shrdlu"[(seed = seed * 1664525 + 1013904223) % 97 % 13];
  if (compress2(packed, &packed_size, plain, SIZE, 9)) return 1;
  printf("%lu bytes, crc %08lx\n", packed_size, crc32(0, packed, packed_size));
}
