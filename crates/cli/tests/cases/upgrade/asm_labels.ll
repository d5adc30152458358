; pointee convert -v --llvm 15
define void @f(i32 %x) {
  callbr void asm "jmp ${1:l}", "r,X"(i32 %x, i8* blockaddress(@f, %taken)) to label %next [label %taken]
next:
  ret void
taken:
  ret void
}
