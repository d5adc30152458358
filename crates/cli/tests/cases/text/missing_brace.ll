; pointee check
define void @f() {
  ret void

define void @g() {
  call void @f()
  ret void
}
