; ModuleID = 'shapes.c'
source_filename = "shapes.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@shapes = dso_local local_unnamed_addr global ptr null, align 8, !dbg !0

; Function Attrs: mustprogress nofree noinline nounwind willreturn memory(readwrite, argmem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local void @add_shape(i64 noundef %0, ptr noundef %1) local_unnamed_addr #0 !dbg !35 {
    #dbg_value(i64 %0, !42, !DIExpression(), !45)
    #dbg_value(ptr %1, !43, !DIExpression(), !45)
  %3 = tail call noalias dereferenceable_or_null(40) ptr @malloc(i64 noundef 40) #5, !dbg !46
    #dbg_value(ptr %3, !44, !DIExpression(), !45)
  %4 = icmp eq i64 %0, 3, !dbg !47
  %5 = select i1 %4, i8 116, i8 115, !dbg !48
  store i8 %5, ptr %3, align 8, !dbg !49, !tbaa !50
  %6 = select i1 %4, ptr @triangle_area, ptr @square_area, !dbg !55
  %7 = getelementptr inbounds nuw i8, ptr %3, i64 8, !dbg !56
  store ptr %6, ptr %7, align 8, !dbg !57, !tbaa !58
  %8 = tail call noalias ptr @calloc(i64 noundef %0, i64 noundef 16) #6, !dbg !59
  %9 = getelementptr inbounds nuw i8, ptr %3, i64 16, !dbg !60
  store ptr %8, ptr %9, align 8, !dbg !61, !tbaa !62
  %10 = getelementptr inbounds nuw i8, ptr %3, i64 24, !dbg !63
  store ptr %1, ptr %10, align 8, !dbg !64, !tbaa !65
  %11 = load ptr, ptr @shapes, align 8, !dbg !66, !tbaa !67
  %12 = getelementptr inbounds nuw i8, ptr %3, i64 32, !dbg !68
  store ptr %11, ptr %12, align 8, !dbg !69, !tbaa !70
  store ptr %3, ptr @shapes, align 8, !dbg !71, !tbaa !67
  ret void, !dbg !72
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare !dbg !73 noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal double @triangle_area(ptr noundef readonly captures(none) %0) #2 !dbg !77 {
    #dbg_value(ptr %0, !79, !DIExpression(), !80)
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 16, !dbg !81
  %3 = load ptr, ptr %2, align 8, !dbg !81, !tbaa !62
  %4 = getelementptr inbounds nuw i8, ptr %3, i64 16, !dbg !82
  %5 = load double, ptr %4, align 8, !dbg !83, !tbaa !84
  %6 = getelementptr inbounds nuw i8, ptr %3, i64 40, !dbg !87
  %7 = load double, ptr %6, align 8, !dbg !87, !tbaa !88
  %8 = fmul double %5, %7, !dbg !89
  %9 = fmul double %8, 5.000000e-01, !dbg !90
  ret double %9, !dbg !91
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal double @square_area(ptr noundef readonly captures(none) %0) #2 !dbg !92 {
    #dbg_value(ptr %0, !94, !DIExpression(), !95)
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 16, !dbg !96
  %3 = load ptr, ptr %2, align 8, !dbg !96, !tbaa !62
  %4 = getelementptr inbounds nuw i8, ptr %3, i64 32, !dbg !97
  %5 = load double, ptr %4, align 8, !dbg !98, !tbaa !84
  %6 = getelementptr inbounds nuw i8, ptr %3, i64 40, !dbg !99
  %7 = load double, ptr %6, align 8, !dbg !99, !tbaa !88
  %8 = fmul double %5, %7, !dbg !100
  ret double %8, !dbg !101
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare !dbg !102 noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #3

; Function Attrs: noinline nounwind uwtable
define dso_local double @total_area() local_unnamed_addr #4 !dbg !105 {
    #dbg_value(double 0.000000e+00, !109, !DIExpression(), !112)
    #dbg_value(ptr poison, !110, !DIExpression(), !113)
  %1 = load ptr, ptr @shapes, align 8, !dbg !114, !tbaa !67
  %2 = icmp eq ptr %1, null, !dbg !115
  br i1 %2, label %3, label %5, !dbg !116

3:                                                ; preds = %5, %0
  %4 = phi double [ 0.000000e+00, %0 ], [ %11, %5 ], !dbg !112
  ret double %4, !dbg !117

5:                                                ; preds = %0, %5
  %6 = phi ptr [ %13, %5 ], [ %1, %0 ]
  %7 = phi double [ %11, %5 ], [ 0.000000e+00, %0 ]
    #dbg_value(double %7, !109, !DIExpression(), !112)
  %8 = getelementptr inbounds nuw i8, ptr %6, i64 8, !dbg !118
  %9 = load ptr, ptr %8, align 8, !dbg !120, !tbaa !58
  %10 = tail call double %9(ptr noundef nonnull %6) #7, !dbg !120
  %11 = fadd double %7, %10, !dbg !121
    #dbg_value(double %11, !109, !DIExpression(), !112)
  %12 = getelementptr inbounds nuw i8, ptr %6, i64 32, !dbg !122
    #dbg_value(ptr poison, !110, !DIExpression(), !113)
  %13 = load ptr, ptr %12, align 8, !dbg !123, !tbaa !67
    #dbg_value(ptr %13, !110, !DIExpression(), !113)
  %14 = icmp eq ptr %13, null, !dbg !124
  br i1 %14, label %3, label %5, !dbg !125, !llvm.loop !126
}

