; pointee convert -v --llvm 14
declare i32 @llvm.nvvm.max.i(i32, i32)
declare i32 @llvm.nvvm.abs.i(i32)
define i32 @f(i32 %a, i8* %p) {
  %b = call i32 @llvm.nvvm.abs.i(i32 %a)
  %c = call i32 @llvm.nvvm.max.i(i32 %b, i32 7)
  ret i32 %c
}
