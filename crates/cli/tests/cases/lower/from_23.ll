; pointee convert --llvm 22
@byte = global b8 -3

define ptr @f(ptr dead_on_return(8) %p, b64 %bits) nooutline denormal_fpenv(preservesign|ieee, float: dynamic) prefalign(16) {
  %sums = atomicrmw elementwise add ptr %p, <2 x i32> <i32 1, i32 2> monotonic, align 8
  %pointer = bitcast b64 %bits to ptr
  ret ptr %pointer
}
