; pointee convert -v --llvm 14
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
define void @f(i8* %p) {
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 16, i32 8, i1 false)
  ret void
}