attributes #0 = { mustprogress nofree noinline nounwind willreturn memory(readwrite, argmem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind allocsize(0) }
attributes #6 = { nounwind allocsize(0,1) }
attributes #7 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!24, !25, !26, !27, !28, !29, !30}
!llvm.errno.tbaa = !{!31}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "shapes", scope: !2, file: !3, line: 18, type: !5, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "shapes.c", directory: ".", checksumkind: CSK_MD5, checksum: "3eb9e30a289635bbe36d659276c2df0e")
!4 = !{!0}
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!6 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "shape", file: !3, line: 7, size: 320, elements: !7)
!7 = !{!8, !10, !15, !21, !23}
!8 = !DIDerivedType(tag: DW_TAG_member, name: "kind", scope: !6, file: !3, line: 8, baseType: !9, size: 8)
!9 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!10 = !DIDerivedType(tag: DW_TAG_member, name: "area", scope: !6, file: !3, line: 9, baseType: !11, size: 64, offset: 64)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !12, size: 64)
!12 = !DISubroutineType(types: !13)
!13 = !{!14, !5}
!14 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "corners", scope: !6, file: !3, line: 10, baseType: !16, size: 64, offset: 128)
!16 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !17, size: 64)
!17 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "point", file: !3, line: 5, size: 128, elements: !18)
!18 = !{!19, !20}
!19 = !DIDerivedType(tag: DW_TAG_member, name: "x", scope: !17, file: !3, line: 5, baseType: !14, size: 64)
!20 = !DIDerivedType(tag: DW_TAG_member, name: "y", scope: !17, file: !3, line: 5, baseType: !14, size: 64, offset: 64)
!21 = !DIDerivedType(tag: DW_TAG_member, name: "owner", scope: !6, file: !3, line: 11, baseType: !22, size: 64, offset: 192)
!22 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !6, file: !3, line: 12, baseType: !5, size: 64, offset: 256)
!24 = !{i32 7, !"Dwarf Version", i32 5}
!25 = !{i32 2, !"Debug Info Version", i32 3}
!26 = !{i32 1, !"wchar_size", i32 4}
!27 = !{i32 8, !"PIC Level", i32 2}
!28 = !{i32 7, !"PIE Level", i32 2}
!29 = !{i32 7, !"uwtable", i32 2}
!30 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!31 = !{!32, !32, i64 0}
!32 = !{!"int", !33, i64 0}
!33 = !{!"omnipotent char", !34, i64 0}
!34 = !{!"Simple C/C++ TBAA"}
!35 = distinct !DISubprogram(name: "add_shape", scope: !3, file: !3, line: 20, type: !36, scopeLine: 20, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !41, keyInstructions: true)
!36 = !DISubroutineType(types: !37)
!37 = !{null, !38, !22}
!38 = !DIDerivedType(tag: DW_TAG_typedef, name: "size_t", file: !39, line: 18, baseType: !40)
!39 = !DIFile(filename: "/usr/lib/llvm-22/lib/clang/22/include/__stddef_size_t.h", directory: "", checksumkind: CSK_MD5, checksum: "2c44e821a2b1951cde2eb0fb2e656867")
!40 = !DIBasicType(name: "unsigned long", size: 64, encoding: DW_ATE_unsigned)
!41 = !{!42, !43, !44}
!42 = !DILocalVariable(name: "corners", arg: 1, scope: !35, file: !3, line: 20, type: !38)
!43 = !DILocalVariable(name: "owner", arg: 2, scope: !35, file: !3, line: 20, type: !22)
!44 = !DILocalVariable(name: "s", scope: !35, file: !3, line: 21, type: !5)
!45 = !DILocation(line: 0, scope: !35)
!46 = !DILocation(line: 21, column: 21, scope: !35, atomGroup: 1, atomRank: 2)
!47 = !DILocation(line: 22, column: 21, scope: !35)
!48 = !DILocation(line: 22, column: 13, scope: !35, atomGroup: 2, atomRank: 3)
!49 = !DILocation(line: 22, column: 11, scope: !35, atomGroup: 2, atomRank: 1)
!50 = !{!51, !33, i64 0}
!51 = !{!"shape", !33, i64 0, !52, i64 8, !53, i64 16, !52, i64 24, !54, i64 32}
!52 = !{!"any pointer", !33, i64 0}
!53 = !{!"p1 _ZTS5point", !52, i64 0}
!54 = !{!"p1 _ZTS5shape", !52, i64 0}
!55 = !DILocation(line: 23, column: 13, scope: !35, atomGroup: 3, atomRank: 2)
!56 = !DILocation(line: 23, column: 6, scope: !35)
!57 = !DILocation(line: 23, column: 11, scope: !35, atomGroup: 3, atomRank: 1)
!58 = !{!51, !52, i64 8}
!59 = !DILocation(line: 24, column: 16, scope: !35, atomGroup: 4, atomRank: 2)
!60 = !DILocation(line: 24, column: 6, scope: !35)
!61 = !DILocation(line: 24, column: 14, scope: !35, atomGroup: 4, atomRank: 1)
!62 = !{!51, !53, i64 16}
!63 = !DILocation(line: 25, column: 6, scope: !35)
!64 = !DILocation(line: 25, column: 12, scope: !35, atomGroup: 5, atomRank: 1)
!65 = !{!51, !52, i64 24}
!66 = !DILocation(line: 26, column: 13, scope: !35, atomGroup: 6, atomRank: 2)
!67 = !{!54, !54, i64 0}
!68 = !DILocation(line: 26, column: 6, scope: !35)
!69 = !DILocation(line: 26, column: 11, scope: !35, atomGroup: 6, atomRank: 1)
!70 = !{!51, !54, i64 32}
!71 = !DILocation(line: 27, column: 10, scope: !35, atomGroup: 7, atomRank: 1)
!72 = !DILocation(line: 28, column: 1, scope: !35, atomGroup: 8, atomRank: 1)
!73 = !DISubprogram(name: "malloc", scope: !74, file: !74, line: 553, type: !75, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!74 = !DIFile(filename: "/usr/include/stdlib.h", directory: "", checksumkind: CSK_MD5, checksum: "4b47dc81a92f1fe77a152c0aac236718")
!75 = !DISubroutineType(types: !76)
!76 = !{!22, !38}
!77 = distinct !DISubprogram(name: "triangle_area", scope: !3, file: !3, line: 15, type: !12, scopeLine: 15, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !78, keyInstructions: true)
!78 = !{!79}
!79 = !DILocalVariable(name: "s", arg: 1, scope: !77, file: !3, line: 15, type: !5)
!80 = !DILocation(line: 0, scope: !77)
!81 = !DILocation(line: 15, column: 58, scope: !77)
!82 = !DILocation(line: 15, column: 55, scope: !77)
!83 = !DILocation(line: 15, column: 69, scope: !77)
!84 = !{!85, !86, i64 0}
!85 = !{!"point", !86, i64 0, !86, i64 8}
!86 = !{!"double", !33, i64 0}
!87 = !DILocation(line: 15, column: 87, scope: !77)
!88 = !{!85, !86, i64 8}
!89 = !DILocation(line: 15, column: 71, scope: !77)
!90 = !DILocation(line: 15, column: 89, scope: !77, atomGroup: 1, atomRank: 2)
!91 = !DILocation(line: 15, column: 48, scope: !77, atomGroup: 1, atomRank: 1)
!92 = distinct !DISubprogram(name: "square_area", scope: !3, file: !3, line: 16, type: !12, scopeLine: 16, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !93, keyInstructions: true)
!93 = !{!94}
!94 = !DILocalVariable(name: "s", arg: 1, scope: !92, file: !3, line: 16, type: !5)
!95 = !DILocation(line: 0, scope: !92)
!96 = !DILocation(line: 16, column: 56, scope: !92)
!97 = !DILocation(line: 16, column: 53, scope: !92)
!98 = !DILocation(line: 16, column: 67, scope: !92)
!99 = !DILocation(line: 16, column: 85, scope: !92)
!100 = !DILocation(line: 16, column: 69, scope: !92, atomGroup: 1, atomRank: 2)
!101 = !DILocation(line: 16, column: 46, scope: !92, atomGroup: 1, atomRank: 1)
!102 = !DISubprogram(name: "calloc", scope: !74, file: !74, line: 556, type: !103, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!103 = !DISubroutineType(types: !104)
!104 = !{!22, !38, !38}
!105 = distinct !DISubprogram(name: "total_area", scope: !3, file: !3, line: 30, type: !106, scopeLine: 30, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !108, keyInstructions: true)
!106 = !DISubroutineType(types: !107)
!107 = !{!14}
!108 = !{!109, !110}
!109 = !DILocalVariable(name: "sum", scope: !105, file: !3, line: 31, type: !14)
!110 = !DILocalVariable(name: "s", scope: !111, file: !3, line: 32, type: !5)
!111 = distinct !DILexicalBlock(scope: !105, file: !3, line: 32, column: 3)
!112 = !DILocation(line: 0, scope: !105)
!113 = !DILocation(line: 0, scope: !111)
!114 = !DILocation(line: 32, scope: !111, atomGroup: 10, atomRank: 2)
!115 = !DILocation(line: 32, column: 3, scope: !111, atomGroup: 11, atomRank: 1)
!116 = !DILocation(line: 32, column: 3, scope: !111, atomGroup: 12, atomRank: 1)
!117 = !DILocation(line: 33, column: 3, scope: !105, atomGroup: 9, atomRank: 1)
!118 = !DILocation(line: 32, column: 60, scope: !119)
!119 = distinct !DILexicalBlock(scope: !111, file: !3, line: 32, column: 3)
!120 = !DILocation(line: 32, column: 57, scope: !119)
!121 = !DILocation(line: 32, column: 54, scope: !119, atomGroup: 5, atomRank: 2)
!122 = !DILocation(line: 32, column: 44, scope: !119)
!123 = !DILocation(line: 32, scope: !111, atomGroup: 2, atomRank: 2)
!124 = !DILocation(line: 32, column: 3, scope: !111, atomGroup: 3, atomRank: 1)
!125 = !DILocation(line: 32, column: 3, scope: !111, atomGroup: 4, atomRank: 1)
!126 = distinct !{!126, !127, !128, !129, !130}
!127 = !DILocation(line: 32, column: 3, scope: !111)
!128 = !DILocation(line: 32, column: 66, scope: !111)
!129 = !{!"llvm.loop.mustprogress"}
!130 = !{!"llvm.loop.unroll.disable"}
