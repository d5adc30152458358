; pointee opt --pass ptrtoaddr
define i1 @is_low(i8* %p) {
  %address = ptrtoint i8* %p to i64
  %low = icmp ult i64 %address, 4096
  ret i1 %low
}
