; pointee retype --llvm 14
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @reads_all_writes_arguments(ptr captures(none)) willreturn memory(read, argmem: readwrite)
declare void @reads_arguments(ptr captures(address), ptr captures(ret: address, provenance)) willreturn memory(argmem: read)
declare void @sets_errno() willreturn memory(errnomem: write)
declare void @hidden_state(ptr) willreturn memory(argmem: read, inaccessiblemem: readwrite)
declare void @may_not_return() memory(none)
declare range(i32 0, 9) i32 @hints(ptr writable dead_on_unwind initializes((0, 4)), float nofpclass(nan)) uwtable(sync)
declare void @new_processor() "target-cpu"="znver4" "tune-cpu"="znver5" "target-features"="+avx,+evex512" "frame-pointer"="reserved"
