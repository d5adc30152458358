; pointee opt --pass heap-to-global
; Typed input, globals in another address space, and a landing pad that loses its only predecessor.
target datalayout = "G1"
%pair = type { i32, i32 }
@home = internal addrspace(1) global %pair* null
declare i8* @_Znwm(i64)
declare i32 @personality(...)

define i32 @start() personality i32 (...)* @personality {
entry:
  %block = invoke i8* @_Znwm(i64 24) to label %done unwind label %failed
done:
  %pairs = bitcast i8* %block to %pair*
  store %pair* %pairs, %pair* addrspace(1)* @home
  ret i32 0
failed:
  %step = phi i32 [ 1, %entry ]
  %exception = landingpad { i8*, i32 } cleanup
  ret i32 %step
}
