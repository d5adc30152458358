// build: clang-22 -x cl -target spir -cl-std=CL2.0 -O2 -c -emit-llvm $IN -o $OUT
// expect: Physical32|OpCapability Float16|OpSwitch|FuncParamAttr ByVal|OpPtrCastToGeneric
// absent: OpCapability Shader
// A 32-bit device: unions, packed structs, constant tables, halves, every address space, and a kernel that calls one.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef union {
  float number;
  uchar bytes[4];
} Word;
typedef struct __attribute__((packed)) {
  char tag;
  long count;
} Tagged;
typedef struct {
  float cells[3][3];
  Word scale;
} Matrix;

constant Matrix identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {1}};
constant char *constant names[] = {"x", "yz"};
global int counter = 3;
global int *global where = &counter;

__attribute__((noinline)) Matrix doubled(Matrix matrix, int i) {
  matrix.cells[i][i] *= 2;
  return matrix;
}

__attribute__((noinline)) void bump(int *anywhere) { ++*anywhere; }

kernel void mixed(global Matrix *out, global Tagged *tagged, local int *scratch, global half8 *halves, Matrix given, int n) {
  local int tile[4][8];
  int zeros[16] = {0};
  bump(scratch), bump(zeros + n), bump(where), bump(&tile[1][n]);
  out[0] = doubled(n ? identity : given, zeros[2]);
  out[1].scale.bytes[2] = names[n][0];
  tagged[1].count += tagged[2].tag + __builtin_bitreverse32(n);
  halves[0] = select(halves[1], halves[2], halves[3] > halves[4]);
  switch (n) {
  case 1: scratch[1] = 5; break;
  case 4: scratch[2] = 9; break;
  case 6: barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void caller(global Matrix *out, global Tagged *tagged, local int *scratch, global half8 *halves, Matrix given) {
  mixed(out, tagged, scratch, halves, given, 1);
}
