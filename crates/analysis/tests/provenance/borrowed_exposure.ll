; The integer goes unused, but the exposure is what lets the address become a pointer.
define i8 @expose_then_restore(ptr %p) {
  %relied_on = ptrtoint ptr %p to i64
  %number = ptrtoaddr ptr %p to i64
  %q = inttoptr i64 %number to ptr
  %value = load i8, ptr %q
  ret i8 %value
}
