; pointee retype --llvm 7
; The mangled name says `bfloat`, which LLVM 7 lacks.
define void @_Z5clearPDF16b(ptr %number) {
  ret void
}
