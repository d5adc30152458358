; pointee retype --for spir
; Target types become named pointers, and a builtin's mangled name overrules how its argument is used.
target triple = "spirv64"

declare spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS3Dv4_fPU3AS1KS_m9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, target("spirv.Event"))
declare spir_func void @_Z17wait_group_eventsiP9ocl_event(i32, ptr)
declare float @llvm.tan.f32(float)

define spir_kernel void @kernel(ptr addrspace(3) %to, ptr addrspace(1) %from, target("spirv.Image", void, 1, 1, 1, 0, 0, 0, 2) %image) {
  %event = alloca target("spirv.Event")
  %angle = load float, ptr addrspace(1) %from
  %slope = call float @llvm.tan.f32(float %angle)
  store float %slope, ptr addrspace(3) %to
  %copy = call spir_func target("spirv.Event") @_Z21async_work_group_copyPU3AS3Dv4_fPU3AS1KS_m9ocl_event(ptr addrspace(3) %to, ptr addrspace(1) %from, i64 1, target("spirv.Event") zeroinitializer)
  store target("spirv.Event") %copy, ptr %event
  call spir_func void @_Z17wait_group_eventsiP9ocl_event(i32 1, ptr %event)
  ret void
}
