; pointee retype --for spir
; Variables come first, blocks follow their dominators, and a phi names a predecessor once.
target triple = "spir64"

define spir_func <2 x i32> @shapes(i32 %which, <2 x i32> %pair, i1 %flag) {
entry:
  %narrow = trunc i32 %which to i2
  %late = alloca i32
  switch i2 %narrow, label %loop [i2 0, label %join
                                  i2 -1, label %join]
again:
  br i1 %flag, label %loop, label %join, !llvm.loop !0
loop:
  %sum = add i1 %flag, %flag
  br label %again
join:
  %other = phi i1 [true, %entry], [true, %entry], [%sum, %again]
  %chosen = select i1 %other, <2 x i32> %pair, <2 x i32> zeroinitializer
  ret <2 x i32> %chosen
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
