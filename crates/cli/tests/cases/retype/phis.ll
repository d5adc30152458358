; pointee retype
; A cast for a phi stands after the definition. That of an `invoke` stands on its normal edge.
@number = global double 0.0

declare i32 @personality(...)
declare ptr @make()
declare void @take_long(ptr sret(i64))
declare void @take_float(ptr sret(float))

define void @repeated_edges(ptr byval(i32) %first, ptr byval(i16) %second, i32 %which) {
entry:
  switch i32 %which, label %other [i32 0, label %join
                                   i32 1, label %join]
other:
  br label %join
join:
  %either = phi ptr [%first, %entry], [%first, %entry], [%second, %other]
  call void @take_long(ptr sret(i64) %either)
  ret void
}

define void @after_invoke(i1 %skip, ptr byval(i16) %given) personality ptr @personality {
entry:
  br i1 %skip, label %join, label %call
call:
  %made = invoke ptr @make() to label %join unwind label %pad
join:
  %either = phi ptr [%given, %entry], [%made, %call]
  store i16 0, ptr %either
  %again = invoke ptr @make() to label %alone unwind label %pad
alone:
  call void @take_long(ptr sret(i64) %again)
  call void @take_float(ptr sret(float) %again)
  ret void
pad:
  %live = phi ptr [%given, %call], [@number, %join]
  %caught = landingpad { ptr, i32 } catch ptr @number
  call void @take_long(ptr sret(i64) %live)
  resume { ptr, i32 } %caught
}

define void @before_catchswitch(ptr byval(i16) %given) personality ptr @personality {
entry:
  invoke ptr @make() to label %next unwind label %dispatch
next:
  invoke ptr @make() to label %done unwind label %dispatch
dispatch:
  %live = phi ptr [%given, %entry], [null, %next]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null]
  call void @take_long(ptr sret(i64) %live) ["funclet"(token %pad)]
  call void @take_float(ptr sret(float) %live) ["funclet"(token %pad)]
  catchret from %pad to label %done
done:
  ret void
}

define void @out_of_order(ptr byval({ i32, i64 }) %pair) {
entry:
  br label %define
use:
  call void @take_float(ptr sret(float) %second)
  ret void
define:
  %second = getelementptr i8, ptr %pair, i64 4
  br label %use
never:
  %itself = getelementptr i32, ptr %itself, i64 1
  br label %never
}
