// build: clang-22 -x cl -target spir64 -cl-std=CL2.0 -O3 -c -emit-llvm $IN -o $OUT
// expect: OpSwitch|OpPhi|OpTypeForwardPointer|OpCopyMemorySized
// What the optimiser makes of plain code: odd and wide integers, repeated edges, vectors of `i1`, saturation and copies.
typedef struct Node {
  global struct Node *next;
  uchar3 colour;
  char tag[3];
  float weights[9];
} Node;

kernel void sums(global ulong *out, uint n, ulong m) {
  uint small = 0;
  for (uint i = 0; i < n; i++)
    small += i * i;
  ulong large = 0;
  for (ulong i = 0; i < m; i++)
    large += i;
  out[0] = small + large + __builtin_mul_overflow(m, large, out + 1);
}

kernel void choices(global int *data, global uint4 *vectors, uint a, uint b) {
  int result = data[0];
  switch (data[1] & 7) {
  case 0: case 3: case 5: break;
  case 1: result = data[2]; data[3] = 1; break;
  case 2: result = 9; data[4] = 2; break;
  default: data[5] = 3; result = 4;
  }
  uint sum = a + b;
  data[6] = result + (sum < a ? -1 : sum) + (a > b ? a - b : 0) + ((a > b) - (a < b)) + (a << 3 | a >> 29);
  uint4 v = a ? vectors[0] : vectors[1] + 1;
  data[7] = __builtin_reduce_or(v > 3) ? __builtin_reduce_add(v) : __builtin_reduce_max(v);
  vectors[2] = __builtin_elementwise_sub_sat(v, vectors[3]);
}

kernel void lists(global Node *nodes, global float *out, int count) {
  Node copy = nodes[count], empty = {0};
  float total = 0;
#pragma unroll 2
  for (global Node *node = copy.next; node; node = node->next)
    total += node->weights[count] * copy.weights[node->colour.y];
  __builtin_memcpy(empty.tag, copy.tag, 3);
  __builtin_memmove(nodes[1].weights, nodes[1].weights + 1, 20);
  nodes[0] = empty;
  *out = total;
  __atomic_fetch_add(out + 1, total, __ATOMIC_RELAXED);
  __atomic_fetch_nand((global char *)out + 9, count, __ATOMIC_RELAXED);
}
