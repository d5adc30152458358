; pointee convert -v --llvm 22
@g = global i32 0

define <2 x i64> @f(i1 %c) {
entry:
  br i1 %c, label %left, label %join
left:
  store i64 udiv (i64 8, i64 ptrtoint (i32* @g to i64)), i64* bitcast (i32* @g to i64*)
  br label %join
join:
  %x = phi i64 [ and (i64 ptrtoint (i32* @g to i64), i64 7), %entry ], [ 0, %left ]
  ret <2 x i64> <i64 1, i64 lshr (i64 ptrtoint (i32* @g to i64), i64 1)>
}
