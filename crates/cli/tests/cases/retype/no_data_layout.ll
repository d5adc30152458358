; pointee retype
; Without a data layout the second field may lie at 4 or at 8, so an offset stays one.
define void @store(ptr sret({ i32, i64 }) %pair) {
  %padding = getelementptr i8, ptr %pair, i64 4
  store i64 0, ptr %padding
  ret void
}
