// build: clang-22 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 --cuda-feature=+ptx83 -O2 -c -emit-llvm $IN -o $OUT
// arch: sm_90
// expect: abs.f32|abs.f64|ex2.approx.f32|ex2.approx.ftz.f32|sqrt.rn.f32|fma.rn.f64|cvt.rzi.f32.f32|ld.global.nc
// Each generic math and integer intrinsic that clang has a builtin for, on scalars and vectors.
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))
#define UNARY(X) X(fabs) X(sqrt) X(floor) X(ceil) X(trunc) X(rint) X(nearbyint) X(round) X(roundeven) X(sin) X(cos) \
  X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(exp) X(exp2) X(exp10) X(log) X(log2) X(log10) X(lround) X(llrint)
#define BINARY(X) X(copysign) X(fmin) X(fmax) X(pow) X(atan2) X(fmod) X(fminimum_num)
typedef float float4 __attribute__((ext_vector_type(4)));
typedef int int4 __attribute__((ext_vector_type(4)));

KERNEL void scalars(float *f, double *d, int n) {
#define ONE(name) f[0] = __builtin_##name##f(f[1]); d[0] = __builtin_##name(d[1]); f += 2; d += 2;
#define TWO(name) f[0] = __builtin_##name##f(f[1], f[2]); d[0] = __builtin_##name(d[1], d[2]); f += 3; d += 3;
  UNARY(ONE) BINARY(TWO)
  f[0] = __builtin_ldexpf(f[1], n) + __builtin_powif(f[2], n) + __builtin_frexpf(f[3], &n) + __builtin_modff(f[4], f + 5);
  d[0] = __builtin_fma(d[1], d[2], n) + __builtin_isnan(d[3]) + __builtin_isnormal(f[6]) + __builtin_canonicalize(d[4]);
  f[7] = __nvvm_ex2_approx_f(f[8]) + __nvvm_ex2_approx_ftz_f(f[9]) + __nvvm_fabs_f(f[10]) + __nvvm_ldg_f(f + 11);
}

KERNEL void vectors(float4 *f, int4 *i, _Float16 *h, __bf16 *b) {
  f[0] = __builtin_elementwise_abs(f[1]) + __builtin_elementwise_sin(f[2]) + __builtin_elementwise_maximum(f[3], f[4]);
  i[0] = __builtin_elementwise_add_sat(i[1], i[2]) + __builtin_elementwise_max(i[3], i[4]) + __builtin_reduce_add(i[5]);
  h[0] = __builtin_fabsf16(h[1]) * __builtin_truncf16(h[2]) + __builtin_sqrtf16(h[3]);
  b[0] = b[1] * b[2] + b[3];
}

KERNEL void integers(unsigned *u, long *l, unsigned char *c, unsigned __int128 *w) {
  u[0] = __builtin_clz(u[1]) + __builtin_ctzl(l[1]) + __builtin_bswap32(u[2]) + __builtin_bitreverse32(u[3]);
  u[4] = __builtin_rotateleft32(u[5], u[6]) + __builtin_mul_overflow(l[2], l[3], l) + __builtin_add_overflow(c[1], c[2], c);
  u[7] = __builtin_popcountg(w[1]) + __builtin_clzg(w[2])  + __builtin_add_overflow(w[3], w[4], w);
  u[8] = (l[4] > l[5]) - (l[4] < l[5]);
  l[6] = __builtin_readcyclecounter();
  w[5] = w[6] / w[7];
}
