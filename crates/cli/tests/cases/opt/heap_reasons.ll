; pointee opt --pass heap-to-global --max-size 64 -v
@small = internal global ptr null
@small.block = global i8 0
@large = internal global ptr null
@lent = internal global ptr null
declare ptr @calloc(i64, i64)
declare ptr @aligned_alloc(i64, i64)
declare void @adopt(ptr)

define void @start() {
  %a = call ptr @aligned_alloc(i64 64, i64 64)
  store ptr %a, ptr @small
  %b = call ptr @calloc(i64 13, i64 5)
  store ptr %b, ptr @large
  %c = call ptr @calloc(i64 1, i64 4)
  store ptr %c, ptr @lent
  call void @adopt(ptr %c)
  ret void
}
