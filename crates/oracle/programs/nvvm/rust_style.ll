; build: llvm-as-22 $IN -o $OUT
; expect: .entry scale(|.reqntid 32, 4, 1|.maxnreg 40|mul.rn.f32|_$_|.shared .align 4 .b8 tile[128]|trap
; absent: fma.rn.f32
; What rustc writes: byte offsets, pairs as values, dots in symbols, no version node, and no leave to fuse.
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [128 x i8] zeroinitializer, align 4
@alloc_1 = private unnamed_addr constant [6 x i8] c"lib.rs"
@alloc_2 = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr @alloc_1, [16 x i8] c"\06\00\00\00\00\00\00\00\09\00\00\00\05\00\00\00" }>, align 8

define hidden { ptr, i64 } @"_ZN4core5slice29_$LT$impl..Slice$GT$4tail17h0123456789abcdefE"(ptr %data, i64 %length) noinline uwtable {
  %rest = getelementptr inbounds nuw i8, ptr %data, i64 4
  %left = call i64 @llvm.usub.sat.i64(i64 %length, i64 1)
  %half = insertvalue { ptr, i64 } poison, ptr %rest, 0
  %pair = insertvalue { ptr, i64 } %half, i64 %left, 1
  ret { ptr, i64 } %pair
}

define internal fastcc void @"panic<bounds>"(ptr %location) cold noinline noreturn section ".text.unlikely" align 16 {
  store volatile ptr %location, ptr addrspace(3) @tile
  call void @llvm.trap()
  unreachable
}

define ptx_kernel void @scale(ptr %data, i64 %length, float %factor) "nvvm.reqntid"="32,4" "nvvm.maxnreg"="40" {
  %thread = call range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %index = zext nneg i32 %thread to i64
  %pair = call { ptr, i64 } @"_ZN4core5slice29_$LT$impl..Slice$GT$4tail17h0123456789abcdefE"(ptr %data, i64 %length)
  %rest = extractvalue { ptr, i64 } %pair, 0
  %left = extractvalue { ptr, i64 } %pair, 1
  %frozen = freeze i64 %left
  %inside = icmp samesign ult i64 %index, %frozen
  br i1 %inside, label %work, label %fail
work:
  %cell = getelementptr inbounds nuw [4 x i8], ptr %rest, i64 %index
  %old = load float, ptr %cell, align 4, !noundef !{}
  %product = fmul float %old, %factor
  %sum = fadd float %product, 1.0
  %whole = call i32 @llvm.fptosi.sat.i32.f32(float %sum)
  %slot = getelementptr [4 x i8], ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %index
  store i32 %whole, ptr %slot, align 4
  fence syncscope("block") acq_rel
  %negated = fneg float %sum
  store float %negated, ptr %cell, align 4
  ret void
fail:
  call fastcc void @"panic<bounds>"(ptr @alloc_2)
  unreachable
}
