; pointee convert -v --llvm 14
@f = ifunc i32 (i32), i8* ()* @pick
define i8* @pick() {
  ret i8* null
}
