; pointee convert -v --llvm 14
define void @f() {
  br label %again
again:
  br label %again, !llvm.loop !0
}
!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!6}
!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.vectorizer.unroll", i32 2}
!2 = !{!"llvm.vectorizer.width", i32 4}
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !4, emissionKind: 1, subprograms: !5)
!4 = !DIFile(filename: "f.c", directory: "/")
!5 = !{}
!6 = !{i32 2, !"Debug Info Version", i32 3}
