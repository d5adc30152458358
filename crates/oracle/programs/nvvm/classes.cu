// build: clang-22 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_75 --cuda-feature=+ptx64 -std=c++20 -O0 -g -c -emit-llvm $IN -o $OUT
// expect: .entry areas(|.entry dispatch(|.loc|malloc|__assertfail
// Unoptimised C++ with debug info: virtual calls, lambdas, bit fields, unions, statics and the device's library.
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
extern "C" DEVICE void *malloc(unsigned long);
extern "C" DEVICE void free(void *);
extern "C" DEVICE void __assertfail(const char *, const char *, unsigned, const char *, unsigned long);
extern "C" DEVICE void __cxa_pure_virtual() { __builtin_trap(); }
DEVICE inline void *operator new(unsigned long, void *place) { return place; }

struct Shape {
  DEVICE virtual float area() const = 0;
  unsigned visible : 1, layer : 7;
};
struct Square : Shape {
  DEVICE explicit Square(float side) : side(side) {}
  DEVICE float area() const override { return side * side; }
  float side;
};
union Word {
  float number;
  unsigned char bytes[4];
};
struct alignas(16) Options {
  Word scale;
  const char *label;
};
static DEVICE int launches;
DEVICE const char *names[] = {"first", "second"};

KERNEL void areas(float *out, const __attribute__((grid_constant)) Options options) {
  static __attribute__((shared)) Shape *shape;
  shape = new (malloc(sizeof(Square))) Square(options.scale.number);
  shape->layer = options.scale.bytes[1];
  if (!options.label)
    __assertfail(names[launches++], __FILE__, __LINE__, __func__, 1);
  *out = [&](auto factor) { return shape->area() * factor; }(2);
  free(shape);
}

KERNEL void dispatch(int *out, int which) {
  int table[6] = {3, 1, 4, 1, 5, 9}, zeros[32] = {};
  zeros[which] = table[which];
  switch (which) {
  case 0: case 7: *out = zeros[3]; break;
  case 2: __builtin_trap();
  default: __builtin_assume(which > 0); *out = __builtin_expect(which, 1);
  }
}
