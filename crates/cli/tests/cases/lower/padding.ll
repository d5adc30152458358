; pointee convert --llvm 17
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%entry = type { i8, i128, i16 }
%pair = type { i64, i128 }

@entries = global [2 x %entry] [%entry { i8 1, i128 2, i16 3 }, %entry zeroinitializer]
@odd = global [2 x i192] [i192 1, i192 2]
@tail = global ptr getelementptr (%entry, ptr @entries, i64 1, i32 2)

declare void @by_value(ptr byval(%entry))
declare void @one_register_left(i64, i64, i64, i64, i64, i128, i64)

define %pair @whole(ptr %from) {
  %copy = alloca %pair
  %value = load %pair, ptr %from, align 16
  store %pair %value, ptr %copy, align 16
  ret %pair %value
}
