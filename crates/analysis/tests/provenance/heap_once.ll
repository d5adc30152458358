; Every block here is kept across code out of sight, which only an allocation that runs once allows.
@static.main = internal global ptr null
@static.constructor = internal global ptr null
@static.lazy = internal global ptr null
@static.caller_tests = internal global ptr null
@TwoAlive.called_twice = internal global ptr null
@TwoAlive.in_loop = internal global ptr null
@TwoAlive.reset = internal global ptr null
@TwoAlive.reentered = internal global ptr null
@TwoAlive.wrong_branch = internal global ptr null
@TwoAlive.jumped_to = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @constructor, ptr null }]
declare ptr @calloc(i64, i64)
declare void @unknown()
declare i32 @_setjmp(ptr)

define i32 @main(i1 %again) {
entry:
  %a = call ptr @calloc(i64 1, i64 4)
  call void @unknown()
  store ptr %a, ptr @static.main
  call void @twice()
  call void @twice()
  call void @jumps()
  br label %loop
loop:
  %b = call ptr @calloc(i64 1, i64 4)
  store ptr %b, ptr @TwoAlive.in_loop
  br i1 %again, label %loop, label %exit
exit:
  ret i32 0
}

define internal void @constructor() {
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @static.constructor
  ret void
}

define internal void @twice() {
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @TwoAlive.called_twice
  ret void
}

define internal void @jumps() {
  call i32 @_setjmp(ptr null)
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @TwoAlive.jumped_to
  ret void
}

define internal void @allocate() {
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @static.caller_tests
  ret void
}

define void @caller_tests() {
  %current = load ptr, ptr @static.caller_tests
  %present = icmp ne ptr %current, null
  br i1 %present, label %exit, label %allocate
allocate:
  call void @allocate()
  br label %exit
exit:
  ret void
}

define void @lazy() {
  %current = load ptr, ptr @static.lazy
  %test = icmp eq ptr %current, null
  br i1 %test, label %allocate, label %exit
allocate:
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @static.lazy
  br label %exit
exit:
  ret void
}

define void @reset() {
  %current = load ptr, ptr @TwoAlive.reset
  %test = icmp eq ptr %current, null
  br i1 %test, label %allocate, label %exit
allocate:
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @TwoAlive.reset
  br label %exit
exit:
  store ptr null, ptr @TwoAlive.reset
  ret void
}

define void @reentered() {
  %current = load ptr, ptr @TwoAlive.reentered
  %test = icmp eq ptr %current, null
  br i1 %test, label %allocate, label %exit
allocate:
  call void @unknown()
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @TwoAlive.reentered
  br label %exit
exit:
  ret void
}

define void @wrong_branch() {
  %current = load ptr, ptr @TwoAlive.wrong_branch
  %test = icmp ne ptr %current, null
  br i1 %test, label %allocate, label %exit
allocate:
  %block = call ptr @calloc(i64 1, i64 4)
  store ptr %block, ptr @TwoAlive.wrong_branch
  br label %exit
exit:
  ret void
}

define void @keeps_all() {
  %main = load ptr, ptr @static.main
  %constructor = load ptr, ptr @static.constructor
  %lazy = load ptr, ptr @static.lazy
  %caller_tests = load ptr, ptr @static.caller_tests
  %called_twice = load ptr, ptr @TwoAlive.called_twice
  %in_loop = load ptr, ptr @TwoAlive.in_loop
  %reset = load ptr, ptr @TwoAlive.reset
  %reentered = load ptr, ptr @TwoAlive.reentered
  %wrong_branch = load ptr, ptr @TwoAlive.wrong_branch
  %jumped_to = load ptr, ptr @TwoAlive.jumped_to
  call void @unknown()
  store i32 1, ptr %main
  store i32 1, ptr %constructor
  store i32 1, ptr %lazy
  store i32 1, ptr %caller_tests
  store i32 1, ptr %called_twice
  store i32 1, ptr %in_loop
  store i32 1, ptr %reset
  store i32 1, ptr %reentered
  store i32 1, ptr %wrong_branch
  store i32 1, ptr %jumped_to
  ret void
}
