; pointee retype --llvm 14
target triple = "riscv64-unknown-linux-gnu"

declare void @takes_wide(ptr, i128)
declare void @takes_half(half)

define internal i128 @both_ends_are_here(i128 %x) {
  ret i128 %x
}
