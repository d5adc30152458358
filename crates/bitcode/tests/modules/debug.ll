@counter = global i32 0, !dbg !10

declare void @llvm.dbg.declare(metadata, metadata, metadata) ; ..18
declare void @llvm.dbg.value(metadata, metadata, metadata) ; ..18
declare void @llvm.dbg.label(metadata) ; ..18

define i32 @step(i32 %by) !dbg !30 {
  %slot = alloca i32, align 4 ; ..18
  %slot = alloca i32, align 4, !DIAssignID !80 ; 19..
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !33, metadata !DIExpression()), !dbg !40 ; ..18
  call void @llvm.dbg.value(metadata i32 %sum, metadata !34, metadata !DIExpression(DW_OP_constu, 4294967296, DW_OP_minus, DW_OP_stack_value)), !dbg !41 ; ..18
  call void @llvm.dbg.value(metadata i32 7, metadata !34, metadata !DIExpression()), !dbg !41 ; ..18
  call void @llvm.dbg.value(metadata !DIArgList(i32 %by, i32 2), metadata !34, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul)), !dbg !41 ; 13..18
  call void @llvm.dbg.label(metadata !35), !dbg !40 ; ..18
    #dbg_assign(i32 %by, !33, !DIExpression(), !80, ptr %slot, !DIExpression(DW_OP_plus_uconst, 4), !40) ; 19..
    #dbg_declare(ptr %slot, !33, !DIExpression(), !40) ; 19..
    #dbg_value(i32 %total, !34, !DIExpression(DW_OP_constu, 4294967296, DW_OP_minus, DW_OP_stack_value), !41) ; 19..
    #dbg_value(i32 7, !34, !DIExpression(), !41) ; 19..
    #dbg_value(!DIArgList(i32 %by, i32 2), !34, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_mul), !41) ; 19..
    #dbg_label(!35, !40) ; 19..
  %sum = add i32 %by, 1, !dbg !40
  %total = add i32 %sum, 1, !dbg !40
  %hidden = add i32 %sum, 2, !dbg !DILocation(line: 3, scope: !30, isImplicitCode: true) ; 8..
  %key = add i32 %sum, 3, !dbg !DILocation(line: 3, scope: !30, atomGroup: 5, atomRank: 1) ; 21..
    #dbg_value(i32 %total, !34, !DIExpression(), !41) ; 19..
  ret i32 %total, !dbg !42
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!kept = !{!13, !14, !15, !16, !17, !18, !19, !20, !21, !22}
!kept = !{!50} ; 8..
!kept = !{!51} ; 9..
!kept = !{!52, !53, !54, !55, !56} ; 11..
!kept = !{!57, !58, !59, !60} ; 12..
!kept = !{!61, !62} ; 14..
!kept = !{!63} ; 15..
!kept = !{!64} ; 19..
!kept = !{!65, !66} ; 20..
!kept = !{!67, !68, !69, !70, !71} ; 21..
!kept = !{!72} ; 22..
!kept = !{!73, !74} ; 23..

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "test", isOptimized: true, flags: "-O", runtimeVersion: 2, emissionKind: FullDebug, globals: !{!10}, imports: !{!23}, macros: !{!24}, dwoId: 18446744073709551615, splitDebugInlining: false, debugInfoForProfiling: true)
!1 = !DIFile(filename: "a.c", directory: "/src", checksumkind: CSK_MD5, checksum: "0123456789abcdef0123456789abcdef")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DINamespace(name: "space", scope: null, exportSymbols: true)
!5 = !DISubroutineType(flags: DIFlagPrototyped, cc: DW_CC_nocall, types: !{!3, !3})
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "counter", linkageName: "_c", scope: !4, file: !1, line: 4000000000, type: !3, isLocal: true, isDefinition: true, declaration: !12, align: 32)
!12 = !DIDerivedType(tag: DW_TAG_member, name: "counter", scope: !13, file: !1, line: 2, baseType: !3, size: 3, offset: 68719476736, flags: DIFlagStaticMember, extraData: i32 4)
!13 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "S", scope: !4, file: !1, line: 1, size: 137438953472, align: 64, elements: !{!12}, runtimeLang: DW_LANG_ObjC, vtableHolder: !13, templateParams: !{!19, !20}, identifier: "_S")
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !13, size: 64, dwarfAddressSpace: 0)
!15 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, size: 96, elements: !{!DISubrange(count: 3, lowerBound: -2), !DISubrange(count: -1, lowerBound: 1)})
!16 = !DIEnumerator(name: "least", value: -9223372036854775808)
!17 = !DIEnumerator(name: "most", value: 18446744073709551615, isUnsigned: true)
!18 = !DIModule(scope: null, name: "M", configMacros: "-DX", includePath: "/include")
!19 = !DITemplateTypeParameter(name: "T", type: !3)
!20 = !DITemplateValueParameter(name: "N", type: !3, value: i32 3)
!21 = !DIObjCProperty(name: "p", file: !1, line: 3, setter: "set", getter: "get", attributes: 5, type: !3)
!22 = !GenericDINode(tag: DW_TAG_entry_point, header: "head", operands: {!3, null})
!23 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "alias", scope: !0, entity: !4, file: !1, line: 9)
!24 = !DIMacroFile(line: 1, file: !1, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 2, name: "A", value: "1")})
!30 = distinct !DISubprogram(name: "step", linkageName: "_s", scope: !4, file: !1, line: 5, type: !5, isLocal: true, isDefinition: true, scopeLine: 6, flags: DIFlagPrototyped, isOptimized: true, unit: !0, declaration: !31, retainedNodes: !{!33}, thrownTypes: !{!3}) ; ..20
!30 = distinct !DISubprogram(name: "step", scope: !4, file: !1, line: 5, type: !5, spFlags: DISPFlagDefinition | DISPFlagMainSubprogram, unit: !0, annotations: !{}, keyInstructions: true) ; 21..
!31 = !DISubprogram(name: "step", scope: !13, file: !1, type: !5, isLocal: false, isDefinition: false, containingType: !13, virtuality: DW_VIRTUALITY_virtual, virtualIndex: 3, thisAdjustment: -8)
!32 = distinct !DISubprogram(name: "inlined", scope: !1, file: !1, type: !5, isDefinition: true, unit: !0)
!33 = !DILocalVariable(name: "by", arg: 1, scope: !30, file: !1, line: 5, type: !3, flags: DIFlagArtificial, align: 32)
!34 = !DILocalVariable(name: "sum", scope: !36, file: !1, type: !3)
!35 = !DILabel(scope: !30, name: "top", file: !1, line: 7)
!36 = distinct !DILexicalBlock(scope: !32, file: !1, line: 20, column: 3)
!40 = !DILocation(line: 6, column: 65535, scope: !30)
!41 = !DILocation(line: 21, column: 1, scope: !36, inlinedAt: !43)
!42 = !DILocation(line: 0, scope: !DILexicalBlockFile(scope: !30, file: !1, discriminator: 2))
!43 = distinct !DILocation(line: 8, column: 2, scope: !30)
!50 = !DIBasicType(name: "big", size: 16, encoding: DW_ATE_unsigned, flags: DIFlagBigEndian) ; 8..
!51 = !DICommonBlock(scope: !30, declaration: !11, name: "block", file: !1, line: 2) ; 9..
!52 = !DISubrange(lowerBound: 0, upperBound: !34, stride: !DIExpression(DW_OP_constu, 4)) ; 11..
!53 = !DIEnumerator(name: "wide", value: 36893488147419103232, isUnsigned: true) ; 11..
!54 = !DIModule(scope: !18, name: "N", apinotes: "notes", file: !1, line: 3) ; 11..
!55 = !DITemplateValueParameter(name: "D", type: !3, defaulted: true, value: i32 1) ; 11..
!56 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, dataLocation: !DIExpression(DW_OP_push_object_address)) ; 11..
!57 = !DIStringType(name: "chars", stringLength: !34, size: 80, align: 8) ; 12..
!58 = !DIGenericSubrange(count: !34, lowerBound: !34, stride: !34) ; 12..
!59 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, associated: !34, allocated: !34, rank: 2) ; 12..
!60 = !DIModule(scope: null, name: "O", isDecl: true) ; 12..
!61 = !DIStringType(name: "moved", stringLocationExpression: !DIExpression(DW_OP_deref), size: 8) ; 14..
!62 = !DIDerivedType(tag: DW_TAG_typedef, name: "noted", baseType: !3, annotations: !{!{!"tag", !"value"}}) ; 14..
!63 = !DISubprogram(name: "thunk", scope: null, type: !5, spFlags: 0, targetFuncName: "step") ; 15..
!64 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !14, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true) ; 19..
!65 = !DIBasicType(name: "spare", size: 8, num_extra_inhabitants: 254) ; 20..
!66 = !DICompositeType(tag: DW_TAG_structure_type, name: "Q", num_extra_inhabitants: 3, specification: !13) ; 20..
!67 = !DIDerivedType(tag: DW_TAG_member, name: "varies", baseType: !3, size: !34, offset: 16) ; 21..
!68 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "E", enumKind: DW_APPLE_ENUM_KIND_Closed) ; 21..
!69 = !DISubrangeType(name: "R", scope: !4, file: !1, line: 2, size: 8, baseType: !3, lowerBound: i64 -7, upperBound: i64 7) ; 21..
!70 = !DIFixedPointType(name: "F", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 1, denominator: 36893488147419103232) ; 21..
!71 = !DILabel(scope: !30, name: "resume", file: !1, line: 7, column: 2, isArtificial: true, coroSuspendIdx: 0) ; 21..
!72 = !DIBasicType(name: "odd", size: 32, dataSize: 17, encoding: DW_ATE_signed) ; 22..
!73 = !DIBasicType(name: "placed", scope: !4, file: !1, line: 77, size: 32) ; 23..
!74 = !DIFixedPointType(name: "G", scope: !4, file: !1, line: 78, size: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4) ; 23..
!80 = distinct !DIAssignID() ; 19..
