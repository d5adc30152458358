; pointee types
%struct.a = type { i32, i32, double }
%struct.b = type { ptr, i64 }
declare ptr @malloc(i64)

define void @either() {
  %block = call ptr @malloc(i64 16)
  %x = getelementptr %struct.a, ptr %block, i64 0, i32 2
  store double 0.0, ptr %x
  %y = getelementptr %struct.b, ptr %block, i64 0, i32 1
  store i64 0, ptr %y
  ret void
}
