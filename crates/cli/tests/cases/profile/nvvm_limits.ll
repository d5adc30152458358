; pointee retype --for nvvm
target triple = "nvptx64-nvidia-cuda"

@seed = addrspace(3) global i32 7
@precise = global { fp128 } zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @start, ptr null }]

define void @start() {
  ret void
}

define void @f({} %nothing, ptr addrspace(5) %local) {
  atomicrmw add ptr addrspace(5) %local, i32 1 monotonic
  ret void
}
