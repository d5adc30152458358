; pointee convert -v --llvm 19
define void @f(i8* %p) "implicit-section-name"=".boot" {
  ret void
}
