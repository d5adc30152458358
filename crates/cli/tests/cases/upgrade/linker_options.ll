; pointee retype -v --llvm 10
!llvm.module.flags = !{!0}
!0 = !{i32 6, !"Linker Options", !{!{!"-lz"}}}
