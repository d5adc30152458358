; pointee retype
; The arguments of the call that a statepoint holds must fit what its target points to.
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr @llvm.experimental.gc.result.p0(token)
declare ptr @target(ptr byval(i64), ptr)

define ptr @f(ptr byval(i32) %number) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(ptr (ptr, ptr)) @target, i32 2, i32 0, ptr byval(i64) %number, ptr %number, i32 0, i32 0)
  %result = call ptr @llvm.experimental.gc.result.p0(token %token)
  ret ptr %result
}
