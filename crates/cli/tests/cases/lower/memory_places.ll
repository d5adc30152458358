; pointee convert --llvm 16
declare void @sets_errno(ptr captures(none)) memory(errnomem: write)
declare void @target_state() memory(argmem: read, target_mem0: write)
