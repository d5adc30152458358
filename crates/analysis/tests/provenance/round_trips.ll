@saved = internal global i64 0
declare i64 @unknown()

define internal i64 @untag(i64 %tagged) {
  %bits = and i64 %tagged, -4
  ret i64 %bits
}

define void @in_sight(ptr %p, ptr %q, i1 %which) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoaddr ptr %q to i64
  %a.directly = inttoptr i64 %a to ptr
  %either = select i1 %which, i64 %a, i64 %b
  %a_b = inttoptr i64 %either to ptr
  %clean = call i64 @untag(i64 %b)
  %b.called = inttoptr i64 %clean to ptr
  store i64 %a, ptr @saved
  ret void
}

define void @elsewhere(ptr %p, i64 %given) {
  %kept = load i64, ptr @saved
  %a = inttoptr i64 %kept to ptr
  %outside.given = inttoptr i64 %given to ptr
  %answer = call i64 @unknown()
  %outside.called = inttoptr i64 %answer to ptr
  %loaded = load i64, ptr %p
  %sum = add i64 %kept, %loaded
  %a_outside = inttoptr i64 %sum to ptr
  ret void
}

define void @numbers(ptr %p) {
  %plain = inttoptr i64 4096 to ptr
  %end = getelementptr i8, ptr %p, i64 8
  %from = ptrtoint ptr %p to i64
  %to = ptrtoint ptr %end to i64
  %size = sub i64 %to, %from
  %plain.size = inttoptr i64 %size to ptr
  ret void
}
