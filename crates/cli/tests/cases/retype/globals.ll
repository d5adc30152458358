; pointee retype
; Initialisers take the types of their fields, and LLVM's own tables the types that it demands.
target datalayout = "e-i64:64"
%struct.node = type { i32, ptr }

@tail = global %struct.node { i32 2, ptr null }
@head = global %struct.node { i32 1, ptr @tail }
@link = global ptr getelementptr inbounds (i8, ptr @head, i64 8)
@text = private constant [3 x i8] c"hi\00"
@address = global i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr @head to i64))
@far = addrspace(1) global i16 0
@near = global ptr addrspacecast (ptr addrspace(1) @far to ptr)
@labels = constant [1 x ptr] [ptr blockaddress(@jump, %done)]
@llvm.used = appending global [2 x ptr] [ptr @head, ptr @text], section "llvm.metadata"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @jump, ptr @head }]
@key = alias i32, ptr @head
@other_shape = alias i64, ptr @tail
@chosen = ifunc void (), ptr @choose

define ptr @choose() {
  ret ptr @jump
}

define void @jump() {
  %label = load ptr, ptr @labels
  indirectbr ptr %label, [label %done]
done:
  ret void
}

!roots = !{!0}
!0 = !{ptr @head, ptr null}
