target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%pair = type { i32, i8* }

@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 1, void ()* @start }]

define void @start() "no-frame-pointer-elim"="true" "null-pointer-is-valid"="true" {
  ret void
}

define void @f(%pair* sret %out, %pair* byval %in, i8* nocapture %bytes) argmemonly {
  %size = call i64 @llvm.objectsize.i64.p0i8(i8* %bytes, i1 false, i1 true)
  call void asm "", "=*m,r"(i8* %bytes, i64 %size)
  %mode = call i32 @llvm.flt.rounds()
  call void @f(%pair* sret %out, %pair* byval %in, i8* %bytes)
  ret void
}

declare i64 @llvm.objectsize.i64.p0i8(i8*, i1, i1)
declare i32 @llvm.flt.rounds()
