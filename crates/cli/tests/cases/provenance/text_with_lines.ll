; pointee provenance
define ptr @"odd\1B[name"(ptr align 4 %0) !dbg !3 {
  %2 = ptrtoint ptr %0 to i64, !dbg !DILocation(line: 4, column: 9, scope: !3)
  %3 = inttoptr i64 %2 to ptr, !dbg !DILocation(line: 5, column: 12, scope: !3)
  ret ptr %3
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a\1B.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 3, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
