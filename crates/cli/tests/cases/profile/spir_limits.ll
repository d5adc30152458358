; pointee retype --for spir
target triple = "spir64"

define spir_func void @f(ptr %callee, i32 %count, target("spirv.Unheard") %handle) {
  %array = alloca i32, i32 %count
  call spir_func void %callee()
  br label %next
next:
  %late = alloca i32
  ret void
}
