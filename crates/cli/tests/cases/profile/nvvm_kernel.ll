; pointee retype --for nvvm
; Attributes become annotations, intrinsics take their old names, and what only an option gives is said.
target triple = "nvptx64"

@tile.0 = addrspace(3) global [4 x float] zeroinitializer

define ptx_kernel void @kernel(ptr byval({ float }) "nvvm.grid_constant" %scale, ptr %out, i32 %barrier) #0 {
  %factor = load float, ptr %scale
  %size = call float @llvm.fabs.f32(float %factor)
  %whole = call float @llvm.trunc.f32(float %size)
  %strict = fmul float %whole, %factor
  %loose = fmul contract float %strict, %factor
  store float %loose, ptr %out
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 %barrier)
  call i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32 0, i1 true)
  call void @llvm.nvvm.cp.async.wait.group(i32 2)
  ret void
}

declare float @llvm.fabs.f32(float)
declare float @llvm.trunc.f32(float)
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare i1 @llvm.nvvm.barrier.cta.red.or.aligned.all(i32, i1)
declare void @llvm.nvvm.cp.async.wait.group(i32)

attributes #0 = { uwtable "nvvm.maxntid"="16,8" "nvvm.minctasm"="2" "denormal-fp-math-f32"="preserve-sign" }
