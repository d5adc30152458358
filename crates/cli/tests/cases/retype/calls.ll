; pointee retype
; Attributes dictate pointees, and some calls admit no cast.
target triple = "x86_64-unknown-linux-gnu"
%struct.big = type { i64, i64, i64 }

declare void @variadic(i32, ...)
declare void @unprototyped()
declare swiftcc void @throws(ptr swifterror)
declare { ptr, i64 } @identity({ ptr, i64 } returned)
declare { ptr, i64 } @elsewhere(ptr)

define void @dictated(ptr byval(i32) %small) {
  call void (i32, ...) @variadic(i32 0, ptr byval(%struct.big) %small, ptr %small)
  call void @unprototyped(ptr %small)
  call void asm "incq $0", "*m,r"(ptr elementtype(i64) %small, ptr %small)
  ret void
}

define swiftcc i32 @catches(ptr byval(i32) %fallback) {
  %error = alloca swifterror ptr
  store ptr %fallback, ptr %error
  call swiftcc void @throws(ptr swifterror %error)
  %thrown = load ptr, ptr %error
  %code = load i32, ptr %thrown
  ret i32 %code
}

define { ptr, i64 } @forwards(ptr %argument) {
  store double 0.0, ptr %argument
  %pair = musttail call { ptr, i64 } @elsewhere(ptr %argument)
  ret { ptr, i64 } %pair
}

define i64 @assembly_jumps() {
entry:
  %made = callbr ptr asm "", "=r,!i"() to label %fell [label %jumped]
fell:
  store i32 0, ptr %made
  %number = load i64, ptr %made
  ret i64 %number
jumped:
  ret i64 0
}
