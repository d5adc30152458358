; pointee convert -v --llvm 12
%frame = type { i64, i64 }
define x86_intrcc void @handler(%frame* %state) {
  ret void
}
