; pointee explain use:0
%struct.header = type { i32 }
%struct.message = type { %struct.header, ptr }

define ptr @use(ptr %p) {
  %kind = getelementptr %struct.header, ptr %p, i64 0, i32 0
  store i32 1, ptr %kind
  %text = getelementptr %struct.message, ptr %p, i64 0, i32 1
  %value = load ptr, ptr %text
  ret ptr %value
}
