; build: llvm-as-22 $IN -o $OUT
; run: opt --pass fold-addresses
; expect: ret i32 -2147483645|ret i32 -8|sub i64 %to, %from|sub i64 %second, %first
; Differences wrap at the index width. Nothing folds that has bits above it, or whose pointer may move.
target datalayout = "e-p3:32:32-p7:160:256:256:32-ni:1"

define i32 @wraps(ptr addrspace(3) %p) {
  %q = getelementptr i8, ptr addrspace(3) %p, i64 6442450947
  %to = ptrtoint ptr addrspace(3) %q to i32
  %from = ptrtoint ptr addrspace(3) %p to i32
  %bytes = sub i32 %to, %from
  ret i32 %bytes
}

define i32 @fat(ptr addrspace(7) %p) {
  %q = getelementptr i64, ptr addrspace(7) %p, i32 -1
  %to = ptrtoint ptr addrspace(7) %q to i160
  %from = ptrtoint ptr addrspace(7) %p to i160
  %wide = sub i160 %to, %from
  %bytes = trunc i160 %wide to i32
  ret i32 %bytes
}

define i64 @extended(ptr addrspace(3) %p) {
  %q = getelementptr i8, ptr addrspace(3) %p, i32 8
  %to = ptrtoint ptr addrspace(3) %q to i64
  %from = ptrtoint ptr addrspace(3) %p to i64
  %bytes = sub i64 %to, %from
  ret i64 %bytes
}

define i64 @unstable(ptr addrspace(1) %p) {
  %first = ptrtoint ptr addrspace(1) %p to i64
  %second = ptrtoint ptr addrspace(1) %p to i64
  %moved = sub i64 %second, %first
  ret i64 %moved
}
