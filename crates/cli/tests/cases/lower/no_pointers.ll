; pointee retype --llvm 14
; Nothing but the data layout shows that this comes from a modern LLVM, which passes %wide on the stack.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i128 @last(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i128 %wide) {
  ret i128 %wide
}
