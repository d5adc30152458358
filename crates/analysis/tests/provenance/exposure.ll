; %address casts need not expose. %whole ones have no fate, but need more than a stable address.
target datalayout = "e-p7:160:256:256:32-ni:1"
@visible = global i64 0
@counter = internal global i64 0
@saved = internal global i64 0
@table = constant [16 x i64] zeroinitializer
@hook = global ptr @handed_out
declare void @unknown(i64)
declare void @flag(i32)
declare void @borrows(ptr captures(none))
declare i64 @llvm.ctpop.i64(i64)
declare i64 @llvm.bswap.i64(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i1 @tested(ptr %p, ptr %q) {
  %address = ptrtoint ptr %p to i64
  %bits = call i64 @llvm.ctpop.i64(i64 %address)
  %odd = trunc i64 %bits to i1
  %word = zext i1 %odd to i32
  call void @flag(i32 %word)
  %address.size = ptrtoint ptr %q to i64
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %address.size, i1 false)
  ret i1 %odd
}

define i64 @indexes(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %hash = and i64 %address, 15
  %entry = getelementptr i64, ptr @table, i64 %hash
  %value = load i64, ptr %entry
  ret i64 %value
}

define i64 @leaves(ptr %p) {
  %stored = ptrtoint ptr %p to i64
  store i64 %stored, ptr @visible
  %passed = ptrtoint ptr %p to i64
  call void @unknown(i64 %passed)
  %stored.atomically = ptrtoint ptr %p to i64
  atomicrmw xchg ptr %p, i64 %stored.atomically seq_cst
  %passed.assembly = ptrtoint ptr %p to i64
  call void asm sideeffect "", "r"(i64 %passed.assembly)
  %passed.byte = ptrtoint ptr %p to i8
  call void @llvm.memset.p0.i64(ptr %p, i8 %passed.byte, i64 1, i1 false)
  %returned = ptrtoint ptr %p to i64
  %swapped = call i64 @llvm.bswap.i64(i64 %returned)
  ret i64 %swapped
}

define void @private_memory(ptr %p) {
  %pair = alloca { i64, i64 }
  %second = getelementptr i8, ptr %pair, i64 8
  %address = ptrtoint ptr %p to i64
  store i64 %address, ptr %pair
  store i64 %address, ptr @counter
  %pointer = ptrtoint ptr %p to i64
  store i64 %pointer, ptr %second
  %again = load i64, ptr %second
  store i64 %again, ptr @saved
  ret void
}

define ptr @restores() {
  %count = load i64, ptr @counter
  %zero = icmp eq i64 %count, 0
  %bits = load i64, ptr @saved
  %p = inttoptr i64 %bits to ptr
  ret ptr %p
}

define void @reread(ptr %p) {
  %union = alloca i64
  %halves = alloca [2 x i32]
  %lent = alloca i64
  %pointer.punned = ptrtoint ptr %p to i64
  store i64 %pointer.punned, ptr %union
  %q = load ptr, ptr %union
  %pointer.overlapping = ptrtoint ptr %p to i32
  %high = getelementptr i8, ptr %halves, i64 4
  store i32 %pointer.overlapping, ptr %high
  %joined = load i64, ptr %halves
  %r = inttoptr i64 %joined to ptr
  %stored = ptrtoint ptr %p to i64
  store i64 %stored, ptr %lent
  call void @borrows(ptr %lent)
  ret void
}

define ptr @disguised(ptr %p, ptr %q, <2 x ptr> %both) {
  %pointer.float = ptrtoint ptr %p to i64
  %float = bitcast i64 %pointer.float to double
  %boxed = insertvalue { double } poison, double %float, 0
  %unboxed = extractvalue { double } %boxed, 0
  %bits = fptoui double %unboxed to i64
  %a = inttoptr i64 %bits to ptr
  %pointer.lane = ptrtoint <2 x ptr> %both to <2 x i64>
  %lane = extractelement <2 x i64> %pointer.lane, i32 1
  %b = inttoptr i64 %lane to ptr
  %pointer.from_null = ptrtoint ptr %p to i64
  %c = getelementptr i8, ptr null, i64 %pointer.from_null
  %returned.offset = ptrtoint ptr %p to i64
  %d = getelementptr i8, ptr %q, i64 %returned.offset
  ret ptr %d
}

