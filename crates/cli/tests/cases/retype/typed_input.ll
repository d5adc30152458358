; pointee retype --llvm 7
; A typed module keeps its types, however poor.
define i32 @second(i8* noundef %bytes) {
  %offset = getelementptr i8, i8* %bytes, i64 4
  %cast = bitcast i8* %offset to i32*
  %value = load i32, i32* %cast
  ret i32 %value
}
