; pointee retype
; Debug records follow their values, and a cast has the location of its definition.
declare ptr @make()
declare void @take(ptr sret(i64))

define void @f() !dbg !3 {
  %made = call ptr @make(), !dbg !6
    #dbg_value(ptr %made, !4, !DIExpression(), !6)
  call void @take(ptr sret(i64) %made), !dbg !7
    #dbg_value(ptr null, !4, !DIExpression(), !7)
  ret void, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "p", scope: !3, type: !5)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float), size: 64)
!6 = !DILocation(line: 1, scope: !3)
!7 = !DILocation(line: 2, scope: !3)