define internal i1 @is_even(i64 %n) {
  %low = and i64 %n, 1
  %even = icmp eq i64 %low, 0
  ret i1 %even
}

define internal i64 @number(ptr %p) {
  %address = ptrtoint ptr %p to i64
  ret i64 %address
}

define internal i64 @handed_out(ptr %p) {
  %returned = ptrtoint ptr %p to i64
  ret i64 %returned
}

define weak void @replaceable(i64 %n) {
  ret void
}

define internal void @variadic(...) {
  ret void
}

define i1 @calls(ptr %p) {
  %passed.weak = ptrtoint ptr %p to i64
  call void @replaceable(i64 %passed.weak)
  %passed.extra = ptrtoint ptr %p to i64
  call void (...) @variadic(i64 %passed.extra)
  %number = call i64 @number(ptr %p)
  %even = call i1 @is_even(i64 %number)
  ret i1 %even
}

; An offset within one object tells nothing of where that is. A distance between two objects does.
define i64 @offsets(ptr %p, ptr %q, i64 %n) {
  %end = getelementptr i32, ptr %p, i64 %n
  %address.end = ptrtoint ptr %end to i64
  %address.start = ptrtoint ptr %p to i64
  %size = sub i64 %address.end, %address.start
  %returned.p = ptrtoint ptr %p to i64
  %returned.q = ptrtoint ptr %q to i64
  %gap = sub i64 %returned.p, %returned.q
  %sum = add i64 %size, %gap
  ret i64 %sum
}

define ptr @guesses(ptr %p, i64 %guess) {
  %steers = ptrtoint ptr %p to i64
  %right = icmp eq i64 %steers, %guess
  %q = call ptr @made_of(i64 %guess)
  %result = select i1 %right, ptr %q, ptr null
  ret ptr %result
}

define internal ptr @made_of(i64 %n) {
  %p = inttoptr i64 %n to ptr
  ret ptr %p
}

define ptr @copies_bit_by_bit(ptr %p) {
entry:
  %steers = ptrtoint ptr %p to i64
  br label %test
test:
  %bit = phi i64 [ 1, %entry ], [ %next, %join ]
  %copy = phi i64 [ 0, %entry ], [ %grown, %join ]
  %masked = and i64 %steers, %bit
  %clear = icmp eq i64 %masked, 0
  br i1 %clear, label %join, label %set
set:
  %with_bit = or i64 %copy, %bit
  br label %join
join:
  %grown = phi i64 [ %copy, %test ], [ %with_bit, %set ]
  %next = shl i64 %bit, 1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %test
exit:
  %q = call ptr @made_of(i64 %grown)
  ret ptr %q
}

define ptr @copies_by_table(ptr %p) {
  %steers = ptrtoint ptr %p to i64
  %entry = getelementptr i64, ptr @table, i64 %steers
  %same = load i64, ptr %entry
  %q = inttoptr i64 %same to ptr
  ret ptr %q
}

define void @fat(ptr addrspace(7) %p, ptr addrspace(1) %moving) {
  %address.masked = ptrtoint ptr addrspace(7) %p to i160
  %sum = add i160 %address.masked, 4
  %low = and i160 %sum, 4294967295
  %a = icmp eq i160 %low, 0
  %address.shifted = ptrtoint ptr addrspace(7) %p to i64
  %page = lshr i64 %address.shifted, 16
  %b = trunc i64 %page to i16
  %b_zero = icmp eq i16 %b, 0
  %whole.shifted = ptrtoint ptr addrspace(7) %p to i64
  %above = lshr i64 %whole.shifted, 17
  %c = trunc i64 %above to i16
  %c_zero = icmp eq i16 %c, 0
  %whole.masked = ptrtoint ptr addrspace(7) %p to i160
  %more = and i160 %whole.masked, 8589934591
  %d = icmp eq i160 %more, 0
  %whole.checked = ptrtoint ptr addrspace(7) %p to i160
  %less = sub nuw i160 %whole.checked, 4
  %e = trunc i160 %less to i32
  %whole.unstable = ptrtoint ptr addrspace(1) %moving to i64
  ret void
}
