; pointee opt --pass fold-addresses -v
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)

define i64 @count(ptr %p, i32 %i, i64 %j) {
  %from = getelementptr { i32, [4 x i32] }, ptr %p, i64 0, i32 1, i32 %i
  %to = getelementptr i8, ptr %p, i64 %j
  %a = ptrtoint ptr %to to i64
  %b = ptrtoaddr ptr %from to i64
  %bytes = sub i64 %a, %b
  ret i64 %bytes
}

define ptr @aligned_already(ptr align 16 %p) {
  %q = getelementptr i64, ptr %p, i64 3
  %same = call ptr @llvm.ptrmask.p0.i64(ptr %q, i64 -8)
  %lower = call ptr @llvm.ptrmask.p0.i64(ptr %same, i64 -16)
  ret ptr %lower
}

define i1 @stays_aligned(ptr align 32 %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %at, i64 16
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  %bits = ptrtoint ptr %at to i64
  %low = and i64 %bits, 15
  %aligned = icmp eq i64 %low, 0
  ret i1 %aligned
}

define <2 x i64> @lanes(ptr align 8 %p, <2 x i64> %i) {
  %both = getelementptr i32, ptr %p, <2 x i64> %i
  %bits = ptrtoint <2 x ptr> %both to <2 x i64>
  %low = and <2 x i64> %bits, splat (i64 3)
  ret <2 x i64> %low
}
