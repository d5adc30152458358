; pointee check
declare i32 @log(...)
define void @f() {
  call i32 (...)* @log(i32 1)
  ret void
}
