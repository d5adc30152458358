; pointee convert -v --llvm 14
define i32 @f(i32* %p) {
  %x = load i32, i32* %p, !tbaa !0
  store i32 %x, i32* %p, !tbaa !2
  ret i32 %x
}
!0 = !{!"int", !1}
!1 = !{!"root"}
!2 = !{!"constant", !1, i64 1}
; Only LLVM 3 could have written this.
!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!5}
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !4, emissionKind: 1, subprograms: !{})
!4 = !DIFile(filename: "f.c", directory: "/")
!5 = !{i32 2, !"Debug Info Version", i32 3}
