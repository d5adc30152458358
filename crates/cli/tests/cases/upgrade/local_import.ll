; pointee convert -v --llvm 17
define void @f(i8* %p) !dbg !2 {
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!6}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug, imports: !3)
!1 = !DIFile(filename: "f.cpp", directory: "/")
!2 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!3 = !{!4}
!4 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !2, entity: !5)
!5 = !DINamespace(name: "std", scope: null)
!6 = !{i32 2, !"Debug Info Version", i32 3}
