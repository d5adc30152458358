declare i32 @print(i8*, ...)
declare float @sine(float)
declare void @throws()
declare i32 @personality(...)

define i32 @arithmetic(i32 %a, i32 %"b c", float %x, <2 x i32> %v, { i8, [2 x i32] } %s) !note !0 {
entry:
  br label %defines

uses:
  %early = add nuw nsw i32 %late, 1
  %0 = sdiv exact i32 %early, %late
  %1 = fmul nnan arcp float %x, 2.0
  %2 = frem fast float %1, %x
  %3 = fcmp ninf ult float %2, %x
  %4 = select i1 %3, i32 %0, i32 %a
  %5 = sitofp i32 %late to double
  %6 = insertelement <2 x i32> %v, i32 %4, i8 1
  %7 = shufflevector <2 x i32> %6, <2 x i32> undef, <3 x i32> <i32 1, i32 0, i32 3>
  %8 = extractelement <3 x i32> %7, i32 %late
  %9 = insertvalue { i8, [2 x i32] } %s, i32 %8, 1, 1
  %10 = extractvalue { i8, [2 x i32] } %9, 1, 0
  %11 = icmp sle <2 x i32> %v, zeroinitializer
  %negated = fneg nsz float %x ; 8..
  %picked = select reassoc i1 %3, float %x, float 0.0 ; 9..
  %scalable = add <vscale x 2 x i8> undef, zeroinitializer ; 9..
  %frozen = freeze i32 %a ; 10..
  %apart = or disjoint i32 %a, 1 ; 18..
  %widened = zext nneg i32 %a to i64 ; 18..
  %narrowed = trunc nuw nsw i32 %a to i8 ; 19..
  %alike = icmp samesign ult i32 %a, 3 ; 20..
  %longer = fpext contract float %x to double ; 20..
  %converted = uitofp nsz nneg i32 %a to float ; 23..
  switch i32 %10, label %done [ i32 -1, label %defines
                                i32 70000, label %done ]

defines:
  %merged = phi i32 [ 0, %entry ], [ %early, %uses ]
  %late = xor i32 %merged, %"b c"
  %more = icmp ne i32 %late, 0
  br i1 %more, label %uses, label %done, !prof !1

done:
  ret i32 %late
}

define void @memory(i32* %p, <2 x i32*> %many, i8* %list, i16 %count, float* %f) {
  %slot = alloca [4 x i64], align 32
  %slots = alloca inalloca i8, i16 %count, align 1
  %element = getelementptr inbounds [4 x i64], [4 x i64]* %slot, i64 0, i16 %count
  %lanes = getelementptr i32, <2 x i32*> %many, i64 1
  %a = load volatile i32, i32* %p, align 4, !range !2, !note !0
  %b = load atomic i32, i32* %p syncscope("singlethread") acquire, align 4
  store i64 -1, i64* %element, align 536870912
  store atomic volatile i32 %a, i32* %p syncscope("agent") release, align 8
  fence syncscope("wave") seq_cst
  %c = cmpxchg weak volatile i32* %p, i32 %a, i32 %b acq_rel monotonic
  %d = atomicrmw volatile umax i32* %p, i32 %b syncscope("agent") monotonic
  %e = va_arg i8* %list, double
  %sum = atomicrmw fadd float* %f, float 1.0 seq_cst ; 9..
  %aligned = atomicrmw xchg i32* %p, i32 0 monotonic, align 16 ; 13..
  %huge = alloca i8, align 4294967296, addrspace(5) ; 14..
  %forward = getelementptr nusw nuw i8, ptr %list, i64 1 ; 19..
  %each = atomicrmw elementwise add ptr %p, <2 x i32> zeroinitializer monotonic, align 8 ; 23..
  ret void
}

define float @calls(i8* %format, float %x) personality i32 (...)* @personality {
  %count = tail call i32 (i8*, ...) @print(i8* nonnull %format, double 1.0, float %x) cold
  %y = notail call afn float @sine(float %x) [ "deopt"(i32 %count, i8* null), "empty"() ]
  %out = call i32 asm sideeffect alignstack inteldialect "mov $0, $1", "=r,r"(i32 %count)
  call void asm unwind "call throws", ""() ; 13..
  call void @throws() [ "noted"(metadata !"text", i8 1) ] ; 20..
  invoke coldcc void @throws() to label %next unwind label %pad
next:
  callbr void asm "", "X"(i8* blockaddress(@calls, %far)) to label %near [label %far] ; 9..14
  callbr void asm "", "!i"() to label %near [label %far] ; 15..
near: ; 9..
  unreachable
far: ; 9..
  ret float %y ; 9..
pad:
  %caught = landingpad { i8*, i32 } cleanup catch i8* null filter [1 x i8*] zeroinitializer
  resume { i8*, i32 } %caught
}

define float @again(float %x) {
  %y = musttail call float @sine(float %x)
  ret float %y
}

define void @funclets() personality i32 (...)* @personality {
  invoke void @throws() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %pad = catchpad within %switch [i8* null, i32 64]
  catchret from %pad to label %done
clean:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind label %last
last:
  %outer = catchswitch within none [label %any] unwind to caller
any:
  %all = catchpad within %outer []
  unreachable
done:
  ret void
}

!0 = !{}
!1 = !{!"branch_weights", i32 1, i32 2000}
!2 = !{i32 0, i32 10}
