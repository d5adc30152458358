source_filename = "every construct.c"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

module asm ".globl marker"
module asm "\09nop"

%0 = type { i8, ptr }
%pair = type <{ i32, [2 x %0] }>
%"odd name" = type opaque

$shared = comdat largest

$branches = comdat any

@0 = private unnamed_addr constant [6 x i8] c"a\22b\5C\0A\00", align 1
@"a global" = external thread_local(localexec) addrspace(3) global %"odd name"
@numbers = dso_local global { i1, i7, i128, half, bfloat, float, double } { i1 true, i7 -64, i128 -18446744073709551617, half 0xH3C00, bfloat 0xR7FC0, float 0x3FB99999A0000000, double -1.500000e-300 }, section "data", partition "p", code_model "large", no_sanitize_address, comdat($shared), align 16, !note !0 #0
@table = weak hidden global [4 x ptr] [ptr null, ptr blockaddress(@branches, %1), ptr dso_local_equivalent @branches, ptr getelementptr inbounds nuw inrange(-8, 8) (i8, ptr @table, i64 8)]
@lanes = internal global { <2 x i16>, <4 x float>, <2 x i64> } { <2 x i16> <i16 1, i16 -1>, <4 x float> splat (float 2.000000e+00), <2 x i64> <i64 ptrtoint (ptr @0 to i64), i64 poison> }
@other = protected alias i8, ptr @0
@chosen = ifunc void (), ptr @resolver

define internal ptr @resolver() {
  ret ptr no_cfi @branches
}

declare !note !0 noalias ptr @allocate(i64 noundef range(i64 1, 100), ptr captures(address, ret: address, provenance), ptr initializes((0, 8)), ...) #1

declare i32 @personality(...)

define void @branches(i32 %0) unnamed_addr comdat align 16 gc "shadow-stack" prefix i32 1 prologue i8 -112 {
start:
  switch i32 %0, label %1 [
    i32 0, label %"a label"
    i32 -1, label %1
  ]

1:
  %2 = phi i32 [ %0, %start ], [ %0, %start ], [ %next, %"a label" ]
  %done = icmp samesign ult i32 %2, 10
  br i1 %done, label %"a label", label %end

"a label":
  %next = add nuw nsw i32 %0, 1
  indirectbr ptr blockaddress(@branches, %1), [label %1]

end:
  callbr void asm sideeffect "jmp $0", "!i"()
          to label %3 [label %4]

3:
  ret void

4:
  unreachable
}

define fastcc float @values(ptr align 4 byval(%pair) %p, <4 x float> %v, { i8, float } %s) #2 !dbg !4 {
  %slot = alloca %pair, i64 2, align 8, addrspace(5), !note !0
    #dbg_declare(ptr addrspace(5) %slot, !11, !DIExpression(DW_OP_plus_uconst, 4), !12)
  %field = getelementptr nusw %pair, ptr %p, i64 0, i32 1, i64 1, !dbg !12
  %1 = load atomic volatile i32, ptr %field syncscope("agent") acquire, align 4, !dbg !13
    #dbg_value(!DIArgList(i32 %1, i32 7), !11, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 64, DW_ATE_signed, DW_OP_stack_value), !13)
  %2 = cmpxchg weak ptr %p, i32 %1, i32 0 acq_rel monotonic, align 4
  %3 = atomicrmw volatile usub_sat ptr %p, i32 1 seq_cst, align 4
  fence syncscope("singlethread") release
  store i32 %3, ptr %p, align 1
  %4 = extractvalue { i8, float } %s, 1
  %5 = insertvalue { i8, float } %s, float %4, 1
  %6 = shufflevector <4 x float> %v, <4 x float> undef, <2 x i32> <i32 3, i32 poison>
  %7 = insertelement <2 x float> %6, float %4, i8 1
  %8 = extractelement <2 x float> %7, i32 0
  %9 = fneg nnan nsz float %8
  %10 = fcmp fast uno float %9, %4
  %11 = select i1 %10, float %9, float 0.000000e+00
  %12 = freeze float %11
  %13 = uitofp nneg i32 %1 to float
  %14 = va_arg ptr %p, i32
  %15 = tail call noalias ptr (i64, ptr, ptr, ...) @allocate(i64 noundef 8, ptr %p, ptr null, float %13) #3 [ "deopt"(i32 %14) ]
  ret float %12
}

define void @landing() personality ptr @personality {
  invoke void @branches(i32 0)
          to label %1 unwind label %2

1:
  ret void

2:
  %3 = landingpad { ptr, i32 }
          cleanup
          catch ptr @0
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %3
}

define void @funclets() personality ptr @personality {
  invoke void @branches(i32 0)
          to label %end unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %end

cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

end:
  ret void
}

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { allocsize(0) allockind("alloc,zeroed") memory(read, inaccessiblemem: readwrite) }
attributes #2 = { alignstack=16 uwtable(sync) vscale_range(1,16) "flag" }
attributes #3 = { nounwind }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}

!0 = distinct !{!0, ptr @0}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false)
!2 = !DIFile(filename: "a.c", directory: "", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "values", file: !2, line: 1, type: !5, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DISubroutineType(types: !6)
!6 = !{null, !7}
!7 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, size: 8589934592, elements: !9)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !{!10}
!10 = !DISubrange(count: -1, lowerBound: 0)
!11 = !DILocalVariable(name: "x", arg: 1, scope: !4, type: !7)
!12 = !DILocation(line: 2, column: 3, scope: !4)
!13 = !DILocation(line: 0, scope: !4, isImplicitCode: true)
