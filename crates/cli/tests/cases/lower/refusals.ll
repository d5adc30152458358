; pointee retype --llvm 7
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@huge = global i8 0, align 1073741824

declare swifttailcc void @swift()
declare void @by_reference(ptr byref(i32))
declare void @llvm.no.such.thing()
declare void @llvm.x86.serialize()

define void @f(ptr %p) !dbg !2 {
  call void @llvm.no.such.thing(), !dbg !3
  call void @llvm.x86.serialize(), !dbg !4
  %counter = call i64 @llvm.readsteadycounter(), !dbg !4
  %old = atomicrmw add ptr %p, i32 1 monotonic, align 1
  %vector = load <vscale x 4 x i32>, ptr %p
  call void %p() [ "kcfi"(i32 1) ]
  call void asm sideeffect unwind "", ""()
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!5}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocation(line: 2, column: 3, scope: !2)
!4 = !DILocation(line: 3, column: 3, scope: !2)
!5 = !{i32 2, !"Debug Info Version", i32 3}
