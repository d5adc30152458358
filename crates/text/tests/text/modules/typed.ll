
%node = type { %node*, i32 (i8*, ...)*, <2 x i8 addrspace(1)*> }

$kept = comdat noduplicates

@kept = global [2 x [2 x i32]] zeroinitializer, comdat
@inside = global i8* bitcast (i32* getelementptr inbounds ([2 x [2 x i32]], [2 x [2 x i32]]* @kept, i32 0, inrange i32 1, i32 1) to i8*)
@folded = global i64 udiv exact (i64 ptrtoint (i8** @inside to i64), i64 8)
@same = alias i8*, i8** @inside

declare void @llvm.dbg.value(metadata, metadata, metadata) #0

define i32 @walk(%node* byval nocapture, %node* %next) !dbg !3 {
  %2 = getelementptr %node, %node* %0, i32 0, i32 1
  %3 = load i32 (i8*, ...)*, i32 (i8*, ...)** %2, align 8
  call void @llvm.dbg.value(metadata %node* %next, metadata !6, metadata !DIExpression()), !dbg !7
  br label %4

; <label>:4:
  %5 = call i32 (i8*, ...) %3(i8* null, %node* %next), !dbg !7
  ret i32 %5
}

attributes #0 = { nounwind readnone speculatable }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "walk", file: !1, type: !4, flags: DIFlagMainSubprogram, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !5)
!5 = !{}
!6 = !DILocalVariable(name: "next", scope: !3)
!7 = !DILocation(line: 1, scope: !3)
