; pointee convert -v --llvm 14
declare i8* @make()
define void @f() {
  %x = call i8* @make() [ "clang.arc.attachedcall"() ]
  ret void
}
