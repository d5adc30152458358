; pointee retype --llvm 7
@literal = private constant [2 x i8] c"a\00", !dbg !10

define void @f(i32 %x, i32 %y) !dbg !2 {
  %slot = alloca i32, !DIAssignID !9
    #dbg_assign(i32 %x, !4, !DIExpression(), !9, ptr %slot, !DIExpression(), !3)
    #dbg_value(!DIArgList(i32 %x), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_consts, 2, DW_OP_mul, DW_OP_stack_value), !3)
    #dbg_value(!DIArgList(i32 %x, i32 %y), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !3)
    #dbg_value(i32 %x, !4, !DIExpression(DW_OP_constu, 0, DW_OP_eq, DW_OP_stack_value, DW_OP_LLVM_fragment, 0, 8), !3)
  ret void, !dbg !DILocation(line: 3, scope: !2, atomGroup: 1, atomRank: 1)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!7, !8}
!0 = distinct !DICompileUnit(language: DW_LANG_C17, file: !1, emissionKind: FullDebug, globals: !{!10}, nameTableKind: None)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{}), flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!4, !11}, keyInstructions: true)
!3 = !DILocation(line: 2, scope: !2)
!4 = !DILocalVariable(name: "v", scope: !2, type: !5)
!5 = !DIDerivedType(tag: DW_TAG_template_alias, name: "alias", baseType: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !{i32 8, !"PIC Level", i32 2}
!9 = distinct !DIAssignID()
!10 = !DIGlobalVariableExpression(var: !12, expr: !DIExpression())
!11 = !DIImportedEntity(tag: DW_TAG_imported_declaration, scope: !2, entity: !6)
!12 = distinct !DIGlobalVariable(file: !1, line: 2, type: !6, isLocal: true, isDefinition: true)
