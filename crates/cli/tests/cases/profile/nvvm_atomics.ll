; pointee retype --for nvvm
; Barriers carry the orderings, and only words are compared.
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @atomics(ptr %flag, ptr %sum, ptr %byte, ptr %slot) {
  %seen = load atomic i32, ptr %flag syncscope("device") acquire, align 4
  store atomic i32 %seen, ptr %flag syncscope("block") release, align 4
  atomicrmw fsub ptr %sum, float 1.0 seq_cst
  fence syncscope("singlethread") seq_cst
  cmpxchg ptr %byte, i8 0, i8 1 monotonic monotonic
  cmpxchg ptr %slot, ptr null, ptr %sum monotonic acquire
  ret void
}
