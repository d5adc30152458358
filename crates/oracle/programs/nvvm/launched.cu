// build: clang-22 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_75 --cuda-feature=+ptx64 -O2 -c -emit-llvm $IN -o $OUT
// expect: .entry affine(|affine_param_0[32]|.entry block_sums(|ld.shared.u32|.entry tally(|atom.global.add.f32
// The kernels that `tools/launch.py` runs on a GPU, as 4 blocks of 64 threads.
#define KERNEL extern "C" __attribute__((global))
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()

struct Affine {
  char sign;
  const int *in;
  int scale, shift;
  int *out;
};

KERNEL void affine(Affine map) {
  unsigned i = BLOCK * 64 + THREAD;
  map.out[i] = map.sign * (map.in[i] * map.scale + map.shift);
}

KERNEL void block_sums(const int *in, int *sums) {
  __attribute__((shared)) int partial[64];
  partial[THREAD] = in[BLOCK * 64 + THREAD];
  for (unsigned half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (THREAD < half)
      partial[THREAD] += partial[THREAD + half];
  }
  if (THREAD == 0)
    sums[BLOCK] = partial[0];
}

struct Tally {
  int largest;
  float total;
  unsigned char remainders[4];
  unsigned ticket;
};

KERNEL void tally(const int *in, Tally *tally) {
  int value = in[BLOCK * 64 + THREAD];
  __atomic_fetch_max(&tally->largest, value, __ATOMIC_ACQ_REL);
  __atomic_fetch_add(&tally->total, (float)value, __ATOMIC_RELAXED);
  __atomic_fetch_add(&tally->remainders[value & 3], 1, __ATOMIC_SEQ_CST);
  __nvvm_atom_inc_gen_ui(&tally->ticket, 99);
}
