; pointee retype
; Names follow the types. One declaration can become several.
target triple = "aarch64-unknown-linux-gnu"

declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare <2 x double> @llvm.masked.gather.v2f64.v2p0(<2 x ptr>, <2 x i1>, <2 x double>)
declare ptr @llvm.invariant.start.p0(i64, ptr)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
declare i64 @llvm.aarch64.ldxr.p0(ptr)
declare { <4 x i32>, <4 x i32> } @llvm.aarch64.neon.ld1x2.v4i32.p0(ptr)

define void @all(ptr byval(i32) %a, ptr addrspace(1) %b, <2 x ptr> %c) {
  call void @llvm.memcpy.p0.p1.i64(ptr %a, ptr addrspace(1) %b, i64 4, i1 false)
  call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %a, <4 x i1> splat (i1 true), <4 x i32> poison)
  call <2 x double> @llvm.masked.gather.v2f64.v2p0(<2 x ptr> align 8 %c, <2 x i1> splat (i1 true), <2 x double> poison)
  call ptr @llvm.invariant.start.p0(i64 4, ptr %a)
  call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 -4)
  call i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i16) %a)
  call i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i32) %a)
  call { <4 x i32>, <4 x i32> } @llvm.aarch64.neon.ld1x2.v4i32.p0(ptr %a)
  ret void
}
