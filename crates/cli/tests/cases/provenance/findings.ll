; pointee provenance
target datalayout = "e-p7:160:256:256:32-pe200:128:128:128:64-ni:1"
@first = global i32 0, align 4
@second = global i32 0, align 4
@link = global i64 ptrtoint (ptr @first to i64)

define ptr @tags(ptr align 8 %p) {
  %field = getelementptr i8, ptr %p, i64 4
  %bits = ptrtoint ptr %field to i64
  %tagged = or i64 %bits, 1
  %short = trunc i64 %bits to i32
  %widened = zext i32 %short to i64
  %broken = inttoptr i64 %widened to ptr
  store volatile i32 1, ptr inttoptr (i64 4096 to ptr)
  ret ptr %broken
}

define ptr @measures(ptr %start, ptr %out) {
  %end = getelementptr i32, ptr %start, i64 -3
  %to = ptrtoint ptr %end to i64
  %from = ptrtoaddr ptr %start to i64
  %size = sub i64 %to, %from
  %a = ptrtoaddr ptr @first to i64
  %b = ptrtoaddr ptr @second to i64
  %gap = sub i64 %a, %b
  store i64 %size, ptr %out
  ret ptr %end
}

define i64 @spaces(ptr addrspace(7) %fat, ptr addrspace(1) %moving, i64 %number) {
  %part = ptrtoint ptr addrspace(7) %fat to i64
  %now = ptrtoint ptr addrspace(1) %moving to i64
  %untagged = inttoptr i64 %number to ptr addrspace(200)
  ret i64 %part
}
