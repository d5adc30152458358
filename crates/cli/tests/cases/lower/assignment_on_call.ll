; pointee convert --llvm 21
declare void @g()

define void @f(ptr %p) !dbg !3 {
  call void @g(), !DIAssignID !4
  store i8 0, ptr %p, !DIAssignID !5
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "f", unit: !1)
!4 = distinct !DIAssignID()
!5 = distinct !DIAssignID()
