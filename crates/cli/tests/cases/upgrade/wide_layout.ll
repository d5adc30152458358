; pointee convert -v --llvm 18
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
%pair = type { i64, i128 }
define i128* @second(%pair* %p) {
  %at = getelementptr %pair, %pair* %p, i64 0, i32 1
  ret i128* %at
}
