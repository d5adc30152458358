; pointee convert --llvm 15 -v
@table = global [2 x i32] zeroinitializer
@last = global ptr getelementptr inbounds nuw (i8, ptr @table, i64 4)

define i64 @f(i32 %x, ptr %p) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %low = or disjoint i32 %x, 1
  %order = call i32 @llvm.scmp.i32.i32(i32 %low, i32 %x)
  %wide = zext nneg i32 %order to i64
  %also = zext nneg i32 %low to i64
  %address = ptrtoaddr ptr %p to i64
  call void (...) @llvm.fake.use(i64 %also, i64 %address)
  ret i64 %wide
}
