; pointee retype
; No cast converts an aggregate: a small one is rebuilt, and a large one passes through memory.
%struct.holder = type { { ptr, i64 }, [40 x ptr] }

@number = global i32 0
@holder = global %struct.holder { { ptr, i64 } { ptr @number, i64 1 }, [40 x ptr] zeroinitializer }

declare void @take_pair({ ptr, i64 })
declare void @take_table([40 x ptr])

define void @pass(i64 %i) {
  %slot = getelementptr %struct.holder, ptr @holder, i64 0, i32 1, i64 %i
  store ptr @number, ptr %slot
  %whole = load %struct.holder, ptr @holder
  %pair = extractvalue %struct.holder %whole, 0
  call void @take_pair({ ptr, i64 } %pair)
  %table = extractvalue %struct.holder %whole, 1
  call void @take_table([40 x ptr] %table)
  ret void
}

define ptr @exchange(ptr %slot) {
  %result = cmpxchg ptr %slot, ptr null, ptr @number seq_cst seq_cst
  %old = extractvalue { ptr, i1 } %result, 0
  ret ptr %old
}

define <2 x i1> @lanes(ptr byval(i32) %a, ptr byval(double) %b) {
  %one = insertelement <2 x ptr> poison, ptr %a, i32 0
  %both = insertelement <2 x ptr> %one, ptr %b, i32 1
  %next = getelementptr i64, <2 x ptr> %both, <2 x i64> <i64 1, i64 2>
  %mixed = shufflevector <2 x ptr> %both, <2 x ptr> %next, <2 x i32> <i32 0, i32 3>
  %same = icmp eq <2 x ptr> %mixed, <ptr @number, ptr null>
  ret <2 x i1> %same
}
