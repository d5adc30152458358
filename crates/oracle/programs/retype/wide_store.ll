; build: llvm-as-22 $IN -o $OUT
; expect: @set([2 x i8]* %rows)|alloca [2 x [2 x i8]]|to i32*
; One i32 store clears a whole matrix. The store needs a cast; the matrix keeps its type.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define void @set(ptr %rows) noinline {
  %row = getelementptr inbounds [2 x i8], ptr %rows, i64 1
  store i8 42, ptr %row
  ret void
}

define i32 @main() {
  %matrix = alloca [2 x [2 x i8]], align 4
  store i32 0, ptr %matrix, align 4
  call void @set(ptr %matrix)
  %row = getelementptr inbounds [2 x [2 x i8]], ptr %matrix, i64 0, i64 1
  %byte = load i8, ptr %row
  %value = zext i8 %byte to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret i32 0
}
