; pointee convert --llvm 20
declare void @plain(ptr)
declare void @barrier() convergent

define void @f() {
  %token = call token @llvm.experimental.convergence.anchor()
  call void @barrier() [ "convergencectrl"(token %token) ]
  call void @plain(ptr null) [ "convergencectrl"(token %token) ]
  ret void
}
