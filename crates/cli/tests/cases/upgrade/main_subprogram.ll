; pointee convert -v --llvm 9
; Only LLVM 8 has both `spFlags` and constructors without data.
@llvm.global_ctors = appending global [0 x { i32, void ()* }] zeroinitializer
define void @main() !dbg !2 {
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_Fortran90, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.f90", directory: "/")
!2 = distinct !DISubprogram(name: "main", file: !1, flags: 2097152, spFlags: DISPFlagDefinition, unit: !0)
!3 = !{i32 2, !"Debug Info Version", i32 3}
