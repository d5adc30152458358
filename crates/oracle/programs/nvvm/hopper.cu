// build: clang-22 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 --cuda-feature=+ptx83 -O2 -c -emit-llvm $IN -o $OUT
// arch: sm_90
// expect: activemask.b32|nanosleep.u32|redux.sync.min.u32|cp.async.ca.shared.global|cp.async.wait_group 1|mbarrier.init.shared.b64|barrier.cluster.arrive|%cluster_ctarank|bar.red.popc.u32|bar.red.and.pred|barrier.sync|match.any.sync.b32|fma.rn.f16x2|cvt.rn.bf16x2.f32|.maxclusterrank 4|.maxntid 128
// Intrinsics that came after LLVM 7, which become inline PTX.
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define IN(space, type, pointer) (__attribute__((address_space(space))) type *)(pointer)
typedef _Float16 half2 __attribute__((ext_vector_type(2)));
typedef __bf16 bfloat2 __attribute__((ext_vector_type(2)));

KERNEL __attribute__((launch_bounds(128, 1, 4))) void warps(unsigned *p, int n) {
  unsigned mask = __nvvm_activemask();
  __nvvm_nanosleep(n);
  p[0] = __nvvm_redux_sync_umin(p[1], mask) + __nvvm_redux_sync_add(p[2], mask) + __nvvm_match_any_sync_i32(mask, p[3]);
  p[4] = __nvvm_bar0_popc(p[5]) + __nvvm_bar0_and(p[6]) + __nvvm_bar0_or(p[7]) + __nvvm_read_ptx_sreg_cluster_ctarank();
  __nvvm_bar_sync(1);
  __nvvm_barrier_sync(2);
  __nvvm_barrier_sync_cnt(3, 64);
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
}

KERNEL void copies(const int *in, int *out) {
  __attribute__((shared)) int tile[64];
  __attribute__((shared)) long barrier;
  __nvvm_mbarrier_init_shared(IN(3, long, &barrier), 32);
  __nvvm_cp_async_ca_shared_global_16(IN(3, void, tile), IN(1, const void, in));
  __nvvm_cp_async_commit_group();
  __nvvm_cp_async_wait_group(1);
  long state = __nvvm_mbarrier_arrive_shared(IN(3, long, &barrier));
  while (!__nvvm_mbarrier_test_wait_shared(IN(3, long, &barrier), state)) {
  }
  *out = tile[*in];
}

KERNEL void halves(float *f, half2 *h, bfloat2 *b) {
  f[0] = __nvvm_fmin_nan_f(f[1], f[2]) + __nvvm_rcp_approx_ftz_f(f[3]);
  h[0] = __nvvm_fma_rn_f16x2(h[1], h[2], h[3]);
  b[0] = __nvvm_ff2bf16x2_rn(f[4], f[5]);
}

KERNEL void tiles(const int *left, const int *right, float *out) {
  int a[8], b[8];
  float c[8] = {}, d[8];
  __hmma_m16n16k16_ld_a(a, left, 16, 0);
  __hmma_m16n16k16_ld_b(b, right, 16, 1);
  __hmma_m16n16k16_mma_f32f32(d, a, b, c, 1, 0);
  __hmma_m16n16k16_st_c_f32(out, d, 16, 0);
}
