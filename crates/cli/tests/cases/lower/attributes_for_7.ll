; pointee retype --llvm 7
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @hints(i32 noundef) hot nofree nosync mustprogress null_pointer_is_valid
declare void @frames() "frame-pointer"="all" "probe-stack"="inline-asm" "target-features"="+cx8,+sse2"
declare void @may_not_return(ptr) memory(argmem: read)

define void @spins() memory(none) {
  br label %again
again:
  br label %again
}
