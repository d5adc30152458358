; pointee retype
; Byte offsets become fields and elements, and keep `inbounds` only where no step leaves the object.
target datalayout = "e-i64:64"
%struct.point = type { i32, i32 }
%struct.path = type { i64, [4 x %struct.point], [0 x double] }

define void @constant(ptr sret(%struct.path) %path) {
  store i64 1, ptr %path
  %y = getelementptr inbounds i8, ptr %path, i64 20
  store i32 2, ptr %y
  %flexible = getelementptr inbounds i8, ptr %path, i64 56
  store double 3.0, ptr %flexible
  %unaligned = getelementptr inbounds i8, ptr %path, i64 3
  store i16 4, ptr %unaligned
  ret void
}

define void @neighbours(ptr byval(%struct.point) %point) {
  %previous = getelementptr inbounds i8, ptr %point, i64 -8
  store i32 1, ptr %previous
  %previous_y = getelementptr inbounds i8, ptr %point, i64 -4
  store i32 2, ptr %previous_y
  %next_y = getelementptr inbounds i8, ptr %point, i64 12
  store i32 3, ptr %next_y
  ret void
}

define i64 @scaled(i64 %i) {
  %numbers = alloca [8 x i32]
  %by_array = getelementptr inbounds [4 x i8], ptr %numbers, i64 %i
  store i32 1, ptr %by_array
  %exact = shl nsw i64 %i, 2
  %by_shift = getelementptr inbounds i8, ptr %numbers, i64 %exact
  store i32 2, ptr %by_shift
  %wrapping = mul i64 %i, 4
  %by_product = getelementptr inbounds i8, ptr %numbers, i64 %wrapping
  store i32 3, ptr %by_product
  ret i64 %wrapping
}
