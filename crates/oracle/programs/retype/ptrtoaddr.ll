; build: llvm-as-22 $IN -o $OUT
; expect: @offset(i16 addrspace(7)* %p)|ptrtoint i16 addrspace(7)* %p to i
; LLVM 14 has no ptrtoaddr: it is the low index-width bits of ptrtoint.
target datalayout = "e-p7:160:256:256:32"

define i32 @offset(ptr addrspace(7) %p) {
  store i16 0, ptr addrspace(7) %p
  %address = ptrtoaddr ptr addrspace(7) %p to i32
  ret i32 %address
}
