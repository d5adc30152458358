; pointee convert -v --llvm 9
@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 101, void ()* @start }]
declare void @start()
