; pointee convert
define void @f() !dbg !2 {
entry:
  br label %loop, !dbg !3
loop:
  br label %loop, !llvm.loop !4
}
!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocation(line: 1, scope: !2)
!4 = distinct !{!4, !3, !{!"llvm.loop.mustprogress"}}
