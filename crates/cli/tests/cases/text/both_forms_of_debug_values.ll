; pointee check
declare void @llvm.dbg.value(metadata, metadata, metadata)

define void @f() {
    #dbg_value(i8 0, !0, !DIExpression(), !0)
  call void @llvm.dbg.value(metadata i8 0, metadata !0, metadata !DIExpression())
  ret void
}

!0 = !{}
