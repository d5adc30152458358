; build: llvm-as-14 $IN -o $OUT
; expect: .entry total(|atom.global.add.f64|shfl.sync.down.b32|bar.sync|.maxntid 64
; What llvmlite writes: typed pointers, a kernel annotation and libnvvm's own intrinsics.
target triple = "nvptx64-unknown-unknown"

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
declare { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32, i32, i32, i32, i32)
declare double @llvm.fabs.f64(double)
declare double @llvm.exp.f64(double)

define void @total(double* %values, double* %sum, i8** %owner) {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %pair = call { i32, i1 } @llvm.nvvm.shfl.sync.i32(i32 -1, i32 2, i32 %thread, i32 1, i32 31)
  %neighbour = extractvalue { i32, i1 } %pair, 0
  %cell = getelementptr double, double* %values, i32 %neighbour
  %value = load double, double* %cell
  %size = call double @llvm.fabs.f64(double %value)
  %weight = call double @llvm.exp.f64(double %size)
  call void @llvm.nvvm.barrier0()
  atomicrmw fadd double* %sum, double %weight monotonic
  %mine = bitcast double* %cell to i8*
  cmpxchg i8** %owner, i8* null, i8* %mine acquire monotonic
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{void (double*, double*, i8**)* @total, !"kernel", i32 1}
!1 = !{void (double*, double*, i8**)* @total, !"maxntidx", i32 64}
