; pointee convert -v --llvm 19
target triple = "aarch64-unknown-linux-gnu"
define void @f(i8* %p) {
  ret void
}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"branch-target-enforcement", i32 1}
!1 = !{i32 1, !"sign-return-address", i32 1}
