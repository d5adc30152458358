; pointee convert --llvm 14
@count = global i32 0
@same = alias i32* @count

define void @main(i64 %x) {
  call void @llvm.dbg.value(metadata i64 %x, i64 0, metadata !8, metadata !9), !dbg !10
  ret void, !dbg !10
}

declare void @llvm.dbg.value(metadata, i64, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!7}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: 1, subprograms: !{!2}, globals: !{!5})
!1 = !DIFile(filename: "a.hlsl", directory: "")
!2 = !DISubprogram(name: "main", scope: !1, file: !1, line: 2, type: !3, isDefinition: true, function: void (i64)* @main, variables: !{!8})
!3 = !DISubroutineType(types: !{null})
!4 = !DIBasicType(name: "wide", size: 128, encoding: DW_ATE_signed)
!5 = !DIGlobalVariable(name: "count", scope: !0, file: !1, line: 1, type: !4, variable: i32* @count)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "x", arg: 1, scope: !2, file: !1, line: 2, type: !4)
!9 = !DIExpression(DW_OP_bit_piece, 0, 64)
!10 = !DILocation(line: 3, scope: !2)
