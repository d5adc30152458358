; pointee opt --pass ptrtoaddr -v
@g = external global i8

define i1 @widths(ptr %p, <2 x ptr> %both) {
  %narrow = ptrtoint ptr %p to i8
  %a = icmp eq i8 %narrow, ptrtoint (ptr @g to i8)
  %wide = ptrtoint ptr %p to i128
  %b = icmp ult i128 %wide, 4096
  %lanes = ptrtoint <2 x ptr> %both to <2 x i64>
  %c = icmp eq <2 x i64> %lanes, zeroinitializer
  %d = icmp eq i64 ptrtoint (ptr @g to i64), 8
  ret i1 %a
}
