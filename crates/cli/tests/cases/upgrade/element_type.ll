; pointee convert -v --llvm 15
define void @f(i32* %p) {
  call void asm "incl $0", "=*m"(i32* %p)
  ret void
}
