@global = global ptr null
@hidden = internal global ptr null
@as_text = private constant [8 x i8] c"up %-9s\00"
@as_address = private constant [5 x i8] c"%-9p\00"
declare void @unknown(ptr)
declare void @borrows(ptr captures(none))
declare void @reads_later(ptr captures(address, read_provenance))
declare void @looks(ptr) memory(read)
declare ptr @gives_back(ptr captures(ret: address, provenance))
declare void @copies(ptr byval(i64))
declare i64 @strlen(ptr)
declare i32 @printf(ptr, ...)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @accesses(ptr %none.loaded, ptr %none.stored, ptr %none.called, ptr %all.volatile) {
  store i32 1, ptr %none.stored
  call void %none.called()
  store volatile i32 1, ptr %all.volatile
  %value = load i32, ptr %none.loaded
  ret i32 %value
}

define void @compares(ptr %null.base, ptr %address.moved, ptr %address.left, ptr %address.right) {
  %is_null = icmp eq ptr %null.base, null
  %next = getelementptr i8, ptr %address.moved, i64 1
  %wraps = icmp eq ptr %next, null
  %less = icmp ult ptr %address.left, %address.right
  ret void
}

define void @casts(ptr %all, ptr %address) {
  %bits = ptrtoint ptr %all to i64
  %number = ptrtoaddr ptr %address to i64
  ret void
}

define void @stores(ptr %all.visible, ptr %all.internal, ptr %read, ptr %none, ptr %all.leaked) {
  %slot = alloca ptr
  %shared = alloca ptr
  store ptr %all.visible, ptr @global
  store ptr %all.internal, ptr @hidden
  store ptr %read, ptr @global, !captures !{!"address", !"read_provenance"}
  store ptr %none, ptr %slot
  %again = load ptr, ptr %slot
  store i8 0, ptr %again
  store ptr %all.leaked, ptr %shared
  call void @borrows(ptr %shared)
  ret void
}

define void @declarations(ptr %all, ptr %none, ptr %read, ptr %address, ptr %none.copied, ptr %none.string) {
  call void @unknown(ptr %all)
  call void @borrows(ptr %none)
  call void @reads_later(ptr %read)
  call void @looks(ptr %address)
  call void @copies(ptr byval(i64) %none.copied)
  call i64 @strlen(ptr %none.string)
  ret void
}

define void @intrinsics(ptr %none.to, ptr %none.from, ptr %all.volatile, ptr %none.masked) {
  call void @llvm.memcpy.p0.p0.i64(ptr %none.to, ptr %none.from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %all.volatile, ptr %all.volatile, i64 8, i1 true)
  %aligned = call ptr @llvm.ptrmask.p0.i64(ptr %none.masked, i64 -8)
  store i8 0, ptr %aligned
  ret void
}

define void @prints(ptr %none, ptr %all) {
  call i32 (ptr, ...) @printf(ptr @as_text, ptr %none)
  call i32 (ptr, ...) @printf(ptr @as_address, ptr %all)
  ret void
}

define ptr @field(ptr %returned) {
  %field = getelementptr i8, ptr %returned, i64 8
  ret ptr %field
}

; Each call has its own result, so one that is kept does not spoil the others.
define ptr @through_results(ptr %none, ptr %all, ptr %returned) {
  %used = call ptr @field(ptr %none)
  store i8 0, ptr %used
  %kept = call ptr @field(ptr %all)
  store ptr %kept, ptr @global
  %same = call ptr @gives_back(ptr %returned)
  ret ptr %same
}

define void @ping(ptr %none, ptr %all) {
  call void @pong(ptr %none, ptr %all)
  ret void
}

define void @pong(ptr %none, ptr %all) {
  call void @ping(ptr %none, ptr %all)
  call void @unknown(ptr %all)
  ret void
}

define weak void @replaceable(ptr %all) {
  ret void
}

define void @variadic(ptr %none, ...) {
  ret void
}

define void @unsure_calls(ptr %all.weak, ptr %all.extra, ptr %all.indirect, ptr %none, ptr %all.mismatched) {
  call void @replaceable(ptr %all.weak)
  call void (ptr, ...) @variadic(ptr %none, ptr %all.extra)
  call void %none(ptr %all.indirect)
  call void @ping(ptr %all.mismatched)
  ret void
}

; LLVM 22 infers `captures(none)` for the first two, since the third is in their cycle.
define void @first(ptr %all) {
  call void @second(ptr %all)
  call void @third(ptr %all)
  ret void
}

define void @second(ptr %all) {
  call void @first(ptr %all)
  ret void
}

define void @third(ptr %all) {
  store ptr %all, ptr @global
  call void @first(ptr null)
  ret void
}
