; pointee convert -v --llvm 15
declare void @f(i8*)
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"PIC Level", i32 2}
!1 = !{i32 1, !"PIE Level", i32 2}
