source_filename = "globals.c"
target datalayout = "e-p:64:64-p3:32:32-i64:64-n32:64"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl plain"
module asm(target_features: "+sse2", target_cpu: "k8") "nop" ; 23..

%list = type { i32, %list*, [2 x %pair] }
%pair = type <{ i8, i64 }>
%hidden = type opaque
%0 = type { %hidden*, {} }

$group = comdat largest
$own = comdat any

declare !note !1 extern_weak void @outside()

@unknown = external global %hidden
@head = global %list { i32 -1, %list* @head, [2 x %pair] [%pair <{ i8 1, i64 2 }>, %pair undef] }, align 16
@0 = private unnamed_addr constant [4 x i8] c"a\FF\0A\00", section "strings"
@letters = internal constant [3 x i8] c"abc", section "strings"
@numbered = external dllimport global %0
@own = linkonce_odr hidden global [3 x i16] [i16 -1, i16 0, i16 7], comdat, !note !0
@member = weak protected local_unnamed_addr global <2 x float> <float 1.5, float -0.0>, comdat($group)
@local = dso_local thread_local(initialexec) addrspace(3) externally_initialized global i1 true #0
@zeros = common global [1000 x i32] zeroinitializer
@least = global i64 -9223372036854775808
@wide = global i200 -36893488147419103233
@floats = global { half, double, x86_fp80, fp128, ppc_fp128 } { half 0xH3C01, double 0x7FF8000000000123, x86_fp80 0xKC000A000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C80000000000000 }
@field = global i64* getelementptr inbounds (%list, %list* @head, i64 0, i32 2, i64 1, i32 1)
@next = global i64* getelementptr (i64, i64* @least, i64 1)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (i64* @least to i64), i64 ptrtoint (i200* @wide to i64)) to i32)
@generic = global i1* addrspacecast (i1 addrspace(3)* @local to i1*)
@label = global i8* blockaddress(@jumps, %there)
@choice = global i32 select (i1 icmp ult (i64 ptrtoint (i64* @least to i64), i64 9), i32 1, i32 2) ; ..16
@table = global { [2 x i8*] } zeroinitializer
@slot = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1) ; ..18
@slot = global ptr getelementptr inbounds nuw inrange(-8, 8) (i8, ptr @table, i64 8) ; 19..
@apart = global i8 0, partition "second" ; 9..
@brain = global bfloat 0xR3F80 ; 11..
@bad = global i32 poison ; 12..
@unchecked = global void ()* no_cfi @outside ; 14..
@spared = global i8 0, no_sanitize_address, sanitize_address_dyninit ; 15..
@far = global i8 0, code_model "large" ; 18..
@signed = global ptr ptrauth (ptr @least, i32 2, i64 77, ptr @signed) ; 19..
@sevens = global <4 x i32> splat (i32 7) ; 19..
@address = global i64 ptrtoaddr (ptr @least to i64) ; 22..
@bytes = global { b8, b128, [2 x b8] } { b8 -3, b128 18446744073709551621, [2 x b8] c"ab" } ; 23..

@other_name = weak_odr hidden unnamed_addr alias i64, i64* @least
@chosen = ifunc void (), void ()* ()* @resolve

define internal void ()* @resolve() {
  ret void ()* @outside ; ..12
  ret void ()* dso_local_equivalent @outside ; 13..
}

define fastcc void @jumps(i8* %to) unnamed_addr #1 section "hot" comdat($group) align 32 gc "shadow-stack" prefix i32 1 prologue i8 -112 {
  indirectbr i8* %to, [label %there]
there:
  ret void
}

define i8* @borrows() {
  ret i8* blockaddress(@jumps, %there)
}

%value = type { [1 x %inner] }
%inner = type { i16 }
declare %value @by_value(%value)
declare noalias nonnull dereferenceable(8) i8* @allocate(i64 zeroext, i64 inreg, ...) allocsize(0, 1) alignstack(16)
declare void @copies(%pair* sret, %pair* byval align 8, i8* nocapture readonly) argmemonly ; ..8
declare void @copies(%pair* sret, %pair* byval(%pair) align 8, i8* nocapture readonly) argmemonly ; 9..11
declare void @copies(%pair* sret(%pair), %pair* byval(%pair) align 8, i8* nocapture readonly) ; 12..20
declare void @copies(ptr sret(%pair), ptr captures(address, ret: provenance), ptr dead_on_return) ; 21..
declare void @elsewhere() addrspace(3) ; 8..
declare void @synchronous() uwtable(sync) ; 15..
declare void @effects(target("image", i8, 1, 2)) memory(argmem: read, inaccessiblemem: write) ; 16..
declare void @reads() memory(read, argmem: none) ; 16..
declare range(i8 -3, 5) i8 @ranges(i128 range(i128 -1, 18446744073709551617), ptr initializes((0, 4), (8, 12))) ; 19..
declare void @newest(ptr dead_on_return(8)) flatten denormal_fpenv(preservesign) align 4 prefalign(16) ; 23..

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { nounwind uwtable "flag" "key"="value" }

!named = !{!0, !1}
!empty = !{}

!0 = !{!"text", i64* @least, null, !1, i200 5}
!1 = distinct !{!1, !0, !""}
