// build: clang-22 -x cl -target spir64 -cl-std=CL2.0 -O2 -c -emit-llvm $IN -o $OUT
// expect: frexp|modf|sincos|remquo|lgamma_r|vload_halfn|vstore_half_r|vstorea_halfn|prefetch|printf|OpAtomicFlagTestAndSet|OpAtomicIAdd %ulong|OpGroupIAdd|OpGroupBroadcast|shuffle2| tan | ldexp |OpTypeImage %void 1D 0 1|OpTypeImage %void Buffer|OpTypeImage %void 2D 1 1 0 0 Unknown ReadOnly|Unknown ReadWrite
// Builtins of each family that takes a pointer or an image, and math intrinsics that the translator lacks.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void math(global float4 *v, global void *raw, global double *d, local float *scratch) {
  int4 exponents;
  float4 whole;
  v[0] = frexp(v[1], &exponents) + modf(v[2], &whole) + sincos(v[3], (global float4 *)raw);
  v[4] = remquo(v[5], whole, (global int4 *)raw + 1) + convert_float4(exponents);
  d[0] = lgamma_r(d[1], (global int *)raw + 9) + fract(d[2], d + 3);
  int exponent;
  scratch[0] = __builtin_tanf(scratch[1]) + __builtin_ldexpf(scratch[2], exponents.x) + __builtin_frexpf(scratch[3], &exponent);
  scratch[4] = __builtin_exp10f(scratch[5]) + __builtin_atan2f(scratch[6], exponent) + __builtin_isnan(d[4]);
}

kernel void memory(global const uchar *bytes, global half *halves, global short *shorts, constant int *table) {
  prefetch((global const float3 *)bytes, 4);
  float4 wide = vload_half4(1, halves) + convert_float4(vload4(2, (global const ushort *)bytes));
  vstore_half_rte(wide.x, 0, halves);
  vstorea_half2(wide.yz, 3, halves);
  vstore8(shuffle2(vload4(0, shorts), convert_short4(vload4(0, table)), vload8(1, (global ushort *)shorts)), 2, shorts);
  printf("%v4hlf %s\n", wide, "done");
}

kernel void groups(global atomic_flag *flag, global atomic_long *total, volatile global int *old, global int *out) {
  if (!atomic_flag_test_and_set(flag))
    atomic_fetch_add(total, work_group_reduce_add(out[1]));
  out[0] = work_group_broadcast(atomic_cmpxchg(old, 1, 2), 0) + atomic_min(old + 1, 3);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  atomic_flag_clear(flag);
}

kernel void pictures(image1d_array_t rows, image1d_buffer_t buffer, image2d_array_depth_t depths, read_write image2d_t both) {
  float4 sum = read_imagef(rows, (int2)(0, 1)) + read_imagef(buffer, 2) + read_imagef(depths, (int4)(1));
  write_imagef(both, (int2)(0), sum + read_imagef(both, (int2)(1)) + (float)get_image_array_size(rows));
}
