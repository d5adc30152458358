; pointee convert --llvm 22
define void @f(i8* %list) {
  call void @llvm.va_start(i8* %list)
  ret void
}
declare void @llvm.va_start(i8*)
