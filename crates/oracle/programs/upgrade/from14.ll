target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

@table = constant { [2 x i8*] } zeroinitializer
@entry = global i8** getelementptr ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)

define <2 x i32> @masked(<2 x i32>* %p, <2 x i1> %mask) readonly {
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %p, i32 4, <2 x i1> %mask, <2 x i32> undef)
  %r = call <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32> %v)
  ret <2 x i32> %r
}

define void @twins(i8* %bytes, i32* %words) inaccessiblemem_or_argmemonly writeonly {
  %a = call i64 @llvm.objectsize.i64.p0i8(i8* %bytes, i1 false, i1 false, i1 false)
  %b = call i64 @llvm.objectsize.i64.p0i32(i32* %words, i1 false, i1 false, i1 false)
  %c = call i64 @llvm.aarch64.ldxr.p0i32(i32* %words)
  ret void
}

define void @jump(i32 %x) !dbg !3 {
  call void @llvm.dbg.value(metadata i32 %x, metadata !4, metadata !DIExpression()), !dbg !5
  callbr void asm "", "r,i"(i32 %x, i8* blockaddress(@jump, %away)) to label %here [label %away]
here:
  ret void
away:
  ret void
}

declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)
declare <2 x i32> @llvm.experimental.vector.reverse.v2i32(<2 x i32>)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1, i1, i1)
declare i64 @llvm.objectsize.i64.p0i32(i32*, i1, i1, i1)
declare i64 @llvm.aarch64.ldxr.p0i32(i32*)
declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.module.flags = !{!0, !6}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "jump", spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{i32 7, !"PIC Level", i32 2}
