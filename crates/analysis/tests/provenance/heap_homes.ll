; Where a block may go. Each function can be called any number of times.
@static.plain = internal global ptr null
@static.field = internal global { i64, ptr } zeroinitializer
@static.borrowed = internal global ptr null
@static.helper = internal global ptr null
@static.two_sites = internal global ptr null
@cleared.calloc = internal global ptr null
@NotBuiltin.call = internal global ptr null
@NotFixed.variable = internal global ptr null
@NotFixed.overflow = internal global ptr null
@VisibleHome.external = global ptr null
@ThreadLocalHome.own = internal thread_local global ptr null
@UnrulyHome.lent = internal global ptr null
@UnrulyHome.integer = internal global ptr null
@UnrulyHome.volatile = internal global ptr null
@UnrulyHome.listed = internal global ptr null
@SecondHome.global = internal global ptr null
@SecondHome.itself = internal global ptr null
@Freed.directly = internal global ptr null
@Freed.maybe = internal global ptr null
@Escapes.passed = internal global ptr null
@Escapes.returned = internal global ptr null
@Escapes.integer = internal global ptr null
@Escapes.weak = internal global ptr null
@AddressSeen.kept = internal global ptr null
@list = global ptr @UnrulyHome.listed
@other = internal global ptr null
@number = internal global i64 0
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr captures(none))
declare void @unknown(ptr)
declare void @may_free(ptr captures(none))
declare i64 @strlen(ptr)

define internal ptr @second_word(ptr %p) {
  %word = getelementptr i32, ptr %p, i64 1
  ret ptr %word
}

define weak void @replaceable(ptr %p) {
  ret void
}

define void @promoted() {
  %a = call ptr @malloc(i64 8)
  store ptr %a, ptr @static.plain
  %b = call ptr @malloc(i64 8)
  store ptr %b, ptr getelementptr (i8, ptr @static.field, i64 8)
  store i64 1, ptr @static.field
  %c = call ptr @malloc(i64 8)
  store ptr %c, ptr @static.borrowed
  call i64 @strlen(ptr %c)
  %d = call ptr @malloc(i64 8)
  store ptr %d, ptr @static.helper
  %word = call ptr @second_word(ptr %d)
  store i32 1, ptr %word
  %e = call ptr @malloc(i64 8)
  store ptr %e, ptr @static.two_sites
  %f = call ptr @malloc(i64 16)
  store ptr %f, ptr @static.two_sites
  %g = call ptr @calloc(i64 2, i64 4)
  store ptr %g, ptr @cleared.calloc
  ret void
}

define void @odd_calls(i64 %n) {
  %a = call ptr @malloc(i64 8) nobuiltin
  store ptr %a, ptr @NotBuiltin.call
  %b = call ptr @malloc(i64 %n)
  store ptr %b, ptr @NotFixed.variable
  %c = call ptr @calloc(i64 4294967296, i64 4294967296)
  store ptr %c, ptr @NotFixed.overflow
  ret void
}

define void @odd_homes() {
  %a = call ptr @malloc(i64 8)
  store ptr %a, ptr @VisibleHome.external
  %b = call ptr @malloc(i64 8)
  store ptr %b, ptr @ThreadLocalHome.own
  %c = call ptr @malloc(i64 8)
  store ptr %c, ptr @UnrulyHome.lent
  call void @unknown(ptr @UnrulyHome.lent)
  %d = call ptr @malloc(i64 8)
  store ptr %d, ptr @UnrulyHome.integer
  %bits = load i64, ptr @UnrulyHome.integer
  %e = call ptr @malloc(i64 8)
  store volatile ptr %e, ptr @UnrulyHome.volatile
  %f = call ptr @malloc(i64 8)
  store ptr %f, ptr @UnrulyHome.listed
  ret void
}

define void @odd_uses() {
  %a = call ptr @malloc(i64 8)
  store ptr %a, ptr @SecondHome.global
  store ptr %a, ptr @other
  %b = call ptr @malloc(i64 8)
  store ptr %b, ptr @SecondHome.itself
  store ptr %b, ptr %b
  %c = call ptr @malloc(i64 8)
  store ptr %c, ptr @Freed.directly
  %d = call ptr @malloc(i64 8)
  store ptr %d, ptr @Freed.maybe
  call void @may_free(ptr %d)
  %e = call ptr @malloc(i64 8)
  store ptr %e, ptr @Escapes.passed
  call void @unknown(ptr %e)
  %f = call ptr @malloc(i64 8)
  store ptr %f, ptr @Escapes.returned
  %g = call ptr @malloc(i64 8)
  store ptr %g, ptr @Escapes.integer
  %bits = ptrtoint ptr %g to i64
  %again = inttoptr i64 %bits to ptr
  %h = call ptr @malloc(i64 8)
  store ptr %h, ptr @Escapes.weak
  call void @replaceable(ptr %h)
  %i = call ptr @malloc(i64 8)
  store ptr %i, ptr @AddressSeen.kept
  %address = ptrtoaddr ptr %i to i64
  store i64 %address, ptr @number
  ret void
}

define ptr @readers() {
  %old = load ptr, ptr @Freed.directly
  call void @free(ptr %old)
  %block = load ptr, ptr @Escapes.returned
  ret ptr %block
}
