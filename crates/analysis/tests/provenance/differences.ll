@first = global [8 x i8] zeroinitializer
@second = global [8 x i8] zeroinitializer
declare ptr @malloc(i64)
declare ptr @next()

define void @spellings(ptr %p, ptr %q, i64 %n) {
  %end = getelementptr i32, ptr %p, i64 %n
  %a = ptrtoint ptr %end to i64
  %b = ptrtoaddr ptr %p to i64
  %c = ptrtoint ptr %q to i64
  %shared = sub i64 %a, %b
  %unknown = sub i64 %a, %c
  %short_a = trunc i64 %a to i32
  %short_b = ptrtoint ptr %p to i32
  %shared.narrow = sub i32 %short_a, %short_b
  %moved = sub i64 %a, %n
  ret void
}

define void @objects(ptr %p) {
  %slot = alloca i64
  %block = call ptr @malloc(i64 8)
  %a = ptrtoint ptr %slot to i64
  %b = ptrtoint ptr %block to i64
  %c = ptrtoint ptr %p to i64
  %unrelated = sub i64 %a, %b
  %unrelated.argument = sub i64 %b, %c
  %unrelated.globals = sub i64 ptrtoint (ptr @first to i64), ptrtoint (ptr @second to i64)
  %unknown = sub i64 %c, ptrtoint (ptr @second to i64)
  ret void
}

define void @loops(ptr %start, i1 %again) {
entry:
  %cursor = alloca ptr
  %previous = alloca ptr
  store ptr %start, ptr %cursor
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %p_next, %loop ]
  %p_next = getelementptr i8, ptr %p, i64 1
  %q = load ptr, ptr %cursor
  %q_next = getelementptr i8, ptr %q, i64 1
  store ptr %q_next, ptr %cursor
  %from = ptrtoint ptr %start to i64
  %a = ptrtoint ptr %p_next to i64
  %b = ptrtoint ptr %q to i64
  %shared.phi = sub i64 %a, %from
  %shared.variable = sub i64 %b, %a
  ; The variable holds the object of the turn before.
  %old = load ptr, ptr %previous
  %new = call ptr @next()
  store ptr %new, ptr %previous
  %c = ptrtoint ptr %old to i64
  %d = ptrtoint ptr %new to i64
  %unknown = sub i64 %c, %d
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
