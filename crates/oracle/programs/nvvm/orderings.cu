// build: clang-22 -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-gpu-arch=sm_90 --cuda-feature=+ptx83 -O2 -c -emit-llvm $IN -o $OUT
// arch: sm_90
// expect: atom.global.cas.b32|atom.global.cas.b64|atom.global.exch.b64|atom.global.add.f64|atom.global.dec.u32|atom.cta.add|membar.cta|membar.gl|membar.sys|ld.volatile.global.u8|st.volatile.global.f64
// Every atomic operation on every width, with orderings and scopes.
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device))

template <typename T, int Order> DEVICE static T integers(T *p, T v) {
  T r = __atomic_fetch_add(p, v, Order) + __atomic_fetch_sub(p + 1, v, Order) + __atomic_fetch_and(p + 2, v, Order);
  r += __atomic_fetch_or(p + 3, v, Order) + __atomic_fetch_xor(p + 4, v, Order) + __atomic_fetch_nand(p + 5, v, Order);
  r += __atomic_fetch_min(p + 6, v, Order) + __atomic_fetch_max(p + 7, v, Order) + __atomic_exchange_n(p + 8, v, Order);
  __atomic_compare_exchange_n(p + 9, &r, v, false, Order, __ATOMIC_RELAXED);
  __atomic_store_n(p + 10, r, __ATOMIC_RELEASE);
  return r + __atomic_load_n(p + 11, __ATOMIC_ACQUIRE);
}

KERNEL void widths(signed char *a, unsigned short *b, int *c, unsigned long *d) {
  *a = integers<signed char, __ATOMIC_ACQUIRE>(a, *b);
  *b = integers<unsigned short, __ATOMIC_RELEASE>(b, *c);
  *c = integers<int, __ATOMIC_ACQ_REL>(c, *d);
  *d = integers<unsigned long, __ATOMIC_SEQ_CST>(d, *a);
}

KERNEL void floats(float *f, double *d, _Float16 *h, float v) {
  float r = __atomic_fetch_sub(f, v, __ATOMIC_RELAXED) + __atomic_fetch_max(f + 1, v, __ATOMIC_RELAXED);
  r += __atomic_fetch_add(d, v, __ATOMIC_SEQ_CST) + __atomic_fetch_min(d + 1, v, __ATOMIC_RELAXED);
  r += __atomic_fetch_add(h, (_Float16)v, __ATOMIC_RELAXED);
  __atomic_exchange(f + 2, &v, &r, __ATOMIC_RELAXED);
  double wide = r;
  __atomic_store(d + 2, &wide, __ATOMIC_SEQ_CST);
}

KERNEL void pointers(int **slot, int *mine) { *__atomic_exchange_n(slot, mine, __ATOMIC_ACQ_REL) = 1; }

KERNEL void scopes(int *p, unsigned *ticket) {
  __scoped_atomic_fetch_add(p, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
  __scoped_atomic_fetch_add(p + 1, 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __nvvm_membar_cta();
  __nvvm_membar_gl();
  p[2] = __nvvm_atom_cta_add_gen_i(p + 3, 1) + __nvvm_atom_sys_cas_gen_i(p + 4, 1, 2) + __nvvm_atom_dec_gen_ui(ticket, 7);
}
