; build: llvm-as-22 $IN -o $OUT
; expect: [1 x { i32, void ()*, i8* }]|%struct.node = type { i32, %struct.node* }|%struct.node* null|[3 x i32 (%struct.node*)*]
; Constructors have a fixed type; one null stands for many types; a table takes its entries' type.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
%struct.node = type { i32, ptr }
@format = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)
@tail = global %struct.node { i32 2, ptr null }
@head = global %struct.node { i32 1, ptr @tail }
@visitors = global [3 x ptr] [ptr @second_value, ptr null, ptr @second_value]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

define i32 @second_value(ptr %node) {
  %link = getelementptr inbounds i8, ptr %node, i64 8
  %next = load ptr, ptr %link
  %value = load i32, ptr %next
  ret i32 %value
}

define internal void @start() {
  store i32 5, ptr @tail
  ret void
}

define i32 @main() {
  %visit = load ptr, ptr @visitors
  %value = call i32 %visit(ptr @head)
  call i32 (ptr, ...) @printf(ptr @format, i32 %value)
  ret i32 0
}
