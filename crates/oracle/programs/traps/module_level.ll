; build: llvm-as-22 $IN -o $OUT
; Globals, function attributes and metadata that old tools reject, or take to mean something else.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128-Fn8-G0"
target triple = "x86_64-unknown-linux-gnu"

$group = comdat nodeduplicate

@format = private constant [4 x i8] c"%d\0A\00"
@group = private global i32 1, comdat, no_sanitize_address
@near = global i32 2, code_model "small"
@direct = global ptr dso_local_equivalent @three
@unchecked = global ptr no_cfi @three
@relative = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @three to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@chosen = ifunc i32 (), ptr @resolve

declare i32 @printf(ptr, ...)

define internal void @print(i32 %value) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret void
}

define dso_local i32 @three() "target-cpu"="x86-64-v2" "tune-cpu"="znver5" "target-features"="+cx8,+crc32" {
  ret i32 3
}

define internal ptr @resolve() {
  ret ptr @three
}

define i32 @large_frame(i32 %index) noinline "probe-stack"="inline-asm" "frame-pointer"="reserved" uwtable(sync) {
  %bytes = alloca [100000 x i8]
  call void @llvm.memset.inline.p0.i32(ptr %bytes, i8 4, i32 64, i1 false)
  %far = getelementptr i8, ptr %bytes, i32 90000
  call void @llvm.memcpy.inline.p0.p0.i32(ptr %far, ptr %bytes, i32 %index, i1 false)
  %byte = load volatile i8, ptr %far
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

; The two accesses are apart within one iteration, but each store feeds the next load.
define void @shift(ptr %cells, i64 %count) noinline {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %next = add nuw i64 %index, 1
  %from = getelementptr i32, ptr %cells, i64 %index
  %to = getelementptr i32, ptr %cells, i64 %next
  %value = load i32, ptr %from, !alias.scope !2
  store i32 %value, ptr %to, !noalias !2
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %done, !prof !5
done:
  ret void
}

define i32 @never_aligned_so(ptr %p) {
  %value = load i32, ptr %p, align 4294967296
  ret i32 %value
}

define i32 @main() {
  %cells = alloca [65 x i32]
  %one = load i32, ptr @group
  call void @print(i32 %one)
  %two = load i32, ptr @near
  call void @print(i32 %two)
  %direct = load volatile ptr, ptr @direct
  %a = call i32 %direct()
  %unchecked = load volatile ptr, ptr @unchecked
  %b = call i32 %unchecked()
  %relative = call ptr @llvm.load.relative.i32(ptr @relative, i32 0)
  %c = call i32 %relative()
  %d = call i32 @chosen()
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %twelve = add i32 %ab, %cd
  call void @print(i32 %twelve)
  %four = call i32 @large_frame(i32 %two)
  call void @print(i32 %four)
  call void @llvm.memset.p0.i64(ptr %cells, i8 0, i64 260, i1 false)
  store i32 6, ptr %cells
  call void @shift(ptr %cells, i64 64)
  %last = getelementptr i32, ptr %cells, i64 64
  %six = load i32, ptr %last
  call void @print(i32 %six)
  %fenced = call double @llvm.arithmetic.fence.f64(double 7.0)
  %seven = fptosi double %fenced to i32
  call void @print(i32 %seven)
  ret i32 0
}

!llvm.module.flags = !{!6}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
!5 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!6 = !{i32 8, !"PIC Level", i32 2}
