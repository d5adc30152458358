; Whether an earlier block is still wanted. Code out of sight can call each external function, from any thread.
declare ptr @malloc(i64)
declare void @unknown()
declare void @abort() noreturn
declare i32 @puts(ptr)
declare i32 @setjmp(ptr) returns_twice

; A null test cannot tell one block from another.
@static.reloaded = internal global ptr null
define void @renew_reloaded() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @static.reloaded
  ret void
}
define void @reloaded() {
  %old = load ptr, ptr @static.reloaded
  store i32 1, ptr %old
  call void @renew_reloaded()
  call void @unknown()
  %new = load ptr, ptr @static.reloaded
  call i32 @puts(ptr null)
  store i32 2, ptr %new
  %was_null = icmp eq ptr %old, null
  ret void
}

@TwoAlive.compared = internal global ptr null
define void @renew_compared() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.compared
  ret void
}
define void @compared() {
  %old = load ptr, ptr @TwoAlive.compared
  call void @renew_compared()
  %new = load ptr, ptr @TwoAlive.compared
  %same = icmp eq ptr %old, %new
  ret void
}

@TwoAlive.callback = internal global ptr null
define void @renew_callback() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.callback
  ret void
}
define void @callback() {
  %old = load ptr, ptr @TwoAlive.callback
  call void @unknown()
  store i32 1, ptr %old
  ret void
}

@TwoAlive.fence = internal global ptr null
define void @renew_fence() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.fence
  ret void
}
define void @fence() {
  %old = load ptr, ptr @TwoAlive.fence
  fence seq_cst
  store i32 1, ptr %old
  ret void
}

@TwoAlive.restored = internal global ptr null
define void @renew_restored() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.restored
  ret void
}
define void @restored() {
  %old = load ptr, ptr @TwoAlive.restored
  call void @renew_restored()
  store ptr %old, ptr @TwoAlive.restored
  ret void
}

@TwoAlive.variable = internal global ptr null
define void @renew_variable() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.variable
  ret void
}
define void @variable() {
  %slot = alloca ptr
  %old = load ptr, ptr @TwoAlive.variable
  store ptr %old, ptr %slot
  call void @renew_variable()
  %kept = load ptr, ptr %slot
  store i32 1, ptr %kept
  ret void
}

@TwoAlive.argument = internal global ptr null
define void @renew_argument() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.argument
  ret void
}
define void @argument() {
  %old = load ptr, ptr @TwoAlive.argument
  call void @renew_then_write(ptr %old)
  ret void
}
define internal void @renew_then_write(ptr %p) {
  call void @renew_argument()
  store i32 1, ptr %p
  ret void
}

@TwoAlive.jump = internal global ptr null
define void @renew_jump() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.jump
  ret void
}
define void @jump(ptr %buffer) {
  %old = load ptr, ptr @TwoAlive.jump
  call i32 @setjmp(ptr %buffer)
  store i32 1, ptr %old
  call void @renew_jump()
  call void @unknown()
  ret void
}

@TwoAlive.recursion = internal global ptr null
define void @recursion() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.recursion
  call void @recursion()
  store i32 1, ptr %block
  ret void
}

@TwoAlive.carried = internal global ptr null
define void @carried(i1 %again) {
entry:
  br label %loop
loop:
  %previous = phi ptr [ null, %entry ], [ %block, %loop ]
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @TwoAlive.carried
  store i32 1, ptr %previous
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

@static.loop = internal global ptr null
define void @loop(i1 %again) {
entry:
  %slot = alloca ptr
  br label %loop
loop:
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr %slot
  %local = load ptr, ptr %slot
  %failed = icmp eq ptr %local, null
  br i1 %failed, label %give_up, label %fill
give_up:
  call void @abort()
  unreachable
fill:
  store i32 1, ptr %local
  store ptr %local, ptr @static.loop
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; The home still holds the old block while the new one is filled.
@TwoAlive.copied_over = internal global ptr null
define void @copied_over() {
  %block = call ptr @malloc(i64 4)
  store i32 0, ptr %block
  %old = load ptr, ptr @TwoAlive.copied_over
  %value = load i32, ptr %old
  store ptr %block, ptr @TwoAlive.copied_over
  ret void
}

@TwoAlive.sometimes_stored = internal global ptr null
define void @sometimes_stored(i1 %keep) {
  %block = call ptr @malloc(i64 4)
  store i32 0, ptr %block
  br i1 %keep, label %store, label %exit
store:
  store ptr %block, ptr @TwoAlive.sometimes_stored
  br label %exit
exit:
  ret void
}

@TwoAlive.stored_late = internal global ptr null
define void @stored_late() {
  %block = call ptr @malloc(i64 4)
  store i32 0, ptr %block
  call void @unknown()
  store ptr %block, ptr @TwoAlive.stored_late
  ret void
}

@TwoAlive.published = internal global ptr null
define void @published() {
  %block = call ptr @malloc(i64 4)
  store i32 0, ptr %block
  store atomic ptr %block, ptr @TwoAlive.published release, align 8
  ret void
}

@static.only_tested = internal global ptr null
define void @only_tested() {
  %block = call ptr @malloc(i64 4)
  store atomic ptr %block, ptr @static.only_tested release, align 8
  %seen = load atomic ptr, ptr @static.only_tested acquire, align 8
  %ready = icmp ne ptr %seen, null
  ret void
}
