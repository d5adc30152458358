; Pairs of modules for the linker. `; ==` starts a pair, and `; --` its second module.
; == a strong definition replaces a weak one, whose alias keeps the old bytes
@v = global i32 2
; --
@v = weak global i32 1
@old = alias i32, ptr @v
; == two strong definitions clash
@v = global i32 1
; --
@v = global i32 2
; == the larger common variable wins, with the larger alignment
@v = common global i32 0, align 16
; --
@v = common global i64 0, align 8
; == common beats weak, and weak beats linkonce
@a = weak global i32 1
@b = linkonce global i32 1
@user = global ptr @b
; --
@a = common global i32 0
@b = weak global i32 2
; == what nothing needs is left out
@unused = linkonce_odr global i32 1
@private = internal global i32 1
@kept = weak_odr global i32 1
; --
declare void @never()
; == a definition replaces one that is available externally, and a declaration a weak reference
@v = available_externally global i32 1
@w = external global i32
@user = global [2 x ptr] [ptr @v, ptr @w]
; --
@v = global i32 1
@w = extern_weak global i32
@other = global ptr @w
; == visibility, unnamed_addr and constness promise the least
@v = unnamed_addr global i32 1
@c = external constant i32
@user = global ptr @c
; --
@v = external hidden local_unnamed_addr global i32
@c = external global i32
@other = global [2 x ptr] [ptr @c, ptr @v]
; == a private symbol gives way to a public one
@v = internal global i32 1
@user = global ptr @v
; --
@v = global i32 2
; == an address space is cast
@v = external global i32
@user = global ptr @v
; --
@v = addrspace(1) global i32 2
; == a comdat is taken whole, with its constructor
$c = comdat any
@c = global i32 1, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr @c }]
define internal void @start() comdat($c) {
  ret void
}
; --
$c = comdat any
@c = global i32 2, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr @c }]
define internal void @start() comdat($c) {
  ret void
}
; == the largest comdat wins
$c = comdat largest
@c = global i32 1, comdat
; --
$c = comdat largest
@c = global i64 2, comdat
; == comdats of one size
$c = comdat samesize
@c = global i32 1, comdat
; --
$c = comdat samesize
@c = global i64 2, comdat
; == comdats that must match
$c = comdat exactmatch
@c = global i32 1, comdat
; --
$c = comdat exactmatch
@c = global i32 2, comdat
; == lists are appended
@list = appending global [1 x i32] [i32 1]
; --
@list = appending global [2 x i32] [i32 2, i32 3]
; == lists of different elements clash
@list = appending global [1 x i32] [i32 1]
; --
@list = appending global [1 x i64] [i64 2]
; == flags are merged
module asm "first:"
!llvm.module.flags = !{!0, !1, !2, !3, !4}
!0 = !{i32 7, !"max", i32 1}
!1 = !{i32 8, !"min", i32 1}
!2 = !{i32 6, !"unique", !{i32 1, i32 2}}
!3 = !{i32 1, !"overridden", i32 1}
!4 = !{i32 2, !"warning", i32 1}
; --
module asm "second:"
!llvm.module.flags = !{!0, !1, !2, !3}
!0 = !{i32 7, !"max", i32 2}
!1 = !{i32 6, !"unique", !{i32 2, i32 3}}
!2 = !{i32 4, !"overridden", i32 2}
!3 = !{i32 2, !"warning", i32 2}
; == flags clash
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 4}
; --
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", i32 2}
; == a requirement is broken
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"key", i32 1}
!1 = !{i32 3, !"needs", !{!"key", i32 1}}
; --
!llvm.module.flags = !{!0}
!0 = !{i32 4, !"key", i32 2}
; == NVIDIA's library goes with any device
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
; --
target datalayout = "e-i64:64-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-gpulibs"
@v = global i32 1
