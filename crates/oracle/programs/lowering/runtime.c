// What LLVM 22 calls for bfloat, and an older libgcc lacks.
#include <string.h>

__bf16 __truncsfbf2(float value) {
  unsigned bits;
  memcpy(&bits, &value, sizeof bits);
  unsigned short kept = bits >> 16, lost = bits;
  kept = value != value ? kept | 0x40 : kept + (lost > 0x8000 || (lost == 0x8000 && kept % 2));
  __bf16 result;
  memcpy(&result, &kept, sizeof result);
  return result;
}
