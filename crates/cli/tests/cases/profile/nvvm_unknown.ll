; pointee retype --for nvvm
; The profile's obstacles and the lowering's are listed together.
target triple = "nvptx64-nvidia-cuda"

declare void @llvm.nvvm.tcgen05.wait.ld()
declare ptr @llvm.stacksave.p0()

define void @f(ptr %wide) "nvvm.maxntid"="many" {
  call void @llvm.nvvm.tcgen05.wait.ld()
  call ptr @llvm.stacksave.p0()
  load atomic i128, ptr %wide monotonic, align 16
  ret void
}
