; pointee explain node:2
%struct.node = type { i32, ptr, ptr }
%struct.pair = type { double, double }
@head = global ptr null
@visitors = internal constant [2 x ptr] [ptr @key, ptr @key]
declare ptr @malloc(i64)

define internal i32 @key(ptr %node) {
  %field = getelementptr %struct.node, ptr %node, i64 0, i32 0
  %key = load i32, ptr %field
  ret i32 %key
}

define i32 @_ZN4list4pushEmPv(i64 %count, ptr %unused) {
  %cursor = alloca ptr
  %node = call ptr @malloc(i64 24)
  store ptr %node, ptr @head
  store ptr %node, ptr %cursor
  %bytes = mul i64 %count, 16
  %pairs = call ptr @malloc(i64 %bytes)
  %second = getelementptr %struct.pair, ptr %pairs, i64 1, i32 1
  store double 0.0, ptr %second
  %data = getelementptr %struct.node, ptr %node, i64 0, i32 2
  store ptr %pairs, ptr %data
  %visit = load ptr, ptr @visitors
  %key = call i32 %visit(ptr %node)
  ret i32 %key
}
